"""The same attention gives the same record and what-ifs, however it is written."""

import contextlib

import numpy as np
import pytest
import torch
from pandas.testing import assert_frame_equal
from torch_geometric.data import Data
from torch_geometric.utils import add_self_loops, coalesce, remove_self_loops

import gatviz
from tests.capture import styles
from tests.capture.oracles import assert_layers, calls_of
from tests.zoo import Two

every_style = pytest.mark.parametrize("style", styles.SPARSE + styles.DENSE)


def case(style, nodes=11, features=5, heads=2, channels=3):
    """A directed graph, whose edges are in no order."""
    torch.manual_seed(0)
    edges = coalesce(remove_self_loops(torch.randint(nodes, (2, 2 * nodes)))[0])
    edges = add_self_loops(edges, num_nodes=nodes)[0]
    data = Data(torch.randn(nodes, features), edges[:, torch.randperm(edges.shape[1])])
    first = styles.Layer(style, features, heads, channels)
    return Two(a=first, b=styles.Layer(style, heads * channels, heads, channels)), data


def formulas(model, data):
    calls = calls_of(model, lambda: model(data.x, data.edge_index), styles.Layer)
    return [layer.formula(*args) for layer, args, _ in calls]


@every_style
def test_it_is_recorded_whole(style):
    model, data = case(style)
    attention = gatviz.record(model, data, returns="values")
    assert_layers(attention, formulas(model, data))
    np.testing.assert_array_equal(attention.outputs, model(data.x, data.edge_index).detach())
    assert not attention.notes


@every_style
@pytest.mark.parametrize("size", ["features", "heads", "channels"])
def test_a_size_that_equals_the_number_of_nodes_misleads_nothing(style, size):
    model, data = case(style, nodes=7, **{size: 7})
    try:
        attention = gatviz.record(model, data, returns="embeddings")
    except gatviz.GatvizError as error:
        assert style in styles.DENSE and "Left out" in str(error)
    else:
        assert_layers(attention, formulas(model, data))


@every_style
def test_forcing_uniform_equals_equal_scores(style):
    model, data = case(style)
    forced = gatviz.record(model, data, returns="values", changes=["uniform.0", "uniform.1"])
    for layer in (model.a, model.b):
        layer.halves.data.zero_()
    assert_layers(forced, formulas(model, data))
    np.testing.assert_allclose(forced.outputs, model(data.x, data.edge_index).detach(), atol=1e-5)


@pytest.mark.parametrize(
    "style", [styles.divided_late, styles.in_an_autograd_function, styles.dense_divided_late]
)
def test_gradients_pass_a_late_division(style):
    found, expected = (
        gatviz.analysis.contributions(gatviz.record(*case(each), returns="logits"), 3)
        for each in (style, styles.with_pyg_softmax)
    )
    assert_frame_equal(found, expected, atol=1e-4)


@pytest.mark.parametrize("style", [styles.divided_late, styles.dense_by_bmm, styles.fused])
def test_no_tensor_is_made_on_the_default_device(style):
    model, data = case(style)
    with torch.device("meta"):
        attention = gatviz.record(model, data)
    assert_layers(attention, formulas(model, data))


def test_tiny_graphs_where_every_size_may_coincide_are_right_or_refused():
    generator, recorded = np.random.default_rng(0), 0
    for style in (styles.SPARSE + styles.DENSE) * 3:
        model, data = case(style, *generator.integers(2, 5, 4).tolist())
        with contextlib.suppress(gatviz.GatvizError):
            assert_layers(gatviz.record(model, data, returns="embeddings"), formulas(model, data))
            recorded += 1
    assert recorded >= 3 * len(styles.SPARSE + styles.DENSE) - 6
