"""Parsing the command line. Results go to stdout; progress and errors go to stderr."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from gatviz import __version__
from gatviz.catalogue.recipes import RECIPES, SETTINGS
from gatviz.catalogue.scorers import SCORERS
from gatviz.core.errors import GatvizError
from gatviz.core.process import collect_garbage_rarely
from gatviz.data.readers.options import LAYOUTS, ROLES

SOURCE_HELP = "a data set name, a file or a SMILES string"


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, a stream has the system's code page, which lacks most symbols.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = build_parser().parse_args(arguments)
    collect_garbage_rarely()
    try:
        import_module(f"gatviz.cli.{options.module}").run(options)
        sys.stdout.flush()
    except GatvizError as error:
        print(f"gatviz: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python would complain again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gatviz", description="See where a graph attention network looks, beside a GCN."
    )
    parser.add_argument("--version", action="version", version=f"gatviz {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, module: str, summary: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        sub.set_defaults(module=module)
        return sub

    _app_options(command("app", "serve", "serve the app"))
    command("list", "listing", "list data sets, scorers, recipes and models")
    fetch = command("fetch", "fetch", "download data sets, for use offline")
    fetch.add_argument("datasets", nargs="*", metavar="DATASET", help="default: all")
    inspect = command("inspect", "inspection", "say what a file holds, and what was skipped")
    _source_options(inspect, "FILE", "a file of molecules, or a graph")
    inspect.add_argument("--json", action="store_true", help="print it as JSON")
    _predict_options(command("predict", "predict", "predict a property of many molecules"))
    _train_options(command("train", "train", "train a model"))
    _draw_options(command("draw", "draw", "draw attention to a file"))
    return parser


def _app_options(app: argparse.ArgumentParser) -> None:
    app.add_argument(
        "source",
        nargs="?",
        metavar="RECORD | SCRIPT.py:FUNCTION",
        help="open on a saved .gatviz record; or on the live model from a function that returns "
        "(model, data), (model, data, gcn), a record, or a record and its GCN twin's",
    )
    app.add_argument("--port", type=int, help="default: 8501, or the next free one")
    app.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    app.add_argument("--models", metavar="DIR", help="a folder of models to offer every visitor")


def _source_options(
    command: argparse.ArgumentParser, name: str = "SOURCE", about: str = SOURCE_HELP
) -> None:
    command.add_argument("source", metavar=name, help=about)
    table = command.add_argument_group("for a table (default: by the evidence)")
    table.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help=f"may be repeated; the roles are {', '.join(ROLES)}",
    )
    table.add_argument("--sheet", metavar="NAME", help="of a workbook")
    table.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    graph = command.add_argument_group("for a graph file")
    graph.add_argument("--layout", choices=LAYOUTS, help="how a table holds the edges")
    graph.add_argument(
        "--bipartite",
        action=argparse.BooleanOptionalAction,
        help="whether sources and targets are different kinds of node",
    )
    graph.add_argument("--nodes", metavar="FILE", help="a node table")
    graph.add_argument(
        "--directed", action=argparse.BooleanOptionalAction, help="default: as the file says"
    )
    graph.add_argument(
        "--features", nargs="+", default=(), metavar="COLUMN", help="default: structural"
    )
    graph.add_argument("--weights", action="store_true", help="use edge weights as a feature")


def _predict_options(predict: argparse.ArgumentParser) -> None:
    _source_options(predict)
    predict.add_argument("--model", default="esol-gatv2", help="a shipped name or a file")
    predict.add_argument(
        "--out", metavar="FILE", help=".csv, .tsv, .xlsx or .json; default: CSV on stdout"
    )
    predict.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")


def _train_options(train: argparse.ArgumentParser) -> None:
    _source_options(train)
    train.add_argument("--scorer", help=", ".join(SCORERS))
    train.add_argument("--recipe", help=", ".join(RECIPES))
    train.add_argument("--seed", type=int, default=0)
    for name, setting in SETTINGS.items():
        kind = int if setting.whole else float
        train.add_argument(
            f"--{name.replace('_', '-')}", type=kind, metavar="N", help=setting.meaning
        )
    train.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    train.add_argument(
        "--target",
        action="append",
        help="a column, or crippen, gasteiger or communities; may be repeated",
    )
    train.add_argument(
        "--kind", choices=("regression", "classes", "log", "linear"), help="default: by the values"
    )
    train.add_argument("--split", help="public, full, random or scaffold, where the data has it")
    train.add_argument(
        "--out", metavar="FILE", help=".safetensors; default: a new file in your data folder"
    )
    train.add_argument("--json", action="store_true", help="print the metrics as JSON")


def _draw_options(draw: argparse.ArgumentParser) -> None:
    _source_options(draw, about="a data set name, a file, a SMILES string or a .gatviz record")
    draw.add_argument(
        "--out", metavar="FILE", required=True, help="ending in .html, .svg, .png or .csv"
    )
    draw.add_argument("--model", help="a shipped name or a file; default: the shipped GATv2")
    draw.add_argument("--node", help="a number or a name; default: one with sharp attention")
    draw.add_argument("--graph", type=int, help="which of many graphs or molecules, from 0")
    draw.add_argument("--layer", type=int)
    draw.add_argument("--head", type=_head, help="a number, mean or all")
    draw.add_argument("--beside", help="the right panel: gcn, difference, contribution or flow")
    draw.add_argument("--changes", nargs="+", default=(), metavar="CHANGE", help="such as edge.3.7")
    draw.add_argument("--hops", type=int, default=1, choices=(1, 2))
    draw.add_argument("--device", default="auto", help="auto, cpu, cuda or cuda:N")


def _head(text: str) -> int | str:
    return int(text) if text.removeprefix("-").isdecimal() else text
