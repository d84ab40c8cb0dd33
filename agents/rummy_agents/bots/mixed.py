"""A mixed strategy over whole matches."""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from rummy_agents.agent import SeededAgent, runs_own_code
from rummy_env import Rules, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.sim import MatchId


class MixedAgent(SeededAgent):
    """For each side of each match, it draws the member that plays it."""

    def __init__(
        self, name: str, members: Sequence[Any], weights: Sequence[float], seed: int | None
    ) -> None:
        super().__init__(seed)
        self.name = name
        self.members = [Adapter.of(member) for member in members]
        self.weights = np.divide(weights, sum(weights))
        self._drawn = weakref.WeakKeyDictionary[MatchId, dict[int, int]]()

    @property
    def runs_own_code(self) -> bool:
        return super().runs_own_code or any(runs_own_code(one.bot) for one in self.members)

    def check_rules(self, rules: Rules) -> None:
        for member in self.members:
            member.check_rules(rules)

    def _act(self, views: Views, keys: Array) -> Array:
        drawn, actions = self._members_for(views, keys), np.empty(len(views), np.int64)
        for number in np.unique(drawn):
            rows = np.flatnonzero(drawn == number)
            actions[rows] = self.members[number].ask(views[rows], keys[rows])
        return actions

    def _members_for(self, views: Views, keys: Array) -> Array:
        """The key of a side's first decision draws its member, so any batch gives the same one."""
        lots = np.searchsorted(self.weights.cumsum()[:-1], keys / 2.0**64, "right")
        sides = map(views.rules.side_of, views.seat.tolist())
        return np.array(
            [
                self._drawn.setdefault(match, {}).setdefault(side, lot)
                for match, side, lot in zip(views.match_ids, sides, lots.tolist(), strict=True)
            ]
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_drawn": None}  # a copy plays other matches

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _drawn=weakref.WeakKeyDictionary())
