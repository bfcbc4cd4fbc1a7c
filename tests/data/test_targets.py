import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import gatviz
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH
from gatviz.core.objectives import CLASSES, REGRESSION
from gatviz.core.tasks import Task
from gatviz.core.wording import number_text
from gatviz.data.dataset import Split
from gatviz.data.read import read_upload
from gatviz.data.readers.upload import Upload
from gatviz.data.splits import completed
from gatviz.data.targets.choose import default_target, label_columns, labelled_for, with_target
from gatviz.training.plan import make_plan

INPUTS = Path(__file__).parents[1] / "inputs" / "molecules"
INF = math.inf


def table(columns):
    """Straight alcohols, from methanol up, with these columns."""
    rows = len(next(iter(columns.values())))
    data = read_upload(
        Upload("a.smi", "".join("C" * (k + 1) + "O\n" for k in range(rows)).encode())
    )
    texts = {name: [str(cell) for cell in cells] for name, cells in columns.items()}
    return replace(
        data, domain=replace(data.domain, graph_names=[f"m{k}" for k in range(rows)])
    ).with_file(columns=texts)


def values(data):
    return data.labels[:, 0].tolist()


def near(expected):
    return pytest.approx(expected, nan_ok=True, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.61234, "0.612"),
        (-3.216, "−3.22"),
        (0.9996, "1.00"),
        (1234567.8, "1,234,568"),
        (0.00123, "0.00123"),
        (8.84e-7, "8.84e−7"),
        (2.5e12, "2.50e12"),
        (math.nan, "–"),
    ],
)
def test_numbers_keep_their_significant_figures(value, text):
    assert number_text(value) == text


def test_a_chembl_export_is_one_logged_quantity_with_bounds():
    data = with_target(gatviz.read(INPUTS / "activity_export.csv"))
    assert (data.task.target, data.task.heading(0)) == (
        "Standard Value",
        "Standard Value (log10 nM)",
    )
    # 1 µg/mL of methanol, at 32.042 g/mol, is 31,209 nM.
    assert values(data)[:6] == near([math.log10(31209), 1, 2, 3, 4, math.nan])
    assert data.bounds[5, 0].tolist() == [5, INF]
    assert int(data.labels.isnan().sum()) == 4
    assert len(data.labelled()) == len(data)


def test_units_in_cells_are_converted():
    data = with_target(gatviz.read(INPUTS / "units_in_cells.csv"), kind="linear")
    scale = {"nM": 1, "µM": 1e3}[data.task.unit]
    assert [v * scale for v in values(data)[:6]] == near([1.5, 12200, 330, math.nan, 250, 3.1])


@pytest.mark.parametrize(
    ("cell", "low", "high"),
    [
        ("0.33 ± 0.1", 0.33, 0.33),
        ("5+/-1 nM", 5, 5),
        ("5 nM ± 1 nM", 5, 5),
        ("≥ 10", 10, INF),
        ("<0.002uM", -INF, 2),
        ("~7", 7, 7),
        ("3–4 nM", 3, 4),
        ("2e-9 mol/L", 2, 2),
        ("1,200.5 pM", 1.2005, 1.2005),
        ("4 x 10^-3 μM", 4, 4),
        ("6 nm", 6, 6),
        ("6.5 (n=3)", 6.5, 6.5),
        ("3.5 (0.2)", 3.5, 3.5),
        ("3.5 (2.1–4.4) nM", 3.5, 3.5),
        ("1.5*", 1.5, 1.5),
        ("inactive", -INF, INF),
        ("5 %", -INF, INF),
    ],
)
def test_a_cell_is_read_as_its_interval(cell, low, high):
    data = with_target(table({"Ki (nM)": [cell, 1.5, 2.5, ">9"]}), kind="linear")
    assert data.bounds[0, 0].tolist() == near([low, high])


def test_rows_that_cannot_be_used_are_named():
    data = table(
        {
            "Value": [1, 50, 1000, 0, *range(2, 14)],
            "Units": ["nM", "%", *["nM"] * 14],
            "Type": ["Ki", "Inhibition", *["Ki"] * 14],
        }
    )
    notes = " ".join(with_target(data, "Value").notes)
    assert "cannot be converted to nM, and are left out: m1 (50 %)" in notes
    assert "no logarithm, and are left out: m3 (0)" in notes
    assert "Ki (15), Inhibition (1)" in notes


@pytest.mark.parametrize(("unit", "sign"), [("conc_unit", "censored"), ("Result Units", "flag")])
def test_units_and_relations_are_known_by_their_values(unit, sign):
    columns = {"IC50": [1.5, 2.5, 3.5], unit: ["nM", "uM", "nM"], sign: "==>", "MW": [1.1, 2, 4]}
    data = with_target(table(columns), "IC50", "linear")
    assert data.bounds[:, 0].tolist() == [[1.5, 1.5], [2500, 2500], [3.5, INF]]
    other = with_target(table(columns), "MW")
    assert values(other) == near([1.1, 2, 4])
    assert sum("is not applied" in note for note in other.notes) == 2


def test_the_unit_of_another_column_is_left_to_it():
    data = table({"IC50": [1.5, 2.5, 3.5], "dose": [1, 5, 5], "dose_unit": ["nM", "uM", "nM"]})
    assert values(with_target(data, "IC50")) == [1.5, 2.5, 3.5]


def test_a_word_that_outnumbers_the_measurements_makes_no_classes():
    data = with_target(table({"y": ["inactive"] * 9 + [0.5, 1.5, 2.5, 3.5]}), "y")
    assert values(data) == near([math.nan] * 9 + [0.5, 1.5, 2.5, 3.5])
    assert any("9 value(s) such as 'inactive'" in note for note in data.notes)


