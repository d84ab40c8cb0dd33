"""How much the learner has to learn from each member of its population."""

import numpy as np

from rummy_agents.arena import equilibrium
from rummy_env.compiled import Array
from rummy_train.league.ladder import Ladder


def chances_to_meet(ladder: Ladder, matchmaking: str) -> Array:
    """For each member of the pool. A pair that has not met yet counts as level."""
    names = list(ladder.pool)
    if matchmaking == "uniform":
        return np.full(len(names), 1 / len(names))
    shares = np.nan_to_num(ladder.cross_table(names), nan=0.5)
    if matchmaking == "equilibrium":
        return equilibrium(shares)
    weights = shares[:, names.index(ladder.newest)] ** 2  # as in AlphaStar
    return weights / weights.sum()
