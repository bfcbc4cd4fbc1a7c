"""A user's own model: freezing it, calling it, changing its inputs and reading its output."""
