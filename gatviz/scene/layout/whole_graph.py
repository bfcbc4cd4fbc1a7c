"""A whole graph, with distances on the page close to those along its edges."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.scene.layout.geometry import point
from gatviz.scene.layout.rings import drawn_node
from gatviz.scene.types import Drawing

EDGE, MARGIN, NODE_SIZE = 84.0, 48.0, 6.0
MIN_EXTENT = (390.0, 290.0)
SWEEPS = 120
LEAST_GAP = 0.8  # in edges


def whole_graph_drawing(attention: Attention, nodes: np.ndarray) -> Drawing:
    """These nodes, which are sorted, and a line for each edge between them."""
    pairs = _edges_among(attention, nodes)
    places = _upright(_apart(_least_stress(_distances(pairs, len(nodes))))) * EDGE
    reach = (np.abs(places.real).max(), np.abs(places.imag).max())
    drawn = [
        drawn_node(attention.naming, node, at, NODE_SIZE, named=False)
        for node, at in zip(nodes.tolist(), places, strict=True)
    ]
    for node, at in zip(drawn, places, strict=True):
        node["label_at"] = point(at - 35j)
    return Drawing(
        extent=[
            round(float(max(2 * (half + MARGIN), least)), 1)
            for half, least in zip(reach, MIN_EXTENT, strict=True)
        ],
        backdrop=None,
        backdrop_size=[0, 0],
        guides=[[point(at) for at in places[pair]] for pair in pairs],
        focus_circled=False,
        nodes=drawn,
        edges=[],
    )


def _edges_among(attention: Attention, nodes: np.ndarray) -> np.ndarray:
    """Each once, as two places in `nodes`."""
    edges, pairs = attention.whole_graph.edges, set()
    offsets, senders = edges.offsets.numpy(), edges.senders.numpy()
    for place, node in enumerate(nodes.tolist()):
        heard = np.flatnonzero(np.isin(nodes, senders[offsets[node] : offsets[node + 1]]))
        pairs |= {tuple(sorted((place, other))) for other in heard.tolist() if other != place}
    return np.array(sorted(pairs), dtype=int).reshape(-1, 2)


def _distances(pairs: np.ndarray, count: int) -> np.ndarray:
    """Pieces that no path joins stand a little further apart than any that one does."""
    from scipy.sparse.csgraph import shortest_path

    joined = np.zeros((count, count))
    joined[pairs[:, 0], pairs[:, 1]] = 1
    hops = shortest_path(joined, directed=False)
    apart = max(hops[np.isfinite(hops)].max() + 1, count**0.5 / 2)
    return np.asarray(np.minimum(hops, apart))


def _least_stress(distances: np.ndarray) -> np.ndarray:
    """Stress majorization (Gansner et al.), from classical scaling."""
    count = len(distances)
    centring = np.eye(count) - 1 / count
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    axes = (vectors * np.sqrt(values.clip(0))).T
    # Nodes with the same neighbours would start, and stay, in one place.
    places = axes[-1] + 1j * axes[max(count - 2, 0)] + 0.1 * np.exp(2.4j * np.arange(count))
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(1)) - weights)
    for _ in range(SWEEPS):
        gaps = places[:, None] - places
        places = inverse @ (weights * distances * gaps / np.abs(gaps).clip(1e-9)).sum(1)
    return np.asarray(places)


def _apart(places: np.ndarray) -> np.ndarray:
    """A dense graph has many nodes within a few hops, and their discs need room."""
    for _ in range(SWEEPS):
        gaps = places[:, None] - places
        sizes = np.abs(gaps).clip(1e-9)
        places = places + (gaps / sizes * (LEAST_GAP - sizes).clip(0)).sum(1) / 3
    return places


def _upright(places: np.ndarray) -> np.ndarray:
    """Centred, with the long axis across the page."""
    places = places - places.mean()
    places = places * np.exp(-0.5j * np.angle((places**2).sum()))
    middle = [(part.max() + part.min()) / 2 for part in (places.real, places.imag)]
    return np.asarray(places - complex(*middle))
