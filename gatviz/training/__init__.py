"""From a `Dataset` and a recipe to a trained `Model`, and back from disk."""
