"""A class on one server: 30 visitors each click once a second, and then five of them also train.

python -m benchmarks.classroom [--minutes 10]

The visitors run on the same cores as the app, so their own work counts against it.
"""

import argparse
import asyncio
import os
import random
import statistics
import tempfile
import time
from contextlib import suppress

import numpy as np
import psutil

from benchmarks.live_app import serve
from benchmarks.timing import p95
from benchmarks.visitor import Visitor
from gatviz.ui.widgets.training_runs import REFRESH_SECONDS

VISITORS, TRAINERS, PUBMED_NODES = 30, 5, 19_717


async def click(visitor: Visitor, rng: random.Random, until: float) -> list[float]:
    """Mostly to a neighbour, sometimes anywhere. Lateness counts, so a backlog cannot hide."""
    times, due, scene = [], time.perf_counter() + rng.random(), visitor.scene
    while due < until:
        nearby = [node["id"] for node in scene["nodes"][1:]]
        node = rng.choice(nearby) if rng.random() < 0.8 else rng.randrange(PUBMED_NODES)
        await asyncio.sleep(due - time.perf_counter())
        await visitor.act(node=node)
        times.append(1000 * (time.perf_counter() - due))
        scene, due = visitor.scene, due + 1
        if scene["focus"] != node:
            raise RuntimeError(f"A visitor asked for node {node}, and got {scene['focus']}.")
    return times


async def train(url: str, until: float) -> int:
    """Train on CiteSeer again and again, watching the curves. Returns the runs finished."""
    visitor, finished = await Visitor.arrive(url, "train", "data=citeseer"), 0
    while time.perf_counter() < until:
        if "Cancel" in visitor.buttons:
            await asyncio.sleep(REFRESH_SECONDS)
            await visitor.refresh()
        else:
            finished += "Explore the result" in visitor.buttons
            await visitor.press("Train")
    return finished


async def weigh(until: float) -> list[float]:
    """The app's gigabytes, with its training processes, every few seconds."""
    sizes = []
    while time.perf_counter() < until:
        total = 0
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_info().rss
        sizes.append(total / 1e9)
        await asyncio.sleep(2)
    return sizes


async def lesson(url: str, minutes: float) -> None:
    visitors = [await Visitor.arrive(url) for _ in range(VISITORS)]
    rng = random.Random(0)
    print("| Visitors training | Clicks | Median | p95 | Runs finished | Peak GB, by quarter |")
    print(f"{'|---' * 6}|")
    for trainers in (0, TRAINERS):
        until = time.perf_counter() + 30 * minutes
        clicks, runs, sizes = await asyncio.gather(
            asyncio.gather(*(click(visitor, rng, until) for visitor in visitors)),
            asyncio.gather(*(train(url, until) for _ in range(trainers))),
            weigh(until),
        )
        times = [each for own in clicks for each in own]
        peaks = ", ".join(f"{part.max():.2f}" for part in np.array_split(sizes, 4))
        print(
            f"| {trainers} | {len(times):,} | {statistics.median(times):.0f} ms "
            f"| {p95(times):.0f} ms | {sum(runs)} | {peaks} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    with (
        tempfile.TemporaryDirectory() as home,
        serve(env=os.environ | {"GATVIZ_HOME": home}) as url,
    ):
        asyncio.run(lesson(url, minutes))


if __name__ == "__main__":
    main()
