"""What a task's outputs mean: its loss, its labels, and how its numbers are worded."""

from gatviz.core.objectives.classes import NO_CLASS, Classes
from gatviz.core.objectives.embeddings import Embeddings
from gatviz.core.objectives.multilabel import MultiLabel
from gatviz.core.objectives.objective import Objective
from gatviz.core.objectives.regression import Regression

CLASSES, MULTILABEL, REGRESSION, EMBEDDINGS = Classes(), MultiLabel(), Regression(), Embeddings()
__all__ = ["CLASSES", "EMBEDDINGS", "MULTILABEL", "NO_CLASS", "REGRESSION", "Objective"]
