"""Fitting an encoding to a user's graph, and applying it to that graph or to another."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np

from gatviz.core.errors import GatvizError
from gatviz.core.schema import FeatureColumn, Scaling
from gatviz.core.wording import listed
from gatviz.data.readers.tables.numbers import is_missing, is_numeric, parse_numbers
from gatviz.data.readers.tables.table import gist

MAX_CATEGORIES = 200
POSITION_WIDTH, SMOOTHING_STEPS = 24, 4


def fit_scaling(values: np.ndarray) -> Scaling:
    """What puts the values that are not NaN at 0 ± 1."""
    known = values[~np.isnan(values)].astype(np.float64)
    if not len(known):
        return Scaling(0.0, 0.0)
    # What is constant but for rounding must not be blown up into noise.
    varies = known.std() > 1e-6 * np.abs(known).max()
    return Scaling(float(known.mean()), float(known.std()) if varies else 0.0)


def scaled(values: np.ndarray, scalings: Sequence[Scaling]) -> np.ndarray:
    """Each column by its scaling. NaN becomes the mean."""
    means, spreads = np.array([(scaling.mean, scaling.spread) for scaling in scalings]).T
    centred = np.where(np.isnan(values), 0, values - means)
    return (centred / np.where(spreads > 0, spreads, np.inf)).astype(np.float32)


def fit_column(name: str, column: Sequence[str]) -> FeatureColumn:
    if is_numeric(column):
        return FeatureColumn(name, fit_scaling(parse_numbers(column, name)[0]))
    words = sorted(_words(column))
    if len(words) > MAX_CATEGORIES:
        raise GatvizError(
            f"The column {name!r} has {len(words):,} different words, too many for a feature "
            f"(the limit is {MAX_CATEGORIES}). Leave it out."
        )
    return FeatureColumn(name, words=tuple(words))


def feature_names(features: Sequence[FeatureColumn]) -> list[str]:
    return [
        name
        for column in features
        for name in (
            [column.name] if column.scaling else [f"{column.name}={w}" for w in column.words]
        )
    ]


def from_columns(
    columns: Mapping[str, Sequence[str]], features: Sequence[FeatureColumn]
) -> tuple[np.ndarray, list[str]]:
    """Each column as the feature in its place, and notes on what does not fit."""
    coded = [
        _from_numbers(name, column, feature.scaling)
        if feature.scaling
        else _from_words(name, column, feature.words)
        for (name, column), feature in zip(columns.items(), features, strict=True)
    ]
    return np.concatenate([block for block, _ in coded], 1), [
        n for _, notes in coded for n in notes
    ]


def _from_numbers(
    name: str, column: Sequence[str], scaling: Scaling
) -> tuple[np.ndarray, list[str]]:
    values, notes = parse_numbers(column, name)
    known = values[~np.isnan(values)]
    if not len(known):
        raise GatvizError(f"The feature {name!r} must be numbers, and this file has none there.")
    if gaps := len(values) - len(known):
        notes.append(f"{gaps:,} node(s) have no {name!r}, and get its mean.")
    if not scaling.spread and not np.allclose(known, scaling.mean, rtol=1e-3, atol=0):
        notes.append(f"{name!r} was always {scaling.mean:g} in training, so the model ignores it.")
    return scaled(values[:, None], [scaling]), notes


def _from_words(
    name: str, column: Sequence[str], words: Sequence[str]
) -> tuple[np.ndarray, list[str]]:
    codes, found, notes = {word: code for code, word in enumerate(words)}, _words(column), []
    gists = [gist(text) for text in column]
    if new := found - set(words):
        notes.append(
            f"In {name!r}, {sum(word in new for word in gists):,} node(s) have a word that the "
            f"model never saw, which counts as missing: {listed(sorted(new))}."
        )
    if absent := [word for word in words if word not in found]:
        notes.append(f"In {name!r}, no node has {listed(absent)}, which the model also knows.")
    coded = np.array([codes.get(word, -1) for word in gists])
    return (coded[:, None] == np.arange(len(words))).astype(np.float32), notes


def _words(column: Sequence[str]) -> set[str]:
    return {gist(text) for text in set(column) if not is_missing(text)}


def structure_of(edge_index: np.ndarray, ids: Sequence[str]) -> np.ndarray:
    """Degrees, and a position: random numbers smoothed along the edges, so near nodes are alike."""
    from scipy import sparse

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
    return np.concatenate([degrees, step @ degrees, position], 1)
