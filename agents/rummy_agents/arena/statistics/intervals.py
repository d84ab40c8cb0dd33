"""95% intervals in which the block, not the match, is the unit of evidence."""

import math
from collections.abc import Sequence

import numpy as np

from rummy_env.compiled import Array

Interval = tuple[float, float]
PRIOR_BLOCKS = 3
# Clopper and Pearson's 0 is needlessly wide, and Jeffreys' 0.5 misses rare wins one time in ten.
_ADDED_WINS = 0.25


def t_quantile(degrees_of_freedom: int, miss: float = 0.05) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 1 - miss / 2))


def _effective_size(wins: Array, matches: Array | int) -> float:
    """How many independent matches would tell as much as the wins and `matches` in each block.

    The matches of a block share their cards, so they vary less, or more, than independent ones.
    That design effect is estimated from the blocks and shrunk a little towards 1, which keeps an
    interval from collapsing when every block happens to end alike.
    """
    counts = np.broadcast_to(matches, wins.shape)
    blocks, total = int(np.count_nonzero(counts)), float(counts.sum())
    rate, per_block = float(wins.sum()) / total, total / blocks
    if not 0 < rate < 1:
        return blocks  # no sign of independence, so count each block once
    spread = float(np.square(wins - rate * counts).sum()) / (per_block * rate * (1 - rate))
    design_effect = (spread + PRIOR_BLOCKS) / (blocks - 1 + PRIOR_BLOCKS)
    return total / design_effect


def win_rate_interval(wins: Array, matches: Array | int, miss: float = 0.05) -> Interval:
    """Quantiles of a beta distribution at the effective size, from each block's wins and `matches`.

    `miss` is the chance that the interval does not hold the truth.
    """
    from scipy.special import betaincinv, ndtr

    counts = np.broadcast_to(matches, wins.shape)
    blocks = int(np.count_nonzero(counts))
    if not blocks:
        return 0.0, 1.0
    rate, size = float(wins.sum()) / float(counts.sum()), _effective_size(wins, matches)
    tail = ndtr(-t_quantile(blocks + PRIOR_BLOCKS, miss))  # since the size is itself an estimate

    def least(share: float) -> float:
        won, lost = share * size + _ADDED_WINS, (1 - share) * size + 1 - _ADDED_WINS
        return min(float(betaincinv(won, lost, tail)), share)

    return least(rate), 1 - least(1 - rate)


def as_json(interval: Interval) -> tuple[float | None, ...]:
    """JSON has no infinity, so an end without a limit is null."""
    return tuple(end if math.isfinite(end) else None for end in interval)


def from_json(ends: Sequence[float | None]) -> Interval:
    low, high = ends
    return -math.inf if low is None else low, math.inf if high is None else high


def ratio_interval(sums: Array, counts: Array) -> Interval | None:
    """The interval of `sum(sums) / sum(counts)` by the delta method; None without any spread."""
    if len(sums) < 2 or not counts.any():
        return None
    ratio = float(sums.sum() / counts.sum())
    error = float(np.std(sums - ratio * counts, ddof=1) / counts.mean()) / math.sqrt(len(sums))
    half = t_quantile(len(sums) - 1) * error
    return (ratio - half, ratio + half) if half > 1e-9 else None
