"""Who plays in the arena: an agent by name or as an object, in a form that can go to any worker."""

import functools
import hashlib
import inspect
import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import cloudpickle

from rummy_agents import champion
from rummy_agents.arena.play.blocks import Player
from rummy_agents.arena.play.sandbox import Sandbox
from rummy_agents.loading.names import Recipe, resolve
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.errors import printable, quoted

# Rises whenever a built-in agent or the engine plays differently, to keep old results apart.
PLAY_VERSION = 1
MAX_ENTRANTS = 64
# Matches that are played side by side: more is quicker, fewer shares out slow agents better.
_JOB_MATCHES = {"search": 8, "python": 32, "object": 32}
_USUAL_JOB_MATCHES = 256
# Stores of release 0.1.0 hold `champion` under a hash without its weights, which were these.
_FIRST_WEIGHTS = {
    "champion-table.onnx": "233c57765cfc8489319e250b90014e26a3dabba4551cea555a176e643a6c38e1",
    "champion.onnx": "0aefc3d6cab004915b02d034f7431bc77253f06798610432d92abab9fd1363dc",
}


@dataclass(frozen=True)
class Entrant:
    name: str
    fingerprint: str  # changes whenever its play might
    recipe: Recipe | None = field(default=None, compare=False)
    pickled: bytes = field(default=b"", compare=False, repr=False)  # an object from the caller

    @classmethod
    def of(cls, agent: Any, name: str | None = None) -> "Entrant":
        if isinstance(agent, str | os.PathLike):
            recipe = resolve(agent)
            settings = repr((recipe.kind, recipe.class_name, sorted(recipe.parameters.items())))
            parts = [settings.encode(), recipe.content, *recipe.neighbours.values()]
            if recipe.path:  # the same code in another folder may read other data
                parts.append(repr(recipe.path).encode())
            if recipe.kind == "champion" and (weights := _champion_weights()) != _FIRST_WEIGHTS:
                parts.append(repr(weights).encode())
            return cls(name or recipe.name, _digest(parts), recipe)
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
    def job_matches(self) -> int:
        return _JOB_MATCHES.get(self.kind, _USUAL_JOB_MATCHES)

    def check(self, rules: Rules, seconds_per_move: float) -> None:
        """Load it once here, so that errors, warnings and compiling come before any match."""
        if self.kind == "python":
            with self._in_sandbox(0, 0, seconds_per_move) as sandbox:
                sandbox.check_rules(rules)
            return
        agent = self._agent(0)
        agent.check_rules(rules)
        if self.recipe:
            agent.act(Views.of([Game(rules, seed=0).view(0)]))

    def player(self, place: int, seed: int, seconds_per_move: float) -> Player:
        """A fresh player. `place` in the line-up keeps two copies of a bot apart."""
        if self.kind == "python":
            sandbox = _sandbox(self, place, seconds_per_move)
            sandbox.begin(seed + place)
            return sandbox
        return self._agent(place).try_to_ask

    def for_one_job(
        self, place: int, seed: int, seconds_per_move: float
    ) -> AbstractContextManager[Player]:
        """As `player`, but no process that a bot starts is left afterwards."""
        if self.kind == "python":
            return self._in_sandbox(place, seed, seconds_per_move)
        return nullcontext(self.player(place, seed, seconds_per_move))

    @contextmanager
    def _in_sandbox(self, place: int, seed: int, seconds_per_move: float) -> Iterator[Sandbox]:
        sandbox = _sandbox(self, place, seconds_per_move)
        try:
            sandbox.begin(seed + place)
            yield sandbox
        except BaseException:
            sandbox.close()  # after Ctrl-C it may be stuck, or owe answers that nobody will read
            raise
        sandbox.end()

    def _agent(self, seed: int) -> Adapter:
        return Adapter.of(self.recipe.build(seed) if self.recipe else pickle.loads(self.pickled))


@functools.lru_cache(maxsize=16)  # starting one takes a second
def _sandbox(entrant: Entrant, place: int, seconds_per_move: float) -> Sandbox:
    assert entrant.recipe
    return Sandbox(entrant.recipe, seconds_per_move)


def _digest(parts: Sequence[bytes]) -> str:
    hashes = b"".join(hashlib.sha256(part).digest() for part in (b"%d" % PLAY_VERSION, *parts))
    return hashlib.sha256(hashes).hexdigest()[:20]


def _champion_weights() -> dict[str, str]:
    files = sorted(champion.WEIGHTS.glob("*.onnx"), key=lambda file: file.name)
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def _source_of(agent: Any) -> bytes:
    try:
        return inspect.getsource(type(agent)).encode()
    except (OSError, TypeError):
        return b""  # then cloudpickle has pickled the class's code itself


def entrants_from(agents: Sequence[Any] | Mapping[str, Any]) -> list[Entrant]:
    """Entrants from names and objects, or from a dict of the names to show for them."""
    if isinstance(agents, str) or not isinstance(agents, Sequence | Mapping):
        raise InputError(
            f"agents must be a list, such as ['expert', 'greedy'], not {quoted(agents)}"
        )
    if len(agents) > MAX_ENTRANTS:
        raise InputError(f"{len(agents)} agents are over the limit of {MAX_ENTRANTS}")
    if isinstance(agents, Mapping):
        return [Entrant.of(agent, str(name)) for name, agent in agents.items()]
    return [Entrant.of(agent) for agent in agents]
