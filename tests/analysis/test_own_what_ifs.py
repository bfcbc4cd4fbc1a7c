"""What-ifs on users' own models, against the same models on graphs or weights edited by hand."""

import copy

import numpy as np
import pytest
import torch
import torch_geometric.nn as G
from torch_geometric.data import Batch, Data
from torch_geometric.utils import degree, softmax, to_dense_adj, to_torch_csr_tensor

import gatviz
from gatviz import Change, GatvizError, analysis
from gatviz.attention.adapters.masked import Case
from tests import zoo

pytest.importorskip("rdkit")


def assert_outputs(record, expected):
    np.testing.assert_allclose(record.outputs, expected.detach(), atol=2e-5)


def kept(edge_index, change):
    ends = torch.isin(edge_index, torch.tensor(Change.parse(change).numbers))
    between = edge_index[0] != edge_index[1]
    return ~((ends.all(0) if change.startswith("edge") else ends.any(0)) & between)


def ways(args, arguments_of):
    return [{}, {"args": args}, {"call": lambda model, data: model(*arguments_of(data))}]


@pytest.mark.parametrize("change", ["edge.0.2", "node.2"])
@pytest.mark.parametrize("name", ["edge_attr_model", "gcn_then_gat", "rgat", "graphormer_mha"])
def test_a_removal_is_the_model_on_the_edited_graph(name, change):
    model, data, args = zoo.ZOO[name]()
    if (name, change) == ("graphormer_mha", "node.2"):
        # Attention over all pairs must also stop hearing it.
        edges = data.edge_index[:, kept(data.edge_index, change)]
        bias = model.bias(to_dense_adj(edges)[0].long()).permute(2, 0, 1).clone()
        others = torch.arange(34) != 2
        bias[:, others, 2] = bias[:, 2, others] = -torch.inf
        expected = model.out(model.mha(data.x, data.x, data.x, attn_mask=bias)[0])
    else:
        mask = kept(data.edge_index, change)
        expected = model.eval()(data.x, data.edge_index[:, mask], *(a[mask] for a in args[2:]))
    names = [key for arg in args for key, value in data.items() if value is arg]
    for way in ways(args, lambda given: [given[key] for key in names]):
        assert_outputs(gatviz.record(model, data, changes=change, **way), expected)


@pytest.mark.parametrize("change", ["edge.0.2", "node.2"])
def test_a_removal_from_a_matrix(change):
    edges = zoo.karate().edge_index
    edges = edges[:, kept(edges, change)]
    model, data, args = zoo.ZOO["csr_adjacency"]()
    expected = model(data.x, to_torch_csr_tensor(edges.flip(0), size=(34, 34)))
    for way in ways(args, lambda given: (given.x, given.adj_t)):
        assert_outputs(gatviz.record(model, data, changes=change, **way), expected)
    model, data, args = zoo.ZOO["dense_pygat"]()
    expected = model(data.x, to_dense_adj(edges, max_num_nodes=34)[0] + torch.eye(34))
    for way in ({"args": args}, {"call": lambda model, _: model(*args)}):
        assert_outputs(gatviz.record(model, data, changes=change, **way), expected)


def test_sampled_nodes_are_removed_by_their_own_numbers():
    model, data, _ = zoo.ZOO["products_neighborloader"]()
    mask = kept(data.n_id[data.edge_index], "edge.5.16")
    assert not mask.all()
    expected = model(data.x, data.edge_index[:, mask])[data.n_id.argsort()]
    assert_outputs(gatviz.record(model, data, changes="edge.5.16"), expected)


def test_a_removal_reaches_every_bipartite_layer():
    model, data, (x, adjs) = zoo.ZOO["products_bipartite"]()
    fewer = [(edges[:, kept(edges, "edge.2.0")], None, size) for edges, _, size in adjs]
    record = gatviz.record(model, data, args=(x, adjs), changes="edge.2.0")
    np.testing.assert_allclose(record.outputs[:2], model(x, fewer).detach(), atol=1e-5)
    with pytest.raises(GatvizError, match="no prediction for 9"):
        analysis.what_if(record, "uniform.0", 9)


