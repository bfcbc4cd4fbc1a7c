"""Questions to ask of a record. Each public function returns a DataFrame.

Names are imported on first use, so that a picture does not wait for pandas.
"""

from typing import Any

from gatviz.core.arguments import exported

_HOMES = {
    "attention_gain": "evaluation.what_if",
    "bond_types": "statistics.preferences",
    "class_matrix": "statistics.preferences",
    "contributions": "attribution.contributions",
    "degree_profile": "statistics.preferences",
    "faithfulness": "evaluation.faithfulness",
    "find": "statistics.finder",
    "flatness": "statistics.flatness",
    "flow": "statistics.flow",
    "head_importance": "evaluation.what_if",
    "head_similarity": "statistics.heads",
    "heads": "statistics.heads",
    "node_map": "statistics.finder",
    "seed_agreement": "statistics.heads",
    "verdict": "evaluation.verdict",
    "what_if": "evaluation.what_if",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatviz.analysis' has no attribute {name!r}")
    return exported(__name__, f"{__name__}.{_HOMES[name]}", name)


def __dir__() -> list[str]:
    return __all__
