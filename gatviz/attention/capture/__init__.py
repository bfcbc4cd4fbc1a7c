"""Finding the attention in anyone's model, by what it computes.

`tracer` watches every torch call of one forward pass, and fills a `trace`. `provenance` is what is
known of each tensor, which `indexing` and `propagation` keep up to date. `normalising` recognises
softmaxes, and `products` weights that meet values. `sparse`, `sparse_matrices`, `dense` and `fused`
recognise weighted sums, `placement` puts them on the user's nodes, and `layers` groups them.
"""
