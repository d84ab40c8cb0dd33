"""Bradley-Terry for a large field in which few pairs have met, each on deals of its own.

A thousand refits of a thousand agents would take hours, so the intervals come from the curvature
at one fit. That fit is Newton's, since choix needs every agent linked to the rest and gives no
curvature.
"""

from collections.abc import Sequence

import numpy as np

from rummy_agents.arena.statistics.ratings import ELO, RESAMPLES, Meeting
from rummy_env.compiled import Array

_LEAST_SPREAD = 300 / ELO
_PRIOR_BLOCKS = 3


def chances(strengths: Array) -> Array:
    """`[i, j]`: the chance that i beats j."""
    weights = np.exp(np.clip(strengths, -300, 300))
    return weights[:, None] / np.add.outer(weights, weights)


def fit(wins: Array) -> tuple[Array, Array]:
    """The likeliest strengths, in natural units, and their precision matrix.

    The prior is normal, with twice the variance of the field. It keeps the unbeaten finite. It
    also keeps the scale from stretching, as it does when winners go on to meet winners.
    """
    from scipy.linalg import solve

    strengths, met = np.zeros(len(wins)), wins + wins.T
    for _ in range(100):
        expected, prior = chances(strengths), 0.5 / max(strengths.var(), _LEAST_SPREAD**2)
        information = met * expected * expected.T
        precision = np.diag(information.sum(axis=1) + prior) - information
        slope = (wins - met * expected).sum(axis=1) - prior * strengths
        step = solve(precision, slope, assume_a="pos", check_finite=False)
        strengths += step / max(largest := np.abs(step).max(), 1)  # a long step may overshoot
        if largest < 1e-4:
            break
    return strengths, precision


def rate_sparse(
    meetings: Sequence[Meeting], wins: Array, anchor: int | None
) -> tuple[Array, Array]:
    """Each entrant's rating, and draws of what the ratings might truly be: [draws, entrants]."""
    from scipy.linalg import cholesky, solve_triangular

    strengths, precision = fit(wins)
    noise = np.random.default_rng(0).normal(size=(len(wins), RESAMPLES))
    errors = solve_triangular(cholesky(precision), noise).T
    draws = strengths + errors * np.sqrt(_design_effect(meetings, strengths))
    both = np.vstack([strengths, draws])
    both = ELO * (both - (both.mean(axis=1) if anchor is None else both[:, anchor])[:, None])
    return both[0], both[1:]


def _design_effect(meetings: Sequence[Meeting], strengths: Array) -> float:
    """How much more blocks vary than independent duels would. Shared cards make it less than 1."""
    seen = expected = 0.0
    for lineup, wins, _ in meetings:
        beats = chances(strengths[list(lineup)])
        np.fill_diagonal(beats, 0)
        seen += np.square(wins * beats.sum(axis=0) - wins @ beats.T).sum()
        expected += 2 * wins.sum(axis=0) @ (beats * beats.T).sum(axis=1)
    blocks = sum(len(meeting.wins) for meeting in meetings)
    spare = max(blocks - len(strengths), 0)  # fitting has used up the rest
    return (blocks * seen / max(expected, 1e-9) * bool(spare) + _PRIOR_BLOCKS) / (
        spare + _PRIOR_BLOCKS
    )
