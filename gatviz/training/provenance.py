"""Whether the data in view is what a model was trained on."""

from gatviz.catalogue.datasets import RANDOM_EDGES, dataset_title
from gatviz.core.config import Card
from gatviz.data.dataset import Dataset
from gatviz.data.pyg.convert import GIVEN


def was_trained_on(card: Card, data: Dataset) -> bool:
    """Unless it is known to be, the card's scores and its other seeds' say nothing of this data."""
    if card.fingerprint or data.source.fingerprint:
        return card.fingerprint == data.source.fingerprint
    return card.dataset == data.name != GIVEN


def other_training_data(card: Card, data: Dataset) -> str:
    """What follows "was trained on", if that is known to be other data than this; or else empty."""
    if GIVEN in (card.dataset, data.name) or was_trained_on(card, data):
        return ""
    theirs = card.dataset if card.fingerprint else dataset_title(card.dataset)
    if card.dataset == data.name:
        return f"another version of {theirs}"
    if data.name == card.dataset + RANDOM_EDGES:
        return f"{theirs} without the random edges"
    return f"{theirs}, not on the data in view"
