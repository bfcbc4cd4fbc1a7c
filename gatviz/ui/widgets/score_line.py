"""The line that says how good the models in view are, and whether their attention is flat."""

from collections.abc import Sequence

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import METRICS, score_heading, score_remarks, score_text, stated_score
from gatviz.core.devices import choose_device, describe_device
from gatviz.core.flatness import is_flat
from gatviz.core.wording import counted
from gatviz.data.dataset import Dataset
from gatviz.training.provenance import other_training_data, was_trained_on
from gatviz.ui.server import resources
from gatviz.ui.server.model_library import Entry
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.server.resources import DataKey
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.plain_text import plain


def show_scores(choice: Choice, data: Dataset, source: DataKey | None = None) -> None:
    st.caption(score_line(choice, data, source), width="stretch")


def score_line(choice: Choice, data: Dataset, source: DataKey | None = None) -> str:
    """Only a model that gatviz trained has a score to state.

    With a `source`, scores are those on it. Without, the data is only there to be predicted.
    """
    task = choice.model.adapter(data).config.task
    unit = f" {plain(task.unit)}" if task.unit else ""
    models = [*dict.fromkeys(filter(None, (choice.model, choice.twin, choice.other)))]
    moved = [m for m in models if source and m.card and not was_trained_on(m.card, data)]
    groups: dict[str, list[str]] = {}
    for model in models:
        if found := _score(model, data, source if model in moved else None):
            groups.setdefault(found[0], []).append(f"{plain(model.name)} **{found[1]}**{unit}")
    sentences = [f"{plain(heading)}, {', '.join(scores)}." for heading, scores in groups.items()]
    sentences += trained_elsewhere(moved, data)
    if choice.model.card and choice.model not in moved:
        sentences += map(plain, score_remarks(choice.model.card, task))
    if source and (distance := resources.distance(choice.model, source)):
        sentences.append(_flatness(*distance))
    if isinstance(choice.model, Entry):
        sentences.append(f"Running on the {plain(describe_device(choose_device()))}.")
    return " ".join(sentences)


def trained_elsewhere(models: Sequence[ModelSource], data: Dataset) -> list[str]:
    """Sentences on those that were trained on other data than this."""
    names: dict[str, list[str]] = {}
    on_files = False
    for model in models:
        if model.card and (other := other_training_data(model.card, data)):
            names.setdefault(other, []).append(plain(model.name))
            on_files |= bool(model.card.fingerprint)
    sentences = [
        f"**{' and '.join(who)} {'was' if len(who) == 1 else 'were'} trained on {plain(other)}.**"
        for other, who in names.items()
    ]
    return sentences + ["Test examples that the two share may have been trained on."] * on_files


def _score(model: ModelSource, data: Dataset, source: DataKey | None) -> tuple[str, str] | None:
    """A heading and a score: the stored one, or else the one on `source`."""
    if not (card := model.card):
        return None
    if source is None:
        return f"{dataset_title(card.dataset)}: test {score_heading(card)}", stated_score(card)
    if not (score := resources.score(model, source)):
        return None
    metric = card.metrics["metric"]
    over = counted(score.examples, f"test {score.noun}")
    heading = f"{dataset_title(data.name)}: {METRICS[metric]} over {over}"
    return heading, score_text(metric, score.value)


def _flatness(layer: int, distance: float) -> str:
    if is_flat(distance):
        return (
            f"**This model's attention is nearly flat:** even in layer {layer}, only "
            f"{distance:.1%} of the weight moves from uniform."
        )
    return f"In layer {layer}, attention moves {distance:.0%} of the weight from uniform."
