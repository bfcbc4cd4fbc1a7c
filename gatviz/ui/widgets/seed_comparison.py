"""Diagnose's comparison of models that differ only in their seed."""

from statistics import mean, stdev

import pandas as pd
import streamlit as st

from gatviz import analysis
from gatviz.catalogue.metrics import score_text
from gatviz.core.wording import counted
from gatviz.render.charts.verdict import seeds_chart
from gatviz.ui.server.model_library import Entry
from gatviz.ui.server.seeds import Seeds
from gatviz.ui.widgets import controls
from gatviz.ui.widgets.more_seeds import offer_seeds
from gatviz.ui.widgets.plain_text import plain
from gatviz.ui.widgets.study import Study


def show_seeds(study: Study) -> None:
    if not (seeds := study.seeds):
        st.info(
            "Comparing seeds means training again, which the app does only for its own models. "
            "In Python, give a record of each of yours to `gatviz.analysis.seed_agreement`."
        )
        return
    left, right = st.columns(2, gap="large")
    with right:
        st.markdown("**Does the pattern come back?**")
        patterns, offer = st.container(), st.container()
    with offer:
        offer_seeds(seeds, "section")
    with left:
        st.markdown("**Does the score come back?**")
        _scores(study, seeds)
    with patterns:
        _patterns(study, seeds)


def _scores(study: Study, seeds: Seeds) -> None:
    ours, uniform = study.seed_scores()
    rows = {name: row for name, row in ((seeds.model.name, ours), ("Uniform", uniform)) if row}
    if not ours:
        st.caption("There is no test score on this data to compare.")
        return
    metric, seed = study.task.metric, seeds.model.card.seed
    controls.chart(seeds_chart(rows, metric, seed), "seeds")
    spreads = [f"{plain(name)}: {_spread([*row.values()], metric)}." for name, row in rows.items()]
    key = " Lines are means, and ± is the standard deviation." * (len(ours) > 1)
    st.caption(f"{' '.join(spreads)} The filled dot is this model, with seed {seed}.{key}")


def _spread(scores: list[float], metric: str) -> str:
    text = score_text(metric, mean(scores))
    if len(scores) == 1:
        return f"**{text}** from one seed"
    spread = score_text(metric, stdev(scores))
    return f"**{text}** ± {spread} over {counted(len(scores), 'seed')}"


def _patterns(study: Study, seeds: Seeds) -> None:
    model, *others = seeds.models.values()
    if not study.attends() or model.scorer == "uniform":
        st.caption("This model's weights are fixed by the graph, so every seed has the same.")
        return
    if not others:
        only_scores = " Of the other seeds, only the scores are shipped."
        st.caption(
            "A pattern that belongs to the data should come back when training starts from other "
            f"random weights.{only_scores * (len(study.seed_scores()[0]) > 1)}"
        )
        return
    table = pd.concat([_agreement(study, model, other) for other in others])
    controls.table(table.set_axis(["Seeds", "Layer", "Mean of heads", "Likest heads"], axis=1))
    st.caption(
        "Correlations of this model's departures from uniform with another seed's: 1 is the same "
        "pattern. Heads have no order, so each is paired with its likest."
    )


def _agreement(study: Study, model: Entry, other: Entry) -> pd.DataFrame:
    table = study.result(
        ("agreement", other),
        f"Comparing with seed {other.card.seed}",
        lambda record, _: analysis.seed_agreement([record, study.record_of(other)]),
    )
    return table.assign(first=f"{model.card.seed} and {other.card.seed}").drop(columns="second")
