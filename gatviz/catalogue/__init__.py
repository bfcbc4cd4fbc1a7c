"""The tables behind every menu. They name code without importing it, so listing is quick."""
