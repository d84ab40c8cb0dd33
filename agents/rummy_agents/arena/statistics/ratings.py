"""Bradley-Terry ratings on the Elo scale, with their intervals. All come from one `fit`."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rummy_agents.arena.statistics.intervals import PRIOR_BLOCKS, Interval, effective_size
from rummy_env.compiled import Array

ELO = 400 / math.log(10)  # rating points for each unit of strength
DRAWS = 1000
_PRIOR_WINS = 0.5  # Jeffreys' prior, shared among an entrant's rivals
_LEAST_SPREAD = 300 / ELO
_MOST_STEPS = 1000
_SETTLED = 1e-4  # Newton's error is about the square of its last step


class Meeting(NamedTuple):
    """The results of one table, for `rate`.

    Attributes:
        lineup: The number of the entrant in each place. One entrant may fill several places.
        wins: The matches that each place won in each block, as `[blocks, places]`.
        forfeits: The forfeits that were nobody's win, in the same shape, if there were any.
    """

    lineup: Sequence[int]
    wins: Array
    forfeits: Array | None = None


def chances(strengths: Array) -> Array:
    """`[i, j]`: the chance that i beats j."""
    weights = np.exp(np.clip(strengths, -300, 300))
    own, rivals = weights[..., :, None], weights[..., None, :]
    return own / (own + rivals)


def fit(
    wins: Array, anchors: Mapping[int, float] | None = None, guess: Array | float = 0.0
) -> tuple[Array, Array]:
    """The likeliest strengths by Newton's method, and the precision matrix of those that are free.

    `wins[i, j]` is how often i beat j. Several such matrices may be stacked, and are fitted apart.

    `anchors` are strengths that stay fixed, and every entrant must be linked to one by both wins
    and losses. Without anchors, a normal prior of twice the field's variance holds the scale in
    place. It keeps the unbeaten finite, and stops the scale from stretching as winners go on to
    meet winners.
    """
    anchors = anchors or {}
    free = np.setdiff1d(range(wins.shape[-1]), list(anchors))
    strengths = np.zeros(wins.shape[:-1]) + guess
    strengths[..., list(anchors)] = list(anchors.values())
    met = wins + wins.swapaxes(-1, -2)
    for _ in range(_MOST_STEPS):
        variance = np.maximum(strengths.var(axis=-1, keepdims=True), _LEAST_SPREAD**2)
        prior = 0 if anchors else 1 / (2 * variance)
        expected = chances(strengths)
        slope = (wins - met * expected).sum(axis=-1) - prior * strengths
        precision = -met * expected * expected.swapaxes(-1, -2)
        precision[..., free, free] = (prior - precision.sum(axis=-1))[..., free]
        if anchors:
            precision = precision[..., free, :][..., free]
        step = np.linalg.solve(precision, slope[..., free, None])[..., 0]
        longest = np.abs(step).max(axis=-1, keepdims=True)
        strengths[..., free] += step / np.maximum(longest, 1)  # a long step may overshoot
        if longest.max() < _SETTLED:
            break
    return strengths, precision


def pair_wins(
    meetings: Sequence[Meeting], entrants: int, weights: Mapping[int, Array] | None = None
) -> Array:
    """`[i, j]`: how often i won with j at the table.

    `weights` says how often each block counts, for each number of blocks that a meeting has.
    """
    wins = np.zeros((entrants, entrants))
    for lineup, won, forfeited in meetings:
        weight = np.ones(len(won)) if weights is None else weights[len(won)]
        add_wins(wins, lineup, weight @ won)
        if forfeited is not None:
            # Each is one lost match, shared among the rivals, and so sets none above another.
            add_wins(wins.T, lineup, weight @ forfeited / (len(lineup) - 1))
    return wins


def resampled_wins(
    meetings: Sequence[Meeting], entrants: int, generator: np.random.Generator
) -> Array:
    """As `pair_wins`, with the blocks drawn again at random.

    Block k may be the same deals in every meeting, so it is drawn for all of them together.
    """
    sizes = sorted({len(meeting.wins) for meeting in meetings})
    weights = {n: np.bincount(generator.integers(n, size=n), minlength=n) for n in sizes}
    return pair_wins(meetings, entrants, weights)


def add_wins(wins: Array, lineup: Sequence[int], totals: Array) -> None:
    """At a larger table the winner beats each of the others, which under Luce's choice model
    estimates the same strengths as two-player matches would."""
    for one, other in itertools.permutations(range(len(lineup)), 2):
        if lineup[one] != lineup[other]:
            wins[lineup[one], lineup[other]] += totals[one]


def rate(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None, resamples: int = DRAWS
) -> tuple[Array, Array]:
    """Rate entrants on the Elo scale, with intervals from resampling whole blocks.

    Args:
        meetings: The results of each table. They must link every entrant to the others.
        entrants: How many entrants there are. They are numbered from 0.
        anchor: The entrant that is rated 0. With None, the mean rating is 0.
        resamples: How many times the blocks are drawn again for the intervals.

    Returns:
        The ratings, as `[entrants]`, and their 95% intervals, as `[entrants, 2]`.
    """
    ratings, draws = resampled_ratings(meetings, entrants, anchor, resamples)
    return ratings, intervals_of(ratings, draws)


def intervals_of(ratings: Array, draws: Array) -> Array:
    low, high = np.percentile(draws, [2.5, 97.5], axis=0)
    return np.column_stack([np.minimum(low, ratings), np.maximum(high, ratings)])


def resampled_ratings(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None, resamples: int = DRAWS
) -> tuple[Array, Array]:
    """Each entrant's rating, and its rating in each resample: [resamples, entrants]."""
    met = np.zeros((entrants, entrants), bool)
    for meeting in meetings:
        met[np.ix_(meeting.lineup, meeting.lineup)] = True
    np.fill_diagonal(met, False)
    rivals = met.sum(axis=1)
    prior = np.where(met, _PRIOR_WINS / np.minimum.outer(rivals, rivals), 0)
    strengths, _ = fit(pair_wins(meetings, entrants) + prior, anchors={0: 0})

    generator = np.random.default_rng(0)
    resampled = np.zeros((resamples, entrants, entrants))
    for wins in resampled:
        wins += resampled_wins(meetings, entrants, generator)
        # The prior is drawn too, or an entrant that always wins would get no interval.
        wins += np.maximum(generator.gamma(prior), prior / 1000)
    draws, _ = fit(resampled, anchors={0: 0}, guess=strengths)
    return _in_elo(strengths, anchor), _in_elo(draws, anchor)


