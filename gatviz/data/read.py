"""Reading a user's file or SMILES."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gatviz.data.dataset import Dataset
from gatviz.data.own_graph import graph_dataset
from gatviz.data.own_molecules import TYPED, gather
from gatviz.data.raw_files import Progress
from gatviz.data.readers.any_table import read_any_table, read_smiles_file
from gatviz.data.readers.edge_table import add_node_table
from gatviz.data.readers.graph_files import GRAPH_FORMATS
from gatviz.data.readers.mol2 import read_mol2
from gatviz.data.readers.mol_blocks import read_blocks
from gatviz.data.readers.pdb import read_pdb
from gatviz.data.readers.raw_graph import RawGraph
from gatviz.data.readers.records import Records
from gatviz.data.readers.smiles_lines import read_lines
from gatviz.data.readers.tables import TEXT_TABLES, WORKBOOKS, tables_of
from gatviz.data.readers.upload import Upload, plain_newlines
from gatviz.data.reading import ReadOptions
from gatviz.errors import GatvizError

READERS: dict[str, Callable[[Upload, ReadOptions], Records | RawGraph]] = {
    **dict.fromkeys((".smi", ".smiles", ".cxsmiles", ".inchi"), read_smiles_file),
    **dict.fromkeys((".sdf", ".sd", ".mol"), lambda upload, _: Records(read_blocks(upload.text))),
    ".mol2": lambda upload, _: Records(read_mol2(upload.text)),
    ".pdb": lambda upload, _: read_pdb(upload.text),
    **dict.fromkeys((*TEXT_TABLES, *WORKBOOKS, ".edges", ".edgelist"), read_any_table),
    **{
        ending: (lambda upload, _: GRAPH_FORMATS[upload.ending](upload)) for ending in GRAPH_FORMATS
    },
}
# No SMILES ends like this, though "CCO.Cl" and "C.c1ccccc1" come close.
_FILE_ENDING = re.compile(r"\.(?![bcnops\d]+$)[a-z][a-z0-9]{1,7}$")


def read(
    source: str | os.PathLike[str],
    *,
    nodes: str | os.PathLike[str] | None = None,
    directed: bool | None = None,
    features: Sequence[str] = (),
    weights: bool = False,
) -> Dataset:
    """Read molecules or a graph from a file, or molecules from SMILES with one on each line.

    Records that cannot be used are in the result's `skipped`, and choices that were made for you
    are in its `notes`. The other arguments are for graphs: a node table, whether edges have a
    direction, the node columns to use as features, and whether edge weights are one too.
    """
    if not isinstance(source, str | os.PathLike):
        raise GatvizError(f"Expected a file's path or SMILES text, not {type(source).__name__}.")
    if isinstance(source, str) and not names_a_file(source):
        return read_text(source)
    options = ReadOptions(
        directed=directed,
        features=(features,) if isinstance(features, str) else tuple(features),
        weights=weights,
    )
    return read_upload(Upload.open(source), Upload.open(nodes) if nodes else None, options)


def names_a_file(source: str) -> bool:
    ending = Path(source).suffix.lower() in READERS or _FILE_ENDING.search(source)
    return os.path.isfile(source) or ("\n" not in source and bool(ending))  # noqa: PTH113


def read_text(text: str) -> Dataset:
    """Typed or pasted SMILES. Unlike `read`, this never opens a file."""
    data = gather(Records(read_lines(plain_newlines(text), typed=True)), TYPED)
    return replace(data, fingerprint=_fingerprint(text.encode(errors="replace")))


def read_upload(
    upload: Upload,
    nodes: Upload | None = None,
    options: ReadOptions | None = None,
    progress: Progress | None = None,
) -> Dataset:
    options = options or ReadOptions()
    if upload.ending not in READERS:
        raise GatvizError(f"gatviz cannot read {upload.name}. It reads {', '.join(READERS)} files.")
    found = READERS[upload.ending](upload, options)
    if isinstance(found, RawGraph):
        if nodes:
            add_node_table(found, tables_of(nodes)[0], options)
        data = graph_dataset(found, upload.name, options)
    elif nodes or options != ReadOptions():
        raise GatvizError(f"{upload.name} holds molecules, so the options for graphs do not apply.")
    else:
        data = gather(found, upload.name, progress)
    parts = (upload.content, nodes.content if nodes else b"", repr(data.directed).encode())
    return replace(data, fingerprint=_fingerprint(*parts))


def _fingerprint(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()[
        :16
    ]
