"""The charts of the Diagnose page."""

from gatviz.render.charts.faithfulness import faithfulness_chart
from gatviz.render.charts.heads import heads_chart, importance_chart, similarity_chart
from gatviz.render.charts.preferences import bond_chart, class_chart, degree_chart

__all__ = [
    "bond_chart",
    "class_chart",
    "degree_chart",
    "faithfulness_chart",
    "heads_chart",
    "importance_chart",
    "similarity_chart",
]
