"""Edge lists sorted by receiver, which makes them the rows of a CSR matrix."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
warnings.filterwarnings("ignore", "Sparse invariant checks are implicitly disabled")


@dataclass(frozen=True, eq=False)
class Edges:
    """Receiver `i` hears `senders[offsets[i]:offsets[i + 1]]`, in rising order.

    Index structures are built on first use and kept, so a training loop pays for them once.
    """

    offsets: Tensor  # [receivers + 1]
    senders: Tensor  # [edges]
    num_senders: int

    def __len__(self) -> int:
        return self.senders.shape[0]

    @property
    def num_receivers(self) -> int:
        return self.offsets.shape[0] - 1

    @cached_property
    def degrees(self) -> Tensor:
        return self.offsets.diff()

    @cached_property
    def receivers(self) -> Tensor:
        return torch.repeat_interleave(self.degrees, output_size=len(self))

    @cached_property
    def loops(self) -> Tensor:
        """Where each receiver's self-loop stands, or -1."""
        places = (self.senders == self.receivers).nonzero().flatten()
        return torch.full_like(self.degrees, -1).index_copy_(0, self.senders[places], places)

    def walks(self, length: int) -> Tensor:
        """How many walks of this length end at each node: a bound on its receptive field."""
        if length not in self._walks:
            before = self.walks(length - 1).index_select(0, self.senders)
            self._walks[length] = torch.segment_reduce(before, "sum", offsets=self.offsets)
        return self._walks[length]

    @cached_property
    def _walks(self) -> dict[int, Tensor]:
        return {1: self.degrees.float()}

    def to(self, device: torch.device) -> Edges:
        return Edges(self.offsets.to(device), self.senders.to(device), self.num_senders)

    def into(self, receivers: Tensor) -> tuple[Edges, Tensor]:
        """The edges into these receivers, and where each stands in this list."""
        starts = self.offsets[receivers]
        offsets, positions = spans(starts, self.offsets[receivers + 1] - starts)
        return Edges(offsets, self.senders[positions], self.num_senders), positions

    def find(self, senders: Tensor, receivers: Tensor) -> Tensor:
        """Where these edges stand in this list, or -1."""
        keys = self.receivers * self.num_senders + self.senders
        wanted = receivers * self.num_senders + senders
        places = torch.searchsorted(keys, wanted)
        return places.where(torch.cat([keys, keys.new_full((1,), -1)])[places] == wanted, -1)

    def only(self, kept: Tensor) -> Edges:
        return Edges(offsets_of(kept.long())[self.offsets], self.senders[kept], self.num_senders)

    def matrix(self, entries: Tensor) -> Tensor:
        """The [receivers, senders] matrix with one entry for each edge."""
        size = (self.num_receivers, self.num_senders)
        return torch.sparse_csr_tensor(
            self.offsets, self.senders, entries, size, device=entries.device, check_invariants=False
        )

    def for_heads(self, heads: int) -> tuple[Edges, Tensor]:
        """A copy of each node and edge for each head, so that one call serves them all.

        Node i's copies are `i * heads + head`. Also gives where edge k's copies stand, in turn.
        """
        if heads not in self._for_heads:
            each, starts = torch.arange(heads, device=self.senders.device), self.offsets[:-1]
            firsts = starts[:, None] * heads + self.degrees[:, None] * each
            shifts = (firsts - starts[:, None]).index_select(0, self.receivers)
            places = shifts.add_(self.places[:, None]).flatten()
            senders = (self.senders[:, None] * heads + each).flatten()
            offsets = torch.cat([firsts.flatten(), self.offsets[-1:] * heads])
            copies = Edges(offsets, moved_to(places, senders), self.num_senders * heads)
            self._for_heads[heads] = copies, places
        return self._for_heads[heads]

    @cached_property
    def _for_heads(self) -> dict[int, tuple[Edges, Tensor]]:
        return {}

    @cached_property
    def flipped(self) -> tuple[Edges, Tensor]:
        """The same edges with their ends swapped, and where each stands in this list."""
        order = torch.argsort(self.senders.int(), stable=True)
        offsets = offsets_of(torch.bincount(self.senders, minlength=self.num_senders))
        return Edges(offsets, self.receivers.index_select(0, order), self.num_receivers), order

    @cached_property
    def places(self) -> Tensor:
        return torch.arange(len(self), device=self.senders.device)


@dataclass(frozen=True, eq=False)
class SparseRows:
    """A mostly zero [nodes, features] matrix, seen as edges from features to nodes."""

    pattern: Edges
    entries: Tensor

    @staticmethod
    def from_dense(dense: Tensor) -> SparseRows:
        csr = dense.to_sparse_csr()
        pattern = Edges(csr.crow_indices(), csr.col_indices(), dense.shape[1])
        return SparseRows(pattern, csr.values())

    @property
    def shape(self) -> tuple[int, int]:
        return self.pattern.num_receivers, self.pattern.num_senders

    def __getitem__(self, rows: Tensor) -> SparseRows:
        pattern, positions = self.pattern.into(rows)
        return SparseRows(pattern, self.entries[positions])

    def with_entries(self, entries: Tensor) -> SparseRows:
        return replace(self, entries=entries)

    def to(self, device: torch.device) -> SparseRows:
        return SparseRows(self.pattern.to(device), self.entries.to(device))

    def to_dense(self) -> Tensor:
        dense = self.entries.new_zeros(self.shape)
        dense[self.pattern.receivers, self.pattern.senders] = self.entries
        return dense


Features = Tensor | SparseRows


def moved_to(places: Tensor, entries: Tensor) -> Tensor:
    """out[places[k]] = entries[k]."""
    return torch.empty_like(entries).scatter_(0, places, entries)


def offsets_of(counts: Tensor) -> Tensor:
    return torch.cat([counts.new_zeros(1), counts.cumsum(0)])


def spans(starts: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Join the ranges `start, ..., start + length - 1`. Returns their offsets and members."""
    offsets = offsets_of(lengths)
    shifts = torch.repeat_interleave(starts - offsets[:-1], lengths)
    return offsets, shifts + torch.arange(shifts.shape[0], device=starts.device)
