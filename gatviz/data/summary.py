"""What was read from a file, as plain data."""

from typing import Any

from rdkit import Chem

from gatviz.core.wording import counted
from gatviz.data.dataset import Dataset
from gatviz.data.readers.options import LAYOUTS
from gatviz.data.targets.choose import label_columns


def summary(data: Dataset) -> dict[str, Any]:
    common = {
        "columns": list(data.columns),
        "roles": data.roles,
        "sheet": next((preview.sheet for preview in data.source.previews if preview.sheet), None),
        "targets": label_columns(data),
        "skipped": len(data.skipped),
        "skipped_records": [
            {"place": r.place, "name": r.name or None, "cause": r.cause} for r in data.skipped
        ],
        "notes": list(data.notes),
    }
    if not data.molecules:
        size = {"nodes": data.graph.num_nodes, "edges": count_edges(data)}
        return {"kind": "graph", **size, "directed": data.source.directed, **common}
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
    kind = "directed" if data.source.directed else "undirected"
    return f"{data.graph.num_nodes:,} nodes and {count_edges(data):,} {kind} edges"


def role_lines(data: Dataset) -> list[str]:
    """For each table, how it was understood, in the words that would change it."""
    lines = []
    for preview in data.source.previews:
        facts = [f"{role}={name!r}" for role, name in preview.roles.items()]
        if preview.layout not in ("", "edges"):
            facts.insert(0, LAYOUTS[preview.layout].lower())
        sheet = f", in the sheet {preview.sheet!r}" if preview.sheet else ""
        header = "" if preview.header else ", with no header"
        lines.append(f"{preview.holds.capitalize()}{sheet}{header}: {', '.join(facts)}.")
    return lines


def count_edges(data: Dataset) -> int:
    """Distinct pairs, without self-loops."""
    between = int((data.graph.edges.senders != data.graph.edges.receivers).sum())
    return between if data.source.directed else between // 2
