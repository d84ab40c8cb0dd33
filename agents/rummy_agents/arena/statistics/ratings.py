"""Ratings on the Elo scale from the results of tables, and how sure they are."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rummy_agents.arena.statistics.bradley_terry import ELO, chances, fit, profile_limit
from rummy_agents.arena.statistics.intervals import (
    PRIOR_BLOCKS,
    Interval,
    t_quantile,
    win_rate_interval,
)
from rummy_env import InputError
from rummy_env.compiled import Array

MOST_PROFILED = 64  # agents in a tournament; the work grows with the fourth power of their number
_DRAWS = 1000
_PRIOR_WINS = 0.5  # Jeffreys' prior, shared among an entrant's rivals
# Wins come in whole numbers, so a likelihood that rests on a few of them is trusted less.
_CONTINUITY = 0.25
_FOR_CHOSEN_TABLES = 1.1  # ratings stray further where the results decide who meets
_NORMAL_95 = 1.58  # a little short of where a normal draw falls once in twenty, to err on doubt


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


class Ratings(NamedTuple):
    """For each entrant."""

    elo: Array
    intervals: Array  # a row of two ends
    chances_best: Array


def pair_wins(meetings: Sequence[Meeting], entrants: int) -> Array:
    """`[i, j]`: how often i won with j at the table."""
    wins = np.zeros((entrants, entrants))
    for lineup, won, forfeited in meetings:
        add_wins(wins, lineup, won.sum(axis=0))
        if forfeited is not None:
            # Each is one lost match, shared among the rivals, and so sets none above another.
            add_wins(wins.T, lineup, forfeited.sum(axis=0) / (len(lineup) - 1))
    return wins


def add_wins(wins: Array, lineup: Sequence[int], totals: Array) -> None:
    """At a larger table the winner beats each of the others, which under Luce's choice model
    estimates the same strengths as two-player matches would."""
    for one, other in itertools.permutations(range(len(lineup)), 2):
        if lineup[one] != lineup[other]:
            wins[lineup[one], lineup[other]] += totals[one]


def rate(meetings: Sequence[Meeting], entrants: int, anchor: int | None) -> tuple[Array, Array]:
    """Rate entrants on the Elo scale, with intervals from the profile likelihood.

    Args:
        meetings: The results of each table. They must link every entrant to the others.
        entrants: How many entrants there are. They are numbered from 0.
        anchor: The entrant that is rated 0. With None, the mean rating is 0.

    Returns:
        The ratings, as `[entrants]`, and their 95% intervals, as `[entrants, 2]`. Where the results
            set no limit, as when an entrant has lost every match, that end is infinite.
    """
    from scipy.sparse.csgraph import shortest_path

    wins, prior = pair_wins(meetings, entrants), _prior_wins(meetings, entrants)
    strengths, _ = fit(wins + prior, anchors={0: 0})
    elo = _in_elo(strengths, anchor)

    # The prior would draw the limits in, so it stays only where nothing else keeps them finite.
    has_beaten = np.isfinite(shortest_path(wins > 0))  # directly, or through others
    wins += np.where(has_beaten & has_beaten.T, 0, prior)
    likeliest, precision = fit(wins, anchors={0: 0}, guess=strengths)
    contrasts = _in_elo(np.eye(entrants), anchor).T / ELO
    errors = np.sqrt((contrasts[:, 1:] * np.linalg.solve(precision, contrasts[:, 1:].T).T).sum(1))
    drops = np.square(_critical_value(meetings, strengths) + _CONTINUITY * errors) / 2

    # One entrant without a limit would leave the mean without one, so the median stands in for it.
    middle = np.argsort(elo)[entrants // 2] if anchor is None else anchor
    is_limited = np.column_stack([has_beaten[:, middle], has_beaten[middle]])
    if anchor is None:
        is_limited[middle] = has_beaten[middle].sum() > 1, has_beaten[:, middle].sum() > 1
    intervals = np.where(is_limited, elo[:, None], [-np.inf, np.inf])
    for entrant, end in np.argwhere(is_limited).tolist():
        if entrant != anchor:
            sign = (-1, 1)[end]
            limit = ELO * profile_limit(wins, likeliest, sign * contrasts[entrant], drops[entrant])
            intervals[entrant, end] = sign * max(limit, sign * elo[entrant])
    return elo, intervals


def _prior_wins(meetings: Sequence[Meeting], entrants: int) -> Array:
    from scipy.sparse.csgraph import connected_components

    met = np.zeros((entrants, entrants), bool)
    for meeting in meetings:
        met[np.ix_(meeting.lineup, meeting.lineup)] = True
    np.fill_diagonal(met, False)
    groups, group_of = connected_components(met)
    if groups > 1:
        raise InputError(
            f"no meetings link entrant 0 to entrant {np.argmax(group_of != group_of[0])}, so they "
            "have no common scale: add a meeting between their groups, or rate each group apart"
        )
    rivals = np.maximum(met.sum(axis=1), 1)
    return np.where(met, _PRIOR_WINS / np.minimum.outer(rivals, rivals), 0)


def rate_tournament(
    meetings: Sequence[Meeting], entrants: int, anchor: int | None, on_a_budget: bool
) -> Ratings:
    """Each entrant's chance of being the best is its share of some plausible sets of strengths."""
    wins, generator = pair_wins(meetings, entrants), np.random.default_rng(0)
    if on_a_budget or entrants > MOST_PROFILED:
        return _rate_by_curvature(meetings, wins, anchor, generator)
    elo, intervals = rate(meetings, entrants, anchor)
    # So spread, a chance of 95% takes as much evidence as a 95% interval that excludes a tie.
    wins += _prior_wins(meetings, entrants)
    error = math.sqrt(2 * entrants / wins.sum())  # of a strength, in a level field
    spread = ((_critical_value(meetings, elo / ELO) + 2 * _CONTINUITY * error) / _NORMAL_95) ** 2
    drawn = spread * generator.gamma(wins / spread, size=(_DRAWS, *wins.shape))
    draws, _ = fit(np.maximum(drawn, wins / 1000), anchors={0: 0}, guess=elo / ELO)
    return Ratings(elo, intervals, _shares_of_first(draws))


