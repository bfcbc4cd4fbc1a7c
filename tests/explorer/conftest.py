import pytest

# A bare GPU server has neither the app nor the painters.
pytest.importorskip("streamlit")
