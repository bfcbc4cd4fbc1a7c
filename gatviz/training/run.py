"""The training loop, one epoch at a time."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gatviz.catalogue.recipes import STORED_SETTINGS
from gatviz.core.config import Card, Metrics, Scores
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.data.splits import get_split
from gatviz.nn.budget import outputs_in_chunks
from gatviz.nn.distance import head_distances
from gatviz.nn.model import Model, seeded_model
from gatviz.training.adam import Adam, descend
from gatviz.training.batches import Batches, SampledBatches
from gatviz.training.labels import StandardUnits, as_intervals, exact
from gatviz.training.metrics import reported_score, score
from gatviz.training.plan import Plan
from gatviz.training.stopping import BestEpoch

WARM_UP_SHARE = 0.05
# Graphs scored at once. It bounds memory, and changes no result.
SCORING_BATCH = 256
# Epochs that a GPU runs before the host looks at their figures. It changes no result.
GPU_STRIDE = 10


@dataclass(frozen=True)
class Epoch:
    """The loss is on the training set, with dropout; the rest are on the validation set."""

    number: int  # from 1
    loss: float
    val_loss: float
    val_score: float
    distance: float  # from uniform, averaged over the layers; NaN unless the run watches it


class Run:
    """Iterate to train, then call `finish` for the model of the best epoch.

    Until then, `model` gives quantities in standard units.
    """

    def __init__(
        self, data: Dataset, plan: Plan, device: torch.device, watch_distance: bool = False
    ) -> None:
        assert data.labels is not None
        self.data, self.plan, self.watch_distance = data, plan, watch_distance
        self.seconds, self.epochs = 0.0, 0
        split = get_split(data, plan.split)
        if empty := [name for name, part in split._asdict().items() if not len(part)]:
            raise GatvizError(f"The {empty[0]} set has no labelled examples. Check the masks.")
        with self._timed():
            labels = as_intervals(data.labels) if data.bounds is None else data.bounds
            self.objective = plan.config.task.objective
            self.objective.check_learnable(plan.config.task, labels[split.train])
            self.units = StandardUnits(plan.config.task, labels[split.train])
            labels = self.units.standardised(labels).to(device)
            self.spread = self.units.spread.to(device)
            self.model = _initial_model(plan, data, split.train).to(device)
            self.graph = self.model.adapt(data.graph)
            self.generator = torch.Generator(device).manual_seed(plan.seed)
            sizes = (plan.recipe.batch_size, SCORING_BATCH, SCORING_BATCH)
            self.train, self.val, self.test = (
                SampledBatches(self.model, self.graph, examples, labels, self.generator)
                if plan.sampled
                else Batches(self.model, self.graph, examples, labels, size)
                for examples, size in zip(split, sizes, strict=True)
            )
            self.optimisers = _optimisers(self.model, plan)
            self.shuffle = np.random.default_rng(plan.seed)
            self.best = BestEpoch([each.vector for each in self.optimisers], plan)
        self.stride = GPU_STRIDE if device.type == "cuda" else 1

    def __iter__(self) -> Iterator[Epoch]:
        while count := min(self.stride, self.plan.recipe.epochs - self.epochs):
            with self._timed():
                rows = torch.stack(
                    [self._validate(self.train_epoch()) for _ in range(count)]
                ).tolist()
            for number, (*figures, stop) in enumerate(rows, self.epochs - count + 1):
                self.epochs = number if stop else self.epochs
                yield _unless_diverged(Epoch(number, *figures))
                if stop:
                    return

    def train_epoch(self) -> Tensor:
        """Take one step for each batch, and return the mean loss."""
        model, losses = self.model, []
        for index, (batch, labels) in enumerate(self.train.shuffled(self.shuffle)):
            with torch.enable_grad():
                outputs = model(batch, self.generator).outputs
                loss = self.objective.loss(outputs, labels, self.plan.recipe.robust)
            rate = self._rate(self.epochs + (index + 0.5) / len(self.train))
            descend(loss, self.optimisers, rate, self.plan.recipe.clip)
            losses.append(loss.detach())
        self.epochs += 1
        return torch.stack(losses).mean()

    def finish(self) -> Model:
        plan, recipe = self.plan, self.plan.recipe
        with self._timed():
            self.best.restore()
            held_out = self._held_out()
        task = plan.config.task
        val, test = (reported_score(task.metric, *pair) for pair in held_out)
        metrics = Metrics(
            metric=plan.config.task.metric,
            val=val,
            test=test,
            epochs=self.epochs,
            seconds=round(self.seconds, 3),
            device=self.model.device.type,
        )
        if metric := task.objective.per_target_metric(task):
            metrics["per_target"] = _per_target(metric, task.outputs, held_out)
        training = {name: recipe.setting(name) for name in STORED_SETTINGS} | {
            "kept_epoch": int(self.best.epoch),
            "sampled": plan.sampled,
        }
        trained_on = task.level.graphs_of(self.data.graph, self.train.examples.cpu())
        self.model.card = Card(
            self.data.name,
            plan.recipe_name,
            plan.split,
            plan.seed,
            metrics,
            training,
            {**plan.changes},
            self.data.source.fingerprint,
            *self.data.domain.seen(trained_on.unique().tolist()),
        )
        for parameter in self.model.parameters():
            # No longer a view of an optimiser's vector.
            parameter.data = parameter.data.clone()
        if self.units.applies:
            self.model.put_in_units(self.units.centre, self.units.spread)
        return self.model.requires_grad_(False).eval()

    def in_units(self, outputs: np.ndarray, shares: bool = False) -> np.ndarray:
        """The unfinished model's outputs, or its nodes' shares of them, in the task's units."""
        centre, spread = self.units.centre.numpy(), self.units.spread.numpy()
        converted = outputs * spread + (0 if shares else centre)
        return (
            converted if self.plan.config.architecture.offset else converted.astype(outputs.dtype)
        )

    @torch.no_grad()
    def evaluate(
        self, batches: Batches | SampledBatches, watch: bool = False
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, the score and, if watched, the distance from uniform, without dropout."""
        outputs, distances = [], []
        for batch, _ in batches.fixed:
            result = self.model(batch)
            outputs.append(result.outputs)
            if watch:
                layers = zip(result.layers, batch.blocks, strict=True)
                distances += [
                    head_distances(la.weights, block.edges, block.sample_weight).mean()
                    for la, block in layers
                ]
        joined, labels = torch.cat(outputs), torch.cat([labels for _, labels in batches.fixed])
        distance = torch.stack(distances).mean() if watch else joined.new_full((), math.nan)
        return (
            self.objective.loss(joined, labels, self.plan.recipe.robust),
            score(self.plan.config.task.metric, *self._scored(joined, labels)),
            distance,
        )

    def _validate(self, loss: Tensor) -> Tensor:
        """An `Epoch`'s figures, and whether to stop."""
        figures = torch.stack(
            [each.double() for each in (loss, *self.evaluate(self.val, self.watch_distance))]
        )
        return torch.cat([figures, self.best.offer(self.epochs, figures[1], figures[2])[None]])

    def _scored(self, outputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """As scores take them: with no bounds, and with errors in the task's units."""
        if not self.units.applies:
            return outputs, exact(labels)
        return outputs * self.spread, exact(labels) * self.spread

    @torch.no_grad()
    def _held_out(self) -> list[tuple[Tensor, Tensor]]:
        """Outputs and labels for validation and test, always on whole neighbourhoods."""
        parts = (self.val, self.test)
        if self.plan.sampled:
            nodes = torch.cat([part.examples for part in parts]).unique()
            joined = outputs_in_chunks(self.model, self.graph, nodes)
            outputs = [joined[torch.searchsorted(nodes, part.examples)] for part in parts]
        else:
            outputs = [torch.cat([self.model(b).outputs for b, _ in part.fixed]) for part in parts]
        return [
            self._scored(found, part.labels[part.examples])
            for found, part in zip(outputs, parts, strict=True)
        ]

    def _rate(self, epochs_done: float) -> float:
        recipe = self.plan.recipe
        if not recipe.anneal:
            return recipe.rate
        done = epochs_done / recipe.epochs
        return recipe.rate * min(done / WARM_UP_SHARE, (1 + math.cos(math.pi * done)) / 2)

    @contextmanager
    def _timed(self) -> Iterator[None]:
        start = time.perf_counter()
        with memory_guard():
            yield
        self.seconds += time.perf_counter() - start


@contextmanager
def memory_guard() -> Iterator[None]:
    """Turn running out of memory, on either device, into advice."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        on_gpu = isinstance(error, torch.OutOfMemoryError)
        if not (on_gpu or isinstance(error, MemoryError) or "DefaultCPUAllocator" in str(error)):
            raise
        raise GatvizError(
            f"Training ran out of {'GPU memory' if on_gpu else 'memory'}. "
            "Use fewer layers, fewer heads or a smaller width."
        ) from error


def _unless_diverged(epoch: Epoch) -> Epoch:
    if not math.isfinite(epoch.loss + epoch.val_loss) or epoch.loss > 1e6:
        raise GatvizError(
            f"Training diverged in epoch {epoch.number}: the loss is {epoch.loss:.3g}. "
            "Lower the rate, or scale the features."
        )
    return epoch


def _per_target(
    metric: str, names: tuple[str, ...], held_out: list[tuple[Tensor, Tensor]]
) -> dict[str, Scores]:
    scores = {}
    for k, name in enumerate(names):
        val, test = (reported_score(metric, *(each[:, [k]] for each in pair)) for pair in held_out)
        scores[name] = Scores(metric=metric, val=val, test=test)
    return scores


def _initial_model(plan: Plan, data: Dataset, train: Tensor) -> Model:
    model = seeded_model(plan.config, plan.seed)
    model.offset = None
    if plan.config.task.level.pooled:
        # A sum over the nodes would otherwise start as large as the graph.
        model.scale = model.scale / data.graph.ptr.diff()[train].float().mean()
    return model


def _optimisers(model: Model, plan: Plan) -> list[Adam]:
    recipe, named = plan.recipe, dict(model.named_parameters())
    first = "embed.weight" if model.embed else "stages.0.layer.project.weight"
    decayed = {
        "all": list(named),
        "input": [first],
        "matrices": [name for name, parameter in named.items() if parameter.dim() > 1],
    }[recipe.decay_on]
    first_group = [named.pop(name) for name in decayed]
    optimisers = [Adam(first_group, recipe.weight_decay, recipe.decay_on == "matrices")]
    return optimisers + ([Adam(named.values(), 0.0)] if named else [])
