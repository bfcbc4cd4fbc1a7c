"""The verdict's three cards, each filled as soon as its answer is known."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from gatviz.analysis.evaluation.answers import Answer
from gatviz.analysis.evaluation.controls import MIN_SEEDS, SeedScores
from gatviz.analysis.evaluation.helping import Help, helps
from gatviz.analysis.evaluation.verdict import QUESTIONS, explains, is_different
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.render.charts.verdict import gain_chart
from gatviz.ui.widgets import controls
from gatviz.ui.widgets.more_seeds import offer_seeds
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.study import Study

_BADGES = {"yes": "green", "no": "gray", "unclear": "orange", "unavailable": "gray"}


def _show_reason(found: Answer | Help) -> None:
    gist, details = _gist(found)
    st.markdown(gist)
    if details:
        st.caption(details)


def _gist(found: Answer | Help) -> tuple[str, str]:
    """The first sentence, and the rest."""
    first, stop, rest = found.reason.partition(". ")
    return plain(first + stop), plain(rest)


class VerdictCards:
    def __init__(self, study: Study) -> None:
        self.study, self.area = study, st.empty()
        with self.area:
            columns = controls.columns("verdict", [1, 2, 1])
        cards = [column.container(border=True, height="stretch") for column in columns]
        self.slots = [card.empty() for card in cards]
        for slot, question in zip(self.slots, QUESTIONS, strict=True):
            slot.markdown(f"**{question}**")

    def withdraw(self) -> None:
        self.area.container(border=True).markdown(
            "**No verdict.** A GCN's weights are fixed by the graph, so it has no attention to "
            "judge. Choose another model."
        )

    def show_different(self) -> None:
        self._show(0, lambda: self.study.result("different", "Measuring", _is_different))

    def show_helps(self) -> None:
        self._show(1, self._helps, self._help_in_detail)

    def show_explains(self) -> None:
        self._show(2, lambda: explains(self.study.faithfulness()))

    def _show(
        self,
        number: int,
        find: Callable[[], Answer | Help],
        show: Callable[[Any], object] = _show_reason,
    ) -> None:
        with self.slots[number].container(gap="xsmall"):
            heading, title = st.empty(), f"**{QUESTIONS[number]}**"
            heading.markdown(title)
            try:
                found = find()
            except GatvizError as error:
                heading.markdown(f"{title} &nbsp;{_badge('unavailable')}")
                st.caption(plain(error))
            else:
                heading.markdown(f"{title} &nbsp;{_badge(found.answer)}")
                show(found)

    def _helps(self) -> Help:
        study = self.study
        study.require_model("Taking attention away")
        control = study.model.control(study.source.models, "uniform")
        ours, uniform = (tuple(scores.values()) for scores in study.seed_scores())
        seeds = SeedScores(ours, uniform) if ours and uniform else None

        def work(record: Attention, _: object) -> Help:
            return helps(record, study.record_of(control) if control else None, seeds)

        return study.result(("helps", control, seeds), "Taking attention away", work)

    def _help_in_detail(self, found: Help) -> None:
        if found.parts is None:
            _show_reason(found)
            return
        gist, details = _gist(found)
        st.markdown(gist)
        chart, words = controls.columns("gain", 2)
        words.caption(details)
        with chart:
            controls.chart(gain_chart(found.parts, self.study.task.metric), "gain")
            seeds, known = self.study.seeds, min(map(len, self.study.seed_scores()))
            if seeds and known < MIN_SEEDS and seeds.model.scorer != "uniform":
                offer_seeds(seeds, "card", MIN_SEEDS - known)


def _is_different(record: Attention, _: object) -> Answer:
    return is_different(record)


def _badge(answer: str) -> str:
    return f":{_BADGES[answer]}-badge[{answer.capitalize()}]"
