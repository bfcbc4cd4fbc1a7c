"""Finding the attention in anyone's model, by what it computes.

`tracer` watches every torch call of one forward pass. `provenance` is what it knows of each tensor,
which `indexing` and `propagation` keep up to date. `sparse` and `dense` recognise weighted sums,
`placement` puts their weights on the user's nodes, and `layers` groups them.
"""
