"""The papers that lessons cite."""

GAT = "Veličković et al. 2018, *Graph Attention Networks*"
GCN = "Kipf and Welling 2017, *Semi-Supervised Classification with Graph Convolutional Networks*"
GATV2 = "Brody et al. 2022, *How Attentive are Graph Attention Networks?*"
TRANSFORMER = "Vaswani et al. 2017, *Attention Is All You Need*"
SAGE = "Hamilton et al. 2017, *Inductive Representation Learning on Large Graphs*"
ATTRIBUTION = "Sanchez-Lengeling et al. 2020, *Evaluating Attribution for Graph Neural Networks*"
