"""Training in the background, and the models that it leaves on disk."""
