"""Who plays in the arena: an agent by name or as an object, in a form that can go to any worker."""

import hashlib
import inspect
import os
import pickle
import sys
import tokenize
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from rummy_agents.arena.play.sandbox import Sandbox
from rummy_agents.champion import LEVELS
from rummy_agents.loading.names import Recipe, resolve
from rummy_agents.processes.limits import Limits
from rummy_agents.processes.output import show_again
from rummy_agents.text_agent import take_answer_counts
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.compiled import Array
from rummy_env.errors import printable, quoted
from rummy_env.inputs.files import PathLike

# Rises whenever a built-in agent or the engine plays differently, to keep old results apart.
PLAY_VERSION = 1
MAX_ENTRANTS = 1000
_MAX_RESTING = 16
# Matches that are played side by side: more is quicker, fewer shares out slow agents better.
_JOB_MATCHES = {"search": 8, "python": 32, "program": 32, "object": 32}
_USUAL_JOB_MATCHES = 256


@dataclass(frozen=True)
class Entrant:
    name: str
    fingerprint: str  # changes whenever its play might
    recipe: Recipe | None = field(default=None, compare=False)
    pickled: bytes = field(default=b"", compare=False, repr=False)  # an object from the caller

    @classmethod
    def of(cls, agent: Any, name: str | None = None, folder: PathLike = "") -> "Entrant":
        """Paths in a name begin at `folder`."""
        if isinstance(agent, str | os.PathLike):
            recipe = resolve(agent, folder)
            return cls(name or recipe.name, _digest(_parts_of(recipe)), recipe)
        name = Adapter(agent, name or "").name
        try:
            pickled = cloudpickle.dumps(agent)
        except Exception as error:
            raise InputError(
                f"{printable(name)} cannot be copied for each job ({printable(error)}): put its "
                "class in a file and name it as file.py:Class"
            ) from None
        return cls(name, _digest([pickled, _source_of(agent)]), pickled=pickled)

    @property
    def kind(self) -> str:
        return self.recipe.kind if self.recipe else "object"

    @property
    def has_own_process(self) -> bool:
        return self.kind in ("python", "program")

    @property
    def job_matches(self) -> int:
        searches = self.recipe and self.recipe.parameters.get("search")
        return _JOB_MATCHES.get("search" if searches else self.kind, _USUAL_JOB_MATCHES)

    def check(self, rules: Rules, limits: Limits | float) -> None:
        """Load it once here, so that errors, warnings and compiling come before any match."""
        if self.recipe and self.has_own_process:
            show_again(self.recipe.name)
            with closing((sandbox := Sandbox(self.recipe, Limits.of(limits))).process):
                sandbox.begin(0)
                sandbox.process.check_rules(rules)
            return
        agent = self._agent(0)
        agent.check_rules(rules)
        if self.recipe:
            agent.act(Views.of([Game(rules, seed=0).view(0)]))

    def player(self, place: int, seed: int, limits: Limits | float) -> "Sandbox | InWorker":
        """A fresh player. `place` in the line-up keeps two copies of a bot apart."""
        if self.recipe and self.has_own_process:
            sandbox = Sandbox(self.recipe, Limits.of(limits))
            sandbox.begin(seed + place)
            return sandbox
        return InWorker(self._agent(place))

    @contextmanager
    def for_one_job(self, place: int, seed: int, limits: Limits) -> Iterator["Sandbox | InWorker"]:
        """As `player`, but no process that a bot starts is left afterwards."""
        if not (self.recipe and self.has_own_process):
            yield self.player(place, seed, limits)
            return
        key = self, place, limits
        sandbox = _resting.pop(key, None) or Sandbox(self.recipe, limits)
        try:
            with suppress(InputError):  # it loaded once, so now it forfeits
                sandbox.begin(seed + place)
            yield sandbox
        except BaseException:
            sandbox.process.close()  # after Ctrl-C it may be stuck, or owe answers
            raise
        sandbox.process.rest()
        _resting[key] = sandbox
        end_resting_bots(keep=_MAX_RESTING)

    def _agent(self, seed: int) -> Adapter:
        return Adapter.of(self.recipe.build(seed) if self.recipe else pickle.loads(self.pickled))


class InWorker:
    """A `Player` that needs no process of its own."""

    def __init__(self, agent: Adapter) -> None:
        self._agent = agent
        self.answers = np.zeros(2, np.int64)
        take_answer_counts(agent.bot)  # those from before it was copied

    def __call__(self, views: Views, keys: Array) -> tuple[Array, dict[int, str]]:
        found = self._agent.try_to_ask(views, keys)
        if (counts := take_answer_counts(self._agent.bot))[0]:
            self.answers += counts
        return found


# Between jobs, a bot keeps its process, and so need not import its libraries again. Oldest first.
_resting: dict[tuple[Entrant, int, Limits], Sandbox] = {}


def end_resting_bots(keep: int = 0) -> None:
    for key in list(_resting)[: max(len(_resting) - keep, 0)]:
        if sandbox := _resting.pop(key, None):
            sandbox.process.close()


def _parts_of(recipe: Recipe) -> list[bytes]:
    if (recipe.kind, recipe.parameters) == ("champion", {"version": 1}):
        return [repr(("champion", "", [])).encode(), b""]  # as stores of release 0.1.0 hold it
    settings = repr((recipe.kind, recipe.class_name, sorted(recipe.parameters.items())))
    parts = [settings.encode(), recipe.content, *recipe.neighbours.values()]
    if recipe.path:  # the same code in another folder may read other data
        parts.append(repr(recipe.path).encode())
    for word in recipe.command:
        parts.append(repr(word).encode())
        if word != sys.executable and os.path.isfile(path := Path(recipe.path, word)):  # noqa: PTH113
            with suppress(OSError), path.open("rb") as file:
                parts.append(hashlib.file_digest(file, "sha256").digest())
    if recipe.kind in ("champion", *LEVELS):  # a release may bring other weights
        agent: Any = recipe.build()
        parts += [file.read_bytes() for file in agent.files]
    return parts


def _digest(parts: Sequence[bytes]) -> str:
    hashes = b"".join(hashlib.sha256(part).digest() for part in (b"%d" % PLAY_VERSION, *parts))
    return hashlib.sha256(hashes).hexdigest()[:20]


def _source_of(agent: Any) -> bytes:
    try:
        is_code = inspect.isroutine(agent) or inspect.isclass(agent)
        return inspect.getsource(agent if is_code else type(agent)).encode()
    except (OSError, TypeError, SyntaxError, tokenize.TokenError):
        return b""  # then cloudpickle has pickled the class's code itself


def named_agents(agents: Sequence[Any] | Mapping[str, Any]) -> list[tuple[Any, str | None]]:
    """Each agent of a list, or of a dict, with the name that the dict gives it."""
    if isinstance(agents, str) or not isinstance(agents, Sequence | Mapping):
        raise InputError(
            f"agents must be a list, such as ['expert', 'greedy'], not {quoted(agents)}"
        )
    if len(agents) > MAX_ENTRANTS:
        raise InputError(f"{len(agents):,} agents are over the limit of {MAX_ENTRANTS:,}")
    if isinstance(agents, Mapping):
        return [(agent, str(name)) for name, agent in agents.items()]
    return [(agent, None) for agent in agents]
