"""From a question about a model to a Scene. Nothing here knows of Streamlit."""
