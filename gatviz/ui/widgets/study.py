"""One model's analyses, each computed once from a shared survey."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from gatviz import analysis
from gatviz.analysis.evaluation.answers import require_attention
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.core.tasks import Task
from gatviz.ui.server import resources
from gatviz.ui.server.cache import Result
from gatviz.ui.server.model_library import Entry, visitor_store
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.server.seeds import Seeds
from gatviz.ui.widgets.data_menu import Source
from gatviz.ui.widgets.progress import background_result


@dataclass(frozen=True)
class Study:
    source: Source
    model: ModelSource

    @property
    def task(self) -> Task:
        return self.model.adapter(self.source.data).config.task

    @cached_property
    def seeds(self) -> Seeds | None:
        """Only a model from a file can be trained again."""
        if not isinstance(self.model, Entry):
            return None
        return Seeds(self.model, self.source.models, self.source.key, visitor_store())

    def seed_scores(self) -> tuple[dict[int, float], dict[int, float]]:
        """By seed: the model's, and its uniform control's."""
        ours = self.seeds
        if ours is None:
            return {}, {}
        uniform = ours.control()
        key = ("scores", *ours.models.values(), *(uniform.models.values() if uniform else ()))
        return self.result(
            key,
            "Scoring each seed",
            lambda *_: (ours.scores(), uniform.scores() if uniform else {}),
        )

    def attends(self) -> bool:
        """False for a GCN."""
        return self.result("attends", "Running the model", lambda record, _: _attends(record))

    def require_model(self, what: str) -> None:
        if not self.model.adapter(self.source.data).abilities:
            raise GatvizError(
                f"{what} needs the model itself, and a record holds only its numbers. Serve the "
                "model with: gatviz app script.py:function"
            )

    def record_of(self, model: ModelSource) -> Attention:
        return resources.survey(model, self.source.key)

    def result(
        self, name: Hashable, doing: str, work: Callable[[Attention, Progress], Result]
    ) -> Result:
        key = (name, self.model, self.source.key)
        return background_result(
            key, doing, lambda progress: work(self.record_of(self.model), progress)
        )

    def table(
        self, measure: Callable[[Attention], pd.DataFrame], doing: str = "Measuring"
    ) -> pd.DataFrame:
        return self.result(measure, doing, lambda record, _: measure(record))

    def faithfulness(self) -> pd.DataFrame:
        self.require_model("Testing explanations")
        return self.result(
            "faithfulness",
            "Testing explanations",
            lambda record, progress: analysis.faithfulness(record, progress=progress),
        )


def _attends(record: Attention) -> bool:
    try:
        require_attention(record)
    except GatvizError:
        return False
    return True
