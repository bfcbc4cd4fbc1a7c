"""Questions to ask of a record. Each public function returns a DataFrame.

Names are imported on first use, so that a picture does not wait for pandas.
"""

from typing import Any

from gatviz.arguments import exported

_HOMES = {
    "attention_gain": "interventions",
    "bond_types": "preferences",
    "class_matrix": "preferences",
    "contributions": "pushes",
    "degree_profile": "preferences",
    "faithfulness": "faithful",
    "find": "finder",
    "flatness": "flat",
    "flow": "reach",
    "head_importance": "interventions",
    "head_similarity": "head_statistics",
    "heads": "head_statistics",
    "node_map": "finder",
    "seed_agreement": "head_statistics",
    "verdict": "judgement",
    "what_if": "interventions",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gatviz.analysis' has no attribute {name!r}")
    return exported(__name__, f"{__name__}.{_HOMES[name]}", name)


def __dir__() -> list[str]:
    return __all__
