"""The meta-game: each of two players picks an agent, and is paid that agent's share of the wins."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.arena.statistics.bradley_terry import ELO, chances
from rummy_agents.arena.statistics.intervals import win_rate_interval
from rummy_agents.arena.statistics.ratings import MOST_PROFILED, Meeting, pair_wins
from rummy_env import InputError
from rummy_env.compiled import Array

_LEVEL = 1e-7  # a lead no larger than this is the solvers' own rounding
_BUDGET_PRIOR = 20  # matches, as the ratings predict them


def equilibrium(cross_table: Any) -> Array:
    """The mixture that no agent of a cross-table beats, as weights that sum to 1.

    Where there are several, this is the one of most entropy, so copies of an agent share its weight
    equally.

    Args:
        cross_table: For each two agents, the first one's share of their matches, from 0 to 1. The
            diagonal is ignored.

    Examples:
        >>> rock_paper_scissors = [[0.5, 0, 1], [1, 0.5, 0], [0, 1, 0.5]]
        >>> equilibrium(rock_paper_scissors).round(3).tolist()
        [0.333, 0.333, 0.333]
    """
    leads = _leads_in(cross_table)
    # Most of a large field is beaten by the equilibrium of a few, so solve for those few.
    contenders = np.array([leads.min(axis=1).argmax()])
    while True:
        weights = np.zeros(len(leads))
        weights[contenders] = _solve(leads[np.ix_(contenders, contenders)])
        unbeaten = np.flatnonzero(leads @ weights > -_LEVEL)
        if np.isin(unbeaten, contenders).all():
            return weights
        contenders = np.union1d(contenders, unbeaten)


def _leads_in(cross_table: Any) -> Array:
    """`[i, j]`: i's share less j's."""
    refusal = InputError("a cross-table must be square, with a share from 0 to 1 for each pair")
    try:
        shares = np.array(cross_table, float)
    except (TypeError, ValueError):
        raise refusal from None
    if shares.ndim != 2 or not 0 < len(shares) == shares.shape[1]:
        raise refusal
    np.fill_diagonal(shares, 0.5)
    if not np.all((shares >= 0) & (shares <= 1)):
        raise refusal
    return shares - shares.T


def _solve(leads: Array) -> Array:
    if not leads.any():
        return np.full(len(leads), 1 / len(leads))
    leads = leads / np.abs(leads).max()
    weights = _widest_equilibrium(leads)
    is_played = weights > -leads @ weights
    weights[~is_played] = 0
    is_unique = np.linalg.matrix_rank(leads[is_played][:, is_played], _LEVEL) == is_played.sum() - 1
    if not is_unique:
        weights[is_played] = _of_most_entropy(leads[:, is_played])
    return weights / weights.sum()


def _widest_equilibrium(leads: Array) -> Array:
    """One that beats every agent that it does not play. No other equilibrium can play those.

    Goldman and Tucker showed that there is one. The last variable is the least margin, over all
    agents, of its weight plus the amount by which it is beaten.
    """
    size = len(leads)
    none_ahead = np.column_stack([leads, np.zeros(size)])
    played_or_beaten = np.column_stack([leads - np.eye(size), np.ones(size)])
    limits = np.vstack([none_ahead, played_or_beaten])
    return _best_mixture(np.append(np.zeros(size), 1), limits, size)[:size]


def _best_mixture(gains: Array, limits: Array, size: int) -> Array:
    """The `x` with most `gains @ x` and no `limits @ x` above 0, whose first `size` sum to 1."""
    from scipy.optimize import linprog

    is_weight = np.arange(len(gains)) < size
    for slack in (0, _LEVEL):  # near-copies may leave so little room that the solver finds none
        found = linprog(-gains, limits, np.full(len(limits), slack), [is_weight], [1])
        if found.success:
            return found.x
    raise InputError(f"the cross-table cannot be solved: round it. {found.message}")


def _of_most_entropy(leads: Array) -> Array:
    """The most even mixture of the columns that no row leads, by the problem's dual."""
    from scipy.optimize import minimize
    from scipy.special import logsumexp, softmax

    def dual(prices: Array) -> tuple[float, Array]:
        logits = -prices @ leads
        return logsumexp(logits), -leads @ softmax(logits)

    rows = len(leads)
    precise = {"ftol": 0, "gtol": _LEVEL / 100}
    found = minimize(dual, np.zeros(rows), jac=True, bounds=[(0, None)] * rows, options=precise)
    return softmax(-found.x @ leads)


class Solution(NamedTuple):
    """For each entrant. An interval is a row of its two ends."""

    weights: Array
    scores: Array  # its share of the wins against the equilibrium
    weight_intervals: Array | None = None
    score_intervals: Array | None = None


def solve_tournament(meetings: Sequence[Meeting], elo: Array, on_a_budget: bool) -> Solution:
    """Ratings stand in for pairs that never met, and steady the few matches of a budget's pairs."""
    entrants, predicted = len(elo), chances(elo / ELO)
    wins = pair_wins(meetings, entrants) + (_BUDGET_PRIOR * predicted if on_a_budget else 0)
    decided = wins + wins.T
    shares = np.divide(wins, decided, out=predicted, where=decided > 0)
    weights = equilibrium(shares)
    if on_a_budget or entrants > MOST_PROFILED:
        return Solution(weights, shares @ weights)
    return Solution(weights, shares @ weights, *_intervals(meetings, entrants))


def _intervals(meetings: Sequence[Meeting], entrants: int) -> tuple[Array, Array]:
    """The range of each weight and score, over all mixtures that no entrant is shown to beat."""
    surely, plausibly = (
        _least_leads(meetings, entrants, miss) for miss in (0.05 / (entrants - 1), 0.05)
    )
    playable = np.ones(entrants, bool)

    def most(gains: Array) -> float:
        gains = gains[playable]
        return float(gains @ _best_mixture(gains, surely[:, playable], len(gains)))

    for entrant in np.argsort(surely.sum(axis=1)):
        # An agent with any weight draws with the equilibrium.
        playable[entrant] = most(-surely[:, entrant]) > -_LEVEL
    weights = [(-most(-alone), most(alone)) for alone in np.eye(entrants)]
    leads = [
        (-most(-own), most(-rivals)) for own, rivals in zip(plausibly, plausibly.T, strict=True)
    ]
    return np.clip(weights, 0, 1) + 0.0, np.clip((1 + np.array(leads)) / 2, 0, 0.5)


def _least_leads(meetings: Sequence[Meeting], entrants: int, miss: float) -> Array:
    """`[i, j]`: the lower end of the interval of i's share less j's."""
    least = np.eye(entrants) - 1
    for (one, other), wins, _ in meetings:
        low, high = win_rate_interval(wins[:, 0], wins.sum(axis=1), miss)
        least[one, other], least[other, one] = 2 * low - 1, 1 - 2 * high
    return least
