"""Training in gatviz beside PyG as in its example, PyG tuned, and DGL if it is installed.

python -m benchmarks.training [--device cuda] [--compile] [WORKLOAD ...]

Each contender has a process of its own, for its peak memory, and they take turns.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path

import torch

from benchmarks.timing import peak_megabytes
from benchmarks.workloads import WORKLOADS
from gatviz.catalogue.datasets import dataset_row
from gatviz.core.devices import choose_device, describe_device
from gatviz.core.errors import GatvizError, look_up
from gatviz.data.benchmarks.raw_files import is_ready
from gatviz.training.run import Run

TURN_SECONDS = 0.3
PEERS = {"tuned": "PyG tuned", "compiled": "PyG compiled", "dgl": "DGL"}


def contender(kind: str, name: str, device: torch.device, pipe: Connection) -> None:
    """Answers each request with its milliseconds a call, and its peak megabytes so far."""
    from benchmarks.peers import Peer

    (data, plan), validates = WORKLOADS[name].build(), WORKLOADS[name].validates
    if kind == "dgl":
        if plan.config.scorer != "gat":
            return
        import dgl  # noqa: F401
    # torch.optim loads the compiler when first used, which is no memory of the model's.
    torch.optim.Adam([torch.zeros(1)])
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")
    before = _peak_megabytes(device)
    call: Callable[[], object]
    if kind == "gatviz":
        run = Run(data, plan, device)
        call = iter(run).__next__ if validates else run.train_epoch
    else:
        peer = Peer(kind, data, plan, device)
        call = peer.epoch if validates else peer.step
    while pipe.recv():
        start, calls = time.perf_counter(), 0
        # On a GPU, gatviz runs its epochs in strides.
        while time.perf_counter() < start + TURN_SECONDS or (
            kind == "gatviz" and validates and calls % run.stride
        ):
            call()
            calls += 1
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        pipe.send((1000 * (time.perf_counter() - start) / calls, _peak_megabytes(device) - before))


def compare(name: str, kinds: list[str], device: torch.device, rounds: int) -> str:
    context, pipes = multiprocessing.get_context("spawn"), {}
    for kind in kinds:
        pipes[kind], theirs = context.Pipe()
        context.Process(target=contender, args=(kind, name, device, theirs), daemon=True).start()
        theirs.close()
    turns: dict[str, list[tuple[float, float]]] = {kind: [] for kind in kinds}
    for _ in range(rounds + 1):
        for kind, pipe in pipes.items():
            # A contender that cannot run this workload has left.
            with suppress(EOFError, OSError):
                pipe.send(True)
                turns[kind].append(pipe.recv())
    for pipe in pipes.values():
        with suppress(OSError):
            pipe.send(False)
    # The first round warms up.
    times = {kind: statistics.median(ms for ms, _ in own[1:]) for kind, own in turns.items() if own}
    ours, fastest = times["gatviz"], min(PEERS.keys() & times, key=times.__getitem__)
    cells = [
        WORKLOADS[name].title,
        f"{ours:,.1f} ms",
        f"{times['example'] / ours:.1f}×",
        f"{min(times[fastest], times['example']) / ours:.1f}× ({PEERS[fastest]})",
        " / ".join(f"{turns[kind][-1][1]:,.0f}" for kind in ("gatviz", "example", fastest)),
    ]
    print(name, {kind: round(ms, 1) for kind, ms in times.items()}, file=sys.stderr)
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--compile", action="store_true", help="also try torch.compile on PyG")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    device = choose_device(options.device)
    kinds = [
        "gatviz",
        "example",
        "tuned",
        *["compiled"] * options.compile,
        *["dgl"] * bool(find_spec("dgl")),
    ]
    print(
        f"{describe_device(device)}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    )
    print("| Work | gatviz | Against PyG's example | Against the fastest peer | Peak MB of each |")
    print(f"{'|---' * 5}|")
    for name in options.workloads or WORKLOADS:
        needs = look_up(WORKLOADS, name, "workload").needs
        if not needs or is_ready(dataset_row(needs)):
            print(compare(name, kinds, device, options.rounds), flush=True)


def _peak_megabytes(device: torch.device) -> float:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 1e6
    return peak_megabytes()


if __name__ == "__main__":
    try:
        main()
    except GatvizError as error:
        sys.exit(str(error))
