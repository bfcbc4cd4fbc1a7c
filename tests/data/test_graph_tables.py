"""A known graph, written as a table in many ways, comes back exactly or raises a question."""

import csv
import io
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gatviz.core.errors import GatvizError
from gatviz.data.readers.graph_tables.layouts import (
    add_node_table,
    edge_evidence,
    names_nodes,
    read_edges,
)
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.tables.table import tables_of
from gatviz.data.readers.upload import Upload


def table(text, name="a.txt"):
    return tables_of(Upload(name, text.encode()))[0]


def read(text, nodes=None, name="a.txt", **options):
    graph = read_edges(table(text, name), ReadOptions(**options))
    if nodes:
        add_node_table(graph, table(nodes), ReadOptions(**options))
    return graph


def edges_of(graph):
    names = list(graph.index)
    ends = zip(graph.sources, graph.targets, strict=True)
    return [(names[a], names[b]) for a, b in ends]


def unordered(edges):
    return {frozenset(map(str, edge)) for edge in edges}


def written(rows, rng):
    out, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(out, delimiter=rng.choice(",;\t|"), quoting=quoting).writerows(rows)
    return rng.choice(["", "", "Exported from the lab's database\n\n"]) + out.getvalue()


def random_graph(rng, directed=False):
    count = rng.randint(8, 40)
    graph = nx.gnm_random_graph(count, rng.randint(2 * count, 3 * count), rng, directed)
    name = rng.choice([str, lambda k: str(7 * k + 100), "P{:03}".format, "Saint {}é".format])
    return nx.relabel_nodes(graph, name)


ENDS = [
    ("source", "target"),
    ("From", "To"),
    ("head", "tail"),
    ("protein1", "protein2"),
    ("Official Symbol Interactor A", "Official Symbol Interactor B"),
    ("# FromNodeId", "ToNodeId"),
    ("winner", "loser"),
]
EXTRAS = {
    "no": lambda k, rng: k + 1,
    "when": lambda k, rng: f"2021-03-{rng.randint(1, 28):02}",
    "timestamp": lambda k, rng: 1_600_000_000 + rng.randrange(10**7),
    "weight": lambda k, rng: rng.randint(1, 5),
    "p": lambda k, rng: f"{rng.random():.3f}",
    "relation": lambda k, rng: rng.choice(["binds", "blocks", "part of"]),
    "edge id": lambda k, rng: f"E-{k * 3}",
}


@pytest.mark.parametrize(("header", "most_questions"), [(True, 0.02), (False, 0.05)])
def test_edge_lists_in_random_layouts(header, most_questions):
    asked = 0
    for seed in range(300):
        rng = random.Random(seed)
        edges = [rng.sample(edge, 2) for edge in random_graph(rng).edges]
        rng.choice([rng.shuffle, list.sort])(edges)
        columns = dict(zip(rng.choice(ENDS), zip(*edges, strict=True), strict=True))
        for name in rng.sample(list(EXTRAS), rng.randint(0, 4)):
            columns[name] = [EXTRAS[name](k, rng) for k in range(len(edges))]
        order = rng.sample(list(columns), len(columns))
        rows = [order] * header + list(zip(*map(columns.get, order), strict=True))
        text = written(rows, rng)
        assert edge_evidence(table(text)), seed
        try:
            graph = read(text)
        except Question:
            asked += 1
            continue
        assert (len(graph.sources), graph.skipped) == (len(edges), []), seed
        assert unordered(edges_of(graph)) == unordered(edges), seed
        if header and "weight" in columns:
            assert graph.weights == list(map(str, columns["weight"])), seed
    assert asked <= 300 * most_questions


def test_matrices_in_random_layouts():
    refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        form = rng.choice(["symmetric", "directed", "upper", "lower"])
        graph = random_graph(rng, form == "directed")
        choices = rng.choice([[1], range(1, 10), [k / 8 for k in range(1, 10)]])
        nx.set_edge_attributes(graph, {edge: rng.choice(choices) for edge in graph.edges}, "weight")
        names, zero = list(graph), rng.choice(["0", "0.0", ""])
        rows = [
            [
                "" if {"upper": j < i, "lower": j > i}.get(form) else value or zero
                for j, value in enumerate(row)
            ]
            for i, row in enumerate(nx.to_numpy_array(graph).tolist())
        ]
        sides = rng.choice(["both", "both", "none", "rows", "columns"])
        if names[0].isdigit() and sides == "rows":
            sides = "both"
        if sides in ("both", "rows"):
            rows = [[name, *row] for name, row in zip(names, rows, strict=True)]
        if sides in ("both", "columns"):
            rows.insert(0, [rng.choice(["", "id"])] * (sides == "both") + names)
        if sides == "none":
            graph = nx.convert_node_labels_to_integers(graph)
        try:
            found = read(written(rows, rng))
        except GatvizError:
            assert zero == "" and sides in ("none", "columns"), seed
            refused += 1
            continue
        assert found.directed == graph.is_directed(), seed
        assert set(found.index) == set(map(str, graph)), seed
        key = tuple if found.directed else frozenset
        weights = zip(map(key, edges_of(found)), found.weights, strict=True)
        assert {edge: float(weight or 1) for edge, weight in weights} == {
            key((str(a), str(b))): weight for a, b, weight in graph.edges(data="weight")
        }, seed
    assert refused <= 40


