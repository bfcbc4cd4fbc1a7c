"""A model's other seeds: those that exist, their scores, and training more."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice

from gatviz.catalogue.datasets import STAND_IN
from gatviz.core.errors import GatvizError
from gatviz.jobs.job import Job, Request
from gatviz.jobs.kept_files import KeptFiles
from gatviz.jobs.own_data import OwnData
from gatviz.jobs.store import Store
from gatviz.training.plan import make_plan
from gatviz.training.provenance import was_trained_on
from gatviz.training.seed_scores import shipped_scores_by_seed
from gatviz.training.twins import differ_only_in_seed, repeats
from gatviz.ui.server import resources
from gatviz.ui.server.model_library import Entry
from gatviz.ui.server.model_source import ModelSource
from gatviz.ui.server.resources import QUEUE, DataKey

_starting = threading.Lock()


@dataclass(frozen=True)
class Seeds:
    """All of it is read from the visitor's store, so every tab and every reload sees the same."""

    model: Entry
    among: Sequence[ModelSource]
    source: DataKey
    store: Store

    @cached_property
    def models(self) -> dict[int, Entry]:
        """One for each seed, the model itself first."""
        found = {self.model.card.seed: self.model}
        entries = (each for each in self.among if isinstance(each, Entry))
        for each in sorted(entries, key=lambda each: each.card.seed):
            if differ_only_in_seed(each, self.model):
                found.setdefault(each.card.seed, each)
        return found

    def control(self) -> "Seeds | None":
        control = self.model.control(self.among, "uniform")
        return replace(self, model=control) if isinstance(control, Entry) else None

    def scores(self) -> dict[int, float]:
        """Test scores on the data in view. Stored ones hold only for the data trained on."""
        if was_trained_on(self.model.card, resources.dataset(self.source)):
            scores = self._stored_scores()
        else:
            found = {s: resources.score(each, self.source) for s, each in self.models.items()}
            scores = {seed: score.value for seed, score in found.items() if score}
        return {seed: score for seed, score in sorted(scores.items()) if score == score}

    def can_train(self) -> bool:
        """Not if it was trained elsewhere, on other files or in a way that the app does not."""
        return not isinstance(self.source, KeptFiles) and self._repeats(self._request(0))

    def jobs(self) -> list[Job]:
        """Those that train this model with any seed, newest first."""
        return [job for job in self.store.jobs() if self._repeats(job.request)]

    def running(self) -> list[Job]:
        return [job for job in self.jobs() if QUEUE.status(job).active]

    def unused(self, wanted: int) -> list[int]:
        taken = self._taken()
        return list(islice((seed for seed in count() if seed not in taken), wanted))

    def train(self, seeds: Sequence[int]) -> None:
        """Those that another click has started in the meantime are left out."""
        files = self.source.files() if isinstance(self.source, OwnData) else ()
        with _starting:
            for seed in sorted({*seeds} - self._taken()):
                QUEUE.submit(self.store, self._request(seed), files)

    def _taken(self) -> set[int]:
        sound = (j for j in self.jobs() if QUEUE.status(j).state not in ("failed", "cancelled"))
        return {*self._stored_scores(), *(job.request.seed for job in sound)}

    def _stored_scores(self) -> dict[int, float]:
        scores: dict[int, float] = {}
        for each in self.models.values():
            scores |= shipped_scores_by_seed(each.card)
        return scores | {seed: each.card.metrics["test"] for seed, each in self.models.items()}

    def _request(self, seed: int) -> Request:
        card = self.model.card
        return Request(
            card.dataset.replace(STAND_IN, ""),
            self.model.scorer,
            card.recipe,
            seed,
            card.changes,
            card.split,
            card.metrics["metric"],
            self.source.reading if isinstance(self.source, OwnData) else None,
        )

    def _repeats(self, request: Request) -> bool:
        ours, data = self._request(0), resources.dataset(self.source)
        same_data = (request.dataset, request.reading) == (ours.dataset, ours.reading)
        if not same_data or ours.scorer not in request.scorers:
            return False
        try:
            plan = make_plan(data, ours.scorer, request.recipe, 0, request.split, request.changes)
        except GatvizError:
            return False
        return repeats(plan, self.model)
