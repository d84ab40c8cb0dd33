"""The benchmark's scale: rivals with fixed ratings, and how matches are shared among them."""

from collections.abc import Callable, Mapping

import numpy as np

from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.ratings import performance_rating
from rummy_env.compiled import Array

_SEARCHING_RUNG = "level5:search=true"
LADDER = {
    "greedy": 0,
    "expert": 291,
    "level1": 421,
    "level2": 545,
    "level3": 662,
    "level4": 762,
    "level5": 857,
    _SEARCHING_RUNG: 988,
}
BENCHMARK_RATINGS = LADDER | {
    "champion": LADDER["level5"],
    "champion:search=true": LADDER[_SEARCHING_RUNG],
}
"""The fixed Elo ratings that make the benchmark's scale, under two-player `classic`."""

_FIRST_RUNG = "expert"
_NEAR = 200  # Elo; a match at this distance tells three quarters as much as one between equals
# Elo that an agent must surely exceed. Below it, level5 tells as much in a hundredth of the time.
_SEARCH_FROM = 900
_GROWTH = 0.5  # each round adds this share of the blocks so far

PlayRung = Callable[[str, range], Array]  # a rung and some blocks, to the agent's wins in each


def benchmark_rating(wins: Mapping[str, Array]) -> tuple[float, Interval]:
    """An agent's rating on the benchmark's scale, and its 95% interval.

    If it won or lost every match, one end is infinite, and only the other end tells anything.

    Args:
        wins: For some of `BENCHMARK_RATINGS`, the agent's wins in each block of two matches, as
            `Scores.wins[:, 0]` has them. Each rival must be met on other deals.
    """
    return performance_rating(list(wins.values()), [BENCHMARK_RATINGS[name] for name in wins])


def climb(play: PlayRung, blocks: int) -> tuple[float, Interval]:
    """Spend some blocks on the ladder, each round of them near the rating so far, and rate."""
    wins: dict[str, Array] = {}
    rungs, played = [_FIRST_RUNG], 0
    while played < blocks:
        size = min(max(int(_GROWTH * played), 1), blocks - played)
        for rung, share in zip(rungs, np.array_split(range(size), len(rungs)), strict=True):
            if len(share):
                earlier = wins.get(rung, np.zeros(0, np.int8))
                upcoming = range(len(earlier), len(earlier) + len(share))
                wins[rung] = np.concatenate([earlier, play(rung, upcoming)])
        played += size
        rating, interval = benchmark_rating(wins)
        rungs = _rungs_near(rating, interval[0])
    return rating, interval


def _rungs_near(rating: float, lowest: float) -> list[str]:
    """Nearest first, and never none. With several, no one rival's quirks decide the rating."""
    distances = {rung: abs(elo - rating) for rung, elo in LADDER.items()}
    if lowest < _SEARCH_FROM:
        del distances[_SEARCHING_RUNG]
    nearest, *others = sorted(distances, key=distances.__getitem__)
    return [nearest, *(rung for rung in others if distances[rung] <= _NEAR)]
