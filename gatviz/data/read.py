"""Reading what a user brings: a file, SMILES, or an object of their own program."""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rdkit import Chem

from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.core.wording import counted
from gatviz.data.dataset import Dataset, find_column
from gatviz.data.graphs.from_file import graph_dataset
from gatviz.data.molecules.from_records import TYPED, gather
from gatviz.data.readers.any_table import read_tables
from gatviz.data.readers.archive import unzip
from gatviz.data.readers.formats import READERS, node_tables
from gatviz.data.readers.graph_tables.layouts import add_node_table, names_nodes
from gatviz.data.readers.graphs.networkx_graph import from_networkx
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.molecules.records import Records
from gatviz.data.readers.molecules.smiles_lines import read_lines
from gatviz.data.readers.objects import frame_table, read_items
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.tables.table import Table, pick_sheet
from gatviz.data.readers.upload import Upload, plain_newlines
from gatviz.data.split_column import with_split_column

# No SMILES ends like this, though "CCO.Cl" and "C.c1ccccc1" come close.
_FILE_ENDING = re.compile(r"\.(?![bcnops\d]+$)[a-z][a-z0-9]{1,7}$")


def read(
    source: Any,
    *,
    nodes: Any = None,
    columns: Mapping[str, str | None] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    layout: str | None = None,
    bipartite: bool | None = None,
    directed: bool | None = None,
    features: str | Sequence[str] = (),
    weights: bool = False,
) -> Dataset:
    """Read molecules or a graph.

    `source` is a file's path, SMILES with one on each line, a DataFrame, a networkx graph, an RDKit
    molecule, or a list of SMILES or molecules. Records that cannot be used are in the result's
    `skipped`, the role of each column in its `roles`, and other choices in its `notes`. Where the
    evidence does not settle a choice, the error names the argument that would.

    For tables, `columns` names the column for a role, `sheet` a workbook's sheet, and `header`
    says whether the first row names the columns. For graphs there are also: a table of `nodes`,
    the `layout` of the edges, whether they are `bipartite` or `directed`, the node columns to use
    as `features`, and whether edge `weights` are one too.
    """
    chosen = (features,) if isinstance(features, str) else tuple(features)
    roles = {role: "" if name is None else str(name) for role, name in (columns or {}).items()}
    options = ReadOptions(roles, sheet, header, layout, bipartite, directed, chosen, weights)
    if isinstance(source, os.PathLike) or (isinstance(source, str) and names_a_file(source)):
        return read_upload(Upload.open(source), _nodes(nodes) or _content_beside(source), options)
    if isinstance(source, str):
        return read_text(source, options, _nodes(nodes))
    found, name = _from_object(source, options)
    data = _dataset(found, name, _nodes(nodes), options)
    return data.with_file(fingerprint=_fingerprint(*_contents(data)))


def names_a_file(source: str) -> bool:
    ending = Path(source).suffix.lower() in (*READERS, ".zip") or _FILE_ENDING.search(source)
    return os.path.isfile(source) or ("\n" not in source and bool(ending))  # noqa: PTH113


def read_text(
    text: str, options: ReadOptions | None = None, nodes: Upload | Table | None = None
) -> Dataset:
    """Typed or pasted SMILES. Unlike `read`, this never opens a file."""
    found = Records(read_lines(plain_newlines(text), typed=True))
    data = _dataset(found, TYPED, nodes, options or ReadOptions())
    return data.with_file(fingerprint=_fingerprint(text.encode(errors="replace")))


