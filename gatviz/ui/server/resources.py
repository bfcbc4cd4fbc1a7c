"""The data sets, surveys and training queue that all visitors share."""

from typing import NamedTuple

from gatviz.analysis.evaluation.scoring import Scoring
from gatviz.analysis.showcase import showcase_node
from gatviz.analysis.statistics.flatness import furthest_layer
from gatviz.analysis.statistics.rules import HeadRules, rules_of
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset
from gatviz.jobs.own_data import OwnData, load_source
from gatviz.jobs.queue import JobQueue
from gatviz.ui.server.cache import shared
from gatviz.ui.server.exhibits import Exhibit
from gatviz.ui.server.model_source import ModelSource

QUEUE = JobQueue()
# A benchmark's name, a visitor's files, or what a record or a live model came with.
DataKey = str | OwnData | Exhibit


@shared(limit=8)
def dataset(source: DataKey) -> Dataset:
    return source.load() if isinstance(source, Exhibit) else load_source(source)


@shared(limit=4)
def survey(model: ModelSource, source: DataKey) -> Attention:
    return model.survey(dataset(source))


@shared(limit=256)
def distance(model: ModelSource, source: DataKey) -> tuple[int, float] | None:
    """None if it has no attention on edges. A survey that fails must not cost the picture."""
    try:
        record = survey(model, source)
    except GatvizError:
        return None
    if not (record.layers and record.config.softmax):
        return None
    layer, distances = furthest_layer(record)
    return layer, float(distances.mean()) if len(distances) else 0.0


@shared(limit=256)
def head_rules(model: ModelSource, source: DataKey) -> HeadRules | None:
    try:
        return rules_of(survey(model, source))
    except GatvizError:
        return None


class Score(NamedTuple):
    value: float
    examples: int
    noun: str


@shared(limit=256)
def score(model: ModelSource, source: DataKey) -> Score | None:
    """On the held-out examples that Diagnose scores. None if there are none."""
    try:
        record = survey(model, source)
        scoring = Scoring(record)
    except GatvizError:
        return None
    return Score(scoring.score(record), len(scoring.examples), example_noun(record))


def example_noun(record: Attention) -> str:
    domain = record.data.domain
    return record.config.task.level.noun(domain.node_noun, domain.graph_noun)


@shared(limit=256)
def first_node(model: ModelSource, twin: ModelSource | None, source: DataKey, graph: int) -> int:
    data = dataset(source)
    return showcase_node(model.adapter(data), twin.adapter(data) if twin else None, graph)
