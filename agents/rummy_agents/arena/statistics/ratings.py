"""Bradley-Terry ratings on the Elo scale, with intervals from resampling whole blocks."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rummy_env.compiled import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
_PRIOR_WINS = 0.5  # Jeffreys' prior, shared among an entrant's rivals


class Meeting(NamedTuple):
    lineup: Sequence[int]  # the entrant in each place; one may fill several
    wins: Array  # [blocks, places]
    forfeits: Array | None = None  # the same, for those that are nobody's win


def pair_wins(
    meetings: Sequence[Meeting], entrants: int, weights: dict[int, Array] | None = None
) -> Array:
    """`wins[i, j]`: how often i won with j at the table, counting each block by its weight."""
    wins = np.zeros((entrants, entrants))
    for lineup, won, forfeited in meetings:
        weight = np.ones(len(won)) if weights is None else weights[len(won)]
        add_wins(wins, lineup, weight @ won)
        if forfeited is not None:
            # Each is one lost match, shared among the rivals, and so sets none above another.
            add_wins(wins.T, lineup, weight @ forfeited / (len(lineup) - 1))
    return wins


def add_wins(wins: Array, lineup: Sequence[int], totals: Array) -> None:
    """At a larger table the winner beats each of the others, which under Luce's choice model
    estimates the same strengths as two-player matches would."""
    for one, other in itertools.permutations(range(len(lineup)), 2):
        if lineup[one] != lineup[other]:
            wins[lineup[one], lineup[other]] += totals[one]


def rate(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None, resamples: int = RESAMPLES
) -> tuple[Array, Array]:
    """Each entrant's rating and its 95% interval. `anchor` is rated 0; without one, the mean is."""
    ratings, draws = resample(meetings, entrants, anchor, resamples)
    return ratings, intervals_of(ratings, draws)


def intervals_of(ratings: Array, draws: Array) -> Array:
    low, high = np.percentile(draws, [2.5, 97.5], axis=0)
    return np.column_stack([np.minimum(low, ratings), np.maximum(high, ratings)])


def resample(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None, resamples: int = RESAMPLES
) -> tuple[Array, Array]:
    """Each entrant's rating, and its rating in each resample: [resamples, entrants]."""
    sizes = sorted({len(meeting.wins) for meeting in meetings})
    met = np.zeros((entrants, entrants), bool)
    for lineup, *_ in meetings:
        met[np.ix_(lineup, lineup)] = True
    np.fill_diagonal(met, False)
    rivals = met.sum(axis=1)
    prior = met * _PRIOR_WINS / np.minimum.outer(rivals, rivals)
    wins = pair_wins(meetings, entrants)
    ratings = _fit(wins + prior, anchor)

    generator, samples = np.random.default_rng(0), []
    for _ in range(resamples):
        # Block k may be the same deals in every meeting, so it is drawn for all of them together.
        weights = {n: np.bincount(generator.integers(n, size=n), minlength=n) for n in sizes}
        # The prior is drawn too, or an entrant that always wins would get no interval.
        drawn = np.maximum(generator.gamma(prior), prior / 1000)
        samples.append(_fit(pair_wins(meetings, entrants, weights) + drawn, anchor, ratings / ELO))
    return ratings, np.array(samples)


def _fit(wins: Array, anchor: int | None, guess: Array | None = None) -> Array:
    import choix

    strengths = choix.ilsr_pairwise_dense(wins, initial_params=guess, max_iter=10_000, tol=1e-4)
    return ELO * (strengths - (strengths.mean() if anchor is None else strengths[anchor]))
