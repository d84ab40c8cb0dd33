"""95% intervals in which the block, not the match, is the unit of evidence."""

import math

import numpy as np

from rummy_env.compiled import Array

Interval = tuple[float, float]
PRIOR_BLOCKS = 3


def _t_quantile(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 0.975))


def effective_size(wins: Array, matches: Array | int) -> float:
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


def win_rate_interval(wins: Array, matches: Array | int) -> Interval:
    """Wilson's interval at the effective sample size, from the wins and `matches` in each block."""
    counts = np.broadcast_to(matches, wins.shape)
    blocks = int(np.count_nonzero(counts))
    if not blocks:
        return 0.0, 1.0
    rate = float(wins.sum()) / float(counts.sum())
    size, z = effective_size(wins, matches), _t_quantile(blocks + PRIOR_BLOCKS)
    centre = rate + z * z / (2 * size)
    half = z * math.sqrt(rate * (1 - rate) / size + z * z / (4 * size * size))
    low, high = ((centre + side) / (1 + z * z / size) for side in (-half, half))
    return min(max(low, 0.0), rate), max(min(high, 1.0), rate)


def ratio_interval(sums: Array, counts: Array) -> Interval | None:
    """The interval of `sum(sums) / sum(counts)` by the delta method; None without any spread."""
    if len(sums) < 2 or not counts.any():
        return None
    ratio = float(sums.sum() / counts.sum())
    error = float(np.std(sums - ratio * counts, ddof=1) / counts.mean()) / math.sqrt(len(sums))
    half = _t_quantile(len(sums) - 1) * error
    return (ratio - half, ratio + half) if half > 1e-9 else None
