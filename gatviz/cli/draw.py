"""`gatviz draw`"""

import sys
from argparse import Namespace
from pathlib import Path

from gatviz.analysis.overview import showcase_node
from gatviz.attention.capture import record, record_around
from gatviz.catalogue.datasets import base_name
from gatviz.catalogue.shipped import SHIPPED
from gatviz.cli.source import open_source
from gatviz.config import twin_basis
from gatviz.data.dataset import Dataset
from gatviz.errors import GatvizError
from gatviz.nn.model import Model
from gatviz.paths import atomic_write
from gatviz.scene.naming import Naming
from gatviz.training.checkpoints import load_model
from gatviz.views.figure import draw


def run(options: Namespace) -> None:
    data = open_source(options.source)
    model = load_model(options.model or _default_model(data), options.device)
    graph = options.graph or 0
    naming = Naming(data, graph)
    if options.graph is None and len(data) > 1:
        print(f"This is graph 0 of {len(data):,}. Choose another with --graph.", file=sys.stderr)
    node = None if options.node is None else naming.find(options.node)
    if Path(options.out).suffix.lower() == ".csv":
        _write_table(model, data, graph, node, options)
    else:
        twin = _shipped_twin(model, options.device)
        node = showcase_node(model, twin, data, graph) if node is None else node
        beside = record_around(twin, data, node, graph) if twin else None
        view = {"layer": options.layer, "head": options.head, "hops": options.hops}
        draw(record_around(model, data, node, graph), node, twin=beside, **view).save(options.out)
    print(f"Wrote {options.out}", file=sys.stderr)


def _write_table(
    model: Model, data: Dataset, graph: int, node: int | None, options: Namespace
) -> None:
    """The whole graph, or a node's receptive field; every layer and head, or those named."""
    frame = record(model, data, graph=graph, nodes=None if node is None else [node]).to_frame()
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
        frame.to_csv(scratch, index=False)


def _default_model(data: Dataset) -> str:
    for dataset in ("esol",) if data.molecules else (data.name, base_name(data.name)):
        if f"{dataset}-gatv2" in SHIPPED:
            return f"{dataset}-gatv2"
    raise GatvizError(
        f"No model is shipped for {data.name}. Make one with gatviz train, and pass --model."
    )


def _shipped_twin(model: Model, device: str) -> Model | None:
    for name, row in SHIPPED.items():
        if row == (model.provenance.dataset, "gcn", model.provenance.recipe):
            twin = load_model(name, device)
            bases = {twin_basis(each.config, each.provenance) for each in (model, twin)}
            return twin if len(bases) == 1 else None
    return None
