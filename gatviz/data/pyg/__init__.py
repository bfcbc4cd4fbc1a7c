"""PyG's `Data` as a `Dataset`."""
