"""Finding the controls that a model can fairly be compared with."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, TypeVar

from gatviz.catalogue.shipped import SHIPPED
from gatviz.core.config import Card, ModelConfig, twin_basis
from gatviz.nn.model import Model
from gatviz.nn.model_file import read_header


class Trained(Protocol):
    @property
    def config(self) -> ModelConfig: ...

    @property
    def card(self) -> Card: ...


Candidate = TypeVar("Candidate", bound=Trained)


class _Header(NamedTuple):
    name: str
    config: ModelConfig
    card: Card


def find_twin(
    config: ModelConfig, card: Card, among: Iterable[Candidate], scorer: str = "gcn"
) -> Candidate | None:
    """The first control with this scorer, and the same data, split, recipe and depth."""
    if config.scorer == scorer:
        return None
    basis = twin_basis(config, card)
    controls = (each for each in among if each.config.scorer == scorer)
    return next((each for each in controls if twin_basis(each.config, each.card) == basis), None)


def shipped_twin(model: Model) -> str | None:
    """The name of the shipped GCN that is this model's twin."""
    card = model.provenance
    rows = (row for row in SHIPPED.values() if row.dataset == card.dataset)
    twin = find_twin(model.config, card, (_Header(r.name, *read_header(r.path)) for r in rows))
    return twin.name if twin else None


def differ_only_in_seed(one: Trained, other: Trained) -> bool:
    first, second = (
        (each.config, twin_basis(each.config, each.card), each.card.changes)
        for each in (one, other)
    )
    return first == second
