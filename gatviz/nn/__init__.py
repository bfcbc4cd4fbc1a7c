"""The network. To learn how a GAT works, read `layer.py`, then `scorers.py`."""
