"""Whether attention helps and explains, measured by running the model again."""