@pytest.mark.parametrize("name", ["to_hetero_gat", "hgt"])
def test_typed_nodes_are_removed_by_type(name):
    model, data, args = zoo.ZOO[name]()
    edges, writes = dict(args[1]), ("author", "writes", "paper")
    author, paper = edges[writes][:, 0].tolist()
    edges[writes] = edges[writes][:, 1:]
    edges["paper", "by", "author"] = edges[writes].flip(0)
    expected = model(args[0], edges)["paper"].detach()
    change = Change.remove_edge(("author", author), ("paper", paper))
    told = {"returns": "values", "call": lambda m, d: m(d.x_dict, d.edge_index_dict)["paper"]}
    for way in [{}, {"args": args}] if name == "to_hetero_gat" else [told]:
        record = gatviz.record(model, data, changes=change, **way)
        np.testing.assert_allclose(record.outputs[:20], expected, atol=1e-5)


@pytest.mark.parametrize(
    "name", ["graph_classifier", "attention_readout", "attentive_fp", "gps_gat"]
)
def test_a_node_leaves_a_pooled_graph(name):
    model, graphs, args = zoo.ZOO[name]()
    smaller = Batch.from_data_list([graphs[0].subgraph(torch.arange(graphs[0].num_nodes) != 4)])

    def arguments_of(data):
        edge_attr = [data.edge_attr] * (len(args) == 4)
        return [data] if len(args) == 1 else [data.x, data.edge_index, *edge_attr, data.batch]

    expected = model.eval()(*arguments_of(smaller))
    for way in ways(args, arguments_of):
        assert_outputs(gatviz.record(model, graphs, changes="node.4", **way), expected)
    with pytest.raises(GatvizError, match="remov"):
        gatviz.record(model, graphs, changes="node.4", call=lambda model, _: model(*args))


class Replaced(G.GATConv):
    replace = None

    def edge_update(self, alpha_j, alpha_i, edge_attr, index, ptr, dim_size):
        alpha = super().edge_update(alpha_j, alpha_i, edge_attr, index, ptr, dim_size)
        return alpha if self.replace is None else self.replace(alpha, index)


def uniform(alpha, index):
    return softmax(0 * alpha, index)


def without_head_1(alpha, index):
    return alpha * torch.tensor([1.0, 0, 1])


@pytest.mark.parametrize(
    "changes", [["head.0.1"], ["uniform.0"], ["gcn.0"], ["edge.0.2", "gcn.0", "head.0.1"]]
)
def test_weights_are_replaced_as_in_a_subclass(changes):
    model, data, args = zoo.plain(zoo.Two(a=Replaced(8, 4, 3), b=G.GATConv(12, 4)))
    edges = data.edge_index
    edges = edges[:, kept(edges, "edge.0.2")] if "edge.0.2" in changes else edges
    looped = torch.cat([edges, torch.arange(34).repeat(2, 1)], 1)
    gcn = degree(looped[1])[looped].prod(0).rsqrt()[:, None]

    def replace(alpha, index):
        alpha = uniform(alpha, index) if "uniform.0" in changes else alpha
        alpha = gcn.expand_as(alpha) if "gcn.0" in changes else alpha
        return without_head_1(alpha, index) if "head.0.1" in changes else alpha

    edited = copy.deepcopy(model)
    edited.a.replace = replace
    for way in ways(args, lambda given: (given.x, given.edge_index)):
        record = gatviz.record(model, data, changes=changes, **way)
        assert_outputs(record, edited(data.x, edges))
    assert (record.layers[0].weights[:, 1] == 0).all() == ("head.0.1" in changes)


@pytest.mark.parametrize(
    ("name", "scorers"),
    [
        ("csr_adjacency", ("att_",)),
        ("to_hetero_gat", ("att_",)),
        ("dense_gatconv", ("att_",)),
        ("dense_pygat", (".l.", ".r.")),
        ("scatter_gat", (".l.", ".r.")),
        ("products_bipartite", ("att_",)),
        ("rgat", ("q", "k")),
    ],
)
def test_uniform_is_the_model_with_no_scores(name, scorers):
    model, data, args = zoo.ZOO[name]()
    layers = len(gatviz.record(model, data, args=args).layers)
    forced = gatviz.record(model, data, args=args, changes=[f"uniform.{k}" for k in range(layers)])
    with torch.no_grad():
        for title, parameter in model.named_parameters():
            parameter *= not any(word in title for word in scorers)
    flat = gatviz.record(model, data, args=args)
    np.testing.assert_allclose(forced.outputs, flat.outputs, atol=1e-5)
    assert analysis.flatness(flat).distance.max() < 1e-6
    assert analysis.heads(flat).entropy.to_numpy() == pytest.approx(1, abs=1e-4)


