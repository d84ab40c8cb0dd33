"""The games that a self-play learner trains in."""

import itertools
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Unpack

import numpy as np
import torch
from torch import Tensor

from rummy_agents.networks import ModelCard, Payoff
from rummy_agents.search import Horizon, after_rounds
from rummy_env import MAX_PLAYERS, InputError, Views
from rummy_env.agent import Adapter, CompiledMove
from rummy_env.compiled import NOBODY, Array
from rummy_env.sim import (
    CALLER,
    WAIT,
    Stepper,
    Task,
    TaskLike,
    TaskSettings,
    checked_device,
    first_seeds,
    on_device,
)
from rummy_train.config import EnvSettings
from rummy_train.config.train_config import SELF, agent_shares
from rummy_train.device.rows import rows_where
from rummy_train.games.bridge import Bridge, Judge, Shaping
from rummy_train.games.episodes import Episodes
from rummy_train.games.line_up import LineUp, Part, own_seats
from rummy_train.games.opponents import ModuleAgent, encoded, load_agent

_DEFAULTS, _ONE_ROUND = EnvSettings(), after_rounds(1)


class DecisionPoints(NamedTuple):
    """The games in which the learner is to move. Each array has a row for each of them."""

    games: Array  # their numbers
    seats: Array
    observations: Array  # `int8`
    masks: Array  # 1 for each legal action


def training_task(given: TaskLike, **settings: Any) -> Task:
    """Rules alone stand for the task of the default config."""
    task = given if isinstance(given, Task) else _DEFAULTS.task(given)
    return task.changed(**settings)


