"""Data and models that several lessons use."""

from functools import cache, lru_cache
from typing import Any

from gatviz.analysis.showcase import showcase_node
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.data.benchmarks.loading import load_dataset
from gatviz.explorer.draw import draw, steps_of
from gatviz.nn.model import Model
from gatviz.scene.build import build_scene
from gatviz.scene.types import Scene
from gatviz.training.checkpoints import load_model
from gatviz.training.train import train
from gatviz.training.twins import shipped_twin

dataset, shipped = cache(load_dataset), cache(load_model)


@lru_cache(maxsize=32)
def karate_model(scorer: str, seed: int = 0) -> Model:
    return train(dataset("karate"), scorer, seed=seed, epochs=100)


@cache
def opening_node(name: str) -> int:
    """The node that Explore opens on, for a shipped model."""
    model = shipped(name)
    data, twin = dataset(model.provenance.dataset), shipped_twin(model)
    twin_adapter = GatvizAdapter(shipped(twin), data) if twin else None
    return showcase_node(GatvizAdapter(model, data), twin_adapter)


def picture(model: Model, node: int, graph: int = 0, **view: Any) -> Scene:
    """A node of the model's own data set."""
    attention = GatvizAdapter(model, dataset(model.provenance.dataset)).run_around(node, graph)
    if "beside" in view:
        return draw(attention, node, **view).scene
    steps = steps_of(attention, node, *view.pop("steps")) if "steps" in view else None
    return build_scene(attention, node, steps=steps, **view)


def weights_in(scene: Scene) -> list[float]:
    """The focus's weights in the view that a scene opens on."""
    return [weight for weight in scene["views"][scene["start"]]["weights"] if weight is not None]
