"""`gatviz train`"""

import json
import sys
from argparse import Namespace
from datetime import datetime

from tqdm import tqdm

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import score_heading, score_remarks, score_text, stated_score
from gatviz.catalogue.recipes import SETTINGS
from gatviz.catalogue.scorers import model_title
from gatviz.catalogue.shipped import SUFFIX
from gatviz.cli.destination import checked_out
from gatviz.cli.source import open_source
from gatviz.core.paths import check_destination, state_dir
from gatviz.core.wording import number_text
from gatviz.nn.model import Model
from gatviz.training.run import Epoch
from gatviz.training.train import Interrupted, train


def run(options: Namespace) -> None:
    if options.out is None:
        check_destination(state_dir() / "models" / f"new{SUFFIX}", [SUFFIX])
    else:
        checked_out(options, [SUFFIX, ""])
    try:
        model = _train_with_progress(options)
    except Interrupted as interrupt:
        kept = interrupt.model.provenance.training["kept_epoch"]
        print(f"Interrupted. Keeping epoch {kept}, the best so far.", file=sys.stderr)
        _save_and_report(interrupt.model, options)
        raise
    _save_and_report(model, options)


def _save_and_report(model: Model, options: Namespace) -> None:
    card, metrics = model.provenance, model.metrics
    stem = f"{card.dataset}-{model.config.scorer}-{datetime.now():%Y%m%d-%H%M%S-%f}"
    path = model.save(options.out or state_dir() / "models" / f"{stem}{SUFFIX}")
    print(f"Saved {path}", file=sys.stderr)
    if options.json:
        # JSON has no NaN, so an undefined score becomes null.
        print(json.dumps(json.loads(json.dumps(metrics), parse_constant=lambda _: None)))
        return
    task = model.config.task
    score = f"{stated_score(card)} {task.unit if task.metric == 'rmse' else ''}".rstrip()
    summary = (
        f"{model_title(model.config)} on {dataset_title(card.dataset)}: test {score_heading(card)} "
        f"{score} (validation {score_text(metrics['metric'], metrics['val'])}), "
        f"after {metrics['epochs']} epochs and {metrics['seconds']:.1f} s on {metrics['device']}."
    )
    print(summary, *score_remarks(card, task), sep="\n")


def _train_with_progress(options: Namespace) -> Model:
    data, given = open_source(options), dict(vars(options))
    if data.file:
        from gatviz.data.targets.choose import with_target

        read, data = data, with_target(data, options.target, options.kind)
        given["target"] = None
        for note in data.notes:
            if note not in read.notes:
                print(note, file=sys.stderr)
    choices = ("scorer", "recipe", "seed", "device", "target", "split", *SETTINGS)
    # The delay keeps the bar from appearing ahead of a refusal.
    with tqdm(unit=" epochs", leave=False, delay=0.05) as bar:

        def report(epoch: Epoch, most: int) -> None:
            bar.total = most
            loss, val = number_text(epoch.loss), number_text(epoch.val_score)
            bar.set_postfix(loss=loss, val=val, refresh=False)
            bar.update()

        return train(
            data, on_epoch=report, **{k: given[k] for k in choices if given[k] is not None}
        )
