"""gatviz uses no private name of torch, PyG or Streamlit, since any release may change them."""

import ast
import re
from pathlib import Path

import pytest

import gatviz

LIBRARIES = ("torch", "torch_geometric", "streamlit")
# Private, though they have no underscore: the libraries' manuals leave them out.
UNDOCUMENTED = re.compile(
    r"torch\.(ops|embedding_bag)\b|streamlit\.(runtime|web|proto|elements|delta_generator)\b"
)
# Public, though they have one: NamedTuple's and os's.
STANDARD = {"_replace", "_asdict", "_fields", "_field_defaults", "_make", "_exit"}


def is_private(name):
    return name.startswith("_") and not name.endswith("__")


def imported_names(tree):
    """Each name that an import binds, with what it stands for and its line."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                yield alias.asname or alias.name, prefix + alias.name, node.lineno


def own_names(tree):
    """What a file defines itself: functions, classes, variables and attributes of `self`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(getattr(node, "ctx", None), ast.Store):
            yield ast.unparse(node).removeprefix("self.")


def private_uses(source):
    tree = ast.parse(source)
    imports = list(imported_names(tree))
    meanings, allowed = {name: full for name, full, _ in imports}, {*own_names(tree), *STANDARD}
    uses = [(line, full) for _, full, line in imports]
    found = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = (text := ast.unparse(node)).partition(".")
            if first in meanings and re.fullmatch(r"[\w.]+", text):
                uses.append((node.lineno, f"{meanings[first]}.{rest}"))
            # An object's type is unknown here, so a private attribute must be the file's own.
            elif is_private(node.attr) and node.attr not in allowed:
                found.add(node.lineno)
    for line, name in uses:
        library, *parts = name.split(".")
        if library in LIBRARIES and (UNDOCUMENTED.match(name) or any(map(is_private, parts))):
            found.add(line)
    return [source.splitlines()[line - 1].strip() for line in sorted(found)]


@pytest.mark.parametrize(
    "source",
    [
        "import torch; torch._foreach_add_(a, b)",
        "import torch as t; t.ops.mkldnn.linear(a)",
        "from torch import embedding_bag",
        "from torch_geometric.utils._softmax import softmax",
        "import streamlit as st; st.runtime.exists()",
        "weights = layer._alpha",
    ],
)
def test_the_scan_finds(source):
    assert private_uses(source) == [source]


def test_the_scan_passes_public_names():
    assert not private_uses("import torch; torch.__version__; row._replace(); self._a = self._a")


def test_the_package_uses_only_public_names():
    root = Path(gatviz.__file__).parent
    found = [
        f"{path.relative_to(root)}: {line}"
        for path in sorted(root.rglob("*.py"))
        for line in private_uses(path.read_text("utf-8"))
    ]
    assert not found, "\n".join(found)
