"""Who sits where in the training games. Each seat keeps its agent from match to match.

Were seats drawn anew for each match, the longest matches would come to fill the games.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rummy_env import Rules
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, Encoding, Stepper
from rummy_train.config.train_config import SELF
from rummy_train.games.opponents import ModuleAgent, Way, load_agent, ways_of

Shares = dict[Any, float]


class Part(NamedTuple):
    """The games in which the opponent of this number moves in this way."""

    number: int
    way: Way
    games: Tensor


class LineUp:
    """Each game's rules, and the opponents that share its seats out."""

    def __init__(
        self, all_rules: list[Rules], size: int, encoding: Encoding, device: torch.device
    ) -> None:
        self._all_rules, self._encoding, self._device = all_rules, encoding, device
        self.rule_numbers = np.zeros(size, np.int64)
        self.parts: list[Part] = []
        self.version = 0  # rises whenever the parts change
        self._ways: dict[Adapter, list[Way]] = {}

    def by_rules(self, games: Array) -> Iterator[tuple[Rules, Array]]:
        """Some rules, and the places in `games` of those that have them."""
        numbers = self.rule_numbers[games]
        for number in np.unique(numbers):
            yield self._all_rules[number], np.flatnonzero(numbers == number)

    def enter(self, host: Stepper, opponents: Shares, partners: Shares) -> None:
        """Load and number the agents. Those who still have a seat keep theirs."""
        keys = [key for key in opponents | partners if key != SELF]
        numbers = host.enter([self._checked(key, seed) for seed, key in enumerate(keys)])
        self._numbers = {SELF: CALLER} | dict(zip(keys, numbers, strict=True))
        self._agents, self._opponents, self._partners = host.agents, opponents, partners

    def replace(self, key: Any, agent: Any) -> None:
        if self._agents[self._numbers[key]].bot is not agent:
            self._agents[self._numbers[key]] = self._checked(agent)
            self._find_parts()

    def _checked(self, given: Any, seed: int = 0) -> Adapter:
        agent = load_agent(given, seed, self._encoding)
        for rules in dict.fromkeys(self._all_rules):
            agent.check_rules(rules)
        return agent

    def draw(self, games: Array, seating: Array, generator: np.random.Generator) -> None:
        """Fill these games' rows of a seating."""
        seating[games] = CALLER
        for rules, places in self.by_rules(games):
            rows, size, own = games[places], len(places), own_seats(rules, games[places])
            rivals = self._share_out(self._opponents, size * (rules.sides - 1), generator)
            by_side = np.column_stack([np.full(size, CALLER), rivals.reshape(size, -1)])
            sides = (np.arange(rules.players) - own[:, None]) % rules.sides
            seating[rows, : rules.players] = np.take_along_axis(by_side, sides, 1)
            if rules.partners:
                seating[rows, own + rules.sides] = self._share_out(self._partners, size, generator)
        self._find_parts()

    def _share_out(self, shares: Shares, seats: int, generator: np.random.Generator) -> Array:
        """Agents' numbers in a random order, each as nearly as possible in its share."""
        bounds = np.cumsum(list(shares.values()))
        places = (np.arange(seats) + generator.random()) / seats * bounds[-1]
        numbers = np.take([self._numbers[key] for key in shares], np.searchsorted(bounds, places))
        return generator.permutation(numbers)

    def _find_parts(self) -> None:
        known, agents = self._ways, self._agents.values()
        self._ways = {one: known.get(one) or ways_of(one, self._all_rules) for one in agents}
        self.parts, self.version = [], self.version + 1
        for number, agent in self._agents.items():
            for way in dict.fromkeys(ways := self._ways[agent]):
                if isinstance(way, ModuleAgent):
                    way.to(self._device)
                games = np.flatnonzero(np.array([one == way for one in ways])[self.rule_numbers])
                if len(games):
                    self.parts.append(Part(number, way, torch.tensor(games, device=self._device)))


def own_seats(rules: Rules, games: Array) -> Array:
    """The first seat of the learner's side, which moves round from game to game."""
    return -games % rules.sides
