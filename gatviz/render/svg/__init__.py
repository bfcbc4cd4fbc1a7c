"""A Scene's opening view as a still figure. It needs no browser."""
