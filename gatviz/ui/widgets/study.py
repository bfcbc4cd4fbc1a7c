"""One model's analyses, each computed once from a shared survey."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pandas as pd

from gatviz import analysis
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.core.tasks import Task
from gatviz.ui.server import resources
from gatviz.ui.server.cache import Result
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.widgets.data_menu import Source
from gatviz.ui.widgets.progress import background_result


@dataclass(frozen=True)
class Study:
    source: Source
    model: ModelSource

    @property
    def task(self) -> Task:
        return self.model.adapter(self.source.data).config.task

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
