"""Files whose header, shape or ending misleads: the values decide, or there is a question."""

import random

import networkx as nx
import pytest

import gatviz
from gatviz.core.errors import GatvizError
from gatviz.data.readers.options import Question
from gatviz.data.readers.upload import Upload
from tests.data.test_own_files import read

KARATE = list(nx.karate_club_graph().edges)
NAMED = [(f"P{a}", f"P{b}") for a, b in KARATE]
RNG = random.Random(0)
RATINGS = sorted({(RNG.randint(1, 20), RNG.randint(1, 30)) for _ in range(150)})
VISITS = [(f"u{a}", f"m{b}") for a, b in RATINGS]
SHUFFLED = [RNG.sample(edge, 2) for edge in RNG.sample(KARATE, len(KARATE))]


def text(header, row, edges=KARATE):
    """`r` and `s` are small numbers, `y` and `z` years, and `k` counts the rows."""
    draw = random.Random(1).randint
    lines = [
        row.format(
            a=a, b=b, k=k, r=draw(1, 9), s=draw(1, 9), y=draw(1990, 1999), z=draw(1995, 2004)
        )
        for k, (a, b) in enumerate(edges)
    ]
    return "\n".join([header] * bool(header) + lines)


def pairs(data):
    ids = data.source.node_ids
    return {frozenset((ids[a], ids[b])) for a, b in data.source.edge_index.T}


