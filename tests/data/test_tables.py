"""Cutting text and workbooks into rows, and finding the molecules in them."""

import csv
import datetime
import io
import random

import openpyxl
import pytest

from gatviz.core.errors import GatvizError
from gatviz.data.readers.any_table import read_any_table, read_smiles_file, read_tables
from gatviz.data.readers.options import Question, ReadOptions
from gatviz.data.readers.tables.table import Table, pick_sheet, tables_of
from gatviz.data.readers.upload import Upload

SMILES = ["CCO", "CC#N", "c1ccccc1O", "C[C@H](N)C(=O)O", "F/C=C/F", "CC(=O)[O-].[Na+]", "ClCCCl"]
NAMES = ["ethanol", "# 2", "1,2-thing", 'the "best"', "β-name; old", "% six", "two words"]


def upload(name, content):
    return Upload(name, content.encode() if isinstance(content, str) else content)


def read(name, content, **options):
    reader = read_smiles_file if name.endswith(".smi") else read_any_table
    return reader(upload(name, content), ReadOptions(**options))


def rows_of(name, content, **options):
    found = read(name, content, **options)
    return [(record.structure, record.name, dict(record.fields)) for record in found.records]


def cells(content, name="a.csv"):
    return [row.cells for row in tables_of(upload(name, content))[0]]


