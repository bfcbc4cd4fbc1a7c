"""A column that says which set each example is in."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from gatviz.core.errors import GatvizError
from gatviz.core.wording import counted, listed
from gatviz.data.dataset import Dataset, Split, find_column

FILE_SPLIT = "file"
_WORDS = (
    ("train", "training", "tr"),
    ("val", "valid", "validation", "validate", "dev"),
    ("test", "testing", "te", "holdout", "held out", "external"),
)
_SETS = {word: index for index, words in enumerate(_WORDS) for word in words}


def with_split_column(data: Dataset, chosen: str | None) -> Dataset:
    """The chosen column, or else the only one that holds nothing but names of sets."""
    if chosen:
        name = find_column(data.columns, chosen)
        if odd := _other_words(data.columns[name]):
            raise GatvizError(
                f"The column {name!r} cannot give the split, since it holds {listed(odd, 3)}. "
                "Write train, validation or test in it."
            )
        return data.with_file(split_column=name)
    found = [name for name, column in data.columns.items() if chosen is None and _splits(column)]
    if len(found) == 1:
        note = f"The column {found[0]!r} gives the split."
        return replace(data, notes=(*data.notes, note)).with_file(split_column=found[0])
    if found:
        note = f"Each of {listed(found)} could give the split. None does until you choose one."
        return replace(data, notes=(*data.notes, note))
    return data


def file_split(data: Dataset) -> tuple[Split, list[str]]:
    """The labelled examples of each set, and notes. A set that the column lacks is empty."""
    sets = torch.tensor(
        [_SETS.get(_word(text), -1) for text in data.columns[data.source.split_column]]
    )
    assert data.task
    examples, level = data.labelled(), data.task.level
    # A row is a node, or a molecule whose atoms may be the examples.
    by_row = level == data.domain.row_level
    sets = sets[examples if by_row else level.graphs_of(data.graph, examples)]
    blank = int((sets < 0).sum())
    note = (
        f"{counted(blank, 'labelled example')} with no {data.source.split_column!r} are in no set."
    )
    return Split(*(examples[sets == index] for index in range(3))), [note] if blank else []


def _splits(column: Sequence[str]) -> bool:
    if _other_words(column[:100]) or _other_words(column):
        return False
    sets = {_SETS[_word(text)] for text in set(column) if text}
    return 0 in sets and len(sets) > 1


def _other_words(column: Sequence[str]) -> list[str]:
    return [text for text in dict.fromkeys(column) if text and _word(text) not in _SETS]


def _word(text: str) -> str:
    words = text.casefold().replace("_", " ").replace("-", " ").split()
    return " ".join(word for word in words if word != "set")