def test_node_tables_in_random_layouts():
    asked = 0
    for seed in range(200):
        rng = random.Random(seed)
        graph = random_graph(rng)
        nodes = rng.sample(list(graph), len(graph))
        as_float = nodes[0].isdigit() and rng.random() < 0.5
        columns = {
            rng.choice(["id", "Node ID", "node", "gene", "who"]): [
                f"{node}.0" if as_float else node for node in nodes
            ],
            "team": [f"team {node}" for node in nodes],
            "rank": list(range(len(nodes))),
            "height": [f"{rng.random():.2f}" for _ in nodes],
        }
        order = rng.sample(list(columns), 4)
        rows = [order, *zip(*map(columns.get, order), strict=True)]
        try:
            found = read(written([("source", "target"), *graph.edges], rng), written(rows, rng))
        except Question:
            asked += 1
            continue
        teams = {node: found.attributes["team"][k] for node, k in found.index.items()}
        assert teams == {node: f"team {node}" for node in graph}, seed
    assert asked <= 14


def test_what_other_programs_write():
    graph = nx.karate_club_graph()
    index, frame = np.array(graph.edges).T, nx.to_pandas_adjacency(graph)

    def savetxt(array, **options):
        np.savetxt(out := io.StringIO(), array, **options)
        return out.getvalue()

    for text in (
        "\n".join(nx.generate_adjlist(graph)),
        "\n".join(nx.generate_edgelist(graph)),
        "\n".join(nx.generate_edgelist(graph, data=["weight"])),
        nx.to_pandas_edgelist(graph).to_csv(),
        frame.to_csv(),
        frame.to_csv(index=False),
        frame.to_csv(index_label=False, sep=" "),
        savetxt(frame.to_numpy()),
        savetxt(index),
        savetxt(index.T),
        savetxt(index.T, fmt="%d", delimiter=",", header="source,target"),
        pd.DataFrame(index).to_csv(),
        pd.DataFrame(index).to_csv(index=False),
        pd.DataFrame(index.T).to_csv(),
        pd.DataFrame(index, ["source", "target"]).to_csv(),
    ):
        assert edge_evidence(table(text)), text
        assert unordered(edges_of(read(text))) == unordered(graph.edges), text
    assert read("\n".join(nx.generate_edgelist(graph))).weights[:2] == ["4", "5"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("s,t\n1,2.0\n2,007\n7,1.10\n1.1,1.0", "1-2 2-007 7-1.10 1.1-1"),
        ("userId,movieId,rating\n1,1,4\n2,1,5", "user_1-movie_1 user_2-movie_1"),
        ("user_id,friend_id\n1,2\n2,3", "1-2 2-3"),
        ("drug,gene\nx,y\ny,z", "x-y y-z"),
        ("id,name,manager_id\n1,Ann,3\n2,Bo,1\n3,Cy,1", "1-3 2-1 3-1"),
        ("target,type,source\na,p,b\nb,p,c", "b-a c-b"),
        ("source_type,source,target_type,target\ng,a,g,b\nd,b,d,c", "a-b b-c"),
        ("start,end,caller,callee\n1,2,a,b\n2,3,b,c", "a-b b-c"),
        ("the,cat\nfrom,to\nto,the\ncat,from", "the-cat from-to to-the cat-from"),
        ("gene1,gene2\ngene2,gene3", "gene1-gene2 gene2-gene3"),
        ("0,1\nann,bo\nbo,cy", "ann-bo bo-cy"),
        ("0,1\n1,2\n2,0", "0-1 1-2 2-0"),
        (",e1,e2,e3\nann,1,0,1\nbo,0,1,0", "ann-e1 ann-e3 bo-e2"),
        (",X1a,b.c,d\n1a,0,1,0\nb c,1,0,1\nd,0,1,0", "1a-b_c b_c-d"),
        (",c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1", "a-b b-c"),
        ('node,neighbours\na,"b, c"\nb,c', "a-b a-c b-c"),
        (",a,b,c,Total\na,0,1,1,2\nb,1,0,0,1\nc,1,0,0,1\nTotal,2,1,1,4", "a-b a-c"),
        ("source,target,\n1,2,0\nNaN,2,1\n2E+00,3,2", "1-2 2-3"),
        ("Pair,,Result\nligand1,ligand2,ddG\na,b,0.5\nb,c,1.5", "a-b b-c"),
        ("a,is,b\nb,is,c\nc,has,a\nend", "a-b b-c c-a"),
        ("protein1 protein2 fusion combined_score\n9606.P1 9606.P2 0 150", "9606.P1-9606.P2"),
        ("a: b c\nb: c\nc: a d", "a-b a-c b-c c-a c-d"),
    ],
)
def test_small_tables(text, expected):
    edges = [tuple(edge.replace("_", " ").split("-")) for edge in expected.split()]
    assert edges_of(read(text)) == edges


