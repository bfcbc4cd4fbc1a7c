"""What recording a user's own model costs, as a multiple of its forward pass.

python -m benchmarks.recording [--device cuda] [--repeats N]
"""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator

import torch
from torch import nn
from torch_geometric.data import Data
from torch_geometric.nn.models import GAT

import gatviz

LIMIT = 3


def cora() -> Data:
    data = gatviz.load_dataset("cora")
    edges = data.graph.edge_index
    return Data(data.graph.features.to_dense(), edges[:, edges[0] != edges[1]], y=data.labels)


def random_graph(nodes: int = 100_000, edges: int = 1_000_000) -> Data:
    """Its edges are in no order, which is the slow case."""
    x, y = torch.randn(nodes, 64), torch.randint(7, (nodes,))
    return Data(x, torch.randint(nodes, (2, edges)), y=y)


def workloads() -> Iterator[tuple[str, nn.Module, Data]]:
    """Two layers, with 8 heads of 8 channels in the first, as in the GAT paper."""
    torch.manual_seed(0)
    for title, data in (("Cora", cora()), ("A million edges", random_graph())):
        for v2 in (False, True):
            model = GAT(data.num_features, 64, 2, 7, v2=v2, heads=8).eval()
            yield f"{title}, {'GATv2' if v2 else 'GAT'}", model, data


def seconds(work: Callable[[], object], device: str) -> float:
    start = time.perf_counter()
    work()
    if device != "cpu":
        torch.accelerator.synchronize()
    return time.perf_counter() - start


@torch.no_grad()
def medians(model: nn.Module, data: Data, device: str, repeats: int) -> tuple[float, float]:
    """Forward passes and recordings take turns, so that both meet the same machine."""
    model, data = model.to(device), data.to(device)
    works = (lambda: model(data.x, data.edge_index), lambda: gatviz.record(model, data))
    _, *rounds = [[seconds(work, device) for work in works] for _ in range(repeats + 1)]
    forward, recording = map(statistics.median, zip(*rounds, strict=True))
    return forward, recording


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    print(f"| Graph and model | Forward, ms | Recording, ms | Ratio (at most {LIMIT}) |")
    print("|---|---|---|---|")
    for title, model, data in workloads():
        forward, recording = medians(model, data, options.device, options.repeats)
        cells = f"{1000 * forward:,.1f} | {1000 * recording:,.1f} | {recording / forward:.2f}"
        print(f"| {title} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
