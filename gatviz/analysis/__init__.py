"""Questions to ask of a record. Each public function returns a DataFrame.

Names are imported on first use, so that a picture does not wait for pandas.
"""

from typing import TYPE_CHECKING, Any

from gatviz.core.arguments import exported

if TYPE_CHECKING:
    from gatviz.analysis.attribution.contributions import contributions
    from gatviz.analysis.evaluation.faithfulness import faithfulness
    from gatviz.analysis.evaluation.gain import attention_gain, gain_parts
    from gatviz.analysis.evaluation.verdict import verdict
    from gatviz.analysis.evaluation.what_if import head_importance, what_if
    from gatviz.analysis.statistics.finder import find, node_map
    from gatviz.analysis.statistics.flatness import flatness
    from gatviz.analysis.statistics.flow import flow
    from gatviz.analysis.statistics.heads import head_similarity, heads, seed_agreement
    from gatviz.analysis.statistics.preferences import bond_types, class_matrix, degree_profile
    from gatviz.analysis.statistics.rules import head_rules

_HOMES = {
    "attention_gain": "evaluation.gain",
    "bond_types": "statistics.preferences",
    "class_matrix": "statistics.preferences",
    "contributions": "attribution.contributions",
    "degree_profile": "statistics.preferences",
    "faithfulness": "evaluation.faithfulness",
    "find": "statistics.finder",
    "flatness": "statistics.flatness",
    "flow": "statistics.flow",
    "gain_parts": "evaluation.gain",
    "head_importance": "evaluation.what_if",
    "head_rules": "statistics.rules",
    "head_similarity": "statistics.heads",
    "heads": "statistics.heads",
    "node_map": "statistics.finder",
    "seed_agreement": "statistics.heads",
    "verdict": "evaluation.verdict",
    "what_if": "evaluation.what_if",
}
__all__ = [
    "attention_gain",
    "bond_types",
    "class_matrix",
    "contributions",
    "degree_profile",
    "faithfulness",
    "find",
    "flatness",
    "flow",
    "gain_parts",
    "head_importance",
    "head_rules",
    "head_similarity",
    "heads",
    "node_map",
    "seed_agreement",
    "verdict",
    "what_if",
]


# Hidden from type checkers, for which it would make every misspelt name `Any`.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'gatviz.analysis' has no attribute {name!r}")
        return exported(__name__, f"{__name__}.{_HOMES[name]}", name)


def __dir__() -> list[str]:
    return __all__
