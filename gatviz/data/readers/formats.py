"""Which reader a file's ending calls for."""

from collections.abc import Callable

from gatviz.data.readers.any_table import read_any_table, read_smiles_file
from gatviz.data.readers.archive import unzip
from gatviz.data.readers.graphs.graph_files import GRAPH_FORMATS
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.molecules.mol2 import read_mol2
from gatviz.data.readers.molecules.pdb import read_pdb
from gatviz.data.readers.molecules.records import Records
from gatviz.data.readers.molecules.sdf import read_blocks
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.tables.table import TEXT_TABLES, WORKBOOKS, Table, tables_of
from gatviz.data.readers.upload import Upload

_EDGE_LISTS = (".edges", ".edgelist", ".adjlist", ".cites")

READERS: dict[str, Callable[[Upload, ReadOptions], Records | RawGraph]] = {
    **dict.fromkeys((".smi", ".smiles", ".cxsmiles", ".inchi"), read_smiles_file),
    **dict.fromkeys((".sdf", ".sd", ".mol"), lambda upload, _: Records(read_blocks(upload.text))),
    ".mol2": lambda upload, _: Records(read_mol2(upload.text)),
    ".pdb": lambda upload, _: read_pdb(upload.text),
    **dict.fromkeys((*TEXT_TABLES, *WORKBOOKS, *_EDGE_LISTS), read_any_table),
    **dict.fromkeys(GRAPH_FORMATS, lambda upload, _: GRAPH_FORMATS[upload.ending](upload)),
}


def node_tables(upload: Upload) -> list[Table]:
    """The one table of a text file, or the sheets of a workbook."""
    return tables_of(unzip(upload, READERS)[0][-1] if upload.ending == ".zip" else upload)
