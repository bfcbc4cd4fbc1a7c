"""See where a graph attention network looks, beside what a GCN would have done.

Names are imported on first use, so `import gatviz` does not wait for torch. Functions get
their arguments checked here, against their annotations.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gatviz.core.errors import GatvizError

if TYPE_CHECKING:
    from gatviz import analysis
    from gatviz.analysis.predictions import predict
    from gatviz.attention.from_weights import from_weights
    from gatviz.attention.record_file import load_record
    from gatviz.attention.recording import record, survey
    from gatviz.core.interventions import Change
    from gatviz.data.benchmarks.generated import with_random_edges
    from gatviz.data.benchmarks.loading import load_dataset
    from gatviz.data.read import read
    from gatviz.data.targets.choose import with_target
    from gatviz.explorer.draw import draw
    from gatviz.training.checkpoints import load_model
    from gatviz.training.train import train

__version__ = "0.1.0"
__all__ = [
    "Change",
    "GatvizError",
    "analysis",
    "draw",
    "from_weights",
    "load_dataset",
    "load_model",
    "load_record",
    "predict",
    "read",
    "record",
    "survey",
    "train",
    "with_random_edges",
    "with_target",
]

_HOMES = {
    "Change": "gatviz.core.interventions",
    "draw": "gatviz.explorer.draw",
    "from_weights": "gatviz.attention.from_weights",
    "load_dataset": "gatviz.data.benchmarks.loading",
    "load_model": "gatviz.training.checkpoints",
    "load_record": "gatviz.attention.record_file",
    "predict": "gatviz.analysis.predictions",
    "read": "gatviz.data.read",
    "record": "gatviz.attention.recording",
    "survey": "gatviz.attention.recording",
    "train": "gatviz.training.train",
    "with_random_edges": "gatviz.data.benchmarks.generated",
    "with_target": "gatviz.data.targets.choose",
}


# Hidden from type checkers, for which it would make every misspelt name `Any`.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "analysis":
            return import_module("gatviz.analysis")
        if name not in _HOMES:
            raise AttributeError(f"module 'gatviz' has no attribute {name!r}")
        return import_module("gatviz.core.arguments").exported(__name__, _HOMES[name], name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
