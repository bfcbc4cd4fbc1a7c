"""The values and basics that every other part shares."""
