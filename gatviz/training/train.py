"""The one call that trains a model."""

from collections.abc import Callable
from typing import Any

from gatviz.data.dataset import Dataset
from gatviz.data.from_pyg import as_dataset
from gatviz.devices import choose_device
from gatviz.errors import GatvizError
from gatviz.nn.model import Model
from gatviz.training.plan import make_plan
from gatviz.training.run import Epoch, Run


def train(
    data: Any,
    scorer: str | None = None,
    recipe: str | None = None,
    seed: int = 0,
    epochs: int | None = None,
    device: str = "auto",
    *,
    target: str | None = None,
    split: str | None = None,
    sampled: bool | None = None,
    on_epoch: Callable[[Epoch, int], None] | None = None,
    **settings: float,
) -> Model:
    """Train on a `Dataset` or a PyG `Data`, and return the best epoch by validation.

    `scorer` defaults to the recipe's own, which is `"gat"` for most. `epochs=N` runs exactly N
    epochs; without it the recipe may stop early. `settings` change the recipe: `layers`,
    `heads`, `channels`, `dropout`, `rate`, `weight_decay`. `on_epoch` gets each epoch's figures
    and the most epochs that may run. `target` names a file's column, as in `with_target`.
    `sampled` turns neighbour sampling on or off; by default a large graph gets it.
    """
    where, dataset = choose_device(device), _labelled(as_dataset(data), target)
    changes = settings if epochs is None else {**settings, "epochs": epochs}
    plan = make_plan(dataset, scorer, recipe, seed, split, changes, sampled)
    run = Run(dataset, plan, where, watch_distance=on_epoch is not None)
    for epoch in run:
        if on_epoch:
            on_epoch(epoch, plan.recipe.epochs)
    return run.finish()


def _labelled(data: Dataset, target: str | None) -> Dataset:
    if data.fingerprint and (target or not data.task):
        from gatviz.data.targets import with_target

        return with_target(data, target)
    own = [name.lower() for name in data.task.outputs] if data.task else []
    if target is not None and [target.lower()] != own:
        raise GatvizError(f"This data has one target, and it is not {target!r}. Leave target out.")
    return data
