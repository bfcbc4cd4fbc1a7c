"""Turning weights into colours, widths and labels, and saying in words what they show."""

import base64

import numpy as np

from gatviz.attention.record import Attention
from gatviz.core.wording import share_text
from gatviz.scene.aligned_edges import AlignedEdges, Weighting
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.number_formats import NumberFormats
from gatviz.scene.styles import scales
from gatviz.scene.styles.captions import difference_text, no_weight_text, weights_text
from gatviz.scene.types import PanelStyle, Strand

# Printed numbers around the focus. A hub gets only its largest few.
MAX_LABELS, HUB_LABELS = 15, 5


class Styler:
    """Makes a panel's style from any weighting of one layout's edges, all on the same scales."""

    def __init__(
        self,
        edges: AlignedEdges,
        layout: Layout,
        formats: NumberFormats,
        focus: int,
        magnify: float,
    ) -> None:
        self.edges, self.layout, self.formats, self.magnify = edges, layout, formats, magnify
        self.into_focus = edges.receivers == focus
        self.from_others = self.into_focus & (edges.senders != focus)
        self.gcn_shares = np.nan_to_num(edges.gcn.shares)
        drawn = layout.drawing["edges"]
        self.label_spots = np.flatnonzero([edge["label_at"] is not None for edge in drawn])
        self.loops = np.array([edge["ring"] > 0 for edge in drawn], dtype=bool)
        self.prefixes = ["self " if loop else "" for loop in self.loops]

    def favour(self, weighting: Weighting) -> float:
        """The weight above an equal share that the focus gives to its neighbours."""
        return float(np.fmax(weighting.shares - weighting.uniform, 0)[self.from_others].sum())

    def weights(
        self, weighting: Weighting, title: str, subtitle: str, record: Attention | None = None
    ) -> PanelStyle:
        """With no `record`, they are GCN's, which do not sum to 1."""
        strand = self._strand(
            scales.ratio_colours(weighting.ratios, self.magnify), weighting.shares
        )
        heard = weighting.weights[self.into_focus]
        if (heard == 0).any() and not (heard > 0).any():
            lead = no_weight_text(self.edges, self.into_focus, record)
            strand["widths"] = [0.0] * len(strand["widths"])
        else:
            lead = weights_text(self.edges, weighting, self.into_focus, record)
        caption = self._caption(lead, weighting)
        return self._style(title, subtitle, caption, "ratio", [strand], weighting.weights)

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
        return self._style(title, subtitle, caption, f"heads{len(heads)}", strands, mean.weights)

    def difference(self, weighting: Weighting, subtitle: str) -> PanelStyle:
        gaps = weighting.shares - self.gcn_shares
        strand = self._strand(scales.difference_colours(gaps, self.magnify), np.abs(gaps))
        lead = difference_text(weighting.shares[self.into_focus], self.gcn_shares[self.into_focus])
        caption = self._caption(lead, weighting)
        return self._style(
            "Difference", subtitle, caption, "difference", [strand], gaps, "difference"
        )

    def matrix(self, weighting: Weighting, subtitle: str, nodes: np.ndarray) -> PanelStyle:
        known = ~np.isnan(weighting.weights)
        rows = np.searchsorted(nodes, self.edges.receivers[known])
        ratios = np.zeros((len(nodes),) * 2)
        ratios[rows, np.searchsorted(nodes, self.edges.senders[known])] = weighting.ratios[known]
        colours = scales.ratio_colours(ratios, self.magnify).astype(np.uint8)
        sums = np.bincount(rows, weighting.weights[known])[rows]
        whole = ", and sums to 1" * bool((abs(sums - 1) < 1e-3).all())
        caption = f"Each row is a receiver{whole}. Dots mark real edges."
        style = self._style("Matrix", subtitle, caption, "ratio", [], weighting.weights)
        return style | {"cells": base64.b64encode(colours.tobytes()).decode()}

    def amounts(
        self,
        title: str,
        subtitle: str,
        caption: str,
        colours: np.ndarray,
        sizes: np.ndarray,
        values: np.ndarray,
        number_format: str = "weight",
    ) -> PanelStyle:
        """Anything else that edges have. Its legend goes by its title."""
        return self._style(
            title, subtitle, caption, title, [self._strand(colours, sizes)], values, number_format
        )

    def _strand(self, colours: np.ndarray, sizes: np.ndarray) -> Strand:
        widths = self.layout.widths(sizes).round(1)
        return Strand(colours=colours[self.layout.drawn].tolist(), widths=widths.tolist())

    def _style(
        self,
        title: str,
        subtitle: str,
        caption: str,
        legend: str,
        strands: list[Strand],
        values: np.ndarray,
        number_format: str = "weight",
    ) -> PanelStyle:
        shown = values[self.layout.drawn]
        spots = self.label_spots[~np.isnan(shown[self.label_spots])]
        sent, label = self.formats[number_format].send(shown), self.formats.label(number_format)
        labels = {str(k): self.prefixes[k] + label(sent[k] or 0) for k in spots.tolist()}
        if len(spots) > MAX_LABELS:
            spots = np.union1d(self._largest_apart(spots, shown), spots[self.loops[spots]])
        return PanelStyle(
            title=title,
            subtitle=subtitle,
            caption=caption,
            legend=legend,
            strands=strands,
            values=sent,
            format=number_format,
            labels=labels,
            labelled=spots.tolist(),
        )

    def _largest_apart(self, spots: np.ndarray, values: np.ndarray) -> np.ndarray:
        """The largest values whose labels are far enough round the ring not to overlap."""
        gap, chosen = -(-len(spots) // MAX_LABELS), list[int]()
        for spot in spots[np.argsort(-np.abs(values[spots]), kind="stable")].tolist():
            if all(abs(spot - other) >= gap for other in chosen):
                chosen.append(spot)
            if len(chosen) == HUB_LABELS:
                break
        return np.array(chosen)

    def _caption(self, lead: str, weighting: Weighting) -> str:
        if not len(self.layout.cut):
            return lead
        cut = self.layout.cut[~np.isnan(weighting.shares[self.layout.cut])]
        near, far = cut[self.into_focus[cut]], cut[~self.into_focus[cut]]
        parts = []
        if len(near):
            held = share_text(weighting.shares[near].sum())
            parts.append(f"Hidden: {len(near):,} neighbours with {held} of the weight.")
        if len(far):
            hubs = len(np.unique(self.edges.receivers[far]))
            share = weighting.shares[far].sum() / hubs
            parts.append(
                f"Hidden in hop 2: {len(far):,} edges, {share:.0%} of {hubs} nodes' weight."
            )
        return f"{lead}\n{' '.join(parts)}".strip()
