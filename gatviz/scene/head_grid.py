"""The layers × heads grid: for each cell, its style, its comparisons and its table columns."""

from collections.abc import Collection

from gatviz.attention.record import Attention
from gatviz.scene.aligned_edges import Weighting, take
from gatviz.scene.all_pairs import AllPairs
from gatviz.scene.offers import offers, to_the_model
from gatviz.scene.styles.panel_styles import Styler
from gatviz.scene.table import Listing
from gatviz.scene.types import GridRow, Heading, PanelStyle, View

MEAN, OVERLAY = "mean", "all"


def head_text(head: int | str) -> str:
    return {MEAN: "mean of heads", OVERLAY: "all heads"}.get(str(head), f"head {head}")


class ViewGrid:
    """`records` are by the name to show: the main model first, then any to set beside it.

    `offered` are the kinds of change that can be made.
    """

    def __init__(
        self,
        styler: Styler,
        records: dict[str, Attention],
        listing: Listing,
        all_pairs: AllPairs,
        offered: Collection[str],
    ) -> None:
        self.styler, self.edges, self.records = styler, styler.edges, records
        self.title, *others = records
        self.others = [name for name in others if records[name].layers]
        self.scope = "Both hops: layer" if styler.layout.hops == 2 else "Layer"
        self.all_pairs, self.listing, self.offered = all_pairs, listing, offered
        self.layers = {name: self.edges.line_up(records[name]) for name in self.others}
        self.layers[self.title] = self.edges.layers
        self.evens = {name: self.edges.evens(records[name]) for name in self.layers}
        fixed = "Fixed by degree, in every layer"
        self.styles = {"gcn": styler.weights(self.edges.gcn, "GCN", fixed)}
        self._weightings: dict[tuple[str, int, int | str], Weighting] = {}
        self.views: list[View] = []
        self.favours: list[float] = []
        for layer, weights in enumerate(self.edges.layers):
            heads = weights.shape[1]
            for head in [*range(heads), *([MEAN, OVERLAY] if heads > 1 else [])]:
                self._add(layer, head)

    def grid_rows(self) -> list[GridRow]:
        return [
            GridRow(title=f"Layer {index}", name=layer.name, overview=False)
            for index, layer in enumerate(self.edges.attention.layers)
        ]

    def _add(self, layer: int, head: int | str) -> None:
        weighting = self._weighting(self.title, layer, head)
        plain = MEAN if head == OVERLAY else head
        right = {name: self._other_style(name, layer, head) for name in self.others}
        subtitle = self._subtitle(self.title, layer, plain)
        if layer in self.all_pairs.drawn_layers:
            matrix = self.styler.matrix(weighting, subtitle, self.all_pairs.nodes)
            right["Matrix"] = self._keep(matrix, layer, plain)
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
                weights=weights.send(take(weighting.weights, self.listing.inward)),
                ratios=ratios.send(take(weighting.ratios, self.listing.inward)),
                reverse=weights.send(self.listing.reverse(weighting.weights)),
                offers=offers(to_the_model(layer, head), self.edges.attention.naming, self.offered),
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
        weighting, subtitle = self._weighting(name, layer, head), self._subtitle(name, layer, head)
        if head == OVERLAY:
            heads = [
                self._weighting(name, layer, k) for k in range(self.layers[name][layer].shape[1])
            ]
            style = self.styler.overlay(heads, weighting, name, subtitle)
        else:
            style = self.styler.weights(weighting, name, subtitle, self.records[name])
        return self._keep(style, layer, head)

    def _weighting(self, name: str, layer: int, head: int | str) -> Weighting:
        key = (name, layer, MEAN if head == OVERLAY else head)
        if key not in self._weightings:
            weights = self.layers[name][layer]
            column = weights[:, head] if isinstance(head, int) else weights.mean(1)
            self._weightings[key] = self.edges.weighting(column, self.evens[name][layer])
        return self._weightings[key]

    def _subtitle(self, name: str, layer: int, head: int | str) -> str:
        module = self.records[name].layers[layer].name
        return f"{self.scope} {layer}{f' ({module})' * bool(module)}, {head_text(head)}"

    def _keep(self, style: PanelStyle, layer: int, head: int | str) -> str:
        key = f"{style['title']}/{layer}/{head}"
        self.styles[key] = style
        return key
