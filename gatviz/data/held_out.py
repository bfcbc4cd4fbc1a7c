"""Which examples a model is known not to have learned from."""

import torch
from torch import Tensor

from gatviz.catalogue.datasets import RANDOM_EDGES
from gatviz.core.config import Card
from gatviz.data.dataset import Dataset, Split
from gatviz.data.pyg.convert import GIVEN
from gatviz.data.splits import get_split, split_for, split_names


def known_split(data: Dataset, card: Card | None) -> Split:
    """What the model trained on, was chosen by, and never saw. A set that is unknown is empty."""
    labelled = data.labelled()
    none = labelled[:0]
    if card is None or not len(labelled):
        return split_for(data, None) or Split(none, none, none)
    trained_on, in_view = (name.removesuffix(RANDOM_EDGES) for name in (card.dataset, data.name))
    if GIVEN in (trained_on, in_view) and trained_on != in_view:
        # PyG's data has no name, so these may be the same examples, in any order.
        return known_split(data, None)
    fingerprints = (card.fingerprint, data.source.fingerprint)
    same = fingerprints[0] == fingerprints[1] if any(fingerprints) else trained_on == in_view
    if card.split in (split_names(data) if same else data.splits):
        return get_split(data, card.split)
    return Split(none, none, none if same else labelled)


def not_trained_on(examples: Tensor, split: Split) -> Tensor:
    """The test examples among these; without any, those not known to be for training."""
    choices = (torch.isin(examples, split.test), ~torch.isin(examples, split.train))
    return next((examples[chosen] for chosen in choices if chosen.any()), examples)
