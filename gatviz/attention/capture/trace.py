"""What has been seen of one forward pass."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor

from gatviz.attention.capture.provenance import Cause, Softmax, Tags
from gatviz.attention.capture.weighted_sums import WeightedSum
from gatviz.core.errors import GatvizError

# Given the weights that a step is about to multiply by, the ones to use in their place.
Edit = Callable[[Tensor], Tensor]


class Trace:
    def __init__(self, typed: bool = False, edits: Mapping[int, Edit] | None = None) -> None:
        self.typed, self.edits = typed, edits or {}
        self.tags = Tags()
        self.modules = [""]  # the names of the modules that are running, the innermost last
        self.softmaxes: list[Softmax] = []
        self.sums: list[WeightedSum] = []
        self._steps = 0
        self._needs_gradients = torch.is_grad_enabled()

    @property
    def module(self) -> str:
        return self.modules[-1]

    def new_softmax(self, groups: Tensor | None, weighed: bool = False) -> Softmax:
        self.softmaxes.append(Softmax(self.module, groups, weighed))
        return self.softmaxes[-1]

    def leave_out(self, cause: Cause) -> None:
        self.new_softmax(None, weighed=True).cause = cause

    def next_step(self, weights: Tensor) -> tuple[int, Tensor]:
        """The number of a step that weighs something, and the weights that it is to use."""
        step, self._steps = self._steps, self._steps + 1
        if step not in self.edits:
            return step, weights
        if self._needs_gradients and not torch.is_grad_enabled():
            raise GatvizError(
                f"No gradient reaches the weights in {self.module!r}, which are used under "
                "torch.no_grad or inside an autograd Function."
            )
        edited = self.edits[step](weights)
        self.tags[edited] = self.tags[weights]
        return step, edited

    def add(self, found: WeightedSum) -> None:
        """The same weights may weigh a second kind of value, such as the edges' own features."""
        first = next((each for each in self.sums if each.is_repeated_by(found)), None)
        if first:
            first.repeats.append(found.step)
        else:
            self.sums.append(found)
