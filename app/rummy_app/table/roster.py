"""The agents that a table may use: the built-in ones, and those named on the command line."""

import threading
import warnings
from collections.abc import Sequence
from typing import Any

from rummy_agents import kind_of, load
from rummy_agents.bots import built_in_names
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_app.table.wording import plain_name
from rummy_env import Game, Move, Rules, View, Views
from rummy_env.agent import Agent
from rummy_env.errors import unknown

DEFAULT_AGENT = "champion"
# A judge plays thousands of deals out inside the server: these are too slow, unsafe or aimless.
_NO_JUDGES = ("search", "python", "random")
_USERS_CODE = ("python", "program")
_LIKELY_MOVES = 4
# In the order of the leaderboard in docs/champion.md. Styles of `expert` count as it does.
_STRENGTHS = {
    "champion:search=true": "hardest",
    "champion": "very hard",
    "level5": "very hard",
    "level4": "hard",
    "level3": "fairly hard",
    "level2": "medium",
    "search": "fairly easy",
    "level1": "fairly easy",
    "expert": "easy",
    "greedy": "very easy",
    "random": "hopeless",
}


class Roster:
    def __init__(self, named: Sequence[str] = ()) -> None:
        self._kinds = {name: kind_of(name) for name in (*named, *built_in_names())}
        self.names = list(self._kinds)
        self._judges = [name for name, kind in self._kinds.items() if kind not in _NO_JUDGES]
        self._agents: dict[str, Agent] = {}
        self._cautions: dict[tuple[str, Rules], str] = {}
        self._lock = threading.Lock()  # a user's bot answers one question at a time

    def offer(self) -> dict[str, Any]:
        """The `agents` to list, the `judges` among them, and the `default`."""
        return {
            "agents": self.names,
            "labels": list(map(plain_name, self.names)),
            "strengths": [_STRENGTHS.get(name.partition(":style=")[0]) for name in self.names],
            "judges": self._judges,
            "default": DEFAULT_AGENT,
        }

    def _agent(self, name: str) -> Agent:
        if name not in self._kinds:  # never a file that a page names
            raise unknown("agent", name, self.names)
        if name not in self._agents:
            self._agents[name] = load(name, seed=None, sandboxed=True)
        return self._agents[name]

    def check(self, name: str, rules: Rules) -> str:
        """InputError if the agent cannot play under these rules; else any caution for the page."""
        with self._lock:
            if (name, rules) not in self._cautions:
                self._cautions[name, rules] = self._try_out(name, rules)
            return self._cautions[name, rules]

    def _try_out(self, name: str, rules: Rules) -> str:
        agent = self._agent(name)
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
            agent.check_rules(rules)
        for warning in caught:
            warnings.warn(warning.message, stacklevel=3)
        if self._kinds[name] not in _USERS_CODE:
            agent.choose(Game(rules, seed=0).view(0))  # compiles now, and not at its first move
        if any(warning.category is UnfamiliarRulesWarning for warning in caught):
            return f"{plain_name(name)} was not trained for these rules, so its advice may be poor."
        return ""

    def judge(self, name: str, rules: Rules) -> tuple[Agent, str]:
        """A fresh agent to price moves with, and any caution about it."""
        if name not in self._judges:
            raise unknown("judge", name, self._judges)
        caution = self.check(name, rules)
        agent = load(name)
        with self._lock, warnings.catch_warnings(action="ignore", category=UnfamiliarRulesWarning):
            agent.check_rules(rules)  # `check` has warned already
        return agent, caution

    def move(self, name: str, view: View) -> Move:
        """The agent's move; InputError if it fails to give a legal one."""
        with self._lock:
            return Move(self._agent(name).choose(view))

    def advice(self, name: str, view: View) -> dict[str, Any]:
        """What the agent would play; for a network, also its likeliest moves and its value."""
        caution = self.check(name, view.rules)
        move = str(self.move(name, view))
        advice = {"agent": plain_name(name), "caution": caution, "move": move}
        agent = self._agent(name)
        if type(agent).assess is Agent.assess:  # it has no probabilities of its own
            return advice | {"likely": [], "value": None}
        with self._lock:
            (chances,), values = agent.assess(Views.of([view]))
        likely = sorted(view.legal_moves(), key=lambda move: -chances[move])[:_LIKELY_MOVES]
        return advice | {
            "likely": [{"move": str(move), "chance": float(chances[move])} for move in likely],
            "value": None if values is None else float(values[0]),
        }
