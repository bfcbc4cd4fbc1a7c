"""Labels for training: in standard units, and as intervals if they have gaps or bounds."""

import torch
from torch import Tensor

from gatviz.core.tasks import Task
from gatviz.training.metrics import spread_of


class StandardUnits:
    """Quantities are learned as 0 ± 1, so that their own unit does not matter. Classes stay."""

    def __init__(self, task: Task, training_labels: Tensor) -> None:
        self.applies = task.objective.has_units
        self.centre = training_labels.new_zeros(len(task.outputs), dtype=torch.float64)
        self.spread = torch.ones_like(self.centre)
        if self.applies:
            values = stated(training_labels).double()
            self.centre, spread = values.nanmean(0), spread_of(values)
            # Values that are all alike still have a size.
            self.spread = spread.where(spread > 0, self.centre.abs().where(self.centre != 0, 1.0))

    def standardised(self, labels: Tensor) -> Tensor:
        if not self.applies:
            return labels
        return ((labels.movedim(1, -1) - self.centre) / self.spread).movedim(-1, 1).float()


def as_intervals(labels: Tensor) -> Tensor:
    """Labels that have gaps, as intervals. Others stay as they are, and take the quicker loss."""
    if not labels.is_floating_point() or (known := labels.isfinite()).all():
        return labels
    return torch.stack([labels.where(known, -torch.inf), labels.where(known, torch.inf)], 2)


def exact(labels: Tensor) -> Tensor:
    """NaN for a gap or a bound."""
    if labels.dim() < 3:
        return labels
    low, high = labels.unbind(2)
    return low.where(low == high, torch.nan)


def stated(labels: Tensor) -> Tensor:
    """Each value or bound, and NaN for a gap."""
    return labels if labels.dim() < 3 else labels.where(labels.isfinite(), torch.nan).nanmean(2)
