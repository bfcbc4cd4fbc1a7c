"""From a file's columns to labels."""
