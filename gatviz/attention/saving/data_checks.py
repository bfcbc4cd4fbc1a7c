"""Whether the parts of a record's data set fit one another."""

import numpy as np

from gatviz.attention.saving.requirements import check_array, check_indices, check_offsets, require
from gatviz.core.edges import Edges, SparseRows
from gatviz.core.graph import Graph
from gatviz.core.objectives import CLASSES, NO_CLASS
from gatviz.data.dataset import Dataset
from gatviz.data.pyg.typed_graphs import TypedGraphs

# Of a molecule's atom, and of any node. Sparse features are made dense, some rows at a time.
MAX_ATOM_FEATURES, MAX_FEATURES = 1000, 10_000_000


def check_data(data: Dataset) -> None:
    _check_graph(data.graph)
    if data.held is not None:
        check_indices(data.held, len(data), "the graphs that it holds", rising=True)
    if (weights := data.source.edge_weights) is not None:
        check_array(weights, "f", (len(data.graph.edges),), "the file's edge weights")
    _check_labels(data)
    _check_domain(data)
    if data.molecules or data.domain.drawn_whole:
        _check_molecules(data)


def _check_graph(graph: Graph) -> None:
    _check_edges(graph.edges, "the graph's")
    nodes, edges, features = graph.num_nodes, len(graph.edges), graph.features
    require(graph.edges.num_senders == nodes, "the graph has two numbers of nodes")
    check_offsets(graph.ptr, nodes, "the graphs' first nodes")
    if graph.num_graphs > 1:
        ends = graph.graph_of(graph.edge_index)
        require(ends[0].equal(ends[1]), "an edge joins two graphs")
    if isinstance(features, SparseRows):
        _check_edges(features.pattern, "the features'")
        check_array(features.entries, "f", (len(features.pattern),), "the features")
        fits = features.shape[0] == nodes and 0 <= features.shape[1] <= MAX_FEATURES
        require(fits, "the features have another shape than the graph")
    else:
        check_array(features, "f", (nodes, None), "the features")
    parts = (
        (graph.gcn, "f", (edges,), "GCN's weights"),
        (graph.edge_features, "f", (edges, None), "the edges' features"),
        (graph.planted, "b", (edges,), "the planted edges"),
        (graph.filler, "b", (edges,), "the pairs that are no edge"),
        (graph.left_out, "i", (nodes,), "the edges left out"),
    )
    for array, kinds, shape, what in parts:
        if array is not None:
            check_array(array, kinds, shape, what)


def _check_edges(edges: Edges, whose: str) -> None:
    check_indices(edges.senders, edges.num_senders, f"{whose} senders")
    check_offsets(edges.offsets, len(edges), f"{whose} offsets")
    in_order = (edges.senders.diff() > 0) | (edges.receivers.diff() > 0)
    require(in_order.all(), f"{whose} edges are out of order")


def _check_labels(data: Dataset) -> None:
    task = data.task
    if task is None:
        require(data.labels is None and data.bounds is None, "it has labels, but no task")
    count = task.level.num_examples(data.graph) if task else max(data.graph.num_nodes, len(data))
    for split in data.splits.values():
        for part in split:
            check_indices(part, count, "a split's examples")
    if task is None or data.labels is None:
        return
    width = len(task.outputs)
    require(task.objective.predicts and width, "it has labels, but nothing to predict")
    if task.objective == CLASSES:
        require(data.bounds is None, "classes have no bounds")
        check_indices(data.labels, width, "the labels", count, lowest=NO_CLASS)
    else:
        check_array(data.labels, "f", (count, width), "the labels")
    if data.bounds is not None:
        check_array(data.bounds, "f", (count, width, 2), "the labels' bounds")


def _check_domain(data: Dataset) -> None:
    domain, nodes = data.domain, data.graph.num_nodes
    require(len(domain.node_names) in (0, nodes), "it has another number of names than of nodes")
    require(len(domain.graph_names) in (0, len(data)), "it has more or fewer names than graphs")
    if domain.vocabulary and isinstance(features := data.graph.features, SparseRows):
        check_indices(features.pattern.senders, len(domain.vocabulary), "the nodes' words")
    if isinstance(domain, TypedGraphs):
        check_indices(domain.types, len(domain.node_types), "the nodes' types", nodes, narrow=True)
        check_array(domain.numbers, "i", (nodes,), "the typed nodes' numbers")


def _check_molecules(data: Dataset) -> None:
    molecules, sizes = data.molecules, np.diff(data.graph.ptr.numpy())
    require(len(molecules) == len(data), "it has another number of molecules than of graphs")
    require(data.graph.features.shape[1] <= MAX_ATOM_FEATURES, "its atoms have too many features")
    for graph in range(len(data)) if data.held is None else data.held.tolist():
        fits = molecules[graph] is not None and molecules[graph].GetNumAtoms() == sizes[graph]
        require(fits, f"molecule {graph} has another number of atoms than its graph")
