"""Which neighbours, or atoms, decide a prediction."""
