"""Whom the learner plays: baselines, its current self, and its past snapshots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import rummy_agents
from rummy_agents.agent import Adapted
from rummy_agents.names import describe_failure
from rummy_agents.neural import Neural
from rummy_env import InputError, Views
from rummy_env.engine.state import Array
from rummy_env.files import blaming
from rummy_env.task import Task
from rummy_env.versus import LEARNER, Versus
from rummy_train.config import POOL, SELF, TrainConfig


def load_agents(key: str, names: Sequence[str], config: TrainConfig) -> dict[str, Any]:
    """The agents that a setting names, checked against the rules."""
    with blaming(key):
        agents = {name: rummy_agents.load(name, seed) for seed, name in enumerate(names)}
        for agent in agents.values():
            for rules in config.all_rules:
                agent.check_rules(rules)
    return {name: _Blamed(one) if isinstance(one, Adapted) else one for name, one in agents.items()}


class _Blamed:
    """A user's bot, whose exceptions end the run with one line that names it."""

    def __init__(self, bot: Adapted) -> None:
        self.name, self._bot = bot.name, bot

    def act(self, views: Views) -> Array:
        try:
            return self._bot.act(views)
        except Exception as error:
            reason = describe_failure(error, self._bot.path)
            raise InputError(
                f"opponent {self.name} raised {reason}: mend it, then --resume"
            ) from None


class League:
    """The opponents, and the games against them under each of the config's rules.

    The learner itself plays the `self` seats, and learns from them as from its own. One snapshot
    at a time plays all the `pool` seats, and is swapped often: each network at the table costs
    forward passes on ever smaller batches, so seating them all would be far slower.
    """

    def __init__(self, config: TrainConfig, fixed: Mapping[str, Any], seed: int) -> None:
        self._shares = config.opponents
        self._generator = np.random.default_rng(seed)
        self.opponents = [fixed.get(name) for name in self._shares]  # `seat_snapshot` adds the pool
        self.games: list[Versus] = []
        env = config.env
        sizes = map(len, np.array_split(range(env.games), len(config.all_rules)))
        for rules, size in zip(config.all_rules, sizes, strict=True):
            task = Task(rules, env.episode, env.reward, env.observation)
            lineups = self._share_out(size * (rules.players - 1)).reshape(size, -1)
            self.games.append(_LeagueGames(task, self.opponents, lineups))

    def _share_out(self, seats: int) -> Array:
        """An agent's number for each seat, to be kept from match to match.

        Were seats drawn anew for each match, the longest matches would come to fill the tables.
        Those are the learner's against itself, whenever both sides take to stalling.
        """
        numbers = [LEARNER if name == SELF else at for at, name in enumerate(self._shares)]
        bounds = np.cumsum(list(self._shares.values()))
        places = (np.arange(seats) + self._generator.random()) / seats * bounds[-1]
        return self._generator.permutation(np.take(numbers, np.searchsorted(bounds, places)))

    def seat_snapshot(self, pool: Sequence[bytes]) -> None:
        """Draw the snapshot that plays the `pool` seats from now on."""
        model = pool[int(self._generator.integers(len(pool)))]
        self.opponents[list(self._shares).index(POOL)] = Neural(model, POOL, temperature=1.0)


class _LeagueGames(Versus):
    def __init__(self, task: Task, opponents: list[Any], lineups: Array) -> None:
        stand_in = rummy_agents.Agent()
        super().__init__(task, len(lineups), stand_in, "rotate", "raise", skip_forced=True)
        self.opponents, self.lineups = opponents, lineups

    def observe(self) -> tuple[Array, Array]:
        """The learner first moves over to whichever of its seats is to play."""
        to_move = self.tables.games["seen"]["to_move"]
        self.seats = np.where(self.tables.waiting == LEARNER, to_move, self.seats)
        return super().observe()