@pytest.mark.parametrize(
    ("name", "header", "row", "edges"),
    [
        ("a.csv", "TF,Target,Source", "{a},{b},db{r}", NAMED),
        ("a.csv", "ego,alter,start,end", "{a},{b},{r},{s}", NAMED),
        ("a.csv", "person,partner,from,to", "{a},{b},{y},{z}", NAMED),
        ("a.csv", "from,to,from_name,to_name", "{a},{b},P{a},P{b}", KARATE),
        ("a.csv", "source,target,made by,seen by", "{a},{b},P{r},P{s}", VISITS),
        ("a.csv", "plant,pollinator,visits2019,visits2020", "{a},{b},{r},{s}", VISITS),
        ("a.csv", "winner_id,loser_id", "{a},{b}", KARATE),
        ("a.csv", "product_id,also_bought_id", "{a},{b}", SHUFFLED),
        ("a.csv", "paper_id,cited_id", "{a},{b}", KARATE),
        ("a.csv", "SUID,interaction,name", "{k},pp,{a} (pp) {b}", NAMED),
        ("a.csv", "0,1", "{a},{b}", SHUFFLED),
        ("a.csv", "", "{a},{b}", KARATE),
        ("a.tsv", "% sym", "{a} {b}", KARATE),
        ("out.karate", "% sym unweighted", "{a} {b}", KARATE),
        ("a.txt", '"from" "to"', '"{k}" "{a}" "{b}"', NAMED),
        ("a.txt", '"V1" "V2"', '"{k}" {a} {b}', KARATE),
        ("a.txt", "", "{k} {a} {b}", KARATE),
        ("a.txt", "From the lab's data\n", "{a}\t{b}", [(f"St {a}", f"St {b}") for a, b in KARATE]),
        ("a.txt", "#Interaction ID\tGene A\tGene B\n   ", "{k}\t{a}\t{b}", NAMED),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_graph_is_read_without_a_question(name, header, row, edges):
    data = read(name, text(header, row, edges))
    assert pairs(data) == {frozenset(map(str, edge)) for edge in edges}
    assert not data.skipped


@pytest.mark.parametrize(
    ("content", "argument"),
    [
        (text("", "{a}\t{b}\t{r}\t96498270{k}", RATINGS), "bipartite"),
        (text("shop_id,brand_id", "{a},{b}", RATINGS), "bipartite"),
        (text("person,firm,from,to", "{a},{b},{y},{z}", VISITS), "columns"),
        (text("34 78", "{a} {b}"), "header"),
        (text("0,1", "{a},{b}", [(a + 1, b + 1) for a, b in KARATE]), "header"),
    ],
    ids=range(5),
)
def test_what_the_values_leave_open_is_asked(content, argument):
    with pytest.raises(Question) as asked:
        read("a.txt", content)
    assert asked.value.argument == argument


def test_konect_says_that_a_graph_is_bipartite():
    assert len(read("a.txt", text("% bip unweighted", "{a} {b}", RATINGS)).node_names) == 50


@pytest.mark.parametrize(
    ("header", "row", "weight"),
    [
        ("", "{a},{b},{r}", "column 3"),
        ("", "{a},{r},{b}", None),
        ("", "{y},{a},{b}", None),
        ("gene1,gene2,p_value", "{a},{b},0.0{r}", None),
        ("from,to,Entrez Gene A,visits", "{a},{b},{y},{r}", "visits"),
    ],
)
def test_times_ids_and_p_values_are_no_weights(header, row, weight):
    assert read("a.csv", text(header, row, NAMED)).roles.get("weight") == weight


@pytest.mark.parametrize(("header", "row"), [("name,rank", "n{a},{b}"), ("group,y", "{r},x")])
def test_a_node_table_is_not_joined_on_numbers_that_match_by_chance(header, row):
    nodes = text(header, row, [(k, 33 - k) for k in range(34)])
    with pytest.raises(Question, match="by chance"):
        read("a.csv", text("from,to", "{a},{b}"), nodes)


def test_naming_the_id_column_settles_the_node_tables_header():
    edges, nodes = "ann,bo\nbo,who\nwho,ann", "who,side\nann,red\nbo,blue"
    assert list(read("a.csv", edges, nodes, columns={"id": "who"}).columns) == ["side"]
    bare = read("a.csv", edges, "cy,green\nann,red\nbo,blue", columns={"id": "column 1"})
    assert "cy" in bare.node_names


@pytest.mark.parametrize("order", ["{name},{cells},{group}", "{group},{name},{cells}"])
def test_a_matrix_with_another_column_of_text_is_refused_for_it(order):
    rows = [("id", "a,b,c", "club"), ("a", "0,1,1", "p"), ("b", "1,0,0", "q"), ("c", "1,0,0", "p")]
    content = "\n".join(order.format(name=n, cells=c, group=g) for n, c, g in rows)
    with pytest.raises(GatvizError, match=r"adjacency matrix has more than one column.*'club'"):
        read("a.csv", content)


def test_citations_come_with_their_words_and_classes(tmp_path):
    (tmp_path / "a.cites").write_text("11\t25\n25\t37\n37\t48")
    (tmp_path / "a.content").write_text("11\t0\t1\tA\n25\t1\t0\tB\n37\t1\t1\tA\n48\t0\t0\tB")
    data = gatviz.with_target(gatviz.read(tmp_path / "a.cites"))
    assert data.source.feature_columns == ("column 2", "column 3")
    assert (data.task.target, data.labels.tolist()) == ("column 4", [0, 1, 0, 1])
    assert gatviz.read(tmp_path / "a.cites", features="column 2").schema.node_width == 1


def test_a_row_that_is_too_wide_is_listed_under_its_whole_name():
    data = read("a.csv", "smiles,name,y\nCCO,a,1\nOCCO,1,2-diol,2\nCCN,b,1,5\nCCC,c,1\nCCS,d,2")
    assert [row.name for row in data.skipped] == ["1,2-diol", "b"]


def test_no_answer_is_asked_for_where_none_would_help():
    for content in ("CAS,y\n50-78-2,1\n64-17-5,2", "id\nann\nbo"):
        with pytest.raises(GatvizError) as refused:
            read("a.csv", content)
        assert "columns=" not in str(refused.value)
    with pytest.raises(GatvizError, match="source is empty"):
        gatviz.read([])


def test_decoding_prints_nothing(monkeypatch, capsys):
    monkeypatch.setattr("logging.root.handlers", [])
    assert Upload("a.csv", b"\x81\x8d a\xff").text
    assert not capsys.readouterr().err
