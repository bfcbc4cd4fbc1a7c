"""One layer and head as six steps, with the numbers filled in and GCN's rule alongside."""

import cmath
import math
from collections.abc import Callable

import numpy as np

from gatviz.attention.layer_trace import Route, walk
from gatviz.attention.record import Attention
from gatviz.core.errors import check_index
from gatviz.nn.scorers import GAT, GCN, Additive
from gatviz.scene.layout.geometry import point
from gatviz.scene.styles import scales
from gatviz.scene.types import Line, Sender, Step, Steps, Term

MAX_SENDERS = 12
RADIUS = 92
# Past this, a score's exponential is too long to print, so the largest is taken off first.
LARGE_SCORE = 6


def build_steps(attention: Attention, node: int, layer: int, head: int) -> Steps:
    return _Writer(attention, node, layer, head).steps()


def _number(values: np.ndarray | float, part: str = "") -> Term:
    return Term(values=np.atleast_1d(values).round(4).tolist(), part=part)


def _line(
    label: str,
    *terms: str | Term,
    sender: int | None = None,
    vector: np.ndarray | None = None,
    bar: float | None = None,
) -> Line:
    return Line(
        label=label,
        sender=sender,
        terms=[Term(text=term) if isinstance(term, str) else term for term in terms],
        vector=None if vector is None else vector.round(4).tolist(),
        bar=None if bar is None else round(float(bar), 4),
    )


