"""A molecule as RDKit draws it, with an arrow on each half of each bond."""

import cmath
import math

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from gatviz.data.naming import Naming
from gatviz.scene.aligned_edges import AlignedEdges
from gatviz.scene.layout.geometry import Layout, edge, point, strongest
from gatviz.scene.layout.rings import MAX_NEIGHBOURS
from gatviz.scene.styles.marks import halo_radius
from gatviz.scene.types import Drawing, Edge, Node

Spots = dict[int, complex]  # where the focus's weight on each sender is printed

BOND = 84.0
RING = 0.115 * BOND  # a self-loop's radius around a bare carbon
LABELLED_RING = 0.185 * BOND
MIN_EXTENT = (4.6 * BOND, 3.4 * BOND)


def molecule_layout(edges: AlignedEdges, naming: Naming, focus: int) -> Layout:
    molecule = naming.domain.molecules[naming.graph or 0]
    assert molecule
    svg, extent, places = _depict(molecule)
    rings = [LABELLED_RING if _has_label(atom) else RING for atom in molecule.GetAtoms()]
    spots = _label_spots(molecule, focus, places)
    distant = np.flatnonzero(edges.added & (edges.receivers == focus))
    drawn = np.concatenate(
        [strongest(edges, distant, MAX_NEIGHBOURS), np.flatnonzero(~edges.added)]
    )
    drawing = Drawing(
        extent=[max(pair) for pair in zip(extent, MIN_EXTENT, strict=True)],
        backdrop=svg,
        backdrop_size=list(extent),
        guides=[],
        focus_circled=True,
        nodes=[
            Node(
                id=atom,
                at=point(at),
                size=LABELLED_RING,
                halo=halo_radius(LABELLED_RING),
                shape="none",
                colour="",
                label=naming.name(atom),
                label_at=None,
                tip=naming.tip(atom),
            )
            for atom, at in enumerate(places)
        ],
        edges=[_edge(edges, place, focus, places, rings, spots) for place in drawn],
    )
    return Layout(
        drawing,
        drawn,
        np.setdiff1d(distant, drawn),
        arrow_names={"solid": f"points at the {naming.noun} that listens"},
        contributors="Atoms",
        width_scale=0.48,
        width_floor=5.0,
    )


def _depict(molecule: Chem.Mol) -> tuple[str, tuple[float, float], list[complex]]:
    flat = _flattened(molecule)
    # RDKit lays bonds out 1.5 long.
    width, height = np.ptp(flat.GetConformer().GetPositions()[:, :2], axis=0) * BOND / 1.5
    extent = (math.ceil(width + 1.4 * BOND), math.ceil(height + 0.9 * BOND))
    drawer = rdMolDraw2D.MolDraw2DSVG(*extent)
    options = drawer.drawOptions()
    options.clearBackground, options.padding, options.bondLineWidth = False, 0.0, 2
    options.fixedBondLength, options.fixedFontSize = BOND / 1.5, round(0.25 * BOND)
    options.multipleBondOffset, options.additionalAtomLabelPadding = 0.1, 0.08
    options.useBWAtomPalette()
    options.flagCloseContactsDist = -1
    drawer.DrawMolecule(flat)
    drawer.FinishDrawing()
    middle = complex(*extent) / 2
    spots = map(drawer.GetDrawCoords, range(flat.GetNumAtoms()))
    svg = drawer.GetDrawingText().replace("#000000", "currentColor")
    return svg[svg.index("<svg") :], extent, [complex(spot.x, spot.y) - middle for spot in spots]


def _has_label(atom: Chem.Atom) -> bool:
    plain = atom.GetAtomicNum() == 6 and atom.GetDegree() > 0
    return not plain or bool(atom.GetFormalCharge() or atom.GetIsotope())


def _edge(
    edges: AlignedEdges,
    place: int,
    focus: int,
    places: list[complex],
    rings: list[float],
    spots: Spots,
) -> Edge:
    sender, receiver = int(edges.senders[place]), int(edges.receivers[place])
    start, end = places[sender], places[receiver]
    label_at = spots.get(sender) if receiver == focus else None
    if sender == receiver:
        return edge(edges, place, focus, end, end, label_at, rings[receiver], opacity=0.75)
    along = (end - start) / (abs(end - start) or 1)
    tip = end - along * (rings[receiver] + 1)
    if edges.added[place]:
        return edge(edges, place, focus, start + along * (rings[sender] + 6), tip, opacity=0.6)
    # The two arrows meet halfway along what the atoms' rings leave of the bond.
    tail = (start + along * (rings[sender] + 1) + tip) / 2 + along
    rank, count = edges.among_parallel(place)
    tail += 14j * along * (rank - (count - 1) / 2)
    label_at = None if label_at is None else label_at + 18j * rank
    return edge(edges, place, focus, tail, tip, label_at)


def _label_spots(molecule: Chem.Mol, focus: int, places: list[complex]) -> Spots:
    """The self-loop's number goes in the widest gap, and each bond's on its emptier side."""
    centre = places[focus]
    bonded = [atom.GetIdx() for atom in molecule.GetAtomWithIdx(focus).GetNeighbors()]
    spots = {focus: centre + 0.52 * BOND * _widest_gap([places[atom] - centre for atom in bonded])}
    for atom in bonded:
        sides = [centre + (places[atom] - centre) * complex(0.45, side) for side in (-0.3, 0.3)]
        spots[atom] = max(
            sides, key=lambda side: min(abs(side - taken) for taken in spots.values())
        )
    return spots


def _widest_gap(bonds: list[complex]) -> complex:
    """The direction from an atom with the most room."""
    angles = np.sort([cmath.phase(bond) for bond in bonds] or [math.pi / 2])
    gaps = np.diff(angles, append=angles[0] + math.tau)
    return cmath.rect(1, angles[gaps.argmax()] + gaps.max() / 2)


def thumbnail(molecule: Chem.Mol) -> str:
    """A small plain drawing, as SVG."""
    drawer = rdMolDraw2D.MolDraw2DSVG(190, 78)
    options = drawer.drawOptions()
    options.clearBackground, options.bondLineWidth, options.fixedBondLength = False, 1.2, 20
    options.minFontSize, options.flagCloseContactsDist = 8, -1
    drawer.DrawMolecule(_flattened(molecule))
    drawer.FinishDrawing()
    return str(drawer.GetDrawingText())


def _flattened(molecule: Chem.Mol) -> Chem.Mol:
    flat = Chem.Mol(molecule)
    rdDepictor.Compute2DCoords(flat, useRingTemplates=True)
    rdDepictor.StraightenDepiction(flat)
    return flat