def workbook(hidden=(), **sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(out)
    return out.getvalue()


def delimited(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def saved(rows, rng):
    """A file's name and content, in one of the ways that a table is saved."""
    title = rng.choice([[], [], [["Plate 3"]], [["SMILES and results"], []], [["# by hand"]]])
    body = [*title, *rows]
    body.insert(rng.randrange(len(body) + 1), [])
    if rng.random() < 0.2:
        cover = {"About": [["Owner", "Lab 4"], ["Version", 2]]} if rng.random() < 0.5 else {}
        return "a.xlsx", workbook(**cover, Data=body)
    text = delimited(
        body,
        delimiter=rng.choice(",;\t|"),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator=rng.choice(["\n", "\r\n"]),
    )
    return "a.csv", text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(300))
def test_a_known_table_in_a_random_layout(seed):
    rng = random.Random(seed)
    count = rng.randint(4, len(SMILES))
    smiles, names = rng.sample(SMILES, count), rng.sample(NAMES, count)
    extras = {
        "Scaffold SMILES": [rng.choice(["c1ccccc1", "C1CCNCC1"]) for _ in smiles],
        "Supplier name": [f"Firm {k}" for k in range(count)],
        "drug_response": [str(rng.randrange(100)) for _ in smiles],
        "% yield": [f"{rng.random():.2f}" for _ in smiles],
        "hazard": [rng.choice("FNC") for _ in smiles],
        "source": [rng.choice(["shelf", "bought"]) for _ in smiles],
        "target": [rng.choice(["EGFR", "ABL1"]) for _ in smiles],
        "remark": [rng.choice(["", "fine", "impure,\nsee page 2", '5" vial']) for _ in smiles],
    }
    extras = dict(rng.sample(sorted(extras.items()), rng.randint(0, 5)))
    columns = [
        [rng.choice(["SMILES", "smiles", "canonical_smiles", "Structure"]), *smiles],
        [rng.choice(["Name", "Compound ID", "molecule", "drug_name"]), *names],
        *([title, *values] for title, values in extras.items()),
    ]
    rng.shuffle(columns)
    expected = [
        (smiles[k], names[k], {title: values[k] for title, values in extras.items()})
        for k in range(count)
    ]
    assert rows_of(*saved(list(zip(*columns, strict=True)), rng)) == expected


@pytest.mark.parametrize("seed", range(100))
def test_a_known_table_without_telling_names(seed):
    rng = random.Random(seed)
    smiles, names = rng.sample(SMILES, 6), [f"m{k}" for k in range(6)]
    smiles[rng.choice([0, 0, 3])] = "C1CC(C"
    values = [f"{rng.uniform(-5, 5):.2f}" for _ in smiles]
    columns = [["Struktur", *smiles], ["id", *names], ["Wert", *values]]
    rng.shuffle(columns)
    rows = list(zip(*columns, strict=True))[rng.randrange(2) :]
    found = [(*row[:2], *row[2].values()) for row in rows_of(*saved(rows, rng))]
    assert found == list(zip(smiles, names, values, strict=True))


@pytest.mark.parametrize("seed", range(200))
def test_stray_quotation_marks_never_cost_a_row(seed):
    rng = random.Random(seed)
    marks = ['"', '"', '"impure', 'pure"', '5" vial', "ok", "ok"]
    rows = [[f"m{k}", smiles, rng.choice(marks)] for k, smiles in enumerate(SMILES)]
    order, separator = rng.sample(range(3), 3), rng.choice(",;\t")
    rows = [[row[k] for k in order] for row in [["name", "smiles", "remark"], *rows]]
    assert cells("\n".join(separator.join(row) for row in rows)) == rows


@pytest.mark.parametrize("column", range(3))
@pytest.mark.parametrize("text", ["a\nb", "a\n\n# b\nc", "one, two\nthree, four, five", 'a\n"b"'])
def test_a_cell_may_hold_line_breaks(text, column):
    rows = [["x", "y", "z"], ["1", "2", "3"], ["4", "5", "6"], ["7", "8", "9"]]
    rows[2][column] = text
    table = tables_of(upload("a.csv", delimited(rows)))[0]
    assert [row.cells for row in table] == rows
    assert table.head[-1].number == 4 + text.count("\n")
    assert table.notes()[0].startswith("In line 3, a cell in quotation marks runs on")


def test_what_is_passed_over_is_noted():
    found = read("a.csv", '# made, by, hand, today\nPlate\nname,smiles\nm1,CCO\n% end\n"m2,CCN\n')
    assert [record.place for record in found.records] == ["line 4", "line 6"]
    assert found.notes == [
        "Comments were passed over in lines 1, 5.",
        "In line 6, a stray quotation mark was kept as text.",
        "1 line(s) at the top were taken as a title.",
    ]


def test_files_of_blanks():
    assert cells("#-c\n# GMT\n# \na b,c d\nb,c\n", "a.adjlist") == [["a", "b,c", "d"], ["b,c"]]
    assert cells("% sym\n1  2\n2\t3\n", "a.edges") == [["1", "2"], ["2", "3"]]
    assert cells("35\t0 \tNeural Nets\n", "a.content") == [["35", "0", "Neural Nets"]]
    assert cells("35 36\n36 37\n", "a.cites") == [["35", "36"], ["36", "37"]]


def test_the_column_limit_holds_for_text():
    with pytest.raises(GatvizError, match="5,000 columns"):
        read("a.csv", "smiles" + ",x" * 5000)


def test_columns_of_different_structures_are_asked_about():
    text = "reactant_smiles,product_smiles\nCCO,CC=O\nCCCO,CCC=O\n"
    with pytest.raises(Question, match="different structures") as asked:
        read("a.csv", text)
    assert asked.value.preview.rows[0] == ("CCO", "CC=O")
    chosen = rows_of("a.csv", text, columns={"smiles": "Product_SMILES"})
    assert chosen[0] == ("CC=O", "", {"reactant_smiles": "CCO"})


def test_of_two_spellings_the_one_with_stereochemistry_is_read():
    text = "CanonicalSMILES,IsomericSMILES\nCC(N)C(=O)O,C[C@H](N)C(=O)O\nCCO,OCC\n"
    assert read("a.csv", text).preview.roles == {"smiles": "IsomericSMILES"}


def test_roles_can_be_changed():
    text = "name,smiles,pKa\na,CCO,15.9\nb,CCN,10.8\n"
    assert rows_of("a.csv", text, columns={"name": ""})[0][1:] == ("", {"name": "a", "pKa": "15.9"})
    assert rows_of("a.csv", text, columns={"name": "pKa"})[0][2]["pKa"] == "15.9"
    assert len(rows_of("a.csv", text, header=False)) == 3
    assert rows_of("a.csv", "a,C\nb,O\n", columns={"smiles": "column 2"})[1][:2] == ("O", "b")
    with pytest.raises(GatvizError, match="Did you mean 'smiles'"):
        read("a.csv", text, columns={"smiles": "smile"})


def test_a_header_that_is_given_is_believed():
    table = Table(lambda: enumerate([["0", "CO"], ["1", "CCO"], ["2", "CCN"]]), header=True)
    found = read_tables([table], "the table", ReadOptions())
    assert [record.structure for record in found.records] == ["CCO", "CCN"]


def test_r_writes_no_title_above_its_row_names():
    text = '"smiles"\t"y"\n"1"\t"CCO"\t0.5\n"2"\t"CCN"\t0.7\n'
    assert rows_of("a.tsv", text)[0] == ("CCO", "", {"column 1": "1", "y": "0.5"})


@pytest.mark.parametrize(
    ("value", "kind"), [("LFQSCWFLJHTTHZ-UHFFFAOYSA-N", "an InChIKey"), ("64-17-5", "a CAS number")]
)
def test_identifiers_are_refused_as_what_they_are(value, kind):
    with pytest.raises(GatvizError, match=f"'key' is {kind}"):
        read("a.csv", f"key,logS\n{value},1.1\n")


@pytest.mark.parametrize(
    ("text", "name", "values"),
    [
        ("CCO ethyl alcohol 1.5\nCCN ethylamine 2", "ethyl alcohol", ["1.5"]),
        ("CCO compound 1\nCCN compound 2", "compound 1", []),
        ("CCO m1 active\nCCN m2 inactive", "m1", ["active"]),
        ("CCO 1.5\nCCN 2.5", "", ["1.5"]),
        ("CCO 702\nCCN 6341", "702", ["702"]),
        ("CCO,1,2-thing\nCCN,other", "1,2-thing", []),
        ("CCO\t1,2 thing\t1,5\nCCN\tother\t2", "1,2 thing", ["1,5"]),
        ("CCO |$a;b;$,&1:1| a b 3 4.5\nCCN c 3 1", "a b", ["3", "4.5"]),
        ("smiles name logS\nCCO ethyl alcohol 1.5", "ethyl alcohol", ["1.5"]),
        ("smiles logS\nCCO 1\nCCN 2", "", ["1"]),
        ("SMILES Compound Name\nCCO ethyl alcohol", "ethyl alcohol", []),
        ("name smiles\nm1 CCO\nm2 CCN", "m1", []),
    ],
)
@pytest.mark.parametrize("file", ["a.smi", "a.txt"])
def test_what_follows_a_smiles(file, text, name, values):
    structure, found, fields = rows_of(file, text)[0]
    assert (structure[:3], found, list(fields.values())) == ("CCO", name, values)


@pytest.mark.parametrize("header", ["", "inchi\n"])
def test_a_list_of_inchi_is_not_cut_at_its_commas(header):
    inchi = "InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3"
    assert rows_of("a.csv", f"{header}{inchi}\n") == [(inchi, "", {})]


@pytest.mark.parametrize("top", ["Project,Sol\nOwner,me\n\nx,y\n", "0,1\n", "SMILES list\nx,y\n"])
def test_a_header_with_no_telling_name(top):
    assert [row[0] for row in rows_of("a.csv", f"{top}CCO,1.5\nCCN,2\n")] == ["CCO", "CCN"]


def test_genes_that_parse_as_smiles_are_nodes():
    assert set(read("a.txt", "FOS JUN\nJUN MYC\nFOS MYC\nNOS FOS\n").index) == {
        "FOS",
        "JUN",
        "MYC",
        "NOS",
    }


def test_measurements_alone_are_asked_about():
    with pytest.raises(Question, match="No SMILES or InChI column") as asked:
        read("a.csv", "name,logS\n" + "".join(f"drug{k},{k % 3 / 2}\n" for k in range(9)))
    assert asked.value.preview.columns == ("name", "logS")


DATA = [["name", "smiles"], ["m1", "CCO"]]


def test_equally_good_sheets_are_asked_about():
    book = workbook(["Old"], Old=DATA, Train=DATA, Test=[DATA[0], ["m2", "CCN"]])
    with pytest.raises(GatvizError, match=r"Give sheet='Train' \(2 rows\) or sheet='Test'"):
        read("a.xlsx", book)
    assert rows_of("a.xlsx", book, sheet="test") == [("CCN", "m2", {})]
    with pytest.raises(GatvizError, match="Choose from 'Old', 'Train', 'Test'"):
        pick_sheet(tables_of(upload("a.xlsx", book)), "Valid")


def test_a_sheet_that_explains_the_columns_is_passed_over():
    key = [["Column", "Meaning"], ["SMILES", "the structure"], ["name", "the code"]]
    assert rows_of("a.xlsx", workbook(Key=key, Data=DATA)) == [("CCO", "m1", {})]


def test_a_sheet_of_nodes_goes_with_a_sheet_of_edges():
    nodes = [["id", "team"], ["ann", "red"], ["bob", "red"], ["cy", "blue"]]
    graph = read("a.xlsx", workbook(N=nodes, E=[["from", "to"], ["ann", "bob"]]))
    assert list(graph.index) == ["ann", "bob", "cy"]


def test_excel_values_read_as_they_are_shown():
    row = ["CCO", datetime.datetime(2024, 3, 5), True, 7.0, "=D2*2"]
    found = read("a.xlsx", workbook(Data=[["smiles", "day", "ok", "n", "twice"], row]))
    assert list(next(iter(found.records)).fields.values()) == ["2024-03-05", "True", "7", ""]
    assert "E2, have no saved value" in found.notes[0]
