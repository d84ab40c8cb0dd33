"""The agents that a table may use: the built-in ones, and those named on the command line."""

import secrets
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from rummy_agents import LEVELS, Agent
from rummy_agents.arena import SECONDS_PER_MOVE, Entrant, Player
from rummy_agents.bots import STYLES
from rummy_env import InputError, Move, Rules, View, Views, refusal
from rummy_env.errors import printable, unknown

DEFAULT_AGENT = "champion"
# The opponents and advisers on offer, in the order of the page's lists.
OFFERED = (
    *("champion", "champion:search=true", *reversed(LEVELS)),
    *("search", "expert", "greedy", "random"),
    *(f"expert:style={style}" for style in STYLES if style != "balanced"),
)
# A judge plays thousands of deals out inside the server: these are too slow, unsafe or aimless.
_NO_JUDGES = ("search", "python", "random")
_LIKELY_MOVES = 4
_STRANGE_RULES = "trained under other rules"  # in a network's warning


class Roster:
    def __init__(self, named: Sequence[str] = ()) -> None:
        self._entrants = {name: Entrant.of(name) for name in (*named, *OFFERED)}
        self._players: dict[str, Player] = {}
        self._agents: dict[str, Agent] = {}
        self._cautions: dict[tuple[str, Rules], str] = {}
        self._lock = threading.Lock()  # a user's bot answers one question at a time

    @property
    def names(self) -> list[str]:
        return list(self._entrants)

    def offer(self) -> dict[str, Any]:
        """The `agents` to list, the `judges` among them, and the `default`."""
        judges = [name for name, one in self._entrants.items() if one.kind not in _NO_JUDGES]
        return {"agents": self.names, "judges": judges, "default": DEFAULT_AGENT}

    def _entrant(self, name: str) -> Entrant:
        if name not in self._entrants:  # never a file that a page names
            raise unknown("agent", name, self._entrants)
        return self._entrants[name]

    def check(self, name: str, rules: Rules) -> str:
        """InputError if the agent cannot play under these rules; else any caution for the page."""
        with self._lock:
            if (name, rules) not in self._cautions:
                with warnings.catch_warnings(record=True) as caught:
                    warnings.simplefilter("always", UserWarning)
                    self._entrant(name).check(rules, SECONDS_PER_MOVE)
                for warning in caught:
                    warnings.warn(warning.message, stacklevel=2)
                is_stranger = any(_STRANGE_RULES in str(w.message) for w in caught)
                caution = f"{name} was not trained for these rules, so its advice may be poor."
                self._cautions[name, rules] = caution if is_stranger else ""
            return self._cautions[name, rules]

    @contextmanager
    def _asking(self) -> Iterator[None]:
        """Every copy of a network would repeat the warning that `check` has given."""
        with self._lock, warnings.catch_warnings():
            warnings.filterwarnings("ignore", f".*{_STRANGE_RULES}")
            yield

    def judge(self, name: str, rules: Rules) -> tuple[Agent, str]:
        """A fresh agent to price moves with, and any caution about it."""
        recipe = self._entrant(name).recipe
        if recipe is None or recipe.kind in _NO_JUDGES:
            raise unknown("judge", name, self.offer()["judges"])
        caution, agent = self.check(name, rules), recipe.build()
        with self._asking():
            agent.check_rules(rules)
        return agent, caution

    def move(self, name: str, view: View) -> Move:
        """The agent's move; InputError if it fails to give a legal one."""
        with self._asking():
            if name not in self._players:
                self._players[name] = self._entrant(name).player(0, 0, SECONDS_PER_MOVE)
            keys = np.array([secrets.randbits(64)], np.uint64)
            (action,), faults = self._players[name](Views.of([view]), keys)
        if faults or action not in view.legal_moves():
            raise InputError(f"{printable(name)} failed: {faults.get(0) or refusal(view, action)}")
        return Move(action)

    def advice(self, name: str, view: View) -> dict[str, Any]:
        """What the agent would play; for a network, also its likeliest moves and its value."""
        caution, move = self.check(name, view.rules), str(self.move(name, view))
        advice = {"agent": name, "caution": caution, "move": move}
        if (network := self._network(name)) is None:
            return advice | {"likely": [], "value": None}
        with self._asking():
            (chances,), values = network.assess(Views.of([view]))
        likely = sorted(view.legal_moves(), key=lambda move: -chances[move])[:_LIKELY_MOVES]
        return advice | {
            "likely": [{"move": str(move), "chance": float(chances[move])} for move in likely],
            "value": None if values is None else float(values[0]),
        }

    def _network(self, name: str) -> Agent | None:
        """The agent, if it has probabilities of its own to show."""
        recipe = self._entrant(name).recipe
        if recipe is None or recipe.kind == "python":
            return None
        if name not in self._agents:
            self._agents[name] = recipe.build()
        agent = self._agents[name]
        return None if type(agent).assess is Agent.assess else agent
