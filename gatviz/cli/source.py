"""The SOURCE argument: a data set name, a file or a SMILES string."""

import shlex
import sys
from argparse import Namespace

from gatviz.catalogue.datasets import DATASETS, base_name, dataset_row
from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.benchmarks.loading import load_dataset
from gatviz.data.dataset import Dataset
from gatviz.data.readers.options import Question

_FILE_OPTIONS = (
    "nodes", "sheet", "header", "layout", "bipartite", "directed", "features", "weights",
)  # fmt: skip


def open_source(options: Namespace) -> Dataset:
    """What a user should know of a file goes to stderr."""
    if base_name(options.source) in DATASETS:
        return load_dataset(options.source)
    from gatviz.data.summary import role_lines

    data = read_source(options)
    for line in (*role_lines(data), *data.remarks):
        print(line, file=sys.stderr)
    return data


def read_source(options: Namespace) -> Dataset:
    from gatviz.data.read import names_a_file, read

    source, given = options.source, {name: getattr(options, name) for name in _FILE_OPTIONS}
    try:
        return read(source, columns=dict(map(_role_and_name, options.column)), **given)
    except Question as question:
        raise GatvizError(f"{question.problem} Give {_flags(question)}.") from None
    except GatvizError:
        wordlike = base_name(source).replace("_", "").isalpha() and source.islower()
        if wordlike and not names_a_file(source):
            # Most likely a mistyped name, for which the catalogue has the better message.
            dataset_row(source)
        raise


def _role_and_name(text: str) -> tuple[str, str]:
    role, sign, name = text.partition("=")
    if not sign:
        raise GatvizError(f"--column takes ROLE=NAME, such as smiles=Structure, not {text!r}.")
    return role, name


def _flags(question: Question) -> str:
    """The ways to answer, as they are written on the command line."""
    name = question.argument
    if not question.answers:
        columns = f", from {listed(question.preview.columns)}" if question.preview else ""
        return " ".join(f"--column {role}=NAME" for role in question.roles) + columns
    switches = {True: f"--{name}", False: f"--no-{name}"}
    return " or ".join(
        f"{switches.get(value) or f'--{name} {shlex.quote(value)}'} ({title})"
        for value, title in question.answers.items()
    )
