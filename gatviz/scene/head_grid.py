"""The layers × heads grid: for each cell, its style, its comparisons and its table columns."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.scene.aligned_edges import Weighting, take
from gatviz.scene.offers import offers, to_the_model
from gatviz.scene.styles.panel_styles import Styler
from gatviz.scene.types import Heading, PanelStyle, View

MEAN, OVERLAY = "mean", "all"


class ViewGrid:
    """`records` are by the name to show: the main model first, then any to set beside it.

    The layers in `all_pairs` can also be seen as a matrix.
    """

    def __init__(
        self,
        styler: Styler,
        records: dict[str, Attention],
        focus: int,
        rows: np.ndarray,
        all_pairs: set[int],
    ) -> None:
        self.styler, self.edges, self.records = styler, styler.edges, records
        self.title, *self.others = records
        self.scope = "Both hops: layer" if styler.layout.hops == 2 else "Layer"
        self.all_pairs = all_pairs
        self.inward, self.outward = self.edges.find(rows, focus), self.edges.find(focus, rows)
        self.layers = {name: self.edges.line_up(records[name]) for name in self.others}
        self.layers[self.title] = self.edges.layers
        fixed = "Fixed by degree, in every layer"
        self.styles = {"gcn": styler.weights(self.edges.gcn, "GCN", fixed, raw=True)}
        self._weightings: dict[tuple[str, int, int | str], Weighting] = {}
        self.views: list[View] = []
        self.favours: list[float] = []
        for layer, weights in enumerate(self.edges.layers):
            heads = weights.shape[1]
            for head in [*range(heads), *([MEAN, OVERLAY] if heads > 1 else [])]:
                self._add(layer, head)

    def _add(self, layer: int, head: int | str) -> None:
        weighting = self._weighting(self.title, layer, head)
        plain = MEAN if head == OVERLAY else head
        right = {name: self._other_style(name, layer, head) for name in self.others}
        subtitle = self._subtitle(layer, plain)
        if layer in self.all_pairs:
            right["Matrix"] = self._keep(self.styler.matrix(weighting, subtitle), layer, plain)
        right["GCN"] = "gcn"
        if head == OVERLAY:
            right["Difference"] = self.views[-1]["right"]["Difference"]
        else:
            difference = self.styler.difference(weighting, f"{subtitle}, minus GCN's share")
            right["Difference"] = self._keep(difference, layer, head)
        self.favours.append(self.styler.favour(weighting))
        weights, ratios = self.styler.formats["weight"], self.styler.formats["ratio"]
        self.views.append(
            View(
                layer=layer,
                head=head,
                left=self._model_style(self.title, layer, head),
                right=right,
                heading=Heading(
                    title=f"H{head}", help=f"The weight in layer {layer}, head {head}."
                ),
                weights=weights.send(take(weighting.weights, self.inward)),
                ratios=ratios.send(take(weighting.ratios, self.inward)),
                reverse=weights.send(take(weighting.weights, self.outward)),
                offers=offers(to_the_model(layer, head), self.edges.attention.naming),
            )
        )

    def add_to_every_view(self, style: PanelStyle) -> None:
        self.styles[style["title"]] = style
        for view in self.views:
            view["right"][style["title"]] = style["title"]

    def _other_style(self, name: str, layer: int, head: int | str) -> str:
        """The same layer and head, or the nearest that the other model has."""
        layer = min(layer, len(self.layers[name]) - 1)
        heads = self.layers[name][layer].shape[1]
        if isinstance(head, int) and head >= heads:
            head = MEAN
        return self._model_style(name, layer, 0 if heads == 1 else head)

    def _model_style(self, name: str, layer: int, head: int | str) -> str:
        weighting, subtitle = self._weighting(name, layer, head), self._subtitle(layer, head)
        if head == OVERLAY:
            heads = [
                self._weighting(name, layer, k) for k in range(self.layers[name][layer].shape[1])
            ]
            style = self.styler.overlay(heads, weighting, name, subtitle)
        else:
            raw = not self.records[name].config.softmax
            style = self.styler.weights(weighting, name, subtitle, raw)
        return self._keep(style, layer, head)

    def _weighting(self, name: str, layer: int, head: int | str) -> Weighting:
        key = (name, layer, MEAN if head == OVERLAY else head)
        if key not in self._weightings:
            weights = self.layers[name][layer]
            column = weights[:, head] if isinstance(head, int) else weights.mean(1)
            self._weightings[key] = self.edges.weighting(column)
        return self._weightings[key]

    def _subtitle(self, layer: int, head: int | str) -> str:
        which = {MEAN: "mean of heads", OVERLAY: "all heads"}.get(str(head), f"head {head}")
        return f"{self.scope} {layer}, {which}"

    def _keep(self, style: PanelStyle, layer: int, head: int | str) -> str:
        key = f"{style['title']}/{layer}/{head}"
        self.styles[key] = style
        return key