class _Writer:
    """A hub's lesser senders share one line, so that every sum stays exact."""

    def __init__(self, attention: Attention, node: int, layer: int, head: int) -> None:
        self.attention, self.node, self.layer = attention, node, layer
        self.walk = found = walk(attention, node, layer)
        self.head = check_index(head, found.values.shape[1], "head")
        order = np.argsort(-found.own.weights.max(1), kind="stable")
        self.shown, self.rest = np.sort(order[:MAX_SENDERS]), order[MAX_SENDERS:]
        self.names = [attention.naming.name(each) for each in found.senders[self.shown].tolist()]
        self.others = f"{len(self.rest):,} more"
        self.values = found.values[:, head]
        architecture = attention.config.architecture
        self.final = architecture.readout == "layer" and layer == architecture.layers - 1
        self.encoder = bool(architecture.feed_forward) and not self.final

    def steps(self) -> Steps:
        steps = [
            self._project(),
            self._score(),
            self._softmax(),
            self._sum(),
            self._bend(),
            self._merge(),
        ]
        for step in steps:
            vectors = [line["vector"] or [] for line in step["own"] + step["gcn"]]
            step["reach"] = max((abs(x) for vector in vectors for x in vector), default=0) or 1
        return Steps(
            layer=self.layer,
            head=self.head,
            channels=self.values.shape[1],
            centre=self.attention.naming.name(self.node),
            senders=self._senders(),
            steps=steps,
        )

    def _senders(self) -> list[Sender]:
        nodes = self.walk.senders[self.shown].tolist()
        ring = [each for each in nodes if each != self.node]
        turns = {each: (k + 0.5) / len(ring) - 0.25 for k, each in enumerate(ring)}
        widths = scales.widths(self.walk.own.weights[self.shown, self.head]) / 3
        return [
            Sender(
                node=each,
                name=self.names[k][:9],
                colour=scales.COLOURS[scales.head_colour(k)],
                at=point(cmath.rect(RADIUS, math.tau * turns[each]) if each in turns else 0j),
                width=round(float(widths[k]), 1),
            )
            for k, each in enumerate(nodes)
        ]

    def _each(self) -> list[tuple[int, int, str]]:
        """Each shown sender's place in the picture and in the walk, and its name."""
        return list(zip(range(len(self.shown)), self.shown.tolist(), self.names, strict=True))

    def _project(self) -> Step:
        z = self.values
        lines = [
            _line(name, "W h =", _number(z[j], "sender"), sender=k, vector=z[j])
            for k, j, name in self._each()
        ]
        says = (
            f"One matrix turns each sender's input into a value: {z.shape[1]} channels, drawn as "
            "bars."
        )
        return Step(
            title="Project",
            says=says,
            formula="z_j = W h_j",
            own=lines,
            reach=1,
            gcn_says="GCN projects in the same way.",
            gcn_formula="",
            gcn=[],
        )

    def _score(self) -> Step:
        found = self.walk
        formula, says = "e_ij", "This scorer learns nothing: its scores are fixed."
        edge = "" if found.edge_terms is None else " + edge_ij"
        if isinstance(found.scorer, GAT):
            formula = f"e_ij = LeakyReLU(a_1·z_i + a_2·z_j{edge})"
            says = (
                "The centre gives one number and the sender another. LeakyReLU shrinks a "
                "negative sum."
            )
        elif isinstance(found.scorer, Additive):
            formula = f"e_ij = Σ_c a_c {found.scorer.activation_name}(query_ic + key_jc{edge})"
            says = (
                "The centre's query is added to each sender's key, bent, and summed over the "
                "channels."
            )
        elif found.by_channel is not None:
            formula = f"e_ij = Σ_c query_ic key_jc{edge}"
            says = (
                "The centre's query is multiplied by each sender's key, and summed over the "
                "channels."
            )
        lines = [
            _line(
                name,
                *self._score_terms(j),
                sender=k,
                vector=None if found.by_channel is None else found.by_channel[j, self.head],
            )
            for k, j, name in self._each()
        ]
        degrees = [
            _line(name, f"degree {found.degrees[j]:.0f}", sender=k) for k, j, name in self._each()
        ]
        return Step(
            title="Score",
            says=says,
            formula=formula,
            own=lines,
            reach=1,
            gcn_says="GCN only counts how many senders each node has.",
            gcn_formula="d_j",
            gcn=degrees,
        )

    def _score_terms(self, j: int) -> list[str | Term]:
        found, head = self.walk, self.head
        score = _number(found.scores[j, head], "edge")
        if found.query is None or found.keys is None:
            return ["e =", score]
        query, key = _number(found.query[head], "centre"), _number(found.keys[j, head], "sender")
        edge: list[str | Term] = (
            [] if found.edge_terms is None else ["+", _number(found.edge_terms[j, head], "edge")]
        )
        if isinstance(found.scorer, GAT):
            return ["LeakyReLU(", query, "+", key, *edge, ") =", score]
        if found.by_channel is None:
            return ["e =", score]
        part = _number(found.by_channel[j, head], "edge")
        if isinstance(found.scorer, Additive):
            a = _number(found.scorer.a[head].detach().double().cpu().numpy())
            return [
                a,
                f"× {found.scorer.activation_name}(",
                query,
                "+",
                key,
                *edge,
                ") =",
                part,
                "; Σ =",
                score,
            ]
        return [query, "×", key, "=", part, "; Σ", *edge, "=", score]

    def _softmax(self) -> Step:
        found, fixed = self.walk, self.walk.gcn.weights[:, 0]
        gcn = [
            _line(
                name,
                f"1 / √({found.degree} × {found.degrees[j]:.0f}) =" if fixed[j] else "no weight:",
                _number(fixed[j], "edge"),
                sender=k,
                bar=fixed[j],
            )
            for k, j, name in self._each()
        ] + self._weight_totals(fixed)
        rule = (
            "The degrees fix each weight, and the weights need not sum to 1.",
            "α_ij = 1 / √(d_i d_j)",
        )
        says, formula = (
            "Softmax makes the scores positive, and makes them sum to 1.",
            "α_ij = exp(e_ij) / Σ_k exp(e_ik)",
        )
        own = self._softmax_lines()
        if isinstance(found.scorer, GCN):
            (says, formula), own = rule, gcn
        return Step(
            title="Softmax",
            says=says,
            formula=formula,
            own=own,
            reach=1,
            gcn_says=rule[0],
            gcn_formula=rule[1],
            gcn=gcn,
        )

    def _softmax_lines(self) -> list[Line]:
        scores, used = self.walk.scores[:, self.head], self.walk.own.weights[:, self.head]
        peak = max(scores, default=0.0)
        shift = peak * (abs(peak) > LARGE_SCORE)
        total = np.exp(scores - shift).sum()
        lines = []
        for k, j, name in self._each():
            weight = math.exp(scores[j] - shift) / total
            terms: list[str | Term] = ["exp(", _number(scores[j], "edge")]
            terms += ["−", _number(shift)] if shift else []
            terms += [") /", _number(total, "centre"), "=", _number(weight, "edge")]
            terms += (
                ["changed to", _number(used[j], "edge")] if abs(weight - used[j]) > 1e-4 else []
            )
            lines.append(_line(name, *terms, sender=k, bar=used[j]))
        return lines + self._weight_totals(used)

    def _weight_totals(self, weights: np.ndarray) -> list[Line]:
        hidden = weights[self.rest].sum()
        rest = [_line(self.others, _number(hidden), bar=hidden)] * bool(len(self.rest))
        return [*rest, _line("Sum", _number(weights.sum(), "centre"))]

    def _sum(self) -> Step:
        def lines(route: Route) -> list[Line]:
            weights, total = route.weights[:, self.head], route.sums[self.head]
            messages = weights[:, None] * self.values
            hidden = messages[self.rest].sum(0)
            return [
                *(
                    _line(
                        name,
                        _number(weights[j], "edge"),
                        "×",
                        _number(self.values[j], "sender"),
                        "=",
                        _number(messages[j], "edge"),
                        sender=k,
                        vector=messages[j],
                    )
                    for k, j, name in self._each()
                ),
                *[_line(self.others, _number(hidden), vector=hidden)] * bool(len(self.rest)),
                _line("Sum", _number(total, "centre"), vector=total),
            ]

        says = "Each value is scaled by its weight, and the centre adds them up."
        return self._on_both("Weighted sum", says, "s_i = Σ_j α_ij z_j", lines)

    def _bend(self) -> Step:
        architecture, found = self.attention.config.architecture, self.walk
        name = {"elu": "ELU", "relu": "ReLU"}[architecture.activation]
        opening, closing = (f"{name}(norm(", "))") if architecture.norm else (f"{name}(", ")")

        def lines(route: Route) -> list[Line]:
            total, result = route.sums[self.head], self._head_results(route)[self.head]
            before = _line("Sum", _number(total, "centre"), vector=total)
            if self.final:
                return [before]
            terms: list[str | Term] = [
                _number(total, "centre"),
                "+",
                _number(self._own_channels(found.bias)),
            ]
            if self.encoder:
                terms.append("=")
            else:
                skip: list[str | Term] = (
                    [] if found.skip is None else ["+", _number(self._own_channels(found.skip))]
                )
                terms = [opening, *terms, *skip, f"{closing} ="]
            return [before, _line("Result", *terms, _number(result, "centre"), vector=result)]

        says = (
            f"After a bias, {name} squashes what is negative. Without it, layers would add nothing."
        )
        formula = f"{opening}s_i + bias{' + skip' * architecture.residual}{closing}"
        if self.final:
            says, formula = (
                "The last layer has no nonlinearity, since its numbers are the outputs.",
                "s_i",
            )
        if self.encoder:
            says = (
                "Here only a bias is added. The nonlinearity is in the block that follows the "
                "merge."
            )
            formula = "s_i + bias"
        return self._on_both("Nonlinearity", says, formula, lines)

    def _merge(self) -> Step:
        found = self.walk

        def lines(route: Route) -> list[Line]:
            results, output = self._head_results(route), route.output
            heads = [
                _line(f"Head {h}", _number(row, "centre"), vector=row)
                for h, row in enumerate(results)
            ]
            if not self.final:
                terms = (
                    f"{len(output)} channels; in this head's place",
                    _number(self._own_channels(output), "centre"),
                )
                return [*heads, _line("Output", *terms, vector=output)]
            skip: list[str | Term] = [] if found.skip is None else ["+ skip", _number(found.skip)]
            sums = ("mean", _number(results.mean(0)), "+ bias", _number(found.bias), *skip, "=")
            return [*heads, _line("Output", *sums, _number(output, "centre"), vector=output)]

        says, formula = (
            "The heads are set side by side, as the next layer's input.",
            "h′_i = head_0 ‖ head_1 ‖ …",
        )
        if self.final:
            says, formula = (
                "The heads are averaged. Each channel is one of the model's outputs.",
                "h′_i = mean of heads + bias",
            )
        if self.encoder:
            says = "The heads are set side by side, and pass a skip connection and a small network."
            formula = "h′_i = block(head_0 ‖ head_1 ‖ …)"
        return self._on_both("Merge heads", says, formula, lines)

    def _on_both(
        self, title: str, says: str, formula: str, lines: Callable[[Route], list[Line]]
    ) -> Step:
        return Step(
            title=title,
            says=says,
            formula=formula,
            own=lines(self.walk.own),
            reach=1,
            gcn_says="The same values, under GCN's weights.",
            gcn_formula=formula,
            gcn=lines(self.walk.gcn),
        )

    def _head_results(self, route: Route) -> np.ndarray:
        """What each head hands to the merge."""
        if self.final:
            return route.sums
        shape = route.sums.shape
        return (
            route.sums + self.walk.bias.reshape(shape)
            if self.encoder
            else route.output.reshape(shape)
        )

    def _own_channels(self, wide: np.ndarray) -> np.ndarray:
        return wide.reshape(self.walk.values.shape[1:])[self.head]
