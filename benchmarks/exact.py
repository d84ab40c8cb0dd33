"""What exact answers cost, beside OpenSpiel's on a six-card game: python benchmarks/exact.py

Each row is measured in a fresh process, by the clock, with the tree included and after imports and
compiling. The memory is that process's peak. OpenSpiel's algorithms walk our game, whose states are
Python objects, so its rows are what a user of that game waits, and not the speed of its C++ games.
"""

import argparse
import multiprocessing
import resource
import sys
import time
import warnings
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import rummy_agents
from rummy_agents import exact
from rummy_agents.networks import UnfamiliarRulesWarning

SIX_CARDS = "mini:suits=2"
WARM_UP = "mini:ranks=6,suits=1"  # another game, so that no tree is kept from it
SIX_CARD_ITERATIONS = 6

Timed = tuple[float, float]  # seconds, and the exploitability in points a deal


def our_exploitability(name: str, rules: str) -> Timed:
    warnings.simplefilter("ignore", UnfamiliarRulesWarning)  # how well it plays is not the point
    agent = rummy_agents.load(name)
    exact.exploitability(agent, WARM_UP)
    began = time.perf_counter()
    found = exact.exploitability(agent, rules)
    return time.perf_counter() - began, found.exploitability


def our_solve(rules: str, options: dict[str, int]) -> Timed:
    exact.solve(WARM_UP, 1, progress=False)
    began = time.perf_counter()
    solved = exact.solve(rules, progress=False, **options)
    return time.perf_counter() - began, solved.exploitability


def their_nash_conv(rules: str) -> Timed:
    from open_spiel.python.algorithms.exploitability import nash_conv
    from open_spiel.python.policy import UniformRandomPolicy

    from rummy_env.open_spiel import load_game

    game, warm_up = load_game(rules), load_game(WARM_UP)
    nash_conv(warm_up, UniformRandomPolicy(warm_up))
    began = time.perf_counter()
    found = nash_conv(game, UniformRandomPolicy(game))
    return time.perf_counter() - began, found / 2


def their_cfr_plus(rules: str, target: float) -> Timed:
    """Only the solver is timed, and not the checks of whether it has reached the target."""
    import pyspiel

    from rummy_env.open_spiel import load_game

    pyspiel.CFRPlusSolver(load_game(WARM_UP))
    game = load_game(rules)
    began = time.perf_counter()
    solver = pyspiel.CFRPlusSolver(game)
    seconds = time.perf_counter() - began
    while (found := pyspiel.exploitability(game, solver.tabular_average_policy())) > target:
        began = time.perf_counter()
        solver.evaluate_and_update_policy()
        seconds += time.perf_counter() - began
    return seconds, found


def with_peak_memory(job: Callable[..., Timed], *arguments: object) -> tuple[float, float, float]:
    seconds, exploitability = job(*arguments)
    unit = 1 if sys.platform == "darwin" else 1024
    return seconds, exploitability, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def measure(rules: str, label: str, job: Callable[..., Timed], *arguments: object) -> float:
    """Print a row of the table, and return its exploitability."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        seconds, found, megabytes = process.submit(with_peak_memory, job, *arguments).result()
    print(f"| `{rules}` | {label} | {seconds:.3f} | {megabytes:,.0f} | {found:.4f} |", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", default="mini", help="the larger game, which only we measure")
    larger, six = parser.parse_args().rules, SIX_CARDS

    print("| rules | task | seconds | peak MB | exploitability |\n|---|---|---|---|---|")
    measure(six, "our `exploitability` of uniform play", our_exploitability, "random", six)
    measure(six, "OpenSpiel's `nash_conv` of uniform play, halved", their_nash_conv, six)
    label = f"our `solve`, {SIX_CARD_ITERATIONS} iterations"
    reached = measure(six, label, our_solve, six, {"iterations": SIX_CARD_ITERATIONS})
    measure(six, "OpenSpiel's CFR+, to the same exploitability", their_cfr_plus, six, reached)
    measure(larger, "our `exploitability` of `champion`", our_exploitability, "champion", larger)
    measure(larger, "our `solve`", our_solve, larger, {})


if __name__ == "__main__":
    main()
