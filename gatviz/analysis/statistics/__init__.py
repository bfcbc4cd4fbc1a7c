"""What a record alone can say. Nothing here runs a model."""