def test_zeros_that_keep_a_scale_linear_are_remarked_on():
    data = with_target(table({"AC50 (uM)": [0, 0, 0.015, 1.5, 1500]}))
    assert data.task.unit == "µM"
    assert any("2 of its 5 values are 0 or less" in note for note in data.notes)


def test_a_relation_column_bounds_only_its_own_values():
    data = table({"MW": [31.5, 46.1, 60.2], "Relation": ["=", ">", "="], "IC50": [1, 10, 3]})
    assert with_target(data, "MW").bounds is None
    assert with_target(data, "IC50").bounds[1, 0].tolist() == [10, INF]


@pytest.mark.parametrize(
    ("name", "cells", "unit"),
    [
        ("IC50 (nM)", [1, 30, 5000], "log10 nM"),
        ("ic50_um", [1, 30, 5000], "log10 µM"),
        ("IC50 [nM]", [10, 30, 50], "nM"),
        ("IC50", [1, 30, 5000], "log10"),
        ("price", [1, 30, 5000], ""),
        ("log S (mol/L)", [0.01, 1, 3], ""),
        ("pIC50", [0.01, 5, 9], ""),
        ("peak (nm)", [1, 30, 5000], "nm"),
        ("y", [">10"] * 9 + [3, 4], ""),
        ("t", ["1 h", "30 min", "2 h"], "h"),
        ("v", ["1.5 zz", "2.5 zz"], "zz"),
    ],
)
def test_a_quantity_gets_its_unit_and_scale(name, cells, unit):
    task = with_target(table({name: cells}), name).task
    assert (task.objective, task.unit) == ("regression", unit)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("+ -", "- +"),
        ("EU AS NA", "AS EU NA"),
        ("yes no NA", "no yes"),
        ("yes no untested", "no yes"),
        ("red blue -", "blue red"),
        ("1st 2nd 3rd", "1st 2nd 3rd"),
        ("<18 18-65 >65", "18-65 <18 >65"),
        ("-1 +1", "-1 1"),
        ("1a 2a 2b", "1a 2a 2b"),
        ("K Na Cl", "Cl K Na"),
    ],
)
def test_classes_are_told_from_blanks_and_measurements(cells, classes):
    data = with_target(table({"kind": cells.split() * 3}))
    assert data.task.outputs == tuple(classes.split())
    assert len(data.labelled()) == 3 * len(classes.split())
    assert any("taken as blank" in note for note in data.notes) == (
        len(data.labelled()) < len(data)
    )


def test_every_column_is_offered_and_no_row_number_is_the_default():
    columns = {"n": [1, 2, 3], "CompoundID": [70, 12, 9], "note": "abc", "12.2 uM": [0.1, 0.5, 0.2]}
    data = table(columns)
    assert label_columns(data) == ["12.2 uM", "n", "CompoundID", "note"]
    assert default_target(data) == "12.2 uM"
    assert default_target(table({"n": [1, 2, 3]})) == "crippen"
    assert default_target(table({**columns, "y": [3.5, 1, 2]})) is None


def test_several_targets_keep_their_own_units_and_gaps():
    data = table({"Ki (nM)": [1, "", 1000, ""], "logD": [0.5, 1.5, "", ""]})
    data = with_target(data, ["Ki (nM)", "logd"])
    assert [data.task.heading(k) for k in (0, 1)] == ["Ki (log10 nM)", "logD"]
    np.testing.assert_allclose(data.labels, [[0, 0.5], [np.nan, 1.5], [3, np.nan], [np.nan] * 2])
    assert data.labelled().tolist() == [0, 1, 2]


def test_columns_that_cannot_be_learned_are_refused():
    data = table(
        {"a": [0, 1, 0, 1], "b": [0.1, 2, 3, 4], "c": "xyzx", "d": [1] * 4, "e": [0.5] * 4}
    )
    for target, cause in [
        (["a", "b"], "cannot train together"),
        (["a", "c"], "both yes and no"),
        (["a", "d"], "both yes and no"),
        (["b", "crippen"], "only alone"),
        ([], "empty"),
        ("d", "holds only '1'"),
        ("e", "nothing to learn"),
    ]:
        with pytest.raises(GatvizError, match=cause):
            with_target(data, target)


def test_data_is_labelled_as_a_stored_task_says():
    data = table({"IC50 (nM)": [1, ">10", 5000, 20], "region": ["EU", "NA", "AS", "EU"]})
    released = Task(GRAPH, REGRESSION, "rmse", ("IC50 (nM)",), target="IC50 (nM)")
    assert values(labelled_for(data, released)) == near([1, math.nan, 5000, 20])
    assert labelled_for(data, released).labelled().tolist() == [0, 2, 3]
    regions = Task(GRAPH, CLASSES, "accuracy", ("AS", "EU"), target="region")
    assert labelled_for(data, regions).labels.tolist() == [1, -1, 0, 1]
    assert labelled_for(data, replace(regions, outputs=("AF", "EU"))).task is None

    task = with_target(table({"Ki": ["1 nM", "1000 nM"]})).task
    assert values(labelled_for(table({"Ki": ["1 uM", "10 uM"]}), task)) == near([3, 4])


def test_a_split_column_is_the_default_and_is_completed():
    data = table({"y": np.arange(30) / 7, "set": ["train"] * 25 + ["test"] * 5})
    data = with_target(data.with_file(split_column="set"))
    train, val, test = (part.tolist() for part in data.splits[make_plan(data).split])
    assert test == [*range(25, 30)]
    assert val and sorted(train + val) == [*range(25)]
    assert "names no validation set" in data.notes[-1]
    assert "set" not in label_columns(data)

    none = torch.empty(0, dtype=torch.long)
    assert completed(data, Split(none, *data.splits["file"][1:])).train.tolist() == train