@pytest.mark.parametrize(
    ("text", "argument", "answer", "first"),
    [
        ("0,1,2\n1,0,3\n2,3,0", "layout", "matrix", ("0", "1")),
        ("1,2,3\n2,3,1\n3,1,2", "layout", "matrix", ("0", "0")),
        ("1,2,3\n2,3,1", "layout", "edge_index", ("1", "2")),
        ("1 2 3\n2 3\n3 1 2", "layout", "neighbours", ("1", "2")),
        ("cat,dog\nfox,hen\nhen,owl", "header", True, ("fox", "hen")),
        ("4 3\n1 2\n2 3\n3 4", "header", True, ("1", "2")),
        ("shop_id,brand_id\n1,2\n2,1", "bipartite", True, ("shop 1", "brand 2")),
        ("p,q,r\na,b,c\nb,c,a\nc,a,b\na,c,d", "header", True, None),
        ("drug,target,source\na,x,db\nb,x,db", "columns", {"source": "drug"}, None),
    ],
)
def test_what_is_unclear_is_asked(text, argument, answer, first):
    with pytest.raises(Question) as asked:
        read(text)
    assert asked.value.argument == argument
    assert asked.value.preview.rows
    if first:
        assert edges_of(read(text, **{argument: answer}))[0] == first


def test_roles_are_shown_and_can_be_changed():
    text = "a,b,kind,score,cost\nx,y,p,1,5\ny,z,q,2,6\n,z,q,3,7\na,b,kind,score,cost"
    graph = read(text.rpartition("\n")[0])
    assert graph.previews[0].roles == {"source": "a", "target": "b"}
    assert any("'score', 'cost' could be the weight" in note for note in graph.notes)
    roles = {"source": "b", "target": "a", "weight": "cost", "relation": "kind"}
    graph = read(text, columns=roles, header=True)
    assert (edges_of(graph), graph.weights) == ([("y", "x"), ("z", "y")], ["5", "6"])
    assert graph.previews[0].roles == roles
    assert [(row.place, row.name) for row in graph.skipped] == [
        ("line 4", "z"),
        ("line 5", "b – a"),
    ]
    assert read("from,to,weight\na,b,2", columns={"weight": ""}).weights == [""]


@pytest.mark.parametrize(
    "text",
    [
        "name,logS\na,0.5\nb,1.5\nc,2.5",
        "name,donors,acceptors\na,1,2\nb,2,1\nc,1,3\nd,0,2",
        "name,class\na,low\nb,low\nc,high",
        "height,mass,speed\n1.5,2.5,3.5\n2.5,1.5,0.5\n0.5,0.1,9.5",
        "id\na\nb",
    ],
)
def test_measurements_are_no_graph(text):
    assert edge_evidence(table(text)) == 0


def test_a_node_table_asks_when_two_columns_fit():
    edges, nodes = "source,target\n0,1\n1,2", "a,b,nick\n0,2,x\n1,0,y\n2,1,z\n2,1,w"
    with pytest.raises(Question, match="'a', 'b'"):
        read(edges, nodes)
    graph = read(edges, nodes, columns={"id": "b", "name": "nick"})
    assert (graph.attributes["nick"], graph.name_column) == ({0: "y", 1: "z", 2: "x"}, "nick")
    assert [row.name for row in graph.skipped] == ["1"]


def test_a_node_table_with_no_header_that_opens_with_a_lone_node():
    graph = read("35\t1033\n1033\t887", "9\t0\t1\tRules\n35\t0\t1\tTheory\n887\t1\t1\tRules")
    assert graph.attributes["column 4"] == {3: "Rules", 0: "Theory", 2: "Rules"}


def test_a_node_table_of_one_kind_of_node():
    graph = read("userId,movieId\n1,1\n2,1", "movieId,title\n1,Up")
    assert graph.attributes["title"] == {graph.index["movie 1"]: "Up"}


def test_which_sheets_name_nodes():
    graph = read("source,target\n1,2\n2,3")
    assert names_nodes(graph, table("id,team\n1,a\n2,b\n3,a"))
    assert not names_nodes(graph, table("step,remark\n1,a\n2,b\n3,a"))
