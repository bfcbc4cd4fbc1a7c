"""The data sets, models and training queue that all visitors share."""

from gatviz.analysis.showcase import showcase_node
from gatviz.analysis.statistics.flatness import furthest_layer
from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.recording import survey
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData, load_source
from gatviz.jobs.queue import JobQueue
from gatviz.nn.model import Model
from gatviz.training.checkpoints import load_model
from gatviz.ui.server.cache import shared
from gatviz.ui.server.model_library import Entry

QUEUE = JobQueue()


@shared(limit=8)
def dataset(source: str | OwnData) -> Dataset:
    return load_source(source)


@shared(limit=32)
def model(entry: Entry) -> Model:
    return load_model(entry.path)


def adapter(entry: Entry, data: Dataset) -> Adapter:
    return GatvizAdapter(model(entry), data)


@shared(limit=256)
def distance(entry: Entry, name: str | OwnData) -> tuple[int, float]:
    layer, distances = furthest_layer(survey(model(entry), dataset(name)))
    return layer, float(distances.mean()) if len(distances) else 0.0


@shared(limit=256)
def first_node(entry: Entry, twin: Entry | None, name: str | OwnData, graph: int) -> int:
    data = dataset(name)
    return showcase_node(adapter(entry, data), adapter(twin, data) if twin else None, graph)
