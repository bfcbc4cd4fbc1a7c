"""The line that says how good the models in view are, and whether their attention is flat."""

import streamlit as st

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import score_heading, score_remarks, stated_score
from gatviz.core.devices import choose_device, describe_device
from gatviz.core.flatness import is_flat
from gatviz.ui.widgets.model_menu import Choice
from gatviz.ui.widgets.plain_text import plain


def show_scores(choice: Choice, distance: tuple[int, float] | None = None) -> None:
    groups: dict[str, list[str]] = {}
    unit = f" {plain(unit)}" if (unit := choice.model.config.task.unit) else ""
    for entry in dict.fromkeys(filter(None, (choice.model, choice.twin, choice.other))):
        heading = f"{dataset_title(entry.card.dataset)}: test {score_heading(entry.card)}"
        score = f"{plain(entry.name)} **{stated_score(entry.card)}**{unit}"
        groups.setdefault(heading, []).append(score)
    sentences = [f"{plain(heading)}, {', '.join(scores)}." for heading, scores in groups.items()]
    sentences += map(plain, score_remarks(choice.model.card, choice.model.config.task))
    if distance and choice.model.config.scorer != "gcn":
        sentences.append(_flatness(*distance))
    sentences.append(f"Running on the {plain(describe_device(choose_device()))}.")
    st.caption(" ".join(sentences), width="stretch")


def _flatness(layer: int, distance: float) -> str:
    if is_flat(distance):
        return (
            f"**This model's attention is nearly flat:** even in layer {layer}, only "
            f"{distance:.1%} of the weight moves from uniform."
        )
    return f"In layer {layer}, attention moves {distance:.0%} of the weight from uniform."