def _rate_by_curvature(
    meetings: Sequence[Meeting], wins: Array, anchor: int | None, generator: np.random.Generator
) -> Ratings:
    """Laplace's approximation, for a field in which few pairs have met."""
    from scipy.linalg import cholesky, solve_triangular

    strengths, precision = fit(wins)
    noise = generator.normal(size=(len(wins), _DRAWS))
    critical_value = _FOR_CHOSEN_TABLES * _critical_value(meetings, strengths)
    errors = critical_value * solve_triangular(cholesky(precision), noise).T
    elo, reach = _in_elo(strengths, anchor), _in_elo(errors, anchor).std(axis=0)
    intervals = np.column_stack([elo - reach, elo + reach])
    return Ratings(elo, intervals, _shares_of_first(strengths + errors / _NORMAL_95))


def _shares_of_first(draws: Array) -> Array:
    return np.bincount(draws.argmax(axis=1), minlength=draws.shape[1]) / len(draws)


def _critical_value(meetings: Sequence[Meeting], strengths: Array) -> float:
    """How far a 95% interval reaches, in the standard errors that independent duels would have.

    Blocks that share their cards vary less than such duels. A win at a larger table counts as
    several duels, so those blocks vary more. That design effect is estimated from the blocks.
    """
    blocks = sum(len(meeting.wins) for meeting in meetings)
    spare = max(blocks - len(strengths) + 1, 0)  # fitting has used up the rest
    seen = expected = 0.0
    for lineup, wins, _ in meetings:
        beats = np.where(np.not_equal.outer(lineup, lineup), chances(strengths[list(lineup)]), 0)
        surprises = wins * beats.sum(axis=0) - wins @ beats.T
        seen += np.square(surprises @ np.equal.outer(lineup, np.unique(lineup))).sum()
        expected += 2 * wins.sum(axis=0) @ (beats * beats.T).sum(axis=1)
    if_independent = max(len(meeting.lineup) for meeting in meetings) / 2
    prior = PRIOR_BLOCKS * if_independent**2  # what is expected of as many blocks between equals
    design_effect = (seen + prior * if_independent) / (expected * spare / blocks + prior)
    return t_quantile(spare + PRIOR_BLOCKS) * math.sqrt(design_effect)


def _in_elo(strengths: Array, anchor: int | None) -> Array:
    if anchor is None:
        return ELO * (strengths - strengths.mean(axis=-1, keepdims=True))
    return ELO * (strengths - strengths[..., [anchor]])


def performance_rating(wins: Sequence[Array], rivals: Sequence[float]) -> tuple[float, Interval]:
    """One agent's rating and its 95% interval, from its wins against rivals of fixed ratings.

    `wins` has the agent's wins in each block of two matches, for each rival.
    """
    matches = np.array([2 * len(blocks) for blocks in wins])
    blocks, least = np.concatenate(wins).astype(float), _PRIOR_WINS / matches.sum()

    def rating_at(share: float) -> float:
        """Only the total bears on the rating, so each rival may as well have lost that share."""
        if share in (0, 1):
            return math.inf if share else -math.inf
        table = np.zeros((1 + len(rivals), 1 + len(rivals)))
        table[0, 1:], table[1:, 0] = share * matches, (1 - share) * matches
        strengths, _ = fit(table, anchors=dict(enumerate(np.divide(rivals, ELO), 1)))
        return ELO * float(strengths[0])

    low, high = map(rating_at, win_rate_interval(blocks, 2))
    return rating_at(np.clip(blocks.mean() / 2, least, 1 - least)), (low, high)


def describe_rating(rating: float, interval: Interval) -> tuple[str, str]:
    """A rating and its interval as text. Where the results set only a bound, it says so.

    >>> describe_rating(112.4, (60.2, 170.0))
    ('+112', '+60 to +170')
    >>> describe_rating(-87.5, (-math.inf, 194.0))
    ('below +194', 'no lower limit')
    """
    match [f"{round(end):+}" if math.isfinite(end) else None for end in interval]:
        case None, None:
            return "unknown", "no limits"
        case None, high:
            return f"below {high}", "no lower limit"
        case low, None:
            return f"above {low}", "no upper limit"
        case ends:
            return f"{round(rating):+}", "{} to {}".format(*ends)
