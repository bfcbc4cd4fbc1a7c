"""Matrix Market: a square matrix is an adjacency matrix, and any other is a bipartite graph."""

import io
import re

import numpy as np
from scipy import sparse
from scipy.io import mmread

from gatviz.core.errors import GatvizError
from gatviz.data.readers.graphs.raw_graph import MAX_EDGES, MAX_NODES, RawGraph
from gatviz.data.readers.tables.table import cell_text
from gatviz.data.readers.upload import Upload

# Network Repository's files have one per cent sign.
_BANNER = re.compile(
    r"\s*%%?matrixmarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|pattern|complex)"
    r"\s+(general|symmetric|skew-symmetric|hermitian)"
)
_INDEX, _NUMBER = r"\d{1,18}", r"-?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?"


def read_matrix_market(upload: Upload) -> RawGraph:
    try:
        matrix, weighted = _parse(upload.text.lower())
    except (ValueError, OverflowError) as error:
        cause = str(error).rstrip(".")
        raise GatvizError(f"{upload.name} cannot be read as Matrix Market: {cause}.") from error
    graph, (height, width) = RawGraph(), matrix.shape
    if zeros := int((matrix.data == 0).sum()):
        graph.notes.append(f"{zeros:,} entries of 0 are not edges.")
        matrix.eliminate_zeros()
    sources = targets = [str(k + 1) for k in range(height)]
    if height != width:
        sources, targets = [f"row {k}" for k in sources], [f"column {k + 1}" for k in range(width)]
        graph.notes.append("The matrix is not square, so its rows and columns are separate nodes.")
    elif (matrix != matrix.T).nnz:
        graph.directed = True
        graph.notes.append(
            "The matrix is not symmetric, so edges run from its rows to its columns."
        )
    else:
        matrix = sparse.triu(matrix)
    for name in (*sources, *targets):
        graph.add_node(name)
    for i, j, value in zip(
        *(a.tolist() for a in (matrix.row, matrix.col, matrix.data)), strict=True
    ):
        graph.add_edge(sources[i], targets[j], cell_text(value) if weighted else "")
    return graph


def _parse(text: str) -> tuple[sparse.coo_array, bool]:
    """The matrix, and whether it has values. SciPy trusts the size, and reads `0,5` as 0."""
    if not (banner := _BANNER.match(text)):
        raise ValueError("it does not start like '%%MatrixMarket matrix coordinate real general'")
    layout, field, symmetry = banner.groups()
    if field == "complex":
        raise ValueError("its values are complex, and an edge's weight must be real")
    lines = [
        (number, " ".join(line.split()))
        for number, line in enumerate(text.split("\n"), 1)
        if line.strip() and not line.lstrip().startswith("%")
    ]
    weighted, dense = field != "pattern", layout == "array"
    _check_size(lines[0][1] if lines else "", len(lines) - 1, dense, symmetry)
    parts = [_INDEX] * (0 if dense else 2) + [_NUMBER] * (weighted or dense)
    entry = re.compile(" ".join(parts), re.ASCII)
    for number, line in lines[1:]:
        if not entry.fullmatch(line):
            raise ValueError(f"line {number} should be {len(parts)} number(s), not {line[:40]!r}")
    head = f"%%MatrixMarket matrix {layout} {'real' if weighted else field} {symmetry}"
    tidy = "\n".join([head, *(line for _, line in lines), ""])
    return sparse.coo_array(mmread(io.BytesIO(tidy.encode())), dtype=np.float64), weighted


def _check_size(line: str, found: int, dense: bool, symmetry: str) -> None:
    if not re.fullmatch(r"\d+ \d+" if dense else r"\d+ \d+ \d+", line):
        raise ValueError(f"its first line of numbers should be its size, not {line[:40]!r}")
    height, width, *stated = map(int, line.split())
    if (height if height == width else height + width) > MAX_NODES:
        raise GatvizError(f"The graph is over the limit of {MAX_NODES:,} nodes.")
    if stated and stated[0] > MAX_EDGES:
        raise GatvizError(f"The graph is over the limit of {MAX_EDGES:,} edges.")
    if not height or not width:
        raise ValueError("it has no rows or no columns")
    if symmetry != "general" and height != width:
        raise ValueError(f"it is {symmetry} but not square")
    triangle = height * (height + (-1 if symmetry == "skew-symmetric" else 1)) // 2
    entries = stated[0] if stated else height * width if symmetry == "general" else triangle
    if found != entries:
        raise ValueError(f"it should have {entries:,} entries, and has {found:,}")
