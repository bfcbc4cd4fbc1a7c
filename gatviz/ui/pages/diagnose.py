"""The Diagnose page: whether a model's attention matters, and what each head does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from gatviz import analysis
from gatviz.analysis.evaluation.scoring import held_out
from gatviz.analysis.evaluation.verdict import QUESTIONS, Answer, explains, helps, is_different
from gatviz.attention.record import Attention
from gatviz.catalogue.datasets import DATASETS, base_name
from gatviz.catalogue.metrics import METRICS, score_heading
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH, NODE
from gatviz.core.wording import counted
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.splits import split_for
from gatviz.render.charts.faithfulness import faithfulness_chart
from gatviz.render.charts.heads import heads_chart, importance_chart, similarity_chart
from gatviz.render.charts.preferences import bond_chart, class_chart, degree_chart
from gatviz.ui.widgets import controls, data_menu, model_menu
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.seed_comparison import show_seeds
from gatviz.ui.widgets.study import Study

_BADGES = {"yes": "green", "no": "gray", "unclear": "orange", "unavailable": "gray"}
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
    cards = [column.container(border=True, height="stretch") for column in st.columns(3)]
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
    slots = []
    for card, question in zip(cards, QUESTIONS, strict=True):
        slots.append(card.empty())
        slots[-1].markdown(f"**{question}**")
    body = st.empty()
    if not st.session_state.get("diagnose.visited"):
        st.session_state["diagnose.visited"] = True
        with body:
            controls.fetch_chart_script()
    about.caption(study.result("sample", "Running the model", lambda record, _: _sample(record)))
    _answer(
        slots[0],
        0,
        lambda: study.result("different", "Measuring", lambda record, _: is_different(record)),
    )
    bodies: dict[str, Callable[[Study], None]] = {
        "heads": _heads,
        "preferences": partial(_preferences, tools),
        "explanations": _explanations,
        "seeds": show_seeds,
    }
    with body.container(), _or_why_not():
        bodies[section](study)
    _answer(slots[1], 1, lambda: _helps(study))
    _answer(slots[2], 2, lambda: explains(study.faithfulness()))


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


def _sample(record: Attention) -> str:
    domain, task = record.data.domain, record.config.task
    noun = task.level.noun(domain.node_noun, domain.graph_noun)
    scores = ""
    if len(rows := held_out(record)):
        split = split_for(record.data, record.card)
        tested = split and np.isin(record.examples[rows], split.test.numpy()).all()
        metric = score_heading(record.card) if record.card else METRICS[task.metric]
        over = counted(len(rows), f"{'test' if tested else 'labelled'} {noun}")
        scores = f" Scores are the {metric}, over {over}."
        scores += "" if tested else " The model may have been trained on them."
    return (
        f"Measured on {counted(len(record.examples), noun)}.{scores} Brackets hold 95% intervals."
    )


def _answer(slot: Any, number: int, find: Callable[[], Answer]) -> None:
    with slot.container(gap="xsmall"):
        heading = st.empty()
        heading.markdown(f"**{QUESTIONS[number]}**")
        try:
            answer, reason = find()
        except GatvizError as error:
            answer, reason = "unavailable", str(error)
        heading.markdown(
            f"**{QUESTIONS[number]}** &nbsp;:{_BADGES[answer]}-badge[{answer.capitalize()}]"
        )
        st.caption(plain(reason))


def _helps(study: Study) -> Answer:
    study.require_model("Taking attention away")
    control = study.model.control(study.source.models, "uniform")

    def work(record: Attention, _: object) -> Answer:
        gains = analysis.attention_gain(record, study.record_of(control) if control else None)
        return helps(gains, record.config.task.metric)

    return study.result(("helps", control), "Taking attention away", work)


def _heads(study: Study) -> None:
    controls.chart(heads_chart(study.table(analysis.heads)), "heads")
    st.caption(_HEAD_MEASURES)
    left, right = st.columns([2, 3], gap="large")
    with right:
        controls.chart(similarity_chart(study.table(analysis.head_similarity)), "likeness")
        st.caption(
            "The correlation of two heads' departures from uniform. Blank where one has none."
        )
    with left, _or_why_not():
        study.require_model("Switching off each head")
        lost = study.table(analysis.head_importance, "Switching off each head")
        controls.chart(importance_chart(lost, METRICS[study.task.metric]), "importance")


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
    controls.chart(faithfulness_chart(table), "faithfulness")
    what = study.task.level.removed
    truth = " AUROC is 1 if the real edges, or true atoms, all rank first, and 0.5 by chance."
    st.caption(
        f"For {table.examples[0]} test predictions, {what} was removed in turn. Agreement is the "
        "rank correlation of a method's numbers with the size of that effect, with its 95% "
        "interval. The controls use uniform weights, or "
        f"chance.{truth * bool(table.auroc.notna().any())} {plain(table.attrs.get('note', ''))}"
    )
