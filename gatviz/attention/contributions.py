"""Signed parts that add up to an output."""

from typing import NamedTuple

import numpy as np


class Contributions(NamedTuple):
    nodes: np.ndarray
    amounts: np.ndarray
    rest: float  # the bias, and what a skip connection carries
    rest_name: str
    output: int
    usual_size: float  # of a contribution: 1 for a logit, and for a quantity by its unit
    method: str = ""  # how they were found, such as "from gradients"; empty if they are exact
