"""The games that a self-play learner trains in."""

import itertools
import time
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any, NamedTuple, Unpack

import numpy as np

import rummy_agents
from rummy_agents.networks import ModelCard, Payoff
from rummy_agents.search import Rivals, Worlds, after_rounds, evaluate_moves
from rummy_env import MAX_PLAYERS, InputError, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import CALLER, Task, TaskLike, TaskSettings, checked_size
from rummy_train.config import SELF, EnvSettings, agent_shares
from rummy_train.learn.group import GameGroup, Shaping

_RULES_AT_ONCE = 8  # each costs calls of its own
_DEFAULTS = EnvSettings()


class DecisionPoints(NamedTuple):
    """The games in which the learner is to move. Each array has a row for each of them.

    Attributes:
        games: The game's number.
        seats: The seat that is to move.
        observations: That seat's `int8` observation.
        masks: 1 for each legal action, and 0 for the others.
    """

    games: Array
    seats: Array
    observations: Array
    masks: Array


def training_task(given: TaskLike, **settings: Any) -> Task:
    """Rules alone stand for the task of the default config."""
    task = given if isinstance(given, Task) else _DEFAULTS.task(given)
    return task.changed(**settings)


class SelfPlayGames:
    """Many games, each with the learner on one side and opponents on the others.

    A learner calls `ask` and `play` in turn. Forced moves are played for it, and a game that ends
    is followed by a new one. To SB3's callbacks, this is the `training_env`.

    Args:
        rules: Rules or a `Task`, or a list of them. Up to eight share the games at a time, and
            `change_table` brings in the others.
        size: The number of games.
        opponents: Each agent's share of the other sides. The keys are names or objects, or `"self"`
            for the learner, which is the default.
        partners: Likewise, each agent's share of the seats opposite the learner, under rules with
            `partners`. By default the learner is its own partner.
        seed: Decides the cards and the seating.
        any_players: Whether to cut observations down to the part that is the same for any number of
            players, as the built-in card networks need.
        win_weight: As in `EnvSettings`.
        shaping: A function of the movers' views, their actions and their views afterwards, which
            gives each mover an extra reward.
        **settings: `episode`, `reward` and `observation`, as for `Task`. With plain rules, the
            defaults are `match`, `dense` and `meld_aware`.
    """

    def __init__(
        self,
        rules: TaskLike | Sequence[TaskLike] = "classic",
        size: int = 512,
        opponents: Mapping[Any, float] | None = None,
        *,
        partners: Mapping[Any, float] | None = None,
        seed: int | None = 0,
        any_players: bool = False,
        win_weight: float = _DEFAULTS.win_weight,
        shaping: Shaping | None = None,
        **settings: Unpack[TaskSettings],
    ) -> None:
        given: Any = rules if isinstance(rules, list | tuple) else [rules]
        tasks = [training_task(one, **settings) for one in given]
        self.rules = [task.rules for task in tasks]
        if not any_players and len({one.players for one in self.rules}) > 1:
            raise InputError("rules for different numbers of players need any_players")
        payoff = Payoff.of_training(tasks[0].episode, tasks[0].reward, win_weight)
        self.card = ModelCard(tuple(self.rules), tasks[0].observation, any_players, payoff=payoff)
        self.encoding = self.card.encoding
        self.task = tasks[0].changed(extended=self.encoding.extended)
        self.observation_space = self.task.observation_space()
        self.action_space = self.task.action_space()
        self.size = self.num_envs = checked_size("size", size)
        self.seconds = 0.0  # spent in `play`, the opponents' moves included
        self.new_opponents: Any = None  # the last that were set, until other processes hear of them
        self._win_weight, self._shaping = win_weight, shaping
        self._opponents: list[Adapter] = []  # by the numbers that stand for them in a seating
        self.groups: list[GameGroup] = []  # those in play
        self._started: dict[tuple[int, int], GameGroup] = {}  # by their rules' number and size
        self.partner_shares = agent_shares(partners or [SELF], "partners")
        self._load(agent_shares(opponents or [SELF]))
        self.seed(seed)
        self.reset()
        self._abandoned = np.zeros(0, np.int64)

    def seed(self, seed: int | None) -> None:
        """Seed the games that `reset` and `change_table` start.

        Args:
            seed: A whole number, or None for a fresh seed.
        """
        self._generator = np.random.default_rng(seed)

    def reset(self) -> Array:
        """Start all games anew, and return the observations of those that wait for the learner."""
        count = min(len(self.rules), _RULES_AT_ONCE, self.size)
        self._upcoming = itertools.cycle(enumerate(self.rules))
        self._oldest = itertools.cycle(range(count))
        self._started = {}
        self.groups = list(map(self._next_group, np.array_split(np.arange(self.size), count)))
        self._abandoned = np.arange(self.size)
        return self.ask(self.size).observations

    def _next_group(self, games: Array) -> GameGroup:
        """Rules that come back go on with their matches, or no match would ever reach its end."""
        number, rules = next(self._upcoming)
        key = number, len(games)
        if key not in self._started:
            self._started[key] = self._new_group(rules, games)
        self._started[key].games = games
        return self._started[key]

    def _new_group(self, rules: Rules, games: Array) -> GameGroup:
        task = self.task.changed(rules=rules)
        seating = self._seating(task.rules, len(games))
        seed = int(self._generator.integers(2**62))
        return GameGroup(task, games, seating, seed, self._win_weight)

    def _seating(self, rules: Rules, size: int) -> Array:
        """An agent's number for each seat, to be kept from match to match.

        Were seats drawn anew for each match, the longest matches would come to fill the games.
        """
        rivals = self._share_out(self.shares, size * (rules.sides - 1)).reshape(size, -1)
        by_side = np.column_stack([np.full(size, CALLER), rivals])
        # The learner's side moves round from game to game.
        games = np.arange(size)
        sides = np.array([rules.side_of(seat) for seat in range(rules.players)])
        seating = np.take_along_axis(by_side, (sides + games[:, None]) % rules.sides, 1)
        if rules.partners and set(self.partner_shares) != {SELF}:
            opposite = -games % rules.sides + rules.sides
            seating[games, opposite] = self._share_out(self.partner_shares, size)
        return seating

    def _share_out(self, shares: dict[Any, float], seats: int) -> Array:
        """Agents' numbers in a random order, each as nearly as possible in its share."""
        bounds = np.cumsum(list(shares.values()))
        places = (np.arange(seats) + self._generator.random()) / seats * bounds[-1]
        numbers = np.take([self._numbers[key] for key in shares], np.searchsorted(bounds, places))
        return self._generator.permutation(numbers)

    def _load(self, shares: dict[Any, float]) -> None:
        keys = list(shares | self.partner_shares)
        loaded = {key: _agent(key, seed) for seed, key in enumerate(keys) if key != SELF}
        for agent, rules in itertools.product(loaded.values(), self.rules):
            agent.check_rules(rules)
        # Those who are still playing an episode keep their numbers.
        groups = self._started.values()
        seated = {number for group in groups for number in group.stepper.seating.flat}
        free = (number for number in itertools.count() if number not in seated)
        self.shares = shares
        self._numbers = {key: CALLER if key == SELF else next(free) for key in keys}
        for key, agent in loaded.items():
            if self._numbers[key] < len(self._opponents):
                self._opponents[self._numbers[key]] = agent
            else:
                self._opponents.append(agent)

    def set_opponents(self, opponents: Any) -> None:
        """Seat other opponents, from each game's next episode on.

        Args:
            opponents: One agent, a list of agents with equal shares, or a dict of shares.
        """
        is_several = isinstance(opponents, Mapping | list | tuple)
        self._load(agent_shares(opponents if is_several else [opponents]))
        self.new_opponents = opponents
        for group in self._started.values():
            group.next_seating = self._seating(group.rules, len(group.games))

    def replace_opponent(self, key: Any, agent: Any) -> None:
        """Let another agent play one opponent's seats, from the next move on.

        Args:
            key: The opponent's key in `opponents` or `partners`.
            agent: The agent that takes over.
        """
        self._opponents[self._numbers[key]] = _agent(agent)

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        """Call a method once for all the games, as SB3's callbacks do on a vector environment.

        Args:
            method_name: Such as `set_opponents`.
            *arguments: The method's arguments.
            **keywords: The method's keywords.
        """
        return [getattr(self, method_name)(*arguments, **keywords)] * self.size

    def change_table(self) -> Array:
        """If some rules have no games, let the next of them replace the rules that came in first.

        The matches that make way are paused, and go on when their rules come round again.

        Returns:
            The numbers of the games that are now other games, because of this call or of a `reset`
                since the last one.
        """
        abandoned, self._abandoned = self._abandoned, np.zeros(0, np.int64)
        if len(self.rules) > len(self.groups):
            oldest = next(self._oldest)
            self.groups[oldest] = self._next_group(self.groups[oldest].games)
            abandoned = np.union1d(abandoned, self.groups[oldest].games)
        return abandoned

    def ask(self, most: int) -> DecisionPoints:
        """The games that wait for the learner. There may be none.

        Args:
            most: The most games to give. The others keep waiting.
        """
        parts = []
        for group in self.groups:
            group.ask(most)
            most -= len(group.rows)
            parts.append((group.games[group.rows], group.views.seat, *self.encode(group.views)))
        return DecisionPoints(*map(np.concatenate, zip(*parts, strict=True)))

    def encode(self, views: Views) -> tuple[Array, Array]:
        """The observations and masks of some views, as the learner reads them.

        Args:
            views: Views under any of the games' rules.
        """
        return self.encoding.fit(*views.encode(self.encoding.observation, self.encoding.extended))

    def hidden_cards(self) -> Array:
        """Every hand and the stock in the games of the last `ask`, for a critic.

        The planes are those of `rummy_env.sim.GameArray.hidden_cards`, from the mover's seat.
        """
        return np.concatenate([one.stepper.games.hidden_cards(one.rows) for one in self.groups])

    def consult(self, agent: Any) -> Array:
        """The actions that another agent would take in the games of the last `ask`.

        Args:
            agent: The agent to ask.
        """
        adviser = _agent(agent)
        asked = [group for group in self.groups if len(group.rows)]
        answers = [adviser.ask(group.views, group.keys) for group in asked]
        return np.concatenate([np.zeros(0, np.int64), *answers])

    def try_moves(
        self, questions: Array, actions: Array, judge: Callable[[Views], tuple[Array, Array]]
    ) -> Array:
        """What each action is worth a round later, when it is played in a copy of its game.

        Copies of a game share its hidden cards and its opponents, so most of the luck drops out of
        the difference between two moves.

        Args:
            questions: For each action, a row of what the last `ask` gave.
            actions: The actions to try.
            judge: From views to an action and a value for each. It plays the learner's seats.
        """
        policy: Any = SimpleNamespace(judge=judge)
        values, first = np.zeros(len(actions)), 0
        for group in self.groups:
            here = (first <= questions) & (questions < first + len(group.rows))
            if here.any():
                values[here] = evaluate_moves(
                    Worlds(group.stepper.games),
                    group.rows[questions[here] - first],
                    actions[here],
                    policy,
                    after_rounds(1),
                    payoff=self.card.payoff,
                    rivals=Rivals(self._opponents, group.stepper.seating),
                ).rewards[:, 0]
            first += len(group.rows)
        return values

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Move in the games of the last `ask`, and let each opponent move once.

        Args:
            actions: A legal action for each of those games.

        Returns:
            What each seat of every game was paid, as `[size, 8]`, and for every game whether its
                episode has ended.
        """
        began = time.perf_counter()
        rewards, dones = np.zeros((self.size, MAX_PLAYERS), np.float32), np.zeros(self.size, bool)
        for group in self.groups:
            own, actions = np.split(actions, [len(group.rows)])
            group.play(own, self._opponents, self._shaping)
            rewards[group.games, : group.rules.players], dones[group.games] = group.settle()
        self.seconds += time.perf_counter() - began
        return rewards, dones

    def infos(self) -> list[dict[str, Any]]:
        """SB3's `info` for each game after `play`: any `episode` that ended, and `is_success`."""
        infos: list[dict[str, Any]] = [{} for _ in range(self.size)]
        for group in self.groups:
            for game, info in group.infos.items():
                infos[game] = info
        return infos


def _agent(given: Any, seed: int = 0) -> Adapter:
    return Adapter.of(rummy_agents.load(given, seed))
