"""The key under a picture: what each kind of mark means."""

from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.styles.marks import GREY, TRUE_NODE
from gatviz.scene.types import Group, KeyItem


def _item(mark: str, text: str, meaning: str = "", colour: str = GREY) -> KeyItem:
    return KeyItem(mark=mark, text=text, help=meaning, colour=colour)


def key(edges: AlignedEdges, layout: Layout, groups: list[Group]) -> list[KeyItem]:
    noun = edges.attention.naming.noun
    meanings = {
        "solid": f"Each arrow points at the {noun} that attends. Its width shows the weight.",
        "hollow": "What a neighbour gives the centre.",
    }
    items = [_item(mark, text, meanings[mark]) for mark, text in layout.arrow_names.items()]
    if (edges.senders == edges.receivers).any():
        items.append(_item("ring", "self-loop", f"The weight that a {noun} gives itself."))
    items += [
        _item("dashed", note, "This pair is not joined in the data.") for note in edges.notes()
    ]
    if any(node.get("marked") for node in layout.drawing["nodes"]):
        tint = f"{TRUE_NODE}88"
        items.append(_item("dot", f"true {noun}s", f"These {noun}s decide the label.", tint))
    return items + _shapes(groups)


def disc_key(noun: str, groups: list[Group]) -> list[KeyItem]:
    meaning = "Its size and colour show the ratio to uniform, and its number is the weight."
    return [_item("dot", f"a disc is the weight on that {noun}", meaning), *_shapes(groups)]


def _shapes(groups: list[Group]) -> list[KeyItem]:
    return [_item(each["shape"], each["name"], colour=each["colour"]) for each in groups]