def approximate_ratings(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None
) -> tuple[Array, Array]:
    """As `resampled_ratings`, for a large field in which few pairs have met.

    A thousand refits of a thousand agents would take hours, so the draws come from the curvature
    at one fit.
    """
    from scipy.linalg import cholesky, solve_triangular

    strengths, precision = fit(pair_wins(meetings, entrants))
    noise = np.random.default_rng(0).normal(size=(entrants, DRAWS))
    errors = solve_triangular(cholesky(precision), noise).T
    draws = strengths + errors * np.sqrt(_design_effect(meetings, strengths))
    return _in_elo(strengths, anchor), _in_elo(draws, anchor)


def _design_effect(meetings: Sequence[Meeting], strengths: Array) -> float:
    """How much more blocks vary than independent duels would. Shared cards make it less than 1."""
    blocks = sum(len(meeting.wins) for meeting in meetings)
    spare = blocks - len(strengths)  # fitting has used up the rest
    if spare <= 0:
        return 1.0
    seen = expected = 0.0
    for lineup, wins, _ in meetings:
        beats = chances(strengths[list(lineup)])
        np.fill_diagonal(beats, 0)
        seen += np.square(wins * beats.sum(axis=0) - wins @ beats.T).sum()
        expected += 2 * wins.sum(axis=0) @ (beats * beats.T).sum(axis=1)
    return (blocks * seen / max(expected, 1e-9) + PRIOR_BLOCKS) / (spare + PRIOR_BLOCKS)


def _in_elo(strengths: Array, anchor: int | None) -> Array:
    if anchor is None:
        return ELO * (strengths - strengths.mean(axis=-1, keepdims=True))
    return ELO * (strengths - strengths[..., [anchor]])


def performance_rating(wins: Sequence[Array], rivals: Sequence[float]) -> tuple[float, Interval]:
    """One agent's rating and its 95% interval, from its wins against rivals of fixed ratings.

    `wins` has the agent's wins in each block of two matches, for each rival. The interval is
    Jeffreys', which unlike Wilson's is finite in Elo, and covers when wins or losses are rare.
    """
    from scipy.special import betaincinv

    matches = np.array([2 * len(blocks) for blocks in wins])
    blocks, total = np.concatenate(wins).astype(float), matches.sum()
    share, size = blocks.sum() / total, effective_size(blocks, 2)
    ends = betaincinv(share * size + _PRIOR_WINS, (1 - share) * size + _PRIOR_WINS, [0.025, 0.975])
    least = _PRIOR_WINS / total  # to win or lose every match has no finite rating
    shares = np.array([np.clip(share, least, 1 - least), *ends])

    # Only the total bears on the rating, so each rival may as well have lost the same share.
    tables = np.zeros((len(shares), 1 + len(rivals), 1 + len(rivals)))
    tables[:, 0, 1:] = np.outer(shares, matches)
    tables[:, 1:, 0] = np.outer(1 - shares, matches)
    strengths, _ = fit(tables, anchors=dict(enumerate(np.divide(rivals, ELO), 1)))
    rating, low, high = (ELO * strengths[:, 0]).tolist()
    return rating, (low, high)
