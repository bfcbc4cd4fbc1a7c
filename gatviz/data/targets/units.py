"""Units as people write them, and the factors between them."""

import re
import unicodedata

MOLAR, BY_MASS = "molar", "mass per volume"
_PREFIXES = {"": 1.0, "m": 1e-3, "µ": 1e-6, "n": 1e-9, "p": 1e-12, "f": 1e-15}
_VOLUMES = {"L": 1.0, "dL": 0.1, "mL": 1e-3, "µL": 1e-6}
# Each unit's dimension, and its size in that dimension: mol/L, g/L, seconds and so on.
_UNITS: dict[str, tuple[str, float]] = {
    **{f"{prefix}M": (MOLAR, size) for prefix, size in _PREFIXES.items()},
    **{
        f"{prefix}{amount}/{volume}": (dimension, size / litres)
        for amount, dimension in (("mol", MOLAR), ("g", BY_MASS))
        for prefix, size in _PREFIXES.items()
        for volume, litres in _VOLUMES.items()
    },
    **{f"{prefix}g": ("mass", size) for prefix, size in {**_PREFIXES, "k": 1e3}.items()},
    **{f"{prefix}g/kg": ("dose", size) for prefix, size in _PREFIXES.items()},
    **{f"{prefix}m": ("length", _PREFIXES[prefix]) for prefix in ("", "m", "µ", "n")},
    **{"cm": ("length", 1e-2), "km": ("length", 1e3), "Å": ("length", 1e-10)},
    **{"ms": ("time", 1e-3), "s": ("time", 1.0), "min": ("time", 60.0)},
    **{"h": ("time", 3600.0), "hr": ("time", 3600.0), "days": ("time", 86400.0)},
    **{"kJ/mol": ("energy", 1.0), "kcal/mol": ("energy", 4.184), "eV": ("energy", 96.485332)},
    **{"Da": ("molar mass", 1.0), "g/mol": ("molar mass", 1.0), "kDa": ("molar mass", 1e3)},
    **{name: (name, 1.0) for name in ("%", "°C", "K", "ppm")},
}
# Letter case tells nM from nm, so short names are matched exactly.
_BY_LOWER = {name.lower(): name for name in _UNITS if "/" in name or len(name) > 2}
_MOLAR_BY_LOWER = {f"{prefix}m": f"{prefix}M" for prefix in _PREFIXES}
_ENDING = re.compile(r"[(\[]([^()\[\]]+)[)\]]$|[\s_,/]([^\s_,/()\[\]]+([/_][µμumd]?[lL])?)$")


def unit_named(text: str, molar: bool = False) -> str:
    """A known unit's usual spelling, or else the text. With `molar`, "nm" is nM."""
    name = unicodedata.normalize("NFKC", text).strip().replace("μ", "µ").replace("−", "-")
    name = re.sub(r"[.·* ](\w+)\^?-1$", r"/\1", name).replace(" ", "").replace("mcg", "µg")
    name = re.sub(r"(^|/)[uU](?=[mMgGlL])", r"\1µ", name)
    if molar and name.lower() in _MOLAR_BY_LOWER:
        return _MOLAR_BY_LOWER[name.lower()]
    return name if name in _UNITS else _BY_LOWER.get(name.lower(), text.strip())


def header_unit(header: str, molar: bool = False) -> tuple[str, str]:
    """A header without its unit, and the unit. Only a concentration needs no brackets."""
    if found := _ENDING.search(header.strip()):
        unit = unit_named(found[1] or found[2].replace("_", "/"), molar)
        if is_concentration(unit) or (found[1] and is_known(unit)):
            return header.strip()[: found.start()].strip(), unit
    return header, ""


def is_known(unit: str) -> bool:
    return unit in _UNITS


def dimension_of(unit: str) -> str:
    return _UNITS[unit][0] if unit in _UNITS else unit


def is_concentration(unit: str) -> bool:
    return unit in _UNITS and dimension_of(unit) in (MOLAR, BY_MASS)


def conversion(unit: str, wanted: str) -> tuple[float, int] | None:
    """The factor, and the power of the molecular weight, that turn one unit into another."""
    if unit == wanted:
        return 1.0, 0
    if unit not in _UNITS or wanted not in _UNITS:
        return None
    (ours, size), (theirs, other) = _UNITS[unit], _UNITS[wanted]
    powers = {(ours, ours): 0, (BY_MASS, MOLAR): -1, (MOLAR, BY_MASS): 1}
    return (size / other, powers[ours, theirs]) if (ours, theirs) in powers else None
