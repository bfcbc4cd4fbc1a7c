"""The paper's GAT, in gatviz and as in PyG's example, timed in turns within one run.

python -m benchmarks.training [--device cuda] [DATASET ...]

With no names it takes the citation graphs that need no download.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout, elu, normalize
from torch_geometric.nn import GATConv
from torch_geometric.utils import remove_self_loops

import gatviz
from gatviz.catalogue.datasets import dataset_row
from gatviz.data.dataset import Dataset
from gatviz.data.raw_files import is_ready
from gatviz.data.splits import get_split
from gatviz.devices import choose_device, describe_device
from gatviz.training.plan import Plan, make_plan
from gatviz.training.run import Run

ROUNDS, CALLS = 7, 10


class PygExample(nn.Module):
    """Two GATConv layers on dense features, trained on the whole graph with plain Adam."""

    def __init__(self, data: Dataset, plan: Plan, device: torch.device) -> None:
        super().__init__()
        assert data.labels is not None
        design, classes = plan.config.design, len(plan.config.task.outputs)
        self.x = normalize(data.graph.features.to_dense(), p=1).to(device)
        self.edges = remove_self_loops(data.graph.edge_index)[0].to(device)
        self.labels = data.labels.to(device)
        self.train_nodes, self.val_nodes, _ = (
            part.to(device) for part in get_split(data, plan.split)
        )
        self.first = GATConv(self.x.shape[1], design.channels, design.heads, dropout=0.6)
        self.last = GATConv(design.width, classes, design.output_heads, concat=False, dropout=0.6)
        self.to(device)
        self.optimiser = torch.optim.Adam(
            self.parameters(), plan.recipe.rate, weight_decay=plan.recipe.weight_decay
        )

    def forward(self) -> Tensor:
        hidden = elu(self.first(dropout(self.x, 0.6, self.training), self.edges))
        return self.last(dropout(hidden, 0.6, self.training), self.edges)

    def step(self) -> None:
        self.train()
        self.optimiser.zero_grad()
        cross_entropy(self()[self.train_nodes], self.labels[self.train_nodes]).backward()
        self.optimiser.step()

    def epoch(self) -> float:
        self.step()
        self.eval()
        with torch.no_grad():
            return float((self().argmax(1) == self.labels)[self.val_nodes].float().mean())


def median_times(work: list[Callable[[], object]], device: torch.device) -> list[float]:
    """Milliseconds a call. The first round warms up, and is left out."""
    times: list[list[float]] = [[] for _ in work]
    for _ in range(ROUNDS + 1):
        for call, own in zip(work, times, strict=True):
            start = time.perf_counter()
            for _ in range(CALLS):
                call()
            if device.type == "cuda":
                torch.cuda.synchronize(device)
            own.append(1000 * (time.perf_counter() - start) / CALLS)
    return [statistics.median(own[1:]) for own in times]


def compare(name: str, device: torch.device) -> None:
    data = gatviz.load_dataset(name)
    plan = make_plan(data, "gat", "paper", changes={"epochs": 100_000})
    theirs, ours = PygExample(data, plan, device), Run(data, plan, device)
    times = median_times([theirs.step, ours.train_epoch, theirs.epoch, iter(ours).__next__], device)
    for work, (slow, quick) in {"step": times[:2], "epoch": times[2:]}.items():
        label = f"{dataset_row(name).title} {work}"
        print(f"| {label} | {slow:.1f} ms | {quick:.1f} ms | {slow / quick:.1f}× |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    device = choose_device(options.device)
    ready = [name for name in ("cora", "citeseer", "pubmed") if is_ready(dataset_row(name))]
    print(
        f"{describe_device(device)}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    )
    print("| Work | PyG's example | gatviz | Ratio |\n|---|---|---|---|")
    for name in options.datasets or ready:
        compare(name, device)


if __name__ == "__main__":
    try:
        main()
    except gatviz.GatvizError as error:
        sys.exit(str(error))
