"""The one call that trains a model."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from gatviz.core.devices import choose_device
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.pyg.convert import GIVEN, as_dataset
from gatviz.data.pyg.masks import check_disjoint
from gatviz.nn.model import Model
from gatviz.training.plan import make_plan
from gatviz.training.run import Epoch, Run


class Interrupted(KeyboardInterrupt):
    """Ctrl-C still stops the program, so that a loop never takes half a run for a whole one."""

    def __init__(self, model: Model) -> None:
        self.model = model
        super().__init__(
            f"Stopped after {model.metrics['epochs']} epochs. The best so far is this exception's "
            "`model`. In a notebook: import sys; model = sys.last_value.model"
        )


def train(
    data: Any,
    scorer: str | None = None,
    recipe: str | None = None,
    seed: int = 0,
    epochs: int | None = None,
    device: str | torch.device = "auto",
    *,
    target: str | Sequence[str] | None = None,
    split: str | None = None,
    sampled: bool | None = None,
    on_epoch: Callable[[Epoch, int], None] | None = None,
    **settings: float,
) -> Model:
    """Train on a `Dataset` or a PyG `Data`, and return the best epoch by validation.

    `scorer` defaults to the recipe's own, which is `"gat"` for most. `epochs=N` runs exactly N
    epochs; without it the recipe may stop early. `settings` change the recipe: `layers`,
    `heads`, `channels`, `dropout`, `rate`, `weight_decay`. `on_epoch` gets each epoch's figures
    and the most epochs that may run. `target` names a file's columns, as in `with_target`.
    `sampled` turns neighbour sampling on or off; by default a large graph gets it.

    After Ctrl-C, the `KeyboardInterrupt` has the best epoch so far as its `model`.
    """
    where, dataset = choose_device(device), _labelled(as_dataset(data, training=True), target)
    changes = settings if epochs is None else {**settings, "epochs": epochs}
    plan = make_plan(dataset, scorer, recipe, seed, split, changes, sampled)
    if dataset.name == plan.split == GIVEN:
        check_disjoint(dataset.splits[GIVEN])
    run = Run(dataset, plan, where, watch_distance=on_epoch is not None)
    try:
        for epoch in run:
            if on_epoch:
                on_epoch(epoch, plan.recipe.epochs)
    except KeyboardInterrupt:
        if not run.best.epoch:
            raise
        raise Interrupted(run.finish()) from None
    return run.finish()


def _labelled(data: Dataset, target: str | Sequence[str] | None) -> Dataset:
    if data.file and (target or not data.task):
        from gatviz.data.targets.choose import with_target

        return with_target(data, target)
    own = [name.lower() for name in data.task.outputs] if data.task else []
    wanted = [target] if isinstance(target, str) else target
    if wanted is not None and [name.lower() for name in wanted] != own:
        raise GatvizError(f"This data has its own target, and not {target!r}. Leave target out.")
    return data