def read_upload(
    upload: Upload,
    nodes: Upload | Table | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    options, notes = options or ReadOptions(), list[str]()
    if upload.ending == ".zip":
        (upload, *beside), notes = unzip(upload, READERS)
        nodes = nodes or next(iter(beside), None)
    if upload.ending not in READERS:
        raise GatvizError(f"gatviz cannot read {upload.name}. It reads {', '.join(READERS)} files.")
    data = _dataset(READERS[upload.ending](upload, options), upload.name, nodes, options, progress)
    table = repr(list(nodes)).encode() if isinstance(nodes, Table) else nodes and nodes.content
    parts = [upload.content, table or b"", repr(data.source.directed).encode()]
    parts += [repr(choice).encode() for choice in options.choices.items()]
    return replace(data, notes=(*notes, *data.notes)).with_file(fingerprint=_fingerprint(*parts))


def _dataset(
    found: Records | RawGraph,
    name: str,
    nodes: Upload | Table | None,
    options: ReadOptions,
    progress: Progress | None = None,
) -> Dataset:
    named = options.columns.get("name")
    if isinstance(found, RawGraph):
        if nodes:
            _join(found, [nodes] if isinstance(nodes, Table) else node_tables(nodes), options)
        if named is not None and not any(each.holds == "nodes" for each in found.previews):
            found.name_column = named and find_column(found.attributes, named)
        if isinstance(nodes, Upload) and nodes.ending == ".content" and not options.features:
            options = replace(options, features=_word_columns(found))
        data = graph_dataset(found, name, options)
    elif nodes or options.for_graphs:
        raise GatvizError(f"{name} holds molecules, so the options for graphs do not apply.")
    else:
        data = gather(found, name, progress, None if found.preview else named)
    options.check_used(name, data.source.previews)
    return with_split_column(data, options.columns.get("split"))


def _join(graph: RawGraph, tables: list[Table], options: ReadOptions) -> None:
    if joined := next((each.sheet for each in graph.previews if each.holds == "nodes"), None):
        raise GatvizError(
            f"The workbook's sheet {joined!r} is already the node table. Give only one of the two."
        )
    table = pick_sheet(tables, None)
    if len(tables) > 1:
        table = next((each for each in tables if names_nodes(graph, each)), table)
        graph.notes.append(f"The node table is the sheet {table.sheet!r}.")
    # The other options are about the table of edges.
    add_node_table(graph, table, ReadOptions(options.columns))


def _word_columns(graph: RawGraph) -> tuple[str, ...]:
    """A `.content` file has a paper's id, a 0 or 1 for each word, and its class."""
    names = list(graph.attributes)
    words = [n for n in names[:-1] if set(graph.attributes[n].values()) <= {"0", "1", "0.0", "1.0"}]
    if words:
        graph.notes.append(
            f"The {counted(len(words), 'column')} of 0 and 1 in the node table are the features, "
            f"and its last column, {names[-1]!r}, is the target, unless you choose others."
        )
    return tuple(words)


def _from_object(source: Any, options: ReadOptions) -> tuple[Records | RawGraph, str]:
    if _is_a(source, "pandas", "DataFrame"):
        headed = replace(options, header=True)
        return read_tables([frame_table(source)], "DataFrame", headed), "DataFrame"
    if _is_a(source, "networkx", "Graph"):
        return from_networkx(source), str(source.name or "networkx graph")
    if isinstance(source, Chem.Mol):
        return Records(read_items([source])), "molecule"
    listlike = isinstance(source, Iterable | Chem.SDMolSupplier)
    other = isinstance(source, Mapping | bytes | set) or hasattr(source, "read")
    if not listlike or other or getattr(source, "ndim", 1) != 1:
        raise GatvizError(
            "source must be a file's path, SMILES, a list of SMILES or RDKit molecules, a "
            f"DataFrame or a networkx graph, not {type(source).__name__}."
        )
    items = iter(source)
    if not (first := list(islice(items, 1))):
        raise GatvizError("source is empty. Give it SMILES or RDKit molecules.")
    return Records(read_items(chain(first, items))), "molecules"


def _is_a(value: object, library: str, kind: str) -> bool:
    """Whoever holds such an object has imported its library, so we need not."""
    return library in sys.modules and isinstance(value, getattr(sys.modules[library], kind))


def _nodes(nodes: Any) -> Upload | Table | None:
    if _is_a(nodes, "pandas", "DataFrame"):
        return frame_table(nodes)
    if nodes is None or isinstance(nodes, str | os.PathLike):
        return Upload.open(nodes) if nodes else None
    raise GatvizError(f"nodes must be a file's path or a DataFrame, not {type(nodes).__name__}.")


def _content_beside(source: str | os.PathLike[str]) -> Upload | None:
    """A `.cites` file comes with a `.content` file of the same name."""
    path = Path(source).expanduser()
    content = path.with_suffix(".content")
    return Upload.open(content) if path.suffix.lower() == ".cites" and content.is_file() else None


def _contents(data: Dataset) -> list[bytes]:
    """What tells apart data that came from no file."""
    texts = (data.node_names, data.graph_names, data.columns, data.source.directed)
    graph = data.graph
    arrays = [graph.edge_index, graph.features.to_dense(), data.source.edge_weights]
    return [repr(texts).encode(), *(each.numpy().tobytes() for each in arrays if each is not None)]


def _fingerprint(*parts: bytes) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:16]
