"""The line that says how good the models in view are, and whether their attention is flat."""

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import score_heading, score_remarks, stated_score
from gatviz.core.devices import choose_device, describe_device
from gatviz.core.flatness import is_flat
from gatviz.data.dataset import Dataset
from gatviz.ui.server.model_library import Entry
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.plain_text import plain


def show_scores(choice: Choice, data: Dataset, distance: tuple[int, float] | None = None) -> None:
    """Only a model that gatviz trained has a score to state."""
    groups: dict[str, list[str]] = {}
    task = choice.model.adapter(data).config.task
    unit = f" {plain(task.unit)}" if task.unit else ""
    for model in dict.fromkeys(filter(None, (choice.model, choice.twin, choice.other))):
        if card := model.card:
            heading = f"{dataset_title(card.dataset)}: test {score_heading(card)}"
            score = f"{plain(model.name)} **{stated_score(card)}**{unit}"
            groups.setdefault(heading, []).append(score)
    sentences = [f"{plain(heading)}, {', '.join(scores)}." for heading, scores in groups.items()]
    if choice.model.card:
        sentences += map(plain, score_remarks(choice.model.card, task))
    if distance:
        sentences.append(_flatness(*distance))
    if isinstance(choice.model, Entry):
        sentences.append(f"Running on the {plain(describe_device(choose_device()))}.")
    st.caption(" ".join(sentences), width="stretch")


def _flatness(layer: int, distance: float) -> str:
    if is_flat(distance):
        return (
            f"**This model's attention is nearly flat:** even in layer {layer}, only "
            f"{distance:.1%} of the weight moves from uniform."
        )
    return f"In layer {layer}, attention moves {distance:.0%} of the weight from uniform."
