"""The layers × heads grid: for each cell, its paint, its comparisons and its table columns."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.scene.aligned_edges import Weighting, numbers, take
from gatviz.scene.offers import offers, to_the_model
from gatviz.scene.styles.panel_styles import Painter
from gatviz.scene.types import PanelStyle, View

MEAN, OVERLAY = "mean", "all"


class ViewGrid:
    """`records` are by the name to show: the main model first, then any to set beside it."""

    def __init__(
        self,
        painter: Painter,
        records: dict[str, Attention],
        focus: int,
        rows: np.ndarray,
        hops: int,
    ) -> None:
        self.painter, self.field, self.records = painter, painter.field, records
        self.title, *self.others = records
        self.scope = "Both hops: layer" if hops == 2 else "Layer"
        self.inward, self.outward = self.field.find(rows, focus), self.field.find(focus, rows)
        self.layers = {name: self.field.line_up(records[name]) for name in self.others}
        self.layers[self.title] = self.field.layers
        fixed = "Fixed by degree, in every layer"
        self.coats = {"gcn": painter.weights(self.field.gcn, "GCN", fixed, raw=True)}
        self._weightings: dict[tuple[str, int, int | str], Weighting] = {}
        self.views: list[View] = []
        self.favours: list[float] = []
        for layer, weights in enumerate(self.field.layers):
            heads = weights.shape[1]
            for head in [*range(heads), *([MEAN, OVERLAY] if heads > 1 else [])]:
                self._add(layer, head)

    def _add(self, layer: int, head: int | str) -> None:
        weighting = self._weighting(self.title, layer, head)
        plain = MEAN if head == OVERLAY else head
        right = {name: self._other_coat(name, layer, head) for name in self.others}
        subtitle = self._subtitle(layer, plain)
        if self.records[self.title].config.all_pairs:
            right["Matrix"] = self._keep(self.painter.matrix(weighting, subtitle), layer, plain)
        right["GCN"] = "gcn"
        if head == OVERLAY:
            right["Difference"] = self.views[-1]["right"]["Difference"]
        else:
            difference = self.painter.difference(weighting, f"{subtitle}, minus GCN's share")
            right["Difference"] = self._keep(difference, layer, head)
        self.favours.append(self.painter.favour(weighting))
        self.views.append(
            View(
                layer=layer,
                head=head,
                left=self._model_coat(self.title, layer, head),
                right=right,
                weights=numbers(take(weighting.weights, self.inward)),
                ratios=numbers(take(weighting.ratios, self.inward)),
                reverse=numbers(take(weighting.weights, self.outward)),
                offers=offers(to_the_model(layer, head), self.field.attention.naming),
            )
        )

    def add_to_every_view(self, coat: PanelStyle) -> None:
        self.coats[coat["title"]] = coat
        for view in self.views:
            view["right"][coat["title"]] = coat["title"]

    def _other_coat(self, name: str, layer: int, head: int | str) -> str:
        """The same layer and head, or the nearest that the other model has."""
        layer = min(layer, len(self.layers[name]) - 1)
        heads = self.layers[name][layer].shape[1]
        if isinstance(head, int) and head >= heads:
            head = MEAN
        return self._model_coat(name, layer, 0 if heads == 1 else head)

    def _model_coat(self, name: str, layer: int, head: int | str) -> str:
        weighting, subtitle = self._weighting(name, layer, head), self._subtitle(layer, head)
        if head == OVERLAY:
            heads = [
                self._weighting(name, layer, k) for k in range(self.layers[name][layer].shape[1])
            ]
            coat = self.painter.overlay(heads, weighting, name, subtitle)
        else:
            raw = not self.records[name].config.softmax
            coat = self.painter.weights(weighting, name, subtitle, raw)
        return self._keep(coat, layer, head)

    def _weighting(self, name: str, layer: int, head: int | str) -> Weighting:
        key = (name, layer, MEAN if head == OVERLAY else head)
        if key not in self._weightings:
            weights = self.layers[name][layer]
            column = weights[:, head] if isinstance(head, int) else weights.mean(1)
            self._weightings[key] = self.field.weighting(column)
        return self._weightings[key]

    def _subtitle(self, layer: int, head: int | str) -> str:
        which = {MEAN: "mean of heads", OVERLAY: "all heads"}.get(str(head), f"head {head}")
        return f"{self.scope} {layer}, {which}"

    def _keep(self, coat: PanelStyle, layer: int, head: int | str) -> str:
        key = f"{coat['title']}/{layer}/{head}"
        self.coats[key] = coat
        return key
