"""The only code that runs a model for a record or an analysis."""
