"""From a name, a file or a PyG object to a `Dataset`."""
