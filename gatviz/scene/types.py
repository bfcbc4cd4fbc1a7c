"""A Scene is plain data that survives JSON. Lengths are in scene units, around the origin."""

from typing import Literal, NotRequired, TypedDict

Point = list[float]


class Node(TypedDict):
    id: int
    at: Point
    size: float
    shape: str  # one of vis-network's, or "none" where a backdrop shows the node
    colour: str
    label: str
    label_at: Point | None
    tip: list[str]


class Edge(TypedDict):
    """A drop from `tail` to `tip`, which points at the receiver. A self-loop is a ring."""

    sender: int
    receiver: int
    # Seen from the focus: into it, out of it, or elsewhere.
    role: Literal["in", "out", "other"]
    tail: Point
    tip: Point
    ring: float  # a self-loop's inner radius, else 0
    label_at: Point | None
    added: bool
    opacity: float


class Strand(TypedDict):
    """Paint for every edge. An edge of width 0 is not drawn."""

    colours: list[int]  # into Scene["colours"]
    widths: list[float]
    offsets: NotRequired[list[float]]  # sideways, where several strands share an edge


class Coat(TypedDict):
    """One way of painting a panel."""

    title: str
    subtitle: str
    caption: str
    legend: str  # into Scene["legends"]
    strands: list[Strand]
    values: list[float | None]  # the number for each edge
    signed: bool
    labelled: list[int]  # the edges whose number is printed
    cells: NotRequired[str]  # for a matrix: base64, a colour for each pair, row by row


class View(TypedDict):
    """One thumbnail: a head, the mean of the heads, or all of them overlaid."""

    layer: int
    head: int | str
    left: str  # into Scene["coats"]
    right: dict[str, str]  # by the name of the comparison
    weights: list[float | None]  # these three have an entry for each table row
    ratios: list[float | None]
    reverse: list[float | None]


class Legend(TypedDict):
    title: str
    help: str
    colours: list[str]
    ticks: list[str]  # evenly spaced along a scale, or one for each colour
    continuous: bool


class Row(TypedDict):
    node: int
    name: str
    group: int | None  # into Scene["groups"]
    note: str
    gcn: float | None


class Group(TypedDict):
    name: str
    shape: str
    colour: str


class Verdict(TypedDict):
    who: str
    what: str
    detail: str
    right: bool | None


class Matrix(TypedDict):
    names: list[str]
    edges: list[list[int]]  # [receiver, sender] of the real edges


class Drawing(TypedDict):
    """The geometry, which is the same for every head and for GCN."""

    extent: Point
    backdrop: str | None  # SVG in `currentColor`, as large as the extent
    guides: list[list[Point]]  # hairlines under the drops
    nodes: list[Node]
    edges: list[Edge]


class Scene(Drawing):
    model: str  # a choice of view lasts while this stays the same
    title: str
    noun: str  # what a node is called
    focus: int
    wide: bool
    cut: bool  # whether captions have a second line, on what is hidden
    drop: str  # SVG path of the unit drop: tail at x = 0, tip at x = 1, and 1 across
    colours: list[str]
    coats: dict[str, Coat]
    views: list[View]
    start: int  # into "views"
    legends: dict[str, Legend]
    rows: list[Row]
    groups: list[Group]
    added_noun: str | None
    verdicts: list[Verdict]
    matrix: Matrix | None
    notes: list[str]
