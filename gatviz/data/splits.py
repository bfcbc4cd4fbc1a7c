"""Train, validation and test sets. They never depend on the training seed, so twins share them."""

from collections.abc import Hashable
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor

from gatviz.core.config import Card
from gatviz.core.errors import GatvizError, look_up
from gatviz.data.dataset import Dataset, Split
from gatviz.data.split_column import FILE_SPLIT, file_split

HELD_OUT_SHARE = 0.1
# With fewer graphs than this, a node task holds out nodes, and not whole graphs.
MIN_GRAPHS = 10
# Grouping molecules is slow, and every picture asks which set its example is in.
_made: WeakKeyDictionary[Dataset, dict[str, Split]] = WeakKeyDictionary()


def split_names(data: Dataset) -> list[str]:
    """The splits that this data set can be trained on, its default first."""
    return list(dict.fromkeys([*data.splits, *data.domain.split_names]))


def split_for(data: Dataset, card: Card | None) -> Split | None:
    """The split that a model is judged by: the one it was trained with, or else the data's default.

    A model with no card was not trained here, so only a split that came with the data can be its.
    """
    names = split_names(data) if card else list(data.splits)
    if not names:
        return None
    if card is None and data.columns.get(data.source.split_column):
        # As the column says it: a set that gatviz took out of the training set was trained on.
        made = _made.setdefault(data, {})
        if FILE_SPLIT not in made:
            made[FILE_SPLIT] = file_split(data)[0]
        return made[FILE_SPLIT]
    return get_split(data, card.split if card and card.split in names else names[0])


def get_split(data: Dataset, name: str) -> Split:
    name = look_up({known: known for known in split_names(data)}, name, "split")
    if name in data.splits:
        return data.splits[name]
    made = _made.setdefault(data, {})
    if name not in made:
        made[name] = _make_split(data, name)
    return made[name]


def _make_split(data: Dataset, name: str) -> Split:
    examples = data.labelled()
    split = grouped_split(
        examples, groups_of(data, examples, name), largest_first=name == "scaffold"
    )
    if not all(map(len, split)):
        raise GatvizError(
            f"{len(examples)} labelled example(s) are too few, or too alike, for a {name} split "
            "into training, validation and test sets. Add more labels."
        )
    return split


def completed(data: Dataset, split: Split) -> Split:
    """A split with no empty set, from one that a user gave.

    With no training set, the labelled examples in no set are trained on. A missing validation or
    test set is taken out of the training set, with groups kept together as in the random split.
    """
    train, val, test = split
    if not len(train):
        labelled = data.labelled()
        train = labelled[~torch.isin(labelled, torch.cat([val, test]))]
    if len(train) and not (len(val) and len(test)):
        spare = grouped_split(train, groups_of(data, train, "random"))
        taken = iter((spare.test, spare.val))
        test, val = (part if len(part) else next(taken) for part in (test, val))
        train = train[~torch.isin(train, torch.cat([val, test]))]
    if not (len(train) and len(val) and len(test)):
        raise GatvizError(
            f"The given split has {len(split.train):,} labelled example(s) for training, "
            f"{len(split.val):,} for validation and {len(split.test):,} for testing, and too few "
            "to fill the empty set from. Give each set some."
        )
    return Split(train, val, test)


def role_of(example: int, split: Split) -> str | None:
    """Which set of a split holds an example."""
    roles = zip(("training", "validation", "test"), split, strict=True)
    return next((role for role, examples in roles if (examples == example).any()), None)


def grouped_split(examples: Tensor, groups: np.ndarray, largest_first: bool = False) -> Split:
    """About 80/10/10, with each group wholly on one side.

    Groups are taken in a fixed random order, or as in MoleculeNet's scaffold split: the
    smallest and earliest are tested on, and the largest are trained on.
    """
    sizes = np.bincount(groups)
    shuffled = np.random.default_rng(0).permutation(len(sizes))
    order = np.argsort(sizes, kind="stable") if largest_first else shuffled
    before = np.cumsum(sizes[order]) - sizes[order]
    quota = max(1, round(HELD_OUT_SHARE * len(examples)))
    sides = np.empty(len(sizes), dtype=int)
    sides[order] = np.minimum(before // quota, 2)
    test, val, train = (examples[torch.from_numpy(sides[groups] == side)] for side in range(3))
    return Split(train, val, test)


def groups_of(data: Dataset, examples: Tensor, name: str) -> np.ndarray:
    """A number for each example. Examples with the same number must stay on one side."""
    assert data.task
    if not data.task.level.pooled and len(data) < MIN_GRAPHS:
        return np.arange(len(examples))
    graphs = data.task.level.graphs_of(data.graph, examples).tolist()
    by_graph = {graph: data.domain.split_key(name, graph) for graph in dict.fromkeys(graphs)}
    keys = [by_graph[graph] for graph in graphs]
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
