"""Whom the learner plays: baselines, its current self, and its past snapshots."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import rummy_agents
from rummy_agents.networks.neural import Neural
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.game.task import Task
from rummy_env.inputs.files import error_context
from rummy_env.stepper.stepper import CALLER
from rummy_env.stepper.versus import Versus
from rummy_train.config import POOL, SELF, TrainConfig

_NOBODY = rummy_agents.Agent()


def load_agents(key: str, names: Sequence[str], config: TrainConfig) -> dict[str, Any]:
    """The agents that a setting names, checked against the rules."""
    with error_context(key):
        agents = {
            name: Adapter.of(rummy_agents.load(name, seed)) for seed, name in enumerate(names)
        }
        for agent in agents.values():
            for rules in config.all_rules:
                agent.check_rules(rules)
    return agents


class League:
    """The opponents, and the games against them under each of the config's rules.

    The learner itself plays the `self` seats, and learns from them as from its own. One snapshot
    at a time plays all the `pool` seats, and is swapped often: each network at the table costs
    forward passes on ever smaller batches, so seating them all would be far slower.
    """

    def __init__(self, config: TrainConfig, fixed: Mapping[str, Any], seed: int) -> None:
        self._shares = config.opponents
        self._generator = np.random.default_rng(seed)
        # `seat_snapshot` fills the place of the pool, and nobody is asked in that of `self`.
        self.opponents = [Adapter.of(fixed.get(name, _NOBODY)) for name in self._shares]
        self.games: list[Versus] = []
        env, extended = config.env, config.model_card.encoding.extended
        sizes = map(len, np.array_split(range(env.games), len(config.all_rules)))
        for rules, size in zip(config.all_rules, sizes, strict=True):
            task = Task(rules, env.episode, env.reward, env.observation, extended=extended)
            rivals = self._share_out(size * (rules.sides - 1)).reshape(size, -1)
            by_side = np.column_stack([np.full(size, CALLER), rivals])  # its own partner
            lineups = by_side[:, list(map(rules.side_of, range(1, rules.players)))]
            self.games.append(_LeagueGames(task, self.opponents, lineups))

    def _share_out(self, seats: int) -> Array:
        """An agent's number for each seat, to be kept from match to match.

        Were seats drawn anew for each match, the longest matches would come to fill the tables.
        Those are the learner's against itself, whenever both sides take to stalling.
        """
        numbers = [CALLER if name == SELF else at for at, name in enumerate(self._shares)]
        bounds = np.cumsum(list(self._shares.values()))
        places = (np.arange(seats) + self._generator.random()) / seats * bounds[-1]
        return self._generator.permutation(np.take(numbers, np.searchsorted(bounds, places)))

    def seat_snapshot(self, pool: Sequence[bytes]) -> None:
        """Draw the snapshot that plays the `pool` seats from now on."""
        model = pool[int(self._generator.integers(len(pool)))]
        self.opponents[list(self._shares).index(POOL)] = Adapter(
            Neural(model, POOL, temperature=1.0)
        )


class _LeagueGames(Versus):
    def __init__(self, task: Task, opponents: list[Any], lineups: Array) -> None:
        super().__init__(task, len(lineups), _NOBODY, "rotate", "raise", skips_forced=True)
        self.opponents, self.lineups = opponents, lineups

    def observe(self) -> tuple[Array, Array]:
        """The learner first moves over to whichever of its seats is to play."""
        to_move = self.stepper.games.seen["to_move"]
        self.seats = np.where(self.stepper.waiting == CALLER, to_move, self.seats)
        return super().observe()
