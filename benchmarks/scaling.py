"""Start-up times, and how time and memory grow with games, steps and matches."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUMMY = (str(Path(sys.executable).with_name("rummy")),)
FIRST_STEP = (
    sys.executable,
    "-c",
    "import rummy_env; e = rummy_env.env(); e.reset(seed=0); e.last(); e.step(0)",
)
SMALL_MATCH = (*RUMMY, "match", "greedy", "random", "--matches", "2")


def measure(*command: str, **environment: str) -> tuple[float, float]:
    """A command's seconds, and the peak megabytes of its largest process."""
    began = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    child = subprocess.Popen(command, env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    assert status == 0, command
    return time.perf_counter() - began, _megabytes(usage)


def _megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def run_batch(games: int, steps: int) -> None:
    import ours

    play = ours.batch(games)
    began = time.perf_counter()
    decisions = sum(play() for _ in range(steps))
    cost = 1e9 * (time.perf_counter() - began) / decisions
    memory = _megabytes(resource.getrusage(resource.RUSAGE_SELF))
    print(f"{games:,} games, {steps:,} steps: {cost:.0f} ns a decision, {memory:.0f} MB")


def main() -> None:
    for name, command in (
        ("first step of an environment", FIRST_STEP),
        ("rummy match", SMALL_MATCH),
    ):
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (measure(*command, NUMBA_CACHE_DIR=cache)[0] for _ in range(4))
        print(f"{name}: {first:.1f} s at first, then {statistics.median(later):.2f} s", flush=True)
    print(
        f"rummy --help: {statistics.median(measure(*RUMMY, '--help')[0] for _ in range(5)):.2f} s"
    )
    for games, steps in ((1024, 1000), (1024, 10_000), (10_240, 1000), (102_400, 50)):
        subprocess.run([sys.executable, __file__, str(games), str(steps)], check=True)
    measure(*RUMMY, "match", "expert", "greedy", "--matches", "2")  # compiles
    for matches in (10_000, 100_000):
        seconds, memory = measure(*RUMMY, "match", "expert", "greedy", "--matches", str(matches))
        print(f"expert against greedy, {matches:,} matches: {seconds:.1f} s, {memory:.0f} MB")


if __name__ == "__main__":
    run_batch(*map(int, sys.argv[1:])) if sys.argv[1:] else main()
