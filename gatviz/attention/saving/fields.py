"""A record to JSON and back, field by field, with its arrays and long lists packed beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields, is_dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal, get_type_hints

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.saving.packing import PackedArray, PackedTexts, Packer, Unpacker
from gatviz.core.typed_json import JsonReader
from gatviz.data.domain import Domain

# The only classes that a file can name. Molecules' module imports RDKit, so each loads on use.
DOMAINS = {
    "Domain": "gatviz.data.domain",
    "Molecules": "gatviz.data.molecules.domain",
    "TypedGraphs": "gatviz.data.pyg.typed_graphs",
}
# About what RDKit needs for a molecule, for each character of its text.
_MOLECULE_BYTES = 30


class _Mol:
    """Stands for RDKit's class in type hints."""


@cache
def stored_hints(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind, localns={"Mol": _Mol})
    return {f.name: hints[f.name] for f in fields(kind)} if is_dataclass(kind) else hints


class RecordWriter:
    def __init__(self, megabytes: int) -> None:
        self.packer = Packer(megabytes)

    def write(self, hint: Any, value: Any) -> Any:
        if hint == Sequence[_Mol]:
            texts = [_molecule_text(each) for each in value]
            self.packer.spend(_MOLECULE_BYTES * sum(map(len, texts)))
            return asdict(self.packer.texts(texts))
        if hint == Sequence[str] and len(value):
            return asdict(self.packer.texts(value))
        if isinstance(value, Tensor | np.ndarray):
            array = value.numpy(force=True) if isinstance(value, Tensor) else value
            return asdict(self.packer.array(array))
        if is_dataclass(value) or hasattr(value, "_fields"):
            kind: Any = type(value)
            stored = {k: self.write(h, getattr(value, k)) for k, h in stored_hints(kind).items()}
            return {"kind": kind.__name__, "fields": stored} if hint is Domain else stored
        if isinstance(value, Mapping):
            return {key: self.write(Any, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.write(Any, item) for item in value]
        return value.item() if isinstance(value, np.generic) else value


class RecordReader(JsonReader):
    def __init__(self, unpacker: Unpacker) -> None:
        self.unpacker = unpacker

    def hints(self, kind: Any) -> dict[str, Any]:
        return stored_hints(kind)

    def read(self, hint: Any, value: Any, place: str) -> Any:
        if hint in (Tensor, np.ndarray):
            # What does not even look like one is another member of a union, and nothing newer.
            if not isinstance(value, dict) or "tensor" not in value:
                raise ValueError(f"{place} is not an array")
            array = self.unpacker.array(self.read(PackedArray, value, place), place)
            array.flags.writeable = hint is Tensor
            return torch.from_numpy(array) if hint is Tensor else array
        if hint == Sequence[_Mol]:
            texts = self._texts(value, place)
            self.unpacker.spend(_MOLECULE_BYTES * sum(map(len, texts)))
            return tuple(map(_molecule, texts))
        if hint == Sequence[str] and isinstance(value, dict):
            return self._texts(value, place)
        if hint is Domain:
            stated = self.read(dict[str, Any], value, place)
            name = self.read(Literal[tuple(DOMAINS)], stated.get("kind"), f"{place}.kind")
            given = self.read(dict[str, Any], stated.get("fields"), place)
            return self.record(resolve_name(f"{DOMAINS[name]}:{name}"), given, place)
        return super().read(hint, value, place)

    def _texts(self, value: Any, place: str) -> tuple[str, ...]:
        return self.unpacker.texts(self.read(PackedTexts, value, place), place)


def _molecule_text(molecule: Any) -> str:
    if molecule is None:
        return ""
    from gatviz.attention.saving.molecule_text import as_text

    return as_text(molecule)


def _molecule(text: str) -> Any:
    if not text:
        return None
    from gatviz.attention.saving.molecule_text import from_text

    return from_text(text)
