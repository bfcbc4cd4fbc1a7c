"""The data sets that go by a name: bundled, generated or downloaded."""
