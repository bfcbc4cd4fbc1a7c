"""A rival with no attention, quick enough to fit on demand.

A network trained with uniform weights cannot tell a node from its neighbours, so attention can beat
it without needing to choose. A linear model of a node's features and its neighbours' mean can tell.
"""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from gatviz.attention.record import Attention
from gatviz.core.edges import SparseRows
from gatviz.core.graph import Graph
from gatviz.data.held_out import known_split

MIN_LABELS, MAX_LABELS = 20, 2000
PENALTIES = (1.0, 0.1, 0.01)
MAX_STEPS = 40
RANDOM_FEATURES = 256


def linear_outputs(
    attention: Attention, examples: np.ndarray, nonlinear: bool = False
) -> torch.Tensor | None:
    """For these held-out nodes. None for whole graphs, or with nothing to learn from.

    If `nonlinear`, a fixed random hidden layer comes first. That is for dense features only.
    """
    data, task = attention.data, attention.config.task
    edited = any(change.removes for change in attention.changes)
    if task.level.pooled or edited or data.labels is None or not data.graph.features.shape[1]:
        return None
    split = known_split(data, attention.card)
    pool = split.train.numpy() if len(split.train) else np.setdiff1d(data.labelled(), split.test)
    if len(pool) < MIN_LABELS:
        return None
    train = np.random.default_rng(0).permutation(pool)[:MAX_LABELS]
    inputs = _inputs(data.graph, np.concatenate([train, examples]))
    if nonlinear and sparse.issparse(inputs):
        return None
    if nonlinear:
        inputs = np.hstack([*map(_random_layer, np.hsplit(inputs[:, :-1], 2)), inputs])
    model = _Linear(data.labels.numpy()[train], len(task.outputs), task.objective.has_units)
    fitted, checked = np.split(np.arange(len(train)), [len(train) * 4 // 5])

    def validation_loss(penalty: float) -> float:
        return model.loss(inputs[checked] @ model.fit(inputs, fitted, penalty), checked)[0]

    weights = model.fit(inputs, np.arange(len(train)), min(PENALTIES, key=validation_loss))
    return torch.from_numpy(inputs[len(train) :] @ weights * model.scale + model.centre)


class _Linear:
    """Softmax, logistic or least-squares regression. Labels that are NaN are left out."""

    def __init__(self, labels: np.ndarray, outputs: int, quantities: bool) -> None:
        self.classes, self.quantities = labels.dtype.kind == "i", quantities
        values = np.ma.masked_invalid(np.eye(outputs)[labels] if self.classes else labels)
        self.centre = values.mean(0).filled(0) if quantities else 0
        self.scale = np.maximum(values.std(0).filled(1), 1e-30) if quantities else 1
        self.targets = ((values - self.centre) / self.scale).filled(0)
        self.known = ~np.ma.getmaskarray(values)

    def loss(self, outputs: np.ndarray, rows: np.ndarray) -> tuple[float, np.ndarray]:
        """With its gradient in the outputs."""
        targets, known = self.targets[rows], self.known[rows]
        if self.classes:
            logs = log_softmax(outputs, 1)
            losses, guesses = -targets * logs, np.exp(logs)
        elif self.quantities:
            losses, guesses = (outputs - targets) ** 2 / 2, outputs
        else:
            losses, guesses = np.logaddexp(0, outputs) - targets * outputs, expit(outputs)
        return float((losses * known).sum()), (guesses - targets) * known

    def fit(self, inputs: Any, rows: np.ndarray, penalty: float) -> np.ndarray:
        seen, start = inputs[rows], np.zeros((inputs.shape[1], self.targets.shape[1]))

        def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self.loss(seen @ flat.reshape(start.shape), rows)
            return loss + penalty * (flat @ flat) / 2, (seen.T @ gradient).ravel() + penalty * flat

        options = {"maxiter": MAX_STEPS, "maxcor": 5}
        found = minimize(objective, start.ravel(), jac=True, method="L-BFGS-B", options=options)
        return np.asarray(found.x).reshape(start.shape)


def _inputs(graph: Graph, nodes: np.ndarray) -> Any:
    """Each node's features, its neighbours' mean and a constant. Sparse features stay sparse."""
    senders, receivers = graph.edge_index.numpy()
    between, size = (senders != receivers).astype(np.float32), (graph.num_nodes,) * 2
    heard = sparse.csr_array((between, (receivers, senders)), size)[nodes]
    mean = sparse.diags_array(1 / np.maximum(heard.sum(1), 1)) @ heard
    ones, features = np.ones((len(nodes), 1)), graph.features
    if isinstance(features, SparseRows):
        parts = (features.entries, features.pattern.senders, features.pattern.offsets)
        rows = sparse.csr_array(tuple(each.numpy() for each in parts), tuple(features.shape))
        both = sparse.hstack([rows[nodes], mean @ rows], "csr")
        length = np.sqrt(both.power(2).sum() / len(nodes))
        return sparse.hstack([both / (length or 1), ones], "csr")
    both = np.hstack([features.numpy()[nodes], mean @ features.numpy()])
    scales = np.maximum(both.std(0), 1e-12) * np.sqrt(both.shape[1])
    return np.hstack([(both - both.mean(0)) / scales, ones])


def _random_layer(inputs: np.ndarray) -> np.ndarray:
    weights = np.random.default_rng(0).normal(size=(inputs.shape[1], RANDOM_FEATURES))
    hidden = np.abs(inputs @ weights)
    return np.asarray((hidden - hidden.mean(0)) * 4 / np.sqrt(RANDOM_FEATURES))
