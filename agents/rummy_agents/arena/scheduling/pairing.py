"""The tables that would tell most about a ranking, given the results so far."""

import math

import numpy as np

from rummy_agents.arena.statistics.bradley_terry import chances, fit
from rummy_env.compiled import Array

ROUNDS = 24
_SHARPNESS = 6  # how strongly the most telling rival is preferred; some variety links the field
_LUCK_ALLOWED = 6  # times the usual variance of a rating


def next_round(wins: Array, sides: int, spent: int, budget: int) -> tuple[list[list[int]], int]:
    """Some tables, and the blocks to play at each. `spent` and `budget` count blocks too.

    It is a pure function, so a tournament that was stopped goes on as it would have.
    """
    left = budget - spent
    # The last rounds shrink, so that even a latecomer's small share is spent in several.
    size = min(math.ceil(budget / ROUNDS), max(left // 4, 4), left)
    blocks = math.ceil(size / len(wins))
    strengths, curvature = fit(wins)
    precision = curvature.diagonal().copy()
    odds = chances(_surely_real(strengths, 1 / precision))
    doubt = _doubt(strengths, 1 / precision)
    taught = blocks * sides * odds * odds.T  # the precision that a meeting adds to both
    generator, tables = np.random.default_rng(spent), []
    for _ in range(size // blocks):
        need = doubt / precision**2  # the pairs that a little more precision would put right
        first = np.argmax(need * (1 + 1e-3 * generator.random(len(need))))
        gain = taught[first] * (need[first] + need)
        appeal = _SHARPNESS * np.log(gain + 1e-300) + generator.gumbel(size=len(gain))
        appeal[first] = np.inf
        table = np.argsort(-appeal)[:sides]
        # Its own term counts too, or an agent that nobody comes near would take every seat.
        precision[table] += taught[np.ix_(table, table)].mean(axis=1)
        tables.append(table.tolist())
    return tables, blocks


def _surely_real(strengths: Array, variances: Array) -> Array:
    """Agents that luck has set apart must meet again, or the gap between them confirms itself."""
    luck = _LUCK_ALLOWED * variances.mean()
    return strengths * (1 - luck / max(strengths.var(), luck))


def _doubt(strengths: Array, variances: Array) -> Array:
    """For each agent, how fast the expected number of misordered pairs falls with its variance."""
    spread = np.add.outer(variances, variances)
    rates = np.exp(-np.square(np.subtract.outer(strengths, strengths)) / (2 * spread)) / spread
    return rates.sum(axis=1) - rates.diagonal() / 2  # half of its own keeps everyone playing
