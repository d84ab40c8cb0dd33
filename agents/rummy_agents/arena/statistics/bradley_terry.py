"""The Bradley-Terry model: its likeliest strengths, and how far the results let them stray.

Throughout, `wins[i, j]` is how often i beat j.
"""

import math
from collections.abc import Mapping

import numpy as np

from rummy_env.compiled import Array

ELO = 400 / math.log(10)  # rating points for each unit of strength
_LEAST_SPREAD = 300 / ELO
_MOST_STEPS = 1000
_CONVERGED = 1e-4  # Newton's error is about the square of its last step


def chances(strengths: Array) -> Array:
    """`[i, j]`: the chance that i beats j."""
    weights = np.exp(np.clip(strengths, -300, 300))
    own, rivals = weights[..., :, None], weights[..., None, :]
    return own / (own + rivals)


def fit(
    wins: Array, anchors: Mapping[int, float] | None = None, guess: Array | float = 0.0
) -> tuple[Array, Array]:
    """The likeliest strengths by Newton's method, and the precision matrix of those that are free.

    Several matrices of wins may be stacked, and are fitted apart.

    `anchors` are strengths that stay fixed, and every entrant must be linked to one by both wins
    and losses. Without anchors, a normal prior of twice the field's variance holds the scale in
    place. It keeps the unbeaten finite, and stops the scale from stretching as winners go on to
    meet winners.
    """
    anchors = anchors or {}
    free = np.setdiff1d(range(wins.shape[-1]), list(anchors))
    strengths = np.zeros(wins.shape[:-1]) + guess
    strengths[..., list(anchors)] = list(anchors.values())
    for _ in range(_MOST_STEPS):
        slope, precision = _derivatives(wins, chances(strengths))
        if anchors:
            slope, precision = slope[..., free], precision[..., free, :][..., free]
        else:
            prior = 1 / (2 * np.maximum(strengths.var(axis=-1, keepdims=True), _LEAST_SPREAD**2))
            slope -= prior * strengths
            precision[..., free, free] += prior
        step = np.linalg.solve(precision, slope[..., None])[..., 0]
        strengths[..., free] += _shortened(step)
        if np.abs(step).max() < _CONVERGED:
            break
    return strengths, precision


def profile_limit(wins: Array, likeliest: Array, contrast: Array, drop: float) -> float:
    """The greatest `contrast @ strengths` whose log-likelihood is within `drop` of the likeliest.

    Each step goes to that limit on the likelihood's quadratic approximation, after Venzon and
    Moolgavkar (1988). The contrast must sum to 0, since entrant 0 is held still.
    """
    strengths, floor = likeliest.copy(), _log_likelihood(wins, chances(likeliest)) - drop
    for _ in range(_MOST_STEPS):
        beats = chances(strengths)
        slope, precision = _derivatives(wins, beats)
        directions = np.column_stack([slope, contrast])[1:]
        uphill, outward = np.linalg.solve(precision[1:, 1:], directions).T
        room = 2 * (_log_likelihood(wins, beats) - floor) + slope[1:] @ uphill
        step = uphill + math.sqrt(max(room, 0) / (contrast[1:] @ outward)) * outward
        strengths[1:] += _shortened(step)
        if np.abs(step).max() ** 2 < _CONVERGED:
            break
    return float(contrast @ strengths)


def _log_likelihood(wins: Array, beats: Array) -> float:
    return float(np.vdot(wins, np.log(beats)))


def _derivatives(wins: Array, beats: Array) -> tuple[Array, Array]:
    """The log-likelihood's slope, and its curvature as a precision matrix."""
    expected, entrants = (wins + wins.swapaxes(-1, -2)) * beats, np.arange(wins.shape[-1])
    precision = -expected * beats.swapaxes(-1, -2)
    precision[..., entrants, entrants] -= precision.sum(axis=-1)
    return (wins - expected).sum(axis=-1), precision


def _shortened(step: Array) -> Array:
    """A long step may overshoot."""
    return step / np.maximum(np.abs(step).max(axis=-1, keepdims=True), 1)
