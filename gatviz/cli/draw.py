"""`gatviz draw`"""

import sys
from argparse import Namespace

import numpy as np

from gatviz.analysis.statistics.rules import HeadRules, rules_of
from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.adapters.record_adapter import RecordAdapter
from gatviz.attention.record_file import SUFFIX, load_record
from gatviz.attention.recording import survey_with
from gatviz.catalogue.datasets import base_name
from gatviz.catalogue.shipped import SHIPPED
from gatviz.cli.destination import checked_out
from gatviz.cli.source import open_source
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import as_changes
from gatviz.core.paths import atomic_write
from gatviz.data.dataset import Dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.data.naming import Naming
from gatviz.explorer.explorer import Explorer
from gatviz.explorer.view_state import ViewState
from gatviz.render.figure import ENDINGS
from gatviz.render.spreadsheet import table_bytes
from gatviz.training.checkpoints import load_model
from gatviz.training.twins import shipped_twin


def run(options: Namespace) -> None:
    out = checked_out(options, ENDINGS)
    saved = options.source.lower().endswith(SUFFIX)
    main, twin, first = _from_record(options) if saved else _from_model(options)
    data, graph = main.data, first if options.graph is None else options.graph
    naming = Naming(data, graph)
    if options.graph is None and len(data) > 1:
        advice = "" if saved else " Choose another with --graph."
        print(f"This is graph {graph} of {len(data):,}.{advice}", file=sys.stderr)
    node = None if options.node is None else naming.find(options.node)
    if out.suffix.lower() == ".csv":
        _write_table(main, graph, node, options)
    else:
        view = ViewState(
            graph,
            node,
            options.layer,
            options.head,
            right=options.beside,
            hops=options.hops,
            changes=as_changes(options.changes),
        )
        Explorer(main, twin, state=view, rules=_rules(main)).figure().save(options.out)
    print(f"Wrote {options.out}", file=sys.stderr)


def _rules(adapter: Adapter) -> HeadRules | None:
    """A survey that fails must not cost the picture."""
    if isinstance(adapter, RecordAdapter):
        return rules_of(adapter.attention)
    try:
        return rules_of(survey_with(adapter))
    except GatvizError:
        return None


def _from_model(options: Namespace) -> tuple[Adapter, Adapter | None, int]:
    """The model, its twin, and the graph to draw unless another is named."""
    data = open_source(options)
    model = load_model(options.model or _default_model(data), options.device)
    read, data = data, as_model_sees(data, model.config.schema)
    for note in data.notes:
        if note not in read.notes:
            print(note, file=sys.stderr)
    if data.file:
        from gatviz.data.targets.choose import labelled_for

        data = labelled_for(data, model.config.task)
    name = shipped_twin(model)
    twin = GatvizAdapter(load_model(name, options.device), data) if name else None
    return GatvizAdapter(model, data), twin, 0


def _from_record(options: Namespace) -> tuple[Adapter, None, int]:
    if options.model:
        raise GatvizError("A record holds one model's attention already, so leave out --model.")
    saved = load_record(options.source)
    return RecordAdapter(saved), None, int(saved.graphs[0])


def _write_table(adapter: Adapter, graph: int, node: int | None, options: Namespace) -> None:
    """The whole graph, or a node's receptive field; every layer and head, or those named."""
    nodes = None if node is None else np.array([node])
    frame = adapter.run(graph, nodes, as_changes(options.changes)).to_frame()
    for column in ("layer", "head"):
        wanted = getattr(options, column)
        if wanted is None or wanted == "all":
            continue
        if wanted not in frame[column].unique().tolist():
            raise GatvizError(
                f"There is no {column} {wanted}. Choose from 0 to {frame[column].max()}."
            )
        frame = frame[frame[column] == wanted]
    with atomic_write(options.out) as scratch:
        scratch.write_bytes(table_bytes(frame, ".csv"))


def _default_model(data: Dataset) -> str:
    for dataset in (data.domain.default_benchmark or data.name, base_name(data.name)):
        if f"{dataset}-gatv2" in SHIPPED:
            return f"{dataset}-gatv2"
    raise GatvizError(
        f"No model is shipped for {data.name}. Make one with gatviz train, and pass --model."
    )
