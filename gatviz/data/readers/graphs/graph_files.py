"""The formats that hold only graphs. Those that networkx parses are here."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import ParseError

import networkx as nx

from gatviz.core.errors import GatvizError
from gatviz.data.readers.graphs.graph_json import read_json
from gatviz.data.readers.graphs.graphml import flattened
from gatviz.data.readers.graphs.matrix_market import read_matrix_market
from gatviz.data.readers.graphs.networkx_graph import from_networkx
from gatviz.data.readers.graphs.pajek import read_pajek
from gatviz.data.readers.graphs.raw_graph import RawGraph
from gatviz.data.readers.graphs.sif import read_sif
from gatviz.data.readers.upload import Upload

# A string or a comment, to be left alone; or the digits of a number such as 1e-05.
_GML_WHOLE_MANTISSA = re.compile(r'"[^"]*"|#.*|(?<![\w.])(\d+)(?=[eE][-+]?\d)')


def read_graphml(upload: Upload) -> RawGraph:
    with _parsing(upload):
        xml, notes = flattened(_xml(upload))
        parsed = nx.parse_graphml(xml, force_multigraph=True)
    graph = from_networkx(parsed)
    graph.notes += notes
    return graph


def read_gexf(upload: Upload) -> RawGraph:
    # networkx knows few spellings of the namespace, and the parts that we read are the same in all.
    text = re.sub(
        r"https?://(www\.)?gexf\.net/1\.\d(draft)?", "http://www.gexf.net/1.2draft", _xml(upload)
    )
    with _parsing(upload):
        parsed = nx.read_gexf(io.StringIO(text))
    return from_networkx(parsed)


def read_gml(upload: Upload) -> RawGraph:
    # networkx refuses repeated edges unless a multigraph is declared.
    text = re.sub(r"\bmultigraph\s+\d", "", upload.text)
    text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
    # Without a decimal point, it takes the exponent for another attribute.
    text = _GML_WHOLE_MANTISSA.sub(lambda found: found[0] + (".0" if found[1] else ""), text)
    with _parsing(upload):
        parsed = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label="id")
    return from_networkx(parsed)


def _xml(upload: Upload) -> str:
    """Already decoded, so a declared encoding no longer holds."""
    return re.sub(r"^\s*<\?xml[^>]*\?>", "", upload.text)


@contextmanager
def _parsing(upload: Upload) -> Iterator[None]:
    try:
        yield
    except GatvizError:
        raise
    except ParseError as error:
        raise GatvizError(
            f"In {upload.name}, the XML is incomplete or not well-formed ({error}). Export it "
            "again."
        ) from error
    except Exception as error:  # networkx raises whatever a damaged file provokes.
        raise GatvizError(
            f"{upload.name} is not valid {upload.ending[1:].upper()}: {error}."
        ) from error


GRAPH_FORMATS: dict[str, Callable[[Upload], RawGraph]] = {
    ".graphml": read_graphml,
    ".gml": read_gml,
    ".gexf": read_gexf,
    ".json": read_json,
    ".cyjs": read_json,
    ".sif": read_sif,
    ".net": read_pajek,
    ".paj": read_pajek,
    ".mtx": read_matrix_market,
}
