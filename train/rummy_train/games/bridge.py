"""What crosses to the host, since it needs views: other agents, shaping and trial moves."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from rummy_agents.networks import Payoff
from rummy_agents.search import Horizon, Rivals, Worlds, evaluate_moves
from rummy_env import InputError, Rules, Views, refusal
from rummy_env.agent import Adapter, Agent, moved_illegally
from rummy_env.compiled import Array
from rummy_env.sim import Stepper
from rummy_train.games.line_up import LineUp

# From the movers' views, their actions and their views afterwards, to an extra reward for each.
Shaping = Callable[[Views, Array, Views], Array]
Judge = Callable[[Views], tuple[Array, Array]]
_TO_MOVE = -1


class Bridge:
    """Games under many rules. A set of views has only one, so it takes them rules by rules."""

    def __init__(self, host: Stepper, line_up: LineUp) -> None:
        self._host, self._by_rules = host, line_up.by_rules

    def _views(self, rules: Rules, games: Array, seat: int = _TO_MOVE) -> tuple[Views, Array]:
        views, keys = self._host.games.views(games, seat)
        views.rules = rules
        return views, keys

    def ask(self, agent: Adapter, games: Array) -> Array:
        """The agent's actions, which are legal."""
        actions = np.empty(len(games), np.int64)
        for rules, places in self._by_rules(games):
            actions[places] = chosen = agent.ask(*self._views(rules, games[places]))
            if (at := self._host.first_illegal(games[places], chosen)) is not None:
                view = self._views(rules, games[places])[0][at]
                raise moved_illegally(agent.name, refusal(view, chosen[at]))
        return actions

    def movers(self, games: Array) -> list[tuple[Array, Views]]:
        """The games in groups with the same rules and mover, each with its views."""
        groups = []
        for rules, places in self._by_rules(games):
            seats = self._host.games.seen["to_move"][games[places]]
            for seat in np.unique(seats):
                alike = games[places[seats == seat]]
                groups.append((alike, self._views(rules, alike)[0]))
        return groups

    def shaped(self, shaping: Shaping, movers: list[tuple[Array, Views]], actions: Array) -> Array:
        """Each seat's extra reward, once these `movers` have played their games' `actions`."""
        extras = np.zeros(self._host.rewards.shape, np.float32)
        for games, before in movers:
            seat = int(before.seat[0])
            after, _ = self._views(before.rules, games, seat)
            extra = np.asarray(shaping(before, actions[games], after), np.float64)
            if extra.shape != (len(after),) or not np.isfinite(extra).all():
                raise InputError(
                    f"the shaping function must give a finite reward for each of its {len(after)} "
                    f"moves, not an array of shape {extra.shape} or one with NaN"
                )
            extras[games, seat] = extra
        return extras

    def try_moves(
        self, games: Array, actions: Array, judge: Judge, horizon: Horizon, payoff: Payoff
    ) -> Array:
        """What each action is worth at the horizon, in a copy of its game."""
        host, values = self._host, np.zeros(len(actions))
        policy: Any = SimpleNamespace(judge=judge)
        agents = [host.agents.get(n, Agent()) for n in range(host.seating.max() + 1)]
        for rules, places in self._by_rules(games):
            worlds = Worlds(host.games.take(games[places]))
            worlds.games.rules = rules
            rivals = Rivals(agents, host.seating[games[places], : rules.players])
            moves = np.arange(len(places)), actions[places]
            outcomes = evaluate_moves(worlds, *moves, policy, horizon, payoff=payoff, rivals=rivals)
            values[places] = outcomes.rewards[:, 0]
        return values
