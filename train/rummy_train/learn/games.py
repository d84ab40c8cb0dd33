"""The games that a self-play learner trains in."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import rummy_agents
from rummy_agents.networks import ModelCard, Payoff
from rummy_agents.search import Judge, Rivals, value_after_a_round
from rummy_env import MAX_PLAYERS, InputError, Rules, RulesLike, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, Task, checked_size
from rummy_train.config import SELF, opponent_shares
from rummy_train.learn.shaping import Shaping
from rummy_train.learn.table import Table

TABLES_AT_ONCE = 8  # each costs calls of its own


class Questions(NamedTuple):
    """A row for each game in which the learner is to move."""

    games: Array
    seats: Array
    observations: Array
    masks: Array


class SelfPlayGames:
    """`size` games, each with the learner on one side. `opponents` gives shares of the others.

    Its keys are agents, as names or objects, and `"self"` for the learner. With a list of `rules`,
    up to eight share the games, and the rest take turns. `any_players` cuts observations down to
    the part that all tables share. docs/training.md explains the last two.
    """

    def __init__(
        self,
        rules: RulesLike | Sequence[RulesLike] = "classic",
        size: int = 512,
        opponents: Mapping[Any, float] | None = None,
        *,
        seed: int | None = 0,
        episode: str = "match",
        reward: str = "dense",
        observation: str = "meld_aware",
        any_players: bool = False,
        win_weight: float = 1.0,
        shaping: Shaping | None = None,
    ) -> None:
        given: Any = rules if isinstance(rules, list | tuple) else [rules]
        self.rules = list(map(Rules.load, given))
        if not any_players and len({one.players for one in self.rules}) > 1:
            raise InputError("rules for different numbers of players need any_players")
        self._payoff = Payoff.of_training(episode, reward, win_weight)
        self.card = ModelCard(tuple(self.rules), observation, any_players, payoff=self._payoff)
        self.encoding = self.card.encoding
        self.size = checked_size("size", size)
        self.shares = dict(opponents or {SELF: 1})
        self.opponents = [_opponent(agent, seed) for seed, agent in enumerate(self.shares)]
        self._numbers = {agent: at for at, agent in enumerate(self.shares)}  # in `opponents`
        self._generator = np.random.default_rng(seed)
        self.reward, self._settings = reward, (episode, reward, observation)
        self._rewards = win_weight, shaping
        self._upcoming = itertools.cycle(self.rules)
        tables = min(len(self.rules), TABLES_AT_ONCE, size)
        self._games = np.array_split(np.arange(size), tables)
        self.tables = [self._new_table(len(games)) for games in self._games]
        self._oldest = itertools.cycle(range(tables))
        self._asked: list[tuple[Array, Views, Array]] = []

    def _new_table(self, size: int) -> Table:
        rules = next(self._upcoming)
        task = Task(rules, *self._settings, extended=self.encoding.extended)
        seating = self._seating(rules, size)
        own_sides = -np.arange(size) % rules.sides
        return Table(task, seating, own_sides, int(self._generator.integers(2**62)), *self._rewards)

    def _seating(self, rules: Rules, size: int) -> Array:
        rivals = self._share_out(size * (rules.sides - 1)).reshape(size, -1)
        by_side = np.column_stack([np.full(size, CALLER), rivals])
        # The learner's side moves round from game to game.
        sides = np.array(list(map(rules.side_of, range(rules.players))))
        return np.take_along_axis(by_side, (sides + np.arange(size)[:, None]) % rules.sides, 1)

    def _share_out(self, seats: int) -> Array:
        """An agent's number for each seat, to be kept from match to match.

        Were seats drawn anew for each match, the longest matches would come to fill the tables.
        """
        numbers = [CALLER if agent == SELF else self._numbers[agent] for agent in self.shares]
        bounds = np.cumsum(list(self.shares.values()))
        places = (np.arange(seats) + self._generator.random()) / seats * bounds[-1]
        return self._generator.permutation(np.take(numbers, np.searchsorted(bounds, places)))

    def replace_opponent(self, key: Any, agent: Any) -> None:
        """From now on, let `agent` play the seats of that key of `opponents`."""
        self.opponents[self._numbers[key]] = Adapter.of(agent)

    def set_opponents(self, opponents: Any) -> None:
        """Seat these from each game's next episode on: shares, a list for equal shares, or one."""
        is_several = isinstance(opponents, Mapping | list | tuple)
        shares = opponent_shares("opponents", opponents if is_several else [opponents])
        loaded = {key: _opponent(key, seed) for seed, key in enumerate(shares)}
        for agent, rules in itertools.product(loaded.values(), self.rules):
            agent.check_rules(rules)
        # Those who are still playing an episode keep their numbers.
        seated = {number for table in self.tables for number in table.stepper.seating.flat}
        free = (number for number in itertools.count() if number not in seated)
        self.shares, self._numbers = shares, dict(zip(shares, free, strict=False))
        for key, number in self._numbers.items():
            if number < len(self.opponents):
                self.opponents[number] = loaded[key]
            else:
                self.opponents.append(loaded[key])
        for table, games in zip(self.tables, self._games, strict=True):
            table.next_seating = self._seating(table.stepper.task.rules, len(games))

    def change_table(self) -> Array:
        """If some rules are waiting, give the next a table. Return the games that this abandons."""
        if len(self.rules) == len(self.tables):
            return np.zeros(0, np.int64)
        oldest = next(self._oldest)
        self.tables[oldest] = self._new_table(len(self._games[oldest]))
        return self._games[oldest]

    def ask(self, most: int) -> Questions:
        """The games that wait for the learner: there may be none, and are never over `most`."""
        self._asked, parts = [], []
        for table, games in zip(self.tables, self._games, strict=True):
            rows = table.learner_rows()[:most]
            views, keys = table.stepper.games.views(rows)
            self._asked.append((rows, views, keys))
            parts.append((games[rows], views.seat, *self.encode(views)))
            most -= len(rows)
        return Questions(*map(np.concatenate, zip(*parts, strict=True)))

    def encode(self, views: Views) -> tuple[Array, Array]:
        """The observations and masks, as the learner reads them."""
        return self.encoding.fit(*views.encode(self.encoding.observation, self.encoding.extended))

    def try_moves(self, questions: Array, actions: Array, judge: Judge) -> Array:
        """What each action is worth a round later, in a copy of its question's game.

        `questions` counts among the last ones asked. Copies of a game share its hidden cards and
        its opponents, so most of the luck drops out of the difference between two moves.
        """
        values, first = np.zeros(len(actions)), 0
        for table, (rows, _, _) in zip(self.tables, self._asked, strict=True):
            here = (first <= questions) & (questions < first + len(rows))
            if here.any():
                copied = rows[questions[here] - first]
                rivals = Rivals(self.opponents, table.stepper.seating[copied])
                values[here] = value_after_a_round(
                    table.stepper.games.take(copied), actions[here], judge, self._payoff, rivals
                )
            first += len(rows)
        return values

    def consult(self, agent: Adapter) -> Array:
        """What another agent would answer to the last questions."""
        return np.concatenate(
            [agent.ask(v, keys) if len(v) else rows for rows, v, keys in self._asked]
        )

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Answer the last questions, and let each opponent move once.

        Returns what each seat was paid, as `[size, 8]`, and which games' episodes have ended.
        """
        rewards, dones = np.zeros((self.size, MAX_PLAYERS), np.float32), np.zeros(self.size, bool)
        for table, games, (rows, _, _) in zip(self.tables, self._games, self._asked, strict=True):
            table.play(rows, actions[: len(rows)], self.opponents)
            paid, dones[games] = table.settle()
            rewards[games, : paid.shape[1]], actions = paid, actions[len(rows) :]
        return rewards, dones

    def infos(self) -> list[dict[str, Any]]:
        """SB3's `info` for each game after `play`: any finished `episode`, and `is_success` if a
        match has ended."""
        infos: list[dict[str, Any]] = [{} for _ in range(self.size)]
        for table, games in zip(self.tables, self._games, strict=True):
            for row, info in table.infos.items():
                infos[games[row]] = info
        return infos


def _opponent(agent: Any, seed: int) -> Adapter:
    if agent == SELF:
        return Adapter(rummy_agents.Agent())  # which is never asked
    return Adapter.of(rummy_agents.load(agent, seed) if isinstance(agent, str) else agent)
