"""The attention mechanisms on offer."""

from dataclasses import dataclass

from gatviz.core.config import ModelConfig


@dataclass(frozen=True)
class ScorerRow:
    title: str
    definition: str  # module:class
    summary: str
    formula: str  # LaTeX


SCORERS = {
    "gat": ScorerRow(
        "GAT",
        "gatviz.nn.scorers:GAT",
        "Additive score; every node ranks its neighbours in the same order.",
        r"e_{ij} = \mathrm{LeakyReLU}\big(a^\top [z_i \,\Vert\, z_j]\big)",
    ),
    "gatv2": ScorerRow(
        "GATv2",
        "gatviz.nn.scorers:GATv2",
        "Additive score; each node has its own ranking.",
        r"e_{ij} = a^\top \mathrm{LeakyReLU}(W_r h_i + W_s h_j)",
    ),
    "bilinear": ScorerRow(
        "Bilinear",
        "gatviz.nn.scorers:Bilinear",
        "A learned matrix compares the two nodes.",
        r"e_{ij} = z_i^\top M z_j",
    ),
    "mlp": ScorerRow(
        "MLP",
        "gatviz.nn.scorers:MLP",
        "A small network reads the two nodes.",
        r"e_{ij} = a^\top \tanh\big(U [z_i \,\Vert\, z_j] + b\big)",
    ),
    "dot": ScorerRow(
        "Dot product",
        "gatviz.nn.scorers:Dot",
        "The Transformer's score: a query times a key.",
        r"e_{ij} = (Q h_i)^\top (K h_j) / \sqrt{d}",
    ),
    "symmetric": ScorerRow(
        "Symmetric",
        "gatviz.nn.scorers:Symmetric",
        "The same score in both directions; the weights still differ.",
        r"e_{ij} = e_{ji} = \textstyle\sum_c m_c \, z_{ic} \, z_{jc}",
    ),
    "uniform": ScorerRow(
        "Uniform",
        "gatviz.nn.scorers:Uniform",
        "The plain mean: the control for any claim about attention.",
        r"\alpha_{ij} = 1 / d_i",
    ),
    "gcn": ScorerRow(
        "GCN",
        "gatviz.nn.scorers:GCN",
        "Fixed by the two degrees, with no softmax.",
        r"\alpha_{ij} = 1 / \sqrt{d_i \, d_j}",
    ),
}


def model_title(config: ModelConfig) -> str:
    transformer = config.architecture.all_pairs and config.scorer == "dot"
    return "Transformer" if transformer else SCORERS[config.scorer].title
