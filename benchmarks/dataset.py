"""How long a file of records takes to open as a `Dataset`, and how fast its rows then come."""

import argparse
import itertools
import multiprocessing
import resource
import tempfile
import time
from pathlib import Path

from rummy_env import Dataset

BATCH, BATCHES = 4096, 512


def record(path: Path, games: int) -> None:
    from rummy_agents import arena

    arena.match(["expert", "greedy"], matches=games, record=path)
    Dataset(path).take([0])  # compiles


def measure(path: Path) -> None:
    began = time.perf_counter()
    dataset = Dataset(path)
    opened = time.perf_counter()
    batches = itertools.islice(dataset.batches(BATCH, seed=0), BATCHES)
    rate = sum(len(rows["action"]) for rows in batches) / (time.perf_counter() - opened)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10  # Linux counts kilobytes
    print("| games | file | seconds to open | peak memory | shuffled rows a second |")
    print("|---" * 5 + "|")
    games, size = len(dataset.games), path.stat().st_size >> 20
    print(f"| {games:,} | {size:,} MB | {opened - began:.1f} | {peak:,} MB | {rate:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--file", type=Path, help="measure this file, in place of new games")
    arguments = parser.parse_args()
    if arguments.file:
        return measure(arguments.file)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "games.jsonl")
        # In another process, whose memory does not count.
        recorder = multiprocessing.Process(target=record, args=(path, arguments.games))
        recorder.start()
        recorder.join()
        return measure(path)


if __name__ == "__main__":
    main()
