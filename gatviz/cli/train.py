"""`gatviz train`"""

import json
import sys
from argparse import Namespace
from datetime import datetime

from tqdm import tqdm

from gatviz.catalogue.datasets import dataset_title
from gatviz.catalogue.metrics import score_heading, score_text, stated_score
from gatviz.catalogue.recipes import SETTINGS
from gatviz.catalogue.scorers import model_title
from gatviz.catalogue.shipped import SUFFIX
from gatviz.cli.destination import checked_out
from gatviz.cli.source import open_source
from gatviz.nn.model import Model
from gatviz.paths import check_destination, state_dir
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
    summary = (
        f"{model_title(model.config)} on {dataset_title(card.dataset)}: test {score_heading(card)} "
        f"{stated_score(card)} (validation {score_text(metrics['metric'], metrics['val'])}), "
        f"after {metrics['epochs']} epochs and {metrics['seconds']:.1f} s on {metrics['device']}."
    )
    print(json.dumps(metrics) if options.json else summary)


def _train_with_progress(options: Namespace) -> Model:
    data, given = open_source(options), dict(vars(options))
    if data.fingerprint:
        from gatviz.data.targets import with_target

        read, data = data, with_target(data, options.target, options.kind)
        given["target"] = None
        print(*data.notes[len(read.notes) :], sep="\n", file=sys.stderr)
    choices = ("scorer", "recipe", "seed", "device", "target", "split", *SETTINGS)
    # The delay keeps the bar from appearing ahead of a refusal.
    with tqdm(unit=" epochs", leave=False, delay=0.05) as bar:

        def report(epoch: Epoch, most: int) -> None:
            bar.total = most
            bar.set_postfix(loss=f"{epoch.loss:.3f}", val=f"{epoch.val_score:.3f}", refresh=False)
            bar.update()

        return train(
            data, on_epoch=report, **{k: given[k] for k in choices if given[k] is not None}
        )
