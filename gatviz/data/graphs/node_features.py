"""The features of a user's graph: as the file settles them, or as a model learned them."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
import torch

from gatviz.core.errors import GatvizError
from gatviz.core.graph import compact
from gatviz.core.schema import Encoding, Schema
from gatviz.core.wording import listed
from gatviz.data.dataset import Dataset, find_column, schema_of
from gatviz.data.graphs import encoding as coding
from gatviz.data.pyg.convert import GIVEN
from gatviz.data.source_file import GraphFile

# A schema's name starts with one of these if its features were made from a user's graph.
COLUMNS, STRUCTURE = "columns ", "structure"
MAX_KEPT_ENCODINGS = 4
_recodings: WeakKeyDictionary[Dataset, dict[Encoding, Dataset]] = WeakKeyDictionary()


def with_own_features(data: Dataset, names: Sequence[str], weights: bool) -> Dataset:
    """Features from these columns, or else from the structure, scaled by the graph's own values."""
    file = _graph_file(data)
    chosen = dict.fromkeys(find_column(data.columns, name) for name in names)
    columns = tuple(coding.fit_column(name, data.columns[name]) for name in chosen)
    structure = None if columns else coding.structure_of(file.edge_index, file.node_ids)
    if weights and file.raw_weights is None:
        raise GatvizError("The file has no edge weights to use as a feature.")
    encoding = Encoding(
        columns,
        () if structure is None else tuple(map(coding.fit_scaling, structure.T)),
        coding.fit_scaling(file.raw_weights) if weights and file.raw_weights is not None else None,
    )
    return _encode(data, encoding, structure).with_file(borrowed_scaling=False)


def as_model_sees(data: Dataset, schema: Schema) -> Dataset:
    """The data with its features scaled and coded in the way that a model learned them.

    What does not quite fit is added to its notes, and data that does not fit is refused.
    """
    if isinstance(data.file, GraphFile) and schema.encoding:
        data = _recoded(data, schema.encoding)
    _check_fit(schema, data.schema)
    if from_own_graph(schema) and not schema.encoding:
        return _as_when_trained(data, schema)
    return data


def from_own_graph(schema: Schema) -> bool:
    return schema.name == STRUCTURE or schema.name.startswith(COLUMNS)


def _graph_file(data: Dataset) -> GraphFile:
    assert isinstance(data.file, GraphFile)
    return data.file


def _recoded(data: Dataset, encoding: Encoding) -> Dataset:
    if encoding == data.schema.encoding:
        return data
    kept = _recodings.setdefault(data, {})
    if (found := kept.get(encoding)) is None:
        if len(kept) >= MAX_KEPT_ENCODINGS:
            kept.clear()
        found = kept[encoding] = _encode(data, encoding).with_file(borrowed_scaling=True)
    return found


def _encode(data: Dataset, encoding: Encoding, structure: np.ndarray | None = None) -> Dataset:
    file, names = _graph_file(data), _columns_for(data, encoding)
    if names:
        columns = {name: data.columns[name] for name in names}
        features, notes = coding.from_columns(columns, encoding.columns)
        layout = repr(coding.feature_names(encoding.columns)).encode()
        kind = COLUMNS + hashlib.sha256(layout).hexdigest()[:8]
    else:
        if structure is None:
            structure = coding.structure_of(file.edge_index, file.node_ids)
        features, kind = coding.scaled(structure, encoding.structure), STRUCTURE
        notes = ["No feature columns were chosen, so features come from the graph's structure."]
    graph = replace(
        data.graph,
        features=compact(torch.from_numpy(features)),
        edge_features=_edge_features(data, encoding),
    )
    return replace(
        data,
        graph=graph,
        schema=replace(schema_of(kind, graph), encoding=encoding),
        file=replace(file, feature_columns=names, feature_notes=tuple(notes)),
        notes=(*(note for note in data.notes if note not in file.feature_notes), *notes),
    )


def _columns_for(data: Dataset, encoding: Encoding) -> tuple[str, ...]:
    """The file's own spellings of the encoding's columns."""
    wanted = [column.name for column in encoding.columns]
    try:
        names = tuple(find_column(data.columns, name) for name in wanted)
        if len(set(names)) < len(names):
            raise GatvizError("This file has one column for two of them.")
    except GatvizError as error:
        raise GatvizError(
            f"The model was made for other features: the node columns {listed(wanted)}. {error}"
        ) from None
    return names


def _edge_features(data: Dataset, encoding: Encoding) -> torch.Tensor | None:
    if encoding.weight is None:
        return None
    file = _graph_file(data)
    if file.raw_weights is None:
        raise GatvizError(
            f"The model was made for other features: it needs edge weights, and {data.name} has "
            "none."
        )
    return torch.from_numpy(coding.scaled(file.raw_weights, [encoding.weight]))


def _as_when_trained(data: Dataset, schema: Schema) -> Dataset:
    """For a model that did not store its scaling, which only its own files can give again."""
    own = data.schema.encoding or Encoding()
    only_words = own.columns and not any(column.scaling for column in own.columns)
    # Equal names mean equal lists of words, and words need no scaling.
    if (only_words and not schema.edge_width) or data.source.fingerprint == schema.fitted_to:
        if isinstance(data.file, GraphFile) and data.file.borrowed_scaling:
            return with_own_features(data, data.source.feature_columns, bool(schema.edge_width))
        return data
    raise GatvizError(
        "The model was saved by an older gatviz, in format 1, which did not keep how its features "
        f"were scaled. It would be wrong on {data.name}, so it takes only the files that it was "
        "trained on, read as they were then. Train it again to use it on others."
    )


def _check_fit(wanted: Schema, found: Schema) -> None:
    # PyG's tensors do not say what they hold, so they may be anything but a file's scaled values.
    scaled = from_own_graph(wanted) or from_own_graph(found)
    named = scaled or GIVEN not in (wanted.name, found.name)
    same_kind = (wanted.name, wanted.version) == (found.name, found.version)
    same_edges = wanted.edge_width in (0, found.edge_width)
    if wanted.node_width == found.node_width and same_edges and (same_kind or not named):
        return
    advice = "Choose a model trained on this data, or train one."
    if from_own_graph(wanted):
        advice = "It learned from a graph's file, so give it one from gatviz.read."
    if from_own_graph(wanted) and from_own_graph(found):
        advice = (
            "It was saved in format 1, which did not keep its columns or their scaling. Read the "
            "files that it was trained on with the same features and weights, or train it again."
        )
    raise GatvizError(
        f"The model was made for other features. It expects {_describe(wanted)}, and this "
        f"data has {_describe(found)}. {advice}"
    )


def _describe(schema: Schema) -> str:
    edges = f" and {schema.edge_width} for each edge" if schema.edge_width else ""
    kind = "" if schema.name == GIVEN else f" ({schema.name}, version {schema.version})"
    return f"{schema.node_width:,} for each node{edges}{kind}"
