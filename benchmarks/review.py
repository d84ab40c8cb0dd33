"""How long a review takes, whether it finds planted blunders, and how it ranks the bots.

python benchmarks/review.py [time] [blunders] [ranking] [costs] [--matches N] [--seed S]
"""

import argparse
import itertools
import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import curve_fit

from rummy_agents import load
from rummy_agents.review import review
from rummy_agents.review.costs import HALF_REAL_GAIN
from rummy_agents.search import Worlds, evaluate_moves
from rummy_agents.search.evaluator import mean_and_error
from rummy_env import Game, Record, Views, write_records

BLUNDER_CHANCE = 0.1
RANKED = ("random", "greedy", "expert", "champion")
# The players of the games whose prices are checked, each with a chance of blunders.
PRICED = (
    (("expert", "greedy"), 0),
    (("expert", "expert"), 0),
    (("champion", "champion"), BLUNDER_CHANCE),
    (("level2", "expert"), 0),
)
PRICED_DEALS = 2  # nearer the target, a cost also counts the chance of winning the match
CHECKING_SAMPLES = 128
PRICE_BANDS = ((0, math.inf), (0, 15), (15, 30), (30, math.inf))


def play(
    names: Sequence[str], seed: int, blunder_chance: float = 0, deals: float = math.inf
) -> tuple[Record, set[int]]:
    """A match or its first deals, and the places of the planted moves in it.

    By that chance a discard becomes any other discard, and a draw or take becomes any other take.
    """
    game, planted = Game("classic", seed), set()
    agents, chance = [load(name, seed) for name in names], np.random.default_rng(seed)
    for index in itertools.count():
        if game.over or game.view(0).deals >= deals:
            break
        view = game.view(game.to_move)
        move = agents[view.seat].choose(view)
        kind = {"discard": "discard", "draw": "take", "take": "take"}.get(move.kind)
        others = [other for other in view.legal_moves() if other.kind == kind and other != move]
        if others and chance.random() < blunder_chance:
            move = others[chance.integers(len(others))]
            planted.add(index)
        game.play(move)
    return Record.of(game, names), planted


def measure_time(seeds: range) -> None:
    """The whole command, start-up included. Two champions play the longest matches."""
    with tempfile.TemporaryDirectory() as folder:
        for seed in seeds:
            record, _ = play(["champion"] * 2, seed)
            write_records(path := Path(folder, f"{seed}.jsonl"), [record])
            command = (sys.executable, "-m", "rummy_app", "review", str(path), "--workers", "2")
            began, before = time.perf_counter(), _cpu_seconds()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            seconds, cpu = time.perf_counter() - began, _cpu_seconds() - before
            print(f"time: {len(record.moves)} moves in {seconds:.1f} s ({cpu:.1f} s of CPU)")


def _cpu_seconds() -> float:
    import psutil

    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def measure_blunders(seeds: range) -> None:
    listed = found = planted = 0
    for seed in seeds:
        record, places = play(["champion"] * 2, seed, BLUNDER_CHANCE)
        mistakes = {mistake.index for mistake in review(record).mistakes}
        listed, found = listed + len(mistakes), found + len(mistakes & places)
        planted += len(places)
    print(
        f"blunders: {found} of {listed} listed mistakes were planted ({found / listed:.0%}); "
        f"{planted} moves were planted in {len(seeds)} matches"
    )


def measure_ranking(seeds: range) -> None:
    """Each bot meets `expert`, in alternate seats, and only the bot's own moves are reviewed."""
    for name in RANKED:
        losses = []
        for seed in seeds:
            seat = seed % 2
            record, _ = play(["expert", name] if seat else [name, "expert"], seed)
            losses.append(review(record, seat=seat).seats[seat])
        mean = sum(loss.points for loss in losses) / sum(loss.decisions for loss in losses)
        each = [loss.loss_per_decision for loss in losses]
        print(f"ranking: {name} loses {mean:.2f} a decision ({min(each):.2f} to {max(each):.2f})")


def measure_costs(seeds: range) -> None:
    """Play each mistake and its better move out to the deal's end, with no network's value."""
    mistakes = []
    for seed, (names, blunder_chance) in zip(seeds, itertools.cycle(PRICED)):
        record, _ = play(names, seed, blunder_chance, PRICED_DEALS)
        mistakes += review(record).mistakes
    views = Views.of([one.view for one in mistakes])
    worlds = Worlds.sample(views, CHECKING_SAMPLES, seed=list(range(len(views))))
    moves = [move for one in mistakes for move in (one.best, one.played)]
    points = evaluate_moves(worlds, np.arange(len(views)).repeat(2), moves, load("champion")).points
    gains, prices = points[::2] - points[1::2], np.array([one.cost for one in mistakes])
    for low, high in PRICE_BANDS:
        if (chosen := (low <= prices) & (prices < high)).any():
            cost, error = mean_and_error(gains[chosen].mean(axis=0))
            print(
                f"costs: {chosen.sum()} mistakes of {low} to {high} points are priced at "
                f"{prices[chosen].mean():.1f}, and played out they cost {cost:.1f} "
                f"± {1.96 * error:.1f}"
            )
    half, error = fit_half_real_gain(prices, gains.mean(axis=1))
    print(
        f"costs: HALF_REAL_GAIN is {HALF_REAL_GAIN}, and {half:.1f} ± {1.96 * error:.1f} fits these"
    )


def fit_half_real_gain(prices: np.ndarray, costs: np.ndarray) -> tuple[float, float]:
    """The constant of the price that suits these costs best, and its standard error."""
    seen = (prices + np.sqrt(prices**2 + 4 * prices * HALF_REAL_GAIN)) / 2  # undoes the price
    (half,), covariance = curve_fit(
        lambda gain, half: gain**2 / (gain + half), seen, costs, [HALF_REAL_GAIN], sigma=seen**0.5
    )
    return half, covariance.item() ** 0.5


PARTS = {
    "time": measure_time,
    "blunders": measure_blunders,
    "ranking": measure_ranking,
    "costs": measure_costs,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--matches", type=int, default=5, help="for each figure (default: 5)")
    parser.add_argument("--seed", type=int, default=1000, help="of the first match")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {unknown.pop()}")
    for part in arguments.parts or PARTS:
        PARTS[part](range(arguments.seed, arguments.seed + arguments.matches))
