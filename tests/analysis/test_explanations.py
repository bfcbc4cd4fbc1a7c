"""Flow round skip connections, and the test of explanations under changes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
import torch_geometric.nn as G
from scipy.stats import ttest_rel
from torch_geometric.data import Data

import gatviz
from gatviz import GatvizError, analysis
from gatviz.analysis.attribution import gradients
from gatviz.analysis.attribution.sample import sample_of
from gatviz.analysis.evaluation.faithfulness import paired_lead
from gatviz.analysis.statistics.flow import edge_flows
from gatviz.render.charts.faithfulness import faithfulness_chart
from tests import zoo
from tests.graphs import awkward_graph, dense, small_model


@pytest.fixture(autouse=True)
def short_explanations(monkeypatch):
    monkeypatch.setattr(gradients, "PATH_STEPS", 2)
    monkeypatch.setattr(gradients, "EXPLAINER_EPOCHS", 2)


def graph(seed=0, nodes=9):
    generator = torch.Generator().manual_seed(seed)
    joined = (torch.rand(nodes, nodes, generator=generator) < 0.7).triu(1)
    joined[0, 1] = joined[0, 2] = True
    return Data(torch.randn(nodes, 4, generator=generator), (joined | joined.T).nonzero().T)


class SkipsTheFirst(zoo.Net):
    def forward(self, x, edge_index):
        out = self.b((x + self.a(x, edge_index)).tanh(), edge_index)
        return (out.sum(0, keepdim=True) if self.pooled else out).log_softmax(1)


def own(pooled=False, **options):
    torch.manual_seed(0)
    model = SkipsTheFirst(a=G.GATv2Conv(4, 2, 2, **options), b=G.GATv2Conv(4, 3, **options))
    model.pooled = pooled
    return model


def check_rollout(attention, node, skips):
    size = attention.num_nodes
    for uniform in (False, True):
        reach = np.full(size, 1 / size) if node is None else np.eye(size)[node]
        expected, found = np.zeros((2, size, size))
        for layer, skip in zip(attention.layers[::-1], skips[::-1], strict=True):
            a = dense(layer, size).double().mean(2).numpy()
            if uniform:
                a[layer.receivers, layer.senders] = 1
            a = a / a.sum(1, keepdims=True).clip(1e-30) + skip * np.eye(size)
            a /= a.sum(1, keepdims=True).clip(1e-30)
            expected, reach = expected + reach[:, None] * a, reach @ a
        senders, receivers, flows = edge_flows(attention, node, uniform)
        found[receivers, senders] = flows
        np.testing.assert_allclose(found, expected, atol=1e-7)


@pytest.mark.parametrize("changes", [[], ["edge.7.7", "head.1.0", "head.1.1", "head.1.2"]])
@pytest.mark.parametrize(("level", "node"), [("node", 7), ("graph", None)])
def test_flow_goes_round_each_layer_as_rollout_does(level, node, changes):
    data = awkward_graph("undirected", 3, nodes=30)
    model = small_model(data, "gatv2", level, layers=3, residual=True, readout="linear")
    attention = gatviz.record(model, data, changes=changes)
    check_rollout(attention, node, [True] * 3)
    table = analysis.flow(attention, node)
    assert table.flow.sum() == pytest.approx(3)
    assert "self-loop" in table.attrs["note"]


def test_no_flow_starts_from_a_node_that_the_sum_leaves_out():
    model = small_model(graph(), "gatv2", "graph", residual=True)
    table = analysis.flow(gatviz.record(model, graph(), changes=["node.2"]))
    assert 2 not in {*table.sender, *table.receiver}
    assert table.flow.sum() == pytest.approx(2)


def test_flow_goes_round_only_the_layers_that_a_users_model_skips():
    check_rollout(gatviz.record(own(add_self_loops=False), graph()), 3, [True, False])


@pytest.mark.parametrize("level", ["node", "graph"])
@pytest.mark.parametrize("ours", [True, False])
def test_effects_and_masks_start_from_the_changed_model(level, ours):
    graphs, changes = [graph(0), graph(1)], ["edge.0.1", "node.2", "uniform.1", "head.0.1"]
    model = small_model(graphs, "gatv2", level) if ours else own(level == "graph")

    def output(*more):
        record = gatviz.record(model, graphs, graph=1, changes=[*changes, *more])
        return record, record.outputs[0]

    attention, before = output()
    (found,) = sample_of(attention, np.array([0]), 1)
    assert not {2, 1 if level == "node" else 2} & set(found.candidates)
    removal = "edge.0.{}" if level == "node" else "node.{}"
    falls = [(before - output(removal.format(k))[1]) @ found.direction for k in found.candidates]
    np.testing.assert_allclose(found.effects(), falls, atol=1e-4)
    parts = found.contributions
    assert parts.amounts.sum() + parts.rest == pytest.approx(before @ found.direction, abs=1e-4)
    (masked,) = attention.adapter.masked([found.case], found.changes)
    np.testing.assert_allclose(masked(masked.full_masks()).detach()[0], before, atol=1e-4)


def test_removals_give_the_table_of_the_smaller_graph():
    data = graph()
    model = small_model(data, "gatv2")
    smaller = Data(data.x, data.edge_index[:, (data.edge_index != 2).all(0)])
    records = gatviz.record(model, data, changes=["node.2"]), gatviz.record(model, smaller)
    pd.testing.assert_frame_equal(*(analysis.faithfulness(r, 5) for r in records), atol=1e-5)


def test_attention_forced_uniform_has_no_lead_over_uniform():
    attention = gatviz.record(own(), graph(), changes=["uniform.0", "uniform.1"])
    table = analysis.faithfulness(attention, 4).set_index("method")
    assert table.agreement["flow"] == table.agreement["uniform flow"]
    assert not table.beats_controls[["raw attention", "flow"]].any()


def test_only_held_out_examples_are_used_or_it_says_so():
    data = graph()
    table = analysis.faithfulness(gatviz.record(own(), data), 3)
    assert not table.attrs["held_out"]
    assert "None is known to be held out" in table.attrs["sample"]
    nodes = torch.arange(9)
    data.update({"y": nodes % 3, "train_mask": nodes < 5, "val_mask": nodes >= 5})
    assert analysis.faithfulness(gatviz.record(own(), data)).examples[0] <= 4
    data.val_mask, data.test_mask = (nodes >= 5) & (nodes <= 6), nodes > 6
    attention = gatviz.record(own(), data)
    assert analysis.faithfulness(attention).attrs["sample"] == (
        "For 2 held-out predictions, up to 12 edges into each node were removed, one at a time."
    )
    trained_on = replace(attention, nodes=attention.nodes[:5], outputs=attention.outputs[:5])
    with pytest.raises(GatvizError, match="no example of the test set"):
        analysis.faithfulness(trained_on)


def test_the_lead_is_paired_and_over_the_stronger_control():
    uniform, noise, chance = np.random.default_rng(0).normal(size=(3, 40))
    table = pd.DataFrame({"uniform flow": 0.5 + 0.3 * uniform, "random": 0.1 * chance})
    table["flow"] = table["uniform flow"] + 0.03 + 0.01 * noise
    expected = ttest_rel(table.flow, table["uniform flow"]).confidence_interval()
    lead, low, high, rival = paired_lead(table, "flow")
    assert (lead, low, high) == pytest.approx((np.mean(expected), *expected))
    assert low > 0 and rival == "uniform flow"


def test_the_chart_draws_the_leads_interval():
    table = analysis.faithfulness(gatviz.record(own(), graph()), 4)
    drawn = {
        name.lower(): (x - below, x + above)
        for t in faithfulness_chart(table).select_traces(col=1)
        for name, x, below, above in zip(
            t.y, t.x, t.error_x.arrayminus, t.error_x.array, strict=True
        )
    }
    for row in table[~table.control].itertuples():
        assert drawn[row.method.lower()] == pytest.approx((row.lead_low, row.lead_high))
