"""Where nodes and edges stand."""
