"""The one call that trains a model."""

from collections.abc import Callable
from typing import Any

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
    on_epoch: Callable[[Epoch, int], None] | None = None,
    **settings: float,
) -> Model:
    """Train on a `Dataset` or a PyG `Data`, and return the best epoch by validation.

    `scorer` defaults to the recipe's own, which is `"gat"` for most. `epochs=N` runs exactly N
    epochs; without it the recipe may stop early. `settings` change the recipe: `layers`,
    `heads`, `channels`, `dropout`, `rate`, `weight_decay`. `on_epoch` gets each epoch's figures
    and the most epochs that may run.
    """
    where, dataset = choose_device(device), as_dataset(data)
    changes = settings if epochs is None else {**settings, "epochs": epochs}
    plan = make_plan(dataset, scorer, recipe, seed, split, changes)
    own_targets = plan.config.task.outputs if plan.config.task.objective == "regression" else ()
    if target is not None and [target.lower()] != [name.lower() for name in own_targets]:
        raise GatvizError(f"This data has one target, and it is not {target!r}. Leave target out.")
    run = Run(dataset, plan, where, watch_distance=on_epoch is not None)
    for epoch in run:
        if on_epoch:
            on_epoch(epoch, plan.recipe.epochs)
    return run.finish()
