"""The five pages. Each has a `show`, and is imported only when it is opened."""
