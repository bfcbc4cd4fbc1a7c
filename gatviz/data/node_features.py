"""Features for the nodes of a user's graph: from its columns, or else from its structure."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from gatviz.data.readers.numbers import is_missing, is_numeric, parse_numbers
from gatviz.data.readers.tables import gist
from gatviz.errors import GatvizError

MAX_CATEGORIES = 200
POSITION_WIDTH, SMOOTHING_STEPS = 24, 4


def from_columns(columns: Mapping[str, Sequence[str]]) -> tuple[np.ndarray, list[str], list[str]]:
    """The features, a name for each, and notes. Numbers are standardised; words are one-hot."""
    blocks, names, notes = [], [], []
    for name, column in columns.items():
        if is_numeric(column):
            values, odd = parse_numbers(column, name)
            blocks.append(standardised(values[:, None]))
            names.append(name)
            notes += odd
            if gaps := int(np.isnan(values).sum()):
                notes.append(f"{gaps:,} node(s) have no {name!r}, and get its mean.")
            continue
        kinds = sorted({gist(text) for text in column if not is_missing(text)})
        if len(kinds) > MAX_CATEGORIES:
            raise GatvizError(
                f"The column {name!r} has {len(kinds):,} different words, too many for a feature "
                f"(the limit is {MAX_CATEGORIES}). Leave it out."
            )
        codes = {kind: code for code, kind in enumerate(kinds)}
        coded = np.array([codes.get(gist(text), -1) for text in column])
        blocks.append((coded[:, None] == np.arange(len(kinds))).astype(np.float32))
        names += [f"{name}={kind}" for kind in kinds]
    return np.concatenate(blocks, 1), names, notes


def from_structure(edge_index: np.ndarray, ids: Sequence[str]) -> np.ndarray:
    """Degrees, and a position: random numbers smoothed along the edges, so near nodes are alike."""
    count = len(ids)
    heard = sparse.csr_array(
        (np.ones(edge_index.shape[1], np.float32), edge_index[::-1]), (count, count)
    )
    heard = heard.astype(bool)
    linked = (heard + heard.T + sparse.eye_array(count, dtype=bool)).astype(np.float32)
    step = sparse.diags_array(1 / linked.sum(1)) @ linked
    degrees = np.log1p(np.stack([heard.sum(1), heard.sum(0)], 1))
    # The start comes from each node's own name, so the order of a file's rows does not matter.
    seeds = np.array([zlib.crc32(name.encode(errors="replace")) for name in ids], np.uint64)
    mixers = np.random.default_rng(0).integers(
        2**63, size=POSITION_WIDTH, dtype=np.uint64
    ) | np.uint64(1)
    position = ((seeds[:, None] * mixers) >> np.uint64(40)).astype(np.float32) / 2**23 - 1
    for _ in range(SMOOTHING_STEPS):
        position = step @ position
    return standardised(np.concatenate([degrees, step @ degrees, position], 1))


def standardised(values: np.ndarray) -> np.ndarray:
    """Each column at 0 ± 1. NaN becomes the mean."""
    known = ~np.isnan(values)
    counts = np.maximum(known.sum(0), 1)
    centred = np.where(known, values - np.nansum(values, 0) / counts, 0)
    spread = np.sqrt((centred**2).sum(0) / counts)
    # What is constant but for rounding must not be blown up into noise.
    varies = spread > 1e-6 * np.abs(np.nan_to_num(values)).max(0, initial=0)
    return (centred * varies / np.where(varies, spread, 1)).astype(np.float32)