def test_a_mask_scales_its_edge_in_every_layer():
    model, data, args = zoo.plain(zoo.Two(a=Replaced(8, 4, 3), b=Replaced(12, 4)))
    case = Case(3, np.array([1, 7]), np.eye(4)[0])
    (masked,) = gatviz.record(model, data).adapter.masked([case])
    found = masked(torch.tensor([[0.5], [0.25]]))
    senders, receivers = torch.cat([data.edge_index, torch.arange(34).repeat(2, 1)], 1)
    scales = 1 - (receivers == 3) * (0.5 * (senders == 1) + 0.75 * (senders == 7))
    model.a.replace = model.b.replace = lambda alpha, _: alpha * scales[:, None]
    torch.testing.assert_close(found[0], model(*args)[3])


def test_a_head_of_a_matrix_is_switched_off():
    for name, silence in {
        "graphormer_mha": lambda model: model.mha.out_proj.weight[:, 4:].zero_(),
        "dense_pygat": lambda model: [each.zero_() for each in model.heads[1].w.parameters()],
    }.items():
        model, data, args = zoo.ZOO[name]()
        record = gatviz.record(model, data, args=args, changes="head.0.1")
        with torch.no_grad():
            silence(model)
        assert_outputs(record, model(*args))


def test_a_self_loop_that_a_layer_adds_is_removed():
    model, data, _ = zoo.plain(zoo.gat2())
    record = gatviz.record(model, data, changes="edge.3.3")
    model.a.add_self_loops = model.b.add_self_loops = False
    loops = torch.arange(34)[torch.arange(34) != 3].repeat(2, 1)
    assert_outputs(record, model(data.x, torch.cat([data.edge_index, loops], 1)))


@pytest.mark.parametrize("name", ["pyg_gat_example", "graphormer_mha", "dense_pygat"])
def test_a_missing_edge_changes_nothing_even_after_training(name):
    model, data, args = zoo.ZOO[name]()
    records = [gatviz.record(model, data, args=args, changes=c) for c in ([], ["uniform.0"])]
    zoo.fit(model, data, args, 2)
    for record in records:
        assert (analysis.what_if(record, "edge.0.33", 0).change == 0).all()
        assert (analysis.what_if(record, "head.0.0", 0).change != 0).any()


@pytest.mark.parametrize("name", ["gcn_then_gat", "graphormer_mha", "edge_attr_model"])
def test_edges_that_are_out_of_reach_are_refused(name):
    model, data, args = zoo.ZOO[name]()
    with pytest.raises(GatvizError, match="call="):
        gatviz.record(model, data, call=lambda model, _: model(*args), changes="edge.0.2")


def test_an_edge_is_removed_from_one_graph_of_a_survey():
    model, graphs, _ = zoo.ZOO["pyg_ppi_example"]()
    graphs = [Data(each.x, each.edge_index, y=each.y) for each in graphs[:2]]
    found = analysis.what_if(gatviz.survey(model, graphs), "edge.34.36", 34)
    edges = graphs[1].edge_index
    expected = model(graphs[1].x, edges[:, kept(edges, "edge.0.2")])[0].sigmoid()
    np.testing.assert_allclose(found.after, expected.detach(), atol=1e-5)


def test_an_edge_is_not_taken_out_of_a_blend_of_softmaxes():
    class Blend(zoo.Net):
        def forward(self, x, edge_index):
            senders, receivers = edge_index
            one, other = (softmax(score(x)[senders], receivers) for score in self.scores)
            messages = (0.7 * one + 0.3 * other) * self.out(x)[senders]
            return messages.new_zeros(len(x), 4).index_add(0, receivers, messages)

    data = zoo.karate()
    model = Blend(scores=[torch.nn.Linear(8, 1) for _ in "ab"], out=torch.nn.Linear(8, 4))
    fewer = data.edge_index[:, kept(data.edge_index, "edge.0.2")]
    assert_outputs(gatviz.record(model, data, changes=["edge.0.2"]), model(data.x, fewer))
    with pytest.raises(GatvizError, match="cannot be taken out"):
        gatviz.record(
            model, data, call=lambda m, _: m(data.x, data.edge_index), changes=["edge.0.2"]
        )
