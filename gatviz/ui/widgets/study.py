"""One model's analyses, each computed once from a shared survey."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import pandas as pd

from gatviz import analysis
from gatviz.attention.record import Attention
from gatviz.attention.recording import survey
from gatviz.core.progress import Progress
from gatviz.jobs.own_data import OwnData
from gatviz.ui.server import resources
from gatviz.ui.server.cache import Result, shared
from gatviz.ui.server.model_library import Entry
from gatviz.ui.widgets.data_menu import Source
from gatviz.ui.widgets.progress import background_result


@dataclass(frozen=True)
class Study:
    source: Source
    model: Entry

    def record_of(self, model: Entry) -> Attention:
        return _survey(model, self.source.key)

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
        return self.result(
            "faithfulness",
            "Testing explanations",
            lambda record, progress: analysis.faithfulness(record, progress=progress),
        )


@shared(limit=4)
def _survey(model: Entry, source: str | OwnData) -> Attention:
    return survey(resources.model(model), resources.dataset(source))
