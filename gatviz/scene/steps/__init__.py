"""One head's computation, step by step."""
