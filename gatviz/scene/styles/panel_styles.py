"""Turning weights into paint, and saying in words what the paint shows."""

import base64

import numpy as np

from gatviz.core.flatness import FLAT
from gatviz.core.wording import share_text
from gatviz.scene.aligned_edges import AlignedEdges, Weighting, numbers
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.styles import scales
from gatviz.scene.types import PanelStyle, Strand

# Printed numbers around the focus. A hub gets only its largest few.
MAX_LABELS, HUB_LABELS = 15, 5


class Painter:
    """Paints weightings of one field onto one layout, all on the same scales."""

    def __init__(self, field: AlignedEdges, layout: Layout, focus: int, magnify: float) -> None:
        self.field, self.layout, self.magnify = field, layout, magnify
        self.into_focus = field.receivers == focus
        edges = layout.drawing["edges"]
        self.label_spots = np.flatnonzero([edge["label_at"] is not None for edge in edges])
        self.loops = np.array([edge["ring"] > 0 for edge in edges], dtype=bool)

    def favour(self, weighting: Weighting) -> float:
        """The weight above an equal share that the focus gives to its neighbours."""
        heard = self.into_focus & (self.field.senders != self.field.receivers)
        return float(np.nansum(np.maximum(weighting.shares - weighting.uniform, 0)[heard]))

    def weights(
        self, weighting: Weighting, title: str, subtitle: str, raw: bool = False
    ) -> PanelStyle:
        """`raw` is for GCN, whose weights do not sum to 1."""
        strand = self._strand(
            scales.ratio_colours(weighting.ratios, self.magnify), weighting.shares
        )
        total = np.nansum(weighting.weights[self.into_focus])
        heard = not np.isnan(weighting.weights[self.into_focus]).all()
        lead = ""
        if raw or (heard and abs(total - 1) > 1e-3):
            lead = f"Raw weights sum to {total:.2f}; colours show shares."
        if heard and total == 0:
            lead, strand["widths"] = (
                "Switched off: it sends nothing.",
                [0.0] * len(strand["widths"]),
            )
        caption = self._caption(lead or self._flatness(weighting), weighting)
        return self._coat(title, subtitle, caption, "ratio", [strand], weighting.weights)

    def overlay(
        self, heads: list[Weighting], mean: Weighting, title: str, subtitle: str
    ) -> PanelStyle:
        drawn, squeeze = self.layout.drawn, min(1, 1.5 / len(heads))
        widths = np.stack([self.layout.widths(head.shares) * squeeze for head in heads])
        before = np.cumsum(widths, 0) - widths
        offsets = np.where(self.loops, before, before + widths / 2 - widths.sum(0) / 2)
        strands = [
            Strand(
                colours=[scales.head_colour(head)] * len(drawn),
                widths=widths[head].round(1).tolist(),
                offsets=offsets[head].round(1).tolist(),
            )
            for head in range(len(heads))
        ]
        caption = self._caption("Numbers are the mean of the heads.", mean)
        return self._coat(title, subtitle, caption, f"heads{len(heads)}", strands, mean.weights)

    def difference(self, weighting: Weighting, subtitle: str) -> PanelStyle:
        gaps = weighting.shares - np.nan_to_num(self.field.gcn.shares)
        strand = self._strand(scales.difference_colours(gaps, self.magnify), np.abs(gaps))
        moved = np.nansum(np.abs(gaps[self.into_focus])) / 2
        caption = self._caption(f"{moved:.0%} of the weight goes elsewhere than in GCN.", weighting)
        coat = self._coat("Difference", subtitle, caption, "difference", [strand], gaps)
        return coat | {"signed": True}

    def matrix(self, weighting: Weighting, subtitle: str) -> PanelStyle:
        """For an all-pairs field, whose edges are already in row order."""
        colours = scales.ratio_colours(np.nan_to_num(weighting.ratios), self.magnify).astype(
            np.uint8
        )
        caption = "Each row is a receiver, and sums to 1. Dots mark real edges."
        coat = self._coat("Matrix", subtitle, caption, "ratio", [], weighting.weights)
        return coat | {"cells": base64.b64encode(colours.tobytes()).decode()}

    def amounts(
        self,
        title: str,
        subtitle: str,
        caption: str,
        colours: np.ndarray,
        sizes: np.ndarray,
        values: np.ndarray,
    ) -> PanelStyle:
        """Anything else that edges have. Its legend goes by its title."""
        return self._coat(title, subtitle, caption, title, [self._strand(colours, sizes)], values)

    def _strand(self, colours: np.ndarray, sizes: np.ndarray) -> Strand:
        widths = self.layout.widths(sizes).round(1)
        return Strand(colours=colours[self.layout.drawn].tolist(), widths=widths.tolist())

    def _coat(
        self,
        title: str,
        subtitle: str,
        caption: str,
        legend: str,
        strands: list[Strand],
        values: np.ndarray,
    ) -> PanelStyle:
        shown = values[self.layout.drawn]
        spots = self.label_spots[~np.isnan(shown[self.label_spots])]
        if len(spots) > MAX_LABELS:
            spots = np.union1d(self._largest_apart(spots, shown), spots[self.loops[spots]])
        return PanelStyle(
            title=title,
            subtitle=subtitle,
            caption=caption,
            legend=legend,
            strands=strands,
            values=numbers(shown),
            signed=False,
            labelled=spots.tolist(),
        )

    def _largest_apart(self, spots: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The largest values whose labels are far enough round the ring not to overlap."""
        gap, chosen = -(-len(spots) // MAX_LABELS), list[int]()
        for spot in spots[np.argsort(-np.abs(values[spots]), kind="stable")]:
            if len(chosen) < HUB_LABELS and all(abs(spot - other) >= gap for other in chosen):
                chosen.append(spot)
        return np.array(chosen)

    def _flatness(self, weighting: Weighting) -> str:
        senders = np.count_nonzero(~np.isnan(weighting.weights[self.into_focus]))
        if senders < 2:
            return "With one sender there is nothing to choose." if senders else "It hears no one."
        moved = np.nansum(np.abs(weighting.shares - weighting.uniform)[self.into_focus]) / 2
        if moved < 1e-6:
            return "Flat: every sender has the same weight."
        if moved < FLAT:
            return f"Nearly flat: only {moved:.1%} of the weight has moved from uniform."
        return f"{moved:.0%} of the weight has moved from uniform."

    def _caption(self, lead: str, weighting: Weighting) -> str:
        cut = self.layout.cut[~np.isnan(weighting.shares[self.layout.cut])]
        near, far = cut[self.into_focus[cut]], cut[~self.into_focus[cut]]
        parts = []
        if len(near):
            held = share_text(weighting.shares[near].sum())
            parts.append(f"Hidden: {len(near):,} neighbours with {held} of the weight.")
        if len(far):
            hubs = len(np.unique(self.field.receivers[far]))
            share = weighting.shares[far].sum() / hubs
            parts.append(
                f"Hidden in hop 2: {len(far):,} edges, {share:.0%} of {hubs} nodes' weight."
            )
        return f"{lead}\n{' '.join(parts)}".strip()
