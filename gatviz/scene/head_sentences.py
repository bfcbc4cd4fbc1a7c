"""The sentence beside a head, on what it does over the data."""

from gatviz.analysis.statistics.rules import HeadRules
from gatviz.core.interventions import Change, Changes
from gatviz.core.wording import counted
from gatviz.scene.head_grid import MEAN, head_text
from gatviz.scene.types import HeadSentence, View

HELP = (
    "This describes the head over the data, and not just this picture. Its pattern is how its "
    "weights differ from uniform. The share is what one simple rule explains, on {noun}s that "
    "the rule was not fitted to."
)


def add_sentences(views: list[View], rules: HeadRules, changes: Changes, noun: str) -> None:
    """`changes` are those of the picture, which the rules may have been found without."""
    since = [change for change in changes if change not in rules.changes]
    for view in views:
        if (layer := rules.layers.get(view["layer"])) is None:
            continue
        head = view["head"] if isinstance(view["head"], int) else MEAN
        rule = layer.heads[head] if isinstance(head, int) else layer.mean
        reaching = [change for change in since if _reaches(change, view["layer"], head)]
        scope, text = f"across {counted(layer.receivers, noun)}", rule.sentence
        if any(_sets(change, view["layer"]) for change in reaching):
            scope, text = "in this what-if", "A change overrides what it learned"
        elif reaching:
            scope += ", before the what-if"
        subject = f"Layer {view['layer']}, {head_text(head)}, {scope}:"
        view["sentence"] = HeadSentence(subject=subject, text=text, help=HELP.format(noun=noun))


def _reaches(change: Change, layer: int, head: int | str) -> bool:
    if change.removes or change.numbers[0] < layer:
        return True
    return _sets(change, layer) and (change.kind != "head" or head in (change.numbers[1], MEAN))


def _sets(change: Change, layer: int) -> bool:
    return not change.removes and change.numbers[0] == layer
