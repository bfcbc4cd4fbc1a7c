"""Outputs that predict nothing by themselves, such as an encoder's."""

from gatviz.core.objectives.objective import Objective


class Embeddings(Objective):
    name = "embeddings"
    predicts = False
