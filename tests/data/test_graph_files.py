"""Random graphs, written by networkx or SciPy, come back exactly."""

import io
import json

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from gatviz import GatvizError
from gatviz.data.readers.graphs.graph_files import GRAPH_FORMATS, from_networkx
from gatviz.data.readers.upload import Upload


def read(ending, text):
    return GRAPH_FORMATS[ending](Upload(f"graph{ending}", text.encode()))


def arcs(raw):
    """Each directed edge with its weight; an undirected edge counts both ways."""
    ids = list(raw.index)
    found = {
        (ids[source], ids[target]): float(weight) if weight else None
        for source, target, weight in zip(raw.sources, raw.targets, raw.weights, strict=True)
    }
    return found if raw.directed else found | {(b, a): w for (a, b), w in found.items()}


def random_graph(seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnp_random_graph(int(rng.integers(6, 20)), 0.2, seed, directed=bool(seed % 2))
    graph.add_edges_from([(0, 1), (2, 2)])
    graph.add_node(99)
    for *_, attributes in graph.edges(data=True):
        attributes["weight"] = float(rng.choice([1e-05, 2e30, -0.5, 3, rng.random()]))
    for _, attributes in graph.nodes(data=True):
        attributes["team"] = str(rng.choice(["red", "light blue", "1e-05"]))
    styles = ["n{}", "Zoë {}", "O'Hara & {}", "{}0"]
    return nx.relabel_nodes(graph, {k: str(rng.choice(styles)).format(k) for k in graph})


WRITERS = [
    (".graphml", lambda graph: "\n".join(nx.generate_graphml(graph))),
    (".gexf", lambda graph: "\n".join(nx.generate_gexf(graph))),
    (".gml", lambda graph: "\n".join(nx.generate_gml(graph)).replace("1.E-05", "1e-05")),
    (".net", lambda graph: "\n".join(nx.generate_pajek(graph))),
    (".json", lambda graph: json.dumps(nx.node_link_data(graph, edges="edges"))),
    (".json", lambda graph: json.dumps(nx.cytoscape_data(graph))),
    (".cyjs", lambda graph: json.dumps(nx.cytoscape_data(graph))),
]


@pytest.mark.parametrize(("ending", "write"), WRITERS)
def test_a_graph_comes_back_exactly(ending, write):
    for seed in range(20):
        graph = random_graph(seed)
        raw = read(ending, write(graph))
        names = list(raw.attributes["label"].values() if ending == ".gml" else raw.index)
        name = dict(zip(raw.index, names, strict=True))
        assert (names, raw.directed, raw.skipped) == (list(graph), graph.is_directed(), [])
        expected = nx.get_edge_attributes(graph.to_directed(), "weight")
        assert {(name[a], name[b]): w for (a, b), w in arcs(raw).items()} == expected
        assert list(raw.attributes["team"].values()) == [team for _, team in graph.nodes("team")]


@pytest.mark.parametrize("seed", range(12))
def test_sif_comes_back_exactly(seed):
    graph, gap = random_graph(seed).to_undirected(), "\t" if seed % 2 else "  "
    cell = str if gap == "\t" else '"{}"'.format
    rows = [[node, "pp", *graph[node]] if graph[node] else [node] for node in graph]
    raw = read(".sif", "\n".join(gap.join(map(cell, row)) for row in rows))
    assert (set(raw.index), set(arcs(raw))) == (set(graph), set(graph.to_directed().edges))


@pytest.mark.parametrize("seed", range(24))
def test_a_matrix_comes_back_exactly(seed):
    rng, kind = np.random.default_rng(seed), ("general", "symmetric", "wide", "skew")[seed % 4]
    shape = (7, 11 if kind == "wide" else 7)
    values = rng.integers(1, 9, shape) / 4 * (rng.random(shape) < 0.3)
    if kind in ("symmetric", "skew"):
        values = values + values.T if kind == "symmetric" else values - values.T
    mmwrite(file := io.BytesIO(), values if seed % 3 else sparse.coo_array(values))
    raw = read(".mtx", file.getvalue().decode())
    row, column = ("row ", "column ") if kind == "wide" else ("", "")
    expected = {(f"{row}{i + 1}", f"{column}{j + 1}"): values[i, j] for i, j in np.argwhere(values)}
    if kind == "wide":
        expected |= {(b, a): w for (a, b), w in expected.items()}
    assert arcs(raw) == expected
    assert (len(raw.index), raw.directed) == (18 if row else 7, kind in ("general", "skew"))


def test_nested_graphml_keeps_every_node_and_direction():
    raw = read(
        ".graphml",
        """<graphml><graph edgedefault="directed"><node id="a"/>
        <node id="g"><graph edgedefault="undirected"><node id="b"/><edge source="b" target="c"/>
          <node id="h"><graph><node id="c"/><node id="lone"/></graph></node></graph></node>
        <edge source="a" target="b"/></graph></graphml>""",
    )
    assert list(raw.index) == ["a", "g", "b", "h", "c", "lone"]
    assert set(arcs(raw)) == {("a", "b"), ("b", "c"), ("c", "b")}


def test_a_pajek_project_with_every_kind_of_section():
    raw = read(
        ".paj",
        '% a comment\n*Network town\n*Vertices 6\n1 "A" 0.1 0.2 0.5 ic Red\n2 "B"\n3 "B"\n'
        '*Arcs :1 "likes"\n1 2 0.5 c Blue\n1 7\n*EDGES\n2 3 2\n*Arcslist\n4 1 2\n*Edgeslist\n5 4\n'
        "*Partition side.clu\n*Vertices 6\n1\n1\n2\n2\n1\n2\n",
    )
    b, c = "B (2)", "B (3)"
    assert list(raw.index) == ["A", b, c, "4", "5", "6"]
    unweighted = dict.fromkeys([("4", "A"), ("4", b), ("5", "4"), ("4", "5")])
    assert arcs(raw) == {("A", b): 0.5, (b, c): 2, (c, b): 2} | unweighted
    assert raw.attributes == {"side": dict(enumerate("112212"))}
    assert [skipped.place for skipped in raw.skipped] == ["line 9"]


def test_a_two_mode_pajek_matrix():
    raw = read(".net", "*Vertices 5 2\n*Matrix\n1 0 0\n0 0 2.5\n")
    assert arcs(raw) == {("1", "3"): 1, ("3", "1"): 1, ("2", "5"): 2.5, ("5", "2"): 2.5}


@pytest.mark.parametrize("header", ["Gene 1\tInteraction\tGene 2", "source\ttype\ttarget"])
def test_below_a_header_sif_has_one_target_on_a_line(header):
    raw = read(".sif", f"{header}\tPubMed\na\tpp\tb\t123\nb\tpd\tc\t456\n")
    assert (list(raw.index), len(raw.sources)) == ([*"abc"], 2)


@pytest.mark.parametrize("written", [int, float, str])
def test_json_links_by_place(written):
    links = [{"source": written(0), "target": written(1)}]
    raw = read(".json", json.dumps({"nodes": [{"name": "a"}, {"name": "b"}], "links": links}))
    assert set(arcs(raw)) == {("a", "b"), ("b", "a")}


def test_a_symmetric_matrix_that_states_both_triangles_keeps_its_weights():
    text = "%MatrixMarket matrix coordinate integer symmetric\n3 3 3\n1 2 .5\n2 1 .5\n3 1 0"
    assert arcs(read(".mtx", text)) == {("1", "2"): 0.5, ("2", "1"): 0.5}


def test_cytoscape_elements_in_one_list():
    elements = [{"data": {"source": "b", "target": "a"}}, *({"data": {"id": k}} for k in "abc")]
    for document in (elements, {"elements": elements}):
        raw = read(".json", json.dumps(document))
        assert (list(raw.index), set(arcs(raw))) == ([*"abc"], {("a", "b"), ("b", "a")})


def test_networkx_ids_stay_apart_and_values_become_text():
    graph = nx.MultiDiGraph()
    graph.add_node(1, size=np.float32(0.1), x=np.ones(3), tags=["a"])
    graph.add_edges_from([(1, "1"), (1, "1")], weight=np.float32(0.3))
    graph.add_edge((np.int64(0), 1), 1)
    raw = from_networkx(graph)
    assert list(raw.index) == ["1 (int)", "1 (str)", "(0, 1)"]
    assert (raw.weights, raw.attributes) == (["0.3", "0.3", ""], {"size": {0: "0.1"}})
    assert "'tags', 'x'" in raw.notes[-1]


BANNER = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("ending", "text", "cause"),
    [
        (".mtx", BANNER + "9000000000 9000000000 1\n1 1 1\n", "limit of 1,000,000 nodes"),
        (".mtx", BANNER + "3 3 9000000000000\n1 1 1\n", "limit of 2,000,000 edges"),
        (".mtx", BANNER.replace("coordinate", "array") + "900000 900000\n1\n", "and has 1"),
        (".mtx", BANNER + "3 3 2\n1 2 1\n", "should have 2 entries"),
        (".mtx", BANNER + "3 3 1\n1 2 0,5\n", "line 3"),
        (".mtx", BANNER + "3 3 1\n0 2 1\n", "out of bounds"),
        (".mtx", "1 2\n2 3\n", "does not start"),
        (".net", "*Vertices 9000000000\n", "limit of 1,000,000 nodes"),
        (".net", "1 2\n2 3\n", "no .Vertices"),
        (".sif", "a,pp,b\nb,pp,c\n", "no such line"),
        (".sif", "a pp b 0.5\nb pp c 1\n", "weights"),
        (".cyjs", '{"elements": 3}', "Cytoscape JSON"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(ending, text, cause):
    with pytest.raises(GatvizError, match=cause):
        read(ending, text)
