"""Training and exploring large graphs: Tolokers, and generated ones of 2 to 20 million edges.

python -m benchmarks.scale [--device cuda]
"""

import argparse
import json
import multiprocessing
import random
import statistics
import time
from functools import partial

import torch

import gatviz
from benchmarks.timing import p95, peak_megabytes, seconds
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.catalogue.datasets import dataset_row
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.data.benchmarks.skewed import skewed
from gatviz.data.dataset import Dataset
from gatviz.nn.model import Model

CLICKS, EPOCHS = 40, 10


def click(model: Model, twin: Model, data: Dataset, node: int) -> str:
    """The server's work for one click."""
    beside = gatviz.record(twin, data, nodes=[node])
    return json.dumps(
        gatviz.draw(GatvizAdapter(model, data).run_around(node), node, twin=beside).scene
    )


def table_line(nodes: int | None, device: str) -> str:
    start = time.perf_counter()
    row = dataset_row("million" if nodes else "tolokers")
    data = skewed("million", row, nodes) if nodes else gatviz.load_dataset("tolokers")
    loading = time.perf_counter() - start
    model, twin = (gatviz.train(data, s, epochs=EPOCHS, device=device) for s in ("gatv2", "gcn"))
    # As in the app.
    torch.set_num_threads(1)
    rng, edges = random.Random(0), data.graph.edges
    # A click follows an edge, so it lands on a hub far more often than a uniform draw would.
    clicked = [int(edges.senders[rng.randrange(len(edges))]) for _ in range(CLICKS)]
    times = [1000 * seconds(partial(click, model, twin, data, node)) for node in clicked]
    hub = seconds(partial(click, model, twin, data, int(edges.degrees.argmax())))
    cells = [
        "Generated" if nodes else row.title,
        f"{len(edges) / 1e6:.1f}M",
        f"{loading:.1f} s",
        f"{model.metrics['seconds']:.1f} s" + ", sampled" * model.provenance.training["sampled"],
        f"{statistics.median(times):.0f} / {p95(times):.0f} ms",
        f"{hub:.1f} s ({int(edges.degrees.max()):,})",
        f"{peak_megabytes() / 1000:.1f} GB",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    device = parser.parse_args().device
    print(
        f"| Graph | Edges | Load | {EPOCHS} epochs of GATv2 | Click, median / p95 "
        f"| Largest hub (senders) | Peak memory |\n{'|---' * 7}|"
    )
    for nodes in [*[None] * is_ready(dataset_row("tolokers")), 100_000, 300_000, 1_000_000]:
        # A process for each, for its peak memory.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(pool.apply(table_line, (nodes, device)), flush=True)


if __name__ == "__main__":
    main()
