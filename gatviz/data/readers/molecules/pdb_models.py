"""The lines of a PDB file, sorted into models that each have their own atoms and CONECT lines."""

from collections import Counter
from dataclasses import dataclass, field

from gatviz.data.readers.molecules.pdb_atoms import serial


@dataclass
class Model:
    title: str = ""
    atoms: list[str] = field(default_factory=list)
    links: list[str] = field(default_factory=list)

    def orders(self) -> dict[tuple[str, str], int]:
        """By serial numbers. Some programs write a double bond by naming the partner twice."""
        named = Counter(
            (line[6:11].strip(), line[start : start + 5].strip())
            for line in dict.fromkeys(link.rstrip() for link in self.links)
            for start in range(11, 31, 5)
        )
        return {
            (min(pair), max(pair)): min(max(count, named[pair[::-1]]), 3)
            for pair, count in named.items()
            if all(pair) and pair[0] != pair[1]
        }


def split_models(text: str) -> list[Model]:
    """A model starts at MODEL or, in files that were joined end to end, after END."""
    models, ended, trailing = [Model()], False, False
    for line in text.split("\n"):
        kind = line[:6].strip().upper()
        is_atom = kind == "HETATM" or kind[:4] == "ATOM"
        if models[-1].atoms and (kind == "MODEL" or (ended and (is_atom or kind == "COMPND"))):
            models.append(Model())
        model = models[-1]
        if is_atom:
            model.atoms.append(line)
            ended = False
        elif kind == "CONECT":
            model.links.append(line)
            trailing = ended
        elif kind == "COMPND" and not model.title:
            model.title = line[10:].strip()
        elif kind in ("END", "ENDMDL"):
            ended = True
    models = [model for model in models if model.atoms]
    if trailing and models and not any(model.links for model in models[:-1]):
        _share_links(models)
    return models


def _share_links(models: list[Model]) -> None:
    """CONECT lines after the last model hold for every model that numbers its atoms alike."""
    last = models[-1]
    names = {serial(atom): atom[12:27] for atom in last.atoms}
    starting: dict[str, list[str]] = {}
    for link in last.links:
        starting.setdefault(serial(link), []).append(link)
    for model in models[:-1]:
        if all(names.get(serial(atom), atom[12:27]) == atom[12:27] for atom in model.atoms):
            model.links = [link for atom in model.atoms for link in starting.get(serial(atom), [])]
