"""The fast forms of the operations that a layer needs."""
