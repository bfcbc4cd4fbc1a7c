"""A neighbourhood as rings: the focus in the middle, its neighbours around it, then theirs."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from gatviz.data.naming import Naming
from gatviz.scene.aligned_edges import AlignedEdges, take
from gatviz.scene.layout.geometry import Layout, edge, point, strongest
from gatviz.scene.styles import scales
from gatviz.scene.styles.marks import halo_radius
from gatviz.scene.types import Drawing, Edge, Node, Point

MAX_NEIGHBOURS = 40
MAX_OUTER_EDGES = 320
OUTER_SIZE, OUTER_SPACING, OUTER_GAP = 4.0, 12.0, 68.0
# More names than this would collide.
MAX_NAMES = 24
LABEL_PLACE = 0.67  # of the way out along a spoke
PARALLEL_TURN = 0.42  # between the arrows of a pair that has several relations
LABEL_REACH = complex(16, 8)  # half a label's width and height


@dataclass(frozen=True)
class _Measures:
    radius: float
    stretch: float  # sideways, to fill a wide panel
    focus_size: float
    neighbour_size: float
    width_scale: float
    gap: float  # how much of a label's reach the arrows leave free


_BY_HOPS = {1: _Measures(166, 1.0, 13, 10, 1.0, 1.0), 2: _Measures(122, 1.4, 10, 7.5, 0.45, 0.6)}


def ring_layout(
    edges: AlignedEdges, naming: Naming, focus: int, around: np.ndarray, hops: int
) -> Layout:
    measures = _BY_HOPS[hops]
    neighbours = choose_neighbours(edges, naming, focus, around)
    onward = (edges.senders != focus) & (edges.senders != edges.receivers) & (hops == 2)
    candidates = [np.flatnonzero(onward & (edges.receivers == node)) for node in neighbours]
    most = _fair_share([len(places) for places in candidates], MAX_OUTER_EDGES)
    outer_edges = [strongest(edges, places, most) for places in candidates]
    families = _families(edges, naming, {focus, *neighbours}, outer_edges)
    shown = np.array([focus, *neighbours])
    (senders, inward), (receivers, outward) = (
        edges.find_all(shown, focus),
        edges.find_all(focus, shown[1:]),
    )
    arrows = np.maximum(np.bincount(senders), np.append(1, np.bincount(receivers)))
    places = {focus: 0j} | _place(neighbours, families, arrows, measures)
    size = min(measures.neighbour_size, 1.9 * measures.radius / (len(neighbours) + 1))
    sizes = dict.fromkeys(places, OUTER_SIZE) | dict.fromkeys(neighbours, size)
    sizes[focus] = measures.focus_size

    spokes = np.concatenate([inward, outward])
    turn = min(PARALLEL_TURN, math.tau / arrows.sum())
    drawn = np.concatenate([*outer_edges, spokes[spokes >= 0]])
    wanted = np.concatenate([*candidates, np.flatnonzero(edges.receivers == focus)])
    named = neighbours if hops == 1 and len(neighbours) <= MAX_NAMES else []
    reach = np.array([*places.values(), measures.radius * (1 + 1j)])
    corner = complex(np.abs(reach.real).max(), np.abs(reach.imag).max())
    drawing = Drawing(
        extent=point(2 * corner + (60 + 66j if hops == 1 else 24 + 20j)),
        backdrop=None,
        focus_circled=False,
        backdrop_size=[0, 0],
        guides=[
            guide
            for node, count in zip(neighbours, np.bincount(senders)[1:].tolist(), strict=True)
            for guide in _guides(places[node], count, turn)
        ],
        nodes=[
            drawn_node(naming, node, at, sizes[node], node in named) for node, at in places.items()
        ],
        edges=[_edge(edges, place, focus, places, sizes, measures, turn) for place in drawn],
    )
    return Layout(
        drawing,
        drawn,
        np.setdiff1d(wanted, drawn),
        arrow_names={"solid": "into the centre", "hollow": "the reverse direction"},
        contributors="Senders",
        hops=hops,
        notes=_notes(len(around) - 1),
        width_scale=measures.width_scale,
    )


def _guides(at: complex, arrows: int, turn: float) -> list[list[Point]]:
    """From a neighbour towards the focus, or to each of its arrows."""
    turns = (np.arange(arrows) - (arrows - 1) / 2) * turn
    ends = at * LABEL_PLACE * np.exp(1j * turns) if arrows > 1 else [at * 0.2]
    return [[point(end), point(at)] for end in ends]


def _notes(neighbours: int) -> tuple[str, ...]:
    note = (
        f"The picture has the {MAX_NEIGHBOURS} neighbours that matter most in any head. "
        f"The table has all {neighbours:,}."
    )
    return (note,) if neighbours > MAX_NEIGHBOURS else ()


def choose_neighbours(
    edges: AlignedEdges, naming: Naming, focus: int, around: np.ndarray
) -> list[int]:
    """Those that fit, real edges before all-pairs filler, then grouped by relation and class."""
    others = around[around != focus]
    places = edges.find(others, focus)
    merit = np.nan_to_num(take(edges.peaks, places), nan=-1)
    merit -= take(edges.filler, places) == 1
    kept = others[np.argsort(-merit, kind="stable")[:MAX_NEIGHBOURS]]
    relations = np.nan_to_num(take(edges.relations, edges.find(kept, focus)), nan=-1)
    return kept[np.lexsort((kept, scales.group_ranks(naming, kept), relations))].tolist()


def _fair_share(counts: list[int], budget: int) -> int:
    """The largest cap on each count that keeps their sum within the budget."""
    totals = np.minimum.outer(np.arange(budget + 1), counts).sum(1)
    return int(np.flatnonzero(totals <= budget)[-1])


def _families(
    edges: AlignedEdges, naming: Naming, placed: set[int], outer_edges: list[np.ndarray]
) -> list[list[int]]:
    """Each outer node sits behind the first neighbour that it sends to."""
    families = []
    for places in outer_edges:
        fresh = set(edges.senders[places].tolist()) - placed
        families.append(sorted(fresh, key=lambda node: (naming.classes[node], node)))
        placed = placed | fresh
    return families


def _place(
    neighbours: list[int], families: list[list[int]], arrows: np.ndarray, measures: _Measures
) -> dict[int, complex]:
    # The first sector, at the top, is left free for the self-loop's label.
    counts = np.array([0, *map(len, families)])
    even = min(1.0, max(0.35, len(counts) / 32)) if counts.any() else 1.0
    sectors = math.tau * (even * arrows / arrows.sum() + (1 - even) * counts / max(counts.sum(), 1))
    middles = np.cumsum(sectors) - sectors / 2 - sectors[0] / 2 - math.pi / 2
    places = {}
    for node, family, middle, sector in zip(
        neighbours, families, middles[1:], sectors[1:], strict=True
    ):
        places[node] = cmath.rect(measures.radius, middle)
        places |= _fan(family, middle, sector, measures.radius + OUTER_GAP)
    return {node: complex(at.real * measures.stretch, at.imag) for node, at in places.items()}


def _fan(family: list[int], middle: float, sector: float, radius: float) -> dict[int, complex]:
    """Spread a family over its sector, in as many staggered rows as keep its nodes apart."""
    arc = min(0.86 * sector, 1.7, 2.2 * OUTER_SPACING * len(family) / radius)
    rows = math.ceil(len(family) * OUTER_SPACING / (arc * radius)) if family else 1
    return {
        node: cmath.rect(
            radius + OUTER_SPACING * (index % rows),
            middle + arc * ((index + 0.5) / len(family) - 0.5),
        )
        for index, node in enumerate(family)
    }


def drawn_node(naming: Naming, node: int, at: complex, size: float, named: bool) -> Node:
    group, label_at = scales.group(naming, node), None
    if named:
        label_at = point(at + 1j * math.copysign(size + 11, at.imag + 1))
    name = naming.name(node)
    drawn = Node(
        id=node,
        at=point(at),
        size=round(size, 1),
        halo=halo_radius(size),
        shape=group["shape"],
        colour=group["colour"],
        label=_shortened(name),
        label_at=label_at,
        tip=naming.tip(node),
    )
    if drawn["label"] != name:
        drawn["name"] = name
    return drawn


def _shortened(name: str) -> str:
    """A number at the end, as in `institution 12`, is what tells two nodes apart."""
    if len(name) <= 9:
        return name
    word, _, number = name.rpartition(" ")
    if word and number.isdecimal() and len(number) < 9:
        return name if len(word) < 7 else f"{word[:4]}… {number}"
    return f"{name[:8]}…"


def _edge(
    edges: AlignedEdges,
    place: int,
    focus: int,
    places: dict[int, complex],
    sizes: dict[int, float],
    measures: _Measures,
    turn: float,
) -> Edge:
    sender, receiver = int(edges.senders[place]), int(edges.receivers[place])
    start, end = places[sender], places[receiver]
    rank, count = edges.among_parallel(place)
    aside = rank - (count - 1) / 2
    if sender == receiver:
        ring = sizes[focus] * 1.4
        label_at = -1j * (ring + 14 + 9 * measures.width_scale + 18 * rank)
        return edge(edges, place, focus, end, end, label_at, ring + 5 * rank)
    if count > 1 and focus in (sender, receiver):
        return _parallel_spoke(edges, place, focus, start + end, sizes, cmath.rect(1, aside * turn))
    if count > 1:
        start += 6j * aside * (end - start) / abs(end - start)
    along = (end - start) / abs(end - start)
    tip = end - along * (sizes[receiver] + 3)
    # A spoke's number sits between its two arrows, and covers neither.
    clear = along / math.hypot(along.real / LABEL_REACH.real, along.imag / LABEL_REACH.imag)
    if receiver == focus:
        label_at = start * LABEL_PLACE
        tip = -along * 2.1 * sizes[focus]
        return edge(edges, place, focus, label_at + clear * measures.gap, tip, label_at)
    if sender == focus:
        # Round a hub these overlap, and would hide the arrows into the centre.
        opacity = 0.3 if sizes[receiver] < measures.neighbour_size else 1.0
        tail = end * LABEL_PLACE + clear * measures.gap
        return edge(edges, place, focus, tail, tip, opacity=opacity, hollow=True)
    # Links between families cross the picture, so they are the faintest.
    near = abs(start) > abs(end) + OUTER_GAP / 2 and abs(end - start) < 2.6 * OUTER_GAP
    tail = start + along * (sizes[sender] + 2)
    return edge(edges, place, focus, tail, tip, opacity=0.8 if near else 0.3)


def _parallel_spoke(
    edges: AlignedEdges,
    place: int,
    focus: int,
    neighbour: complex,
    sizes: dict[int, float],
    turned: complex,
) -> Edge:
    """One of several between a neighbour and the focus, which bow apart to their numbers."""
    receiver, bow = int(edges.receivers[place]), neighbour * LABEL_PLACE * turned
    outward = bow / abs(bow)
    if receiver == focus:
        return edge(edges, place, focus, bow - 8 * outward, outward * 2.1 * sizes[focus], bow)
    along = (neighbour - bow) / abs(neighbour - bow)
    tip = neighbour - along * (sizes[receiver] + 3)
    return edge(edges, place, focus, bow + 14 * along, tip, hollow=True)
