"""What was read from a file, as plain data."""

from typing import Any

from rdkit import Chem

from gatviz.data.dataset import Dataset, counted


def summary(data: Dataset) -> dict[str, Any]:
    common = {
        "columns": list(data.columns),
        "skipped": len(data.skipped),
        "skipped_records": [
            {"place": r.place, "name": r.name or None, "cause": r.cause} for r in data.skipped
        ],
        "notes": list(data.notes),
    }
    if not data.molecules:
        size = {"nodes": data.graph.num_nodes, "edges": count_edges(data)}
        return {"kind": "graph", **size, "directed": data.directed, **common}
    molecules = [
        {
            "name": name or None,
            "canonical_smiles": Chem.MolToSmiles(molecule),
            "heavy_atoms": molecule.GetNumAtoms(),
            "bonds": molecule.GetNumBonds(),
        }
        for name, molecule in zip(data.graph_names, data.molecules, strict=True)
    ]
    return {"kind": "molecules", "molecules": molecules, **common}


def headline(data: Dataset) -> str:
    if data.molecules:
        return counted(len(data), "molecule")
    kind = "directed" if data.directed else "undirected"
    return f"{data.graph.num_nodes:,} nodes and {count_edges(data):,} {kind} edges"


def count_edges(data: Dataset) -> int:
    """Distinct pairs, without self-loops."""
    between = int((data.graph.edges.senders != data.graph.edges.receivers).sum())
    return between if data.directed else between // 2