class SelfPlayGames:
    """Many games, each with the learner on one side and opponents on the others.

    A learner calls `ask` and `play` in turn, with arrays; or `look` and `step`, with tensors that
    never leave the device. Forced moves are played for it, and a game that ends is followed by a
    new one. To SB3's callbacks, this is the `training_env`.

    Args:
        rules: Rules or a `Task`, or a list of them, which share the games evenly.
        opponents: Each agent's share of the other sides. The keys are names, objects, torch modules
            that read the learner's observations, or `"self"` for the learner, which is the default.
        partners: Likewise, each agent's share of the seats opposite the learner, under rules with
            `partners`. By default the learner is its own partner.
        seed: Decides the cards and the seating.
        any_players: Whether to cut observations down to the part that is the same for any number of
            players, as the built-in card networks need.
        win_weight: As in `EnvSettings`.
        shaping: A function of the movers' views, their actions and their views afterwards, which
            gives each mover an extra reward.
        device: Where the games are played: `cpu`, or a CUDA GPU.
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
        device: Any = "cpu",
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

        widest = max(self.rules, key=lambda one: one.players)
        host = Stepper(self.task.changed(rules=widest, dtype="int8"), size, skips_forced=True)
        host.encoding, host.next_seating = self.encoding, host.seating.copy()
        host.terms = host.terms._replace(rests_between_deals=True, win_weight=float(win_weight))
        self.size = self.num_envs = len(host.rows)
        self.players, self.device = widest.players, checked_device(device)
        self.stepper = on_device(host, self.device, self.rules)
        self.episodes = Episodes(self.size, self.device, self.task.episode == "match")
        self.seconds = 0.0  # spent in steps, the opponents' moves included
        self.line_up = LineUp(self.rules, self.size, self.encoding, self.device)
        self._step, self._shaping = self.stepper.new_step(), shaping
        self._seeds = np.zeros(self.size, np.uint64)  # of the first match under each game's rules
        self.partner_shares = agent_shares(partners or [SELF], "partners")
        self.seed(seed)
        self.set_opponents(opponents or [SELF])
        self.new_opponents: Any = None  # the last that were set, until other processes hear of them
        self.reset()
        self._abandoned = np.zeros(0, np.int64)

    def seed(self, seed: int | None) -> None:
        """Seed the games that `reset` and `change_table` start. None is a fresh seed."""
        self._generator = np.random.default_rng(seed)

    def reset(self) -> Array:
        """Start all games anew, and return the observations of those that wait for the learner."""
        self._abandoned = games = np.arange(self.size)
        in_play = min(len(self.rules), self.size)
        self._upcoming = itertools.islice(itertools.cycle(range(len(self.rules))), in_play, None)
        self._start(games, games * in_play // self.size)
        return self.ask(self.size).observations

    def change_table(self) -> Array:
        """With more rules than games, give the next rules to each game that has ended a match.

        Returns the numbers of the games that this, or a `reset` since the last call, has replaced.
        """
        abandoned, self._abandoned = self._abandoned, np.zeros(0, np.int64)
        if len(self.rules) <= self.size:
            return abandoned
        with self.stepper.on_host() as host:
            games = np.flatnonzero(host.games.records["seed"] != self._seeds)
        self._start(games, np.fromiter(self._upcoming, np.int64, len(games)))
        return np.union1d(abandoned, games)

    def _start(self, games: Array, rule_numbers: Array) -> None:
        self.line_up.rule_numbers[games] = rule_numbers
        self._seeds[games] = first_seeds(int(self._generator.integers(2**62)), len(games))
        with self.stepper.on_host(changes=True) as host:
            for rules, places in self.line_up.by_rules(games):
                host.games.clear(games[places], rules)
                self.episodes.begin(games[places], own_seats(rules, games[places]))
            self.line_up.draw(games, host.next_seating, self._generator)
            host.seating[games] = host.next_seating[games]
            host.start(games, self._seeds[games])
            masks = host.observe()[1][games]
            is_forced = masks.sum(axis=1) == 1
            host.play(games[is_forced], masks[is_forced].argmax(axis=1))
        self.stepper.play_and_observe(self.stepper.waits, self._step)

    def set_opponents(self, opponents: Any) -> None:
        """From each game's next episode on, seat one agent, a list, or a dict of shares."""
        is_several = isinstance(opponents, Mapping | list | tuple)
        shares = agent_shares(opponents if is_several else [opponents])
        with self.stepper.on_host(changes=True) as host:
            self.line_up.enter(host, shares, self.partner_shares)
            self.line_up.draw(host.rows, host.next_seating, self._generator)
        self.shares, self.new_opponents = shares, opponents

    def replace_opponent(self, key: Any, agent: Any) -> None:
        """From the next move on, let an agent play for a key of `opponents` or `partners`."""
        self.line_up.replace(key, agent)

    @property
    def stays_on_device(self) -> bool:
        """Whether a `step` needs nothing of the host."""
        asks_the_host = any(isinstance(part.way, Adapter) for part in self.line_up.parts)
        return not (asks_the_host or self._shaping)

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> list[Any]:
        """Call a method once for all the games, as SB3's callbacks do on a vector environment."""
        return [getattr(self, method_name)(*arguments, **keywords)] * self.size

    def _tensor(self, array: Any) -> Tensor:
        return torch.as_tensor(array, device=self.device)

    @contextmanager
    def _bridge(self) -> Iterator[Bridge]:
        with self.stepper.on_host() as host:
            yield Bridge(host, self.line_up)

    def look(self, most: int) -> dict[str, Tensor]:
        """As `ask`, in tensors by name, with the `hidden_cards` too.

        A GPU gives every game, and `moved` says in which of them it is the learner that moves.
        """
        is_asked = self._tensor(self.stepper.table.waiting) == CALLER
        self._asked = games = rows_where(is_asked)[:most]
        columns = {
            "seats": self._step.to_move,
            "observations": self._step.observation,
            "masks": self._step.action_mask,
            "hidden_cards": self.stepper.hidden_cards(),
            "moved": is_asked,
        }
        moves = {name: self._tensor(one).index_select(0, games) for name, one in columns.items()}
        return moves | {"games": games}

    def sample(self, games: Tensor, scores: Tensor, masks: Tensor) -> Tensor:
        """A legal action in each of these games, from the softmax of its scores."""
        games, scores, masks = (self._tensor(one).contiguous() for one in (games, scores, masks))
        return self._tensor(self.stepper.sample(games, scores.float(), masks, temperature=1.0))

    def step(self, games: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
        """As `play`, for the `games` of a `look`. The rewards are `[size, players]`."""
        began, stepper = time.perf_counter(), self.stepper
        waiting, games = self._tensor(stepper.table.waiting), self._tensor(games)
        chosen = self._tensor(stepper.waits).index_copy(0, games, self._tensor(actions))
        chosen = torch.where(waiting == CALLER, chosen, WAIT)
        deciders = torch.where(chosen != WAIT, self._tensor(self._step.to_move), NOBODY)
        for part in self.line_up.parts:
            self._answer(part, waiting[part.games] == part.number, chosen)

        extras = self._advance(chosen, deciders)
        for number, way, rows in self.line_up.parts:
            if isinstance(way, CompiledMove):
                stepper.play_bot(number, way, stepper.own(rows))
        stepper.play_and_observe(stepper.waits, self._step)

        rewards = self._tensor(self._step.rewards).float() + extras
        winners = self._tensor(stepper.seen_field(stepper.finished_records, "winner"))
        self.episodes.add(deciders, rewards, self._step, winners)
        self.seconds += time.perf_counter() - began
        return rewards, self._tensor(self._step.terminated | self._step.truncated)

    def _answer(self, part: Part, is_asked: Tensor, chosen: Tensor) -> None:
        """One move a step, for all but compiled bots. Waiting for an opponent's whole turn would
        ask it several times, about fewer and fewer games."""
        way, stepper = part.way, self.stepper
        if isinstance(way, Adapter) and is_asked.any():
            games = part.games[is_asked]
            with self._bridge() as bridge:
                chosen[games] = self._tensor(bridge.ask(way, games.numpy(force=True)))
        elif isinstance(way, ModuleAgent) and len(places := rows_where(is_asked)):
            games = part.games[places]
            seen = (
                self._step[:2] if way.encoding == self.encoding else stepper.observe(way.encoding)
            )
            observations, masks = (self._tensor(one).index_select(0, games) for one in seen)
            scores = way.scores(observations).float().contiguous()
            actions = self._tensor(stepper.sample(games, scores, masks, way.temperature, way.salt))
            chosen[games] = torch.where(is_asked[places], actions, chosen[games])

    def _advance(self, chosen: Tensor, deciders: Tensor) -> Tensor | float:
        """Play these actions, and return what the shaping adds for the learner's."""
        if not self._shaping:
            self.stepper.advance(self.stepper.own(chosen))
            return 0.0
        with self._bridge() as bridge:
            movers = bridge.movers(np.flatnonzero(deciders.numpy(force=True) != NOBODY))
        self.stepper.advance(self.stepper.own(chosen))
        with self._bridge() as bridge:
            return self._tensor(bridge.shaped(self._shaping, movers, chosen.numpy(force=True)))

    def ask(self, most: int) -> DecisionPoints:
        """At `most` so many of the games that wait for the learner. There may be none."""
        self._asked = (self._tensor(self.stepper.table.waiting) == CALLER).nonzero()[:most, 0]
        columns = self.stepper.rows, self._step.to_move, *self._step[:2]
        return DecisionPoints(*map(self._of_asked, columns))

    def _of_asked(self, column: Any) -> Array:
        return self._tensor(column).index_select(0, self._asked).numpy(force=True)

    def play(self, actions: Array) -> tuple[Array, Array]:
        """Play a legal action in each game of the last `ask`, and let the opponents move.

        Returns what each seat of every game was paid, as `[size, 8]`, and which episodes ended.
        """
        numbers = torch.tensor(np.asarray(actions), dtype=torch.int64)
        rewards, dones = (one.numpy(force=True) for one in self.step(self._asked, numbers))
        self.stepper.check_alarms()
        return np.pad(rewards, ((0, 0), (0, MAX_PLAYERS - self.players))), dones

    def infos(self) -> list[dict[str, Any]]:
        """SB3's `info` for each game after `play`: any `episode` that ended, and `is_success`."""
        return self.episodes.infos()

    def encode(self, views: Views) -> tuple[Array, Array]:
        """The observations and masks of views under any of the rules, as the learner reads them."""
        return encoded(views, self.encoding)

    def hidden_cards(self) -> Array:
        """Every hand and the stock in the games of the last `ask`, for a critic.

        The planes are those of `rummy_env.sim.GameArray.hidden_cards`, from the mover's seat.
        """
        return self._of_asked(self.stepper.hidden_cards())

    def consult(self, agent: Any) -> Array:
        """The actions that another agent would take in the games of the last `ask`."""
        with self._bridge() as bridge:
            return bridge.ask(load_agent(agent, 0, self.encoding), self._asked.numpy(force=True))

    def try_moves(
        self, questions: Array, actions: Array, judge: Judge, horizon: Horizon = _ONE_ROUND
    ) -> Array:
        """What each action is worth at the horizon, when it is played in a copy of its game.

        Copies of a game share its hidden cards and its opponents, so most of the luck drops out of
        the difference between two moves.

        Args:
            questions: For each action, a row of what the last `ask` gave.
            judge: From views to an action and a value for each. It plays the learner's seats.
        """
        assert self.card.payoff
        games = self._asked.numpy(force=True)[questions]
        with self._bridge() as bridge:
            return bridge.try_moves(games, actions, judge, horizon, self.card.payoff)
