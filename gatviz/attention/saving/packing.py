"""Arrays and lists of text, deflated into tensors of bytes, and counted before they are made."""

import math
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
import torch
from torch import Tensor

Number = Literal[
    "bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"
]
# What Python needs for a string, besides its characters.
_STRING_BYTES = 56


class TooLargeError(Exception):
    pass


@dataclass(frozen=True)
class PackedArray:
    tensor: str
    dtype: Number
    shape: tuple[int, ...]


@dataclass(frozen=True)
class PackedTexts:
    lengths: PackedArray  # in characters
    utf8: PackedArray


class _Budget:
    def __init__(self, megabytes: int) -> None:
        self.megabytes, self.spent = megabytes, 0

    def spend(self, size: int) -> None:
        self.spent += size
        if self.spent > self.megabytes * 10**6:
            raise TooLargeError(
                f"unpacked, it is over the limit of {self.megabytes:,} MB. "
                "Record fewer nodes, with nodes= or gatviz.survey"
            )


class Packer(_Budget):
    def __init__(self, megabytes: int) -> None:
        super().__init__(megabytes)
        self.tensors: dict[str, Tensor] = {}

    def array(self, array: np.ndarray) -> PackedArray:
        self.spend(array.nbytes)
        flat = np.ascontiguousarray(array, array.dtype.newbyteorder("<")).reshape(-1)
        # Every number's first byte, then every second: the high ones mostly repeat.
        planes = flat.view(np.uint8).reshape(-1, array.itemsize).T.tobytes()
        deflate, name = zlib.compressobj(strategy=zlib.Z_RLE), str(len(self.tensors))
        packed = bytearray(deflate.compress(planes) + deflate.flush())
        self.tensors[name] = torch.frombuffer(packed, dtype=torch.uint8)
        return PackedArray(name, array.dtype.name, array.shape)  # type: ignore[arg-type]

    def texts(self, texts: Sequence[str]) -> PackedTexts:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        self.spend(_STRING_BYTES * int(np.count_nonzero(lengths)))
        content = "".join(texts).encode(errors="replace")
        return PackedTexts(self.array(lengths), self.array(np.frombuffer(content, np.uint8)))


class Unpacker(_Budget):
    def __init__(self, tensors: Mapping[str, Tensor], megabytes: int) -> None:
        super().__init__(megabytes)
        self.tensors = tensors

    def array(self, packed: PackedArray, place: str) -> np.ndarray:
        dtype, tensor = np.dtype(packed.dtype).newbyteorder("<"), self.tensors.get(packed.tensor)
        if tensor is None or tensor.dtype != torch.uint8 or tensor.dim() != 1:
            raise ValueError(f"{place} is missing")
        if not 1 <= len(packed.shape) <= 3 or min(packed.shape) < 0:
            raise ValueError(f"{place} has an impossible shape")
        size = math.prod(packed.shape) * dtype.itemsize
        # An array of no bytes can still have rows, and whatever reads it works on each.
        self.spend(max(size, *packed.shape))
        try:
            planes = zlib.decompressobj().decompress(tensor.numpy().data, size + 1)
        except zlib.error as error:
            raise ValueError(f"{place} cannot be unpacked") from error
        if len(planes) != size:
            raise ValueError(f"{place} is not of the size that it states")
        content = np.frombuffer(planes, np.uint8).reshape(dtype.itemsize, -1).T.copy()
        numbers = content != 0 if dtype.kind == "b" else content.view(dtype)
        return numbers.reshape(packed.shape).astype(packed.dtype, copy=False)

    def texts(self, packed: PackedTexts, place: str) -> tuple[str, ...]:
        lengths = self.array(packed.lengths, place)
        text = self.array(packed.utf8, place).tobytes().decode()
        whole = lengths.dtype == np.int64 and lengths.ndim == 1
        if not whole or ((lengths < 0) | (lengths > len(text))).any() or lengths.sum() != len(text):
            raise ValueError(f"{place} has texts of other lengths than it states")
        filled = np.flatnonzero(lengths)
        self.spend(_STRING_BYTES * len(filled))
        texts = np.full(len(lengths), "", dtype=object)
        texts[filled] = [text[a:b] for a, b in pairwise([0, *lengths[filled].cumsum().tolist()])]
        return tuple(texts.tolist())
