"""A Scene is plain data that survives JSON. Lengths are in scene units, around the origin."""

from typing import Literal, NotRequired, TypedDict

from gatviz.scene.styles.marks import Marks

Point = list[float]


class Node(TypedDict):
    id: int
    at: Point
    size: float
    halo: float  # the radius of a circle drawn around it
    shape: str  # one of vis-network's, or "none" where a backdrop shows the node
    colour: str
    label: str
    label_at: Point | None
    tip: list[str]
    name: NotRequired[str]  # in full, where the label is shorter
    marked: NotRequired[bool]  # known to decide the label


class Edge(TypedDict):
    """An arrow from `tail` to `tip`, which points at the receiver. A self-loop is a ring."""

    sender: int
    receiver: int
    # Seen from the focus: into it, out of it, or elsewhere.
    role: Literal["in", "out", "other"]
    tail: Point
    tip: Point
    ring: float  # a self-loop's inner radius, else 0
    label_at: Point | None
    look: str  # into Marks["arrows"]
    note: str  # where it is from, if not from the data
    opacity: float
    relation: NotRequired[str]


class Strand(TypedDict):
    """Paint for every edge. An edge of width 0 is not drawn."""

    colours: list[int]  # into Scene["colours"]
    widths: list[float]
    offsets: NotRequired[list[float]]  # sideways, where several strands share an edge


class Spot(TypedDict):
    """A disc under a node."""

    node: int
    colour: int
    radius: float
    text: str
    printed: bool


class NumberTexts(TypedDict):
    """A number's text is that of the last start that is not above it."""

    starts: list[float]
    texts: list[str]
    missing: str


class Heading(TypedDict):
    title: str
    help: str


class Column(Heading):
    format: str  # into Scene["number_texts"]
    values: list[float | None]  # one for each table row


class Offer(TypedDict):
    change: str
    text: str


class PanelStyle(TypedDict):
    """One way of painting a panel."""

    title: str
    subtitle: str
    caption: str
    legend: str  # into Scene["legends"]
    strands: list[Strand]
    values: list[float | None]  # the number for each edge
    format: str  # into Scene["number_texts"], for tooltips
    labels: dict[str, str]  # by edge, for those that have a place for one
    labelled: list[int]  # the edges whose label shows without hovering
    cells: NotRequired[str]  # for a matrix: base64, a colour for each pair, row by row
    spots: NotRequired[list[Spot]]
    quantity: NotRequired[str]  # what a spot's number is, if not the title
    column: NotRequired[Column]  # joins the table while this style is in view


class HeadSentence(TypedDict):
    """What a head does over the data."""

    subject: str
    text: str
    help: str


class View(TypedDict):
    """One thumbnail: a head, the mean of the heads, or all of them overlaid."""

    layer: int  # into Scene["grid_rows"]
    head: int | str
    left: str  # into Scene["styles"]
    right: dict[str, str]  # by the name of the comparison
    heading: Heading  # of its weights' column
    weights: list[float | None]  # these three have an entry for each table row
    ratios: list[float | None]
    reverse: list[float | None]
    offers: list[Offer]
    sentence: NotRequired[HeadSentence]


class GridRow(TypedDict):
    """A layer; or, after the layers, a step of pooling."""

    title: str
    name: str  # of its module, in a user's model
    overview: bool  # whether its views are of Scene["overview"]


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
    relation: NotRequired[str]  # a neighbour has a row for each


class Group(TypedDict):
    name: str
    shape: str
    colour: str


class KeyItem(TypedDict):
    mark: str  # an arrow ("solid", "hollow" or "dashed"), "ring", or a node's shape
    colour: str
    text: str
    help: str


class Tips(TypedDict):
    """Tooltips, with the names in braces left to fill in."""

    edge: str
    loop: str
    cell: str


class PredictionCard(TypedDict):
    who: str
    what: str
    detail: str
    right: bool | None


class Matrix(TypedDict):
    nodes: list[int]
    names: list[str]
    edges: list[list[int]]  # [row, column] of the real edges


class Term(TypedDict, total=False):
    """A piece of a formula: words, or a number."""

    text: str
    values: list[float]  # one for each channel, or one for all
    part: str  # what it belongs to in the picture: the "centre", the "sender" or their "edge"


class Line(TypedDict):
    label: str
    sender: int | None  # into Steps["senders"]
    terms: list[Term]
    vector: list[float] | None
    bar: float | None


class Step(TypedDict):
    title: str
    says: str
    formula: str  # an underscore starts a subscript
    own: list[Line]
    gcn_says: str
    gcn_formula: str
    gcn: list[Line]
    reach: float  # the size of a full bar in a vector


class Sender(TypedDict):
    node: int
    name: str
    colour: str
    at: Point
    width: float


class Steps(TypedDict):
    layer: int
    head: int
    channels: int
    centre: str
    senders: list[Sender]
    steps: list[Step]


class Drawing(TypedDict):
    """The geometry, which is the same for every head and for GCN."""

    extent: Point
    backdrop: str | None  # SVG in `currentColor`, around the origin
    backdrop_size: Point
    guides: list[list[Point]]  # hairlines under the arrows
    focus_circled: bool
    nodes: list[Node]
    edges: list[Edge]


class Overview(Drawing):
    """The parts of a Scene that differ between a node's edges and weights on the whole graph."""

    title: str
    guide: str  # how to read the picture, for a newcomer
    marks: Marks
    key: list[KeyItem]
    rows: list[Row]
    groups: list[Group]
    headings: dict[str, Heading]  # of those of the table's fixed columns that it has
    columns: list[Column]  # of the table, besides the weights
    notes: list[str]


class Scene(Overview):
    model: str  # a choice of view lasts while this stays the same
    noun: str  # what a node is called
    overview: Overview | None  # takes the place of the Scene's own parts, in views of pooling
    grid_rows: list[GridRow]
    focus: int
    long_numbers: bool  # whether the table needs smaller type
    wide: bool
    cut: bool  # whether captions have a second line, on what is hidden
    arrow: str  # SVG path of the unit arrow: tail at x = 0, tip at x = 1, and 1 across
    ring_width: float  # what a self-loop's width is multiplied by
    colours: list[str]
    tips: Tips
    styles: dict[str, PanelStyle]
    views: list[View]
    start: int  # into "views"
    beside: str | None  # the comparison that opens, if not the first
    steps: Steps | None
    offers_steps: bool
    offers_undo: bool
    legends: dict[str, Legend]
    number_texts: dict[str, NumberTexts]  # by format
    prediction_cards: list[PredictionCard]
    matrix: Matrix | None
    warning: str
    changes: list[Offer]  # already made
    offers: list[Offer]
    outputs: list[str]  # what contributions can be to
    output: int
