"""The opponent `pool`: the members of the population, one at a time.

Each network at the table costs a forward pass of its own, so seating them all would be far slower.
"""

import numpy as np
from torch import nn

from rummy_agents.arena import equilibrium
from rummy_agents.networks import ModelCard, Neural
from rummy_env.agent import Agent
from rummy_env.compiled import Array
from rummy_train.config.train_config import POOL
from rummy_train.games.opponents import ModuleAgent
from rummy_train.league.population import Population
from rummy_train.networks.copying import copy_of
from rummy_train.networks.export import load_weights, plays_as


class Pool(ModuleAgent):
    """One copy of the network takes each member's weights, so that a CUDA graph stays valid."""

    def __init__(self, network: nn.Module, card: ModelCard) -> None:
        super().__init__(copy_of(network), card.encoding, temperature=1.0)
        self.name, self._card = POOL, card

    def playing_as(self, model: bytes) -> Agent:
        """Itself; or the member's own agent, if its weights alone do not say how it plays."""
        member = Neural(model, POOL, temperature=1.0)
        fits = load_weights(self.module, self._card, member) and plays_as(self.module, member)
        return self if fits else member


def chances_to_meet(population: Population, matchmaking: str) -> Array:
    """For each member of the pool. A pair that has not met yet counts as level."""
    names = list(population.pool)
    if matchmaking == "uniform":
        return np.full(len(names), 1 / len(names))
    shares = np.nan_to_num(population.cross_table(names), nan=0.5)
    if matchmaking == "equilibrium":
        return equilibrium(shares)
    weights = shares[:, names.index(population.newest)] ** 2  # as in AlphaStar
    return weights / weights.sum()
