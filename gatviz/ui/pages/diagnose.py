"""The Diagnose page: whether a model's attention matters, and what each head does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from gatviz import analysis
from gatviz.analysis.evaluation.scoring import held_out, why_none_held_out
from gatviz.attention.record import Attention
from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.catalogue.metrics import METRICS, score_heading
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.wording import counted
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.render.charts.faithfulness import faithfulness_chart
from gatviz.render.charts.heads import heads_charts, importance_chart, similarity_chart
from gatviz.render.charts.preferences import bond_chart, class_chart, degree_chart
from gatviz.ui.server.resources import example_noun
from gatviz.ui.widgets import controls, data_menu, model_menu
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.score_line import trained_elsewhere
from gatviz.ui.widgets.seed_comparison import show_seeds
from gatviz.ui.widgets.study import Study
from gatviz.ui.widgets.verdict_cards import VerdictCards

_HEAD_MEASURES = (
    "**Distance** is the share of a node's weight that has moved from uniform. **Entropy** is 1 "
    "for equal weights, and 0 for all on one sender. **On its own class** is the share of what the "
    "neighbours get. **Asymmetry** is the mean gap between an edge's two directions. **Static "
    "ranking** is the share of pairs of senders that every common receiver ranks alike."
)


def show() -> None:
    _follow_the_last_model()
    bar = controls.row()
    with bar:
        picked = data_menu.pick_source("diagnose", (NODE, GRAPH))
    source = data_menu.open_source("diagnose", *picked)
    with bar:
        study = Study(source, model_menu.pick_model("diagnose", source.models, 250))
    about = st.empty()
    cards = VerdictCards(study)
    sections = {
        "heads": "Heads",
        "preferences": "Preferences",
        "explanations": "Explanations",
        "seeds": "Seeds",
    }
    tools = controls.row("center")
    with tools:
        section = controls.segments(
            "Section", sections, "diagnose.section", "section", label_visibility="collapsed"
        )
    body = st.empty()
    if not st.session_state.get("diagnose.visited"):
        st.session_state["diagnose.visited"] = True
        with body:
            controls.fetch_chart_script()
    about.caption(_about(study))
    if judged := study.attends():
        cards.show_different()
    else:
        cards.withdraw()
    bodies: dict[str, Callable[[Study], None]] = {
        "heads": _heads,
        "preferences": partial(_preferences, tools),
        "explanations": _explanations,
        "seeds": show_seeds,
    }
    with body.container(), _or_why_not():
        bodies[section](study)
    if judged:
        cards.show_helps()
        cards.show_explains()


def _follow_the_last_model() -> None:
    """It opens on what the visitor was looking at, unless that needs a download."""
    name, entry = st.session_state.pop("last.seen", ("", None))
    row = DATASETS.get(base_name(name))
    if entry and (row is None or is_ready(row)):
        data_menu.preselect("diagnose", name, entry)


@contextmanager
def _or_why_not() -> Iterator[None]:
    """A part that cannot be measured says why, and costs no other part."""
    try:
        yield
    except GatvizError as error:
        st.info(plain(error))


def _about(study: Study) -> str:
    sample = study.result("sample", "Running the model", lambda record, _: what_was_scored(record))
    return " ".join([*trained_elsewhere([study.model], study.source.data), plain(sample)])


def what_was_scored(record: Attention) -> str:
    noun, rows = example_noun(record), held_out(record)
    measured = f"Measured on {counted(len(record.examples), noun)}."
    if not record.fits_labels:
        return f"{measured} None is scored, since the data has no labels that fit the outputs."
    if not len(rows):
        return f"{measured} {why_none_held_out(record)}"
    card, data, metric = record.card, record.data, METRICS[record.config.task.metric]
    in_view = (base_name(data.name), data.source.fingerprint)
    if card and (base_name(card.dataset), card.fingerprint) == in_view:
        metric = score_heading(card)
    over = counted(len(rows), f"test {noun}")
    if len(rows) == len(record.examples):
        return f"Measured on {over}. Scores are the {metric}. Brackets hold 95% intervals."
    return f"{measured} Scores are the {metric}, over {over}. Brackets hold 95% intervals."


def _heads(study: Study) -> None:
    if not study.attends():
        raise GatvizError("A GCN has no heads. Preferences shows whom its fixed weights favour.")
    _rules(study.table(analysis.head_rules, "Fitting a rule to each head"))
    figures = heads_charts(study.table(analysis.heads))
    for index, column in enumerate(controls.columns("heads", len(figures)) if figures else ()):
        with column:
            controls.chart(figures[index], f"heads{index}")
    st.caption(_HEAD_MEASURES)
    left, right = st.columns([2, 3], gap="large")
    likeness = study.table(analysis.head_similarity)
    if len(likeness := likeness.groupby("layer").filter(lambda pairs: len(pairs) > 1)):
        with right:
            controls.chart(similarity_chart(likeness), "likeness")
            st.caption(
                "**Likeness** is the correlation of two heads' departures from uniform. It is "
                "blank where one has none."
            )
    if len(study.result(held_out, "Measuring", lambda record, _: held_out(record))):
        with left, _or_why_not():
            study.require_model("Switching off each head")
            lost = study.table(analysis.head_importance, "Switching off each head")
            controls.chart(importance_chart(lost, METRICS[study.task.metric]), "importance")


def _rules(table: pd.DataFrame) -> None:
    layers = table.groupby("layer")
    for column, (layer, rows) in zip(controls.columns("rules", len(layers)), layers, strict=True):
        lines = [f":gray[Head {row.head}]&ensp;{plain(row.sentence)}" for row in rows.itertuples()]
        column.markdown("\n\n".join([f"**Layer {layer}**", *(f":small[{line}]" for line in lines)]))


def _preferences(tools: Any, study: Study) -> None:
    degrees, data = study.table(analysis.degree_profile), study.source.data
    heads = study.table(analysis.heads).groupby("layer").size()
    with tools:
        st.space("small")
        hidden: dict[str, Any] = {"label_visibility": "collapsed", "width": 150}
        layers = {k: f"Layer {k}" for k in heads.index}
        layer = controls.select("Layer", layers, "diagnose.layer", "layer", **hidden)
        options = {"mean": "Mean of heads"} | {k: f"Head {k}" for k in range(heads[layer])}
        head = controls.select("Head", options, "diagnose.head", "head", **hidden)

    def chosen(table: pd.DataFrame, *keys: str) -> pd.DataFrame:
        rows = table[(table["layer"] == layer) & ((table["head"] == head) | (head == "mean"))]
        return rows.groupby(list(keys)).mean().reset_index()

    figures = [degree_chart(chosen(degrees, "degree"))]
    if data.domain.has_edge_types:
        figures.insert(0, bond_chart(chosen(study.table(analysis.bond_types), "bond")))
    with suppress(GatvizError):
        rows = chosen(study.table(analysis.class_matrix), "receiver", "sender")
        figures += [class_chart(rows, data.domain.kind_noun)] * bool(len(rows))
    for index, column in enumerate(st.columns(len(figures), gap="large")):
        with column:
            controls.chart(figures[-1 - index], f"preference{index}")
    st.caption(
        "Each figure is a group's weight, over what uniform attention gives it. 1× is no "
        "preference."
    )


def _explanations(study: Study) -> None:
    table = study.faithfulness()
    # On a phone its legend takes two lines.
    controls.chart(faithfulness_chart(table).update_layout(margin_t=78), "faithfulness")
    truth = " AUROC is 1 if the real edges, or true atoms, all rank first, and 0.5 by chance."
    st.caption(
        f"{plain(table.attrs['sample'])} Agreement is the rank correlation of a method's numbers "
        "with the size of that effect. Its lead over the stronger control, uniform weights or "
        "chance, is taken prediction by prediction, and decides: a method passes if that 95% "
        f"interval is above 0.{truth * bool(table.auroc.notna().any())} "
        f"{plain(table.attrs.get('note', ''))}"
    )
