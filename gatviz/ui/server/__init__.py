"""What stands behind the pages, and draws nothing: caches, models, visitors and routes."""
