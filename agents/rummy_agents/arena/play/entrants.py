"""Who plays in the arena: an agent by name or as an object, in a form that can go to any worker."""

import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from rummy_agents.agent import runs_own_code
from rummy_agents.loading.hashes import digest, parts_of_object, placed_hash, try_to_pickle
from rummy_agents.loading.names import resolve
from rummy_agents.loading.recipes import Recipe, UserCode
from rummy_agents.sandbox.limits import Limits
from rummy_agents.sandbox.output import bytes_shown
from rummy_agents.sandbox.players import LocalPlayer, Player
from rummy_agents.sandbox.sandboxed import Sandboxed
from rummy_env import Game, InputError, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.errors import printable, quoted
from rummy_env.inputs import PathLike

MAX_ENTRANTS = 1000
_MAX_RESTING = 16
# Matches that are played side by side: more is quicker, fewer shares out slow agents better.
_JOB_MATCHES = {"search": 8, "python": 32, "program": 32, "object": 32}
_USUAL_JOB_MATCHES = 256


@dataclass(frozen=True)
class Entrant:
    name: str
    fingerprint: str  # what its results are stored under
    recipe: Recipe | None = field(default=None, compare=False)
    # An object from the caller: a copy for other processes, and for this one the object itself.
    pickled: bytes = field(default=b"", compare=False, repr=False)
    original: Any = field(default=None, compare=False, repr=False)
    runs_own_code: bool = field(default=False, compare=False)
    concurrency: int = field(default=1, compare=False)
    why_uncopyable: str = field(default="", compare=False)

    @classmethod
    def of(cls, agent: Any, name: str | None = None, folder: PathLike = "") -> "Entrant":
        """Paths in a name begin at `folder`."""
        if not isinstance(agent, str | os.PathLike):
            return cls._of_object(agent, name or "")
        recipe = resolve(agent, folder)
        is_code = isinstance(recipe, UserCode)
        return cls(name or recipe.name, placed_hash(recipe), recipe, runs_own_code=is_code)

    @classmethod
    def _of_object(cls, agent: Any, name: str) -> "Entrant":
        adapter = Adapter(agent, name)
        pickled, why_uncopyable = try_to_pickle(agent)
        # Our own agents are copied all the same, so that playing leaves their hash as it was.
        is_ours = not runs_own_code(agent) and bool(pickled)
        return cls(
            adapter.name,
            digest(parts_of_object(agent, pickled)),
            pickled=pickled,
            original=None if is_ours else agent,
            runs_own_code=not is_ours,
            concurrency=adapter.concurrency,
            why_uncopyable=why_uncopyable,
        )

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"original": None}

    def check_copyable(self) -> None:
        if self.why_uncopyable:
            raise InputError(
                f"{printable(self.name)} cannot be copied to other processes "
                f"({self.why_uncopyable}): use one worker, or put it in a file and name that"
            )

    @property
    def kind(self) -> str:
        return self.recipe.kind if self.recipe else "object"

    @property
    def has_own_process(self) -> bool:
        return isinstance(self.recipe, UserCode)

    @property
    def job_matches(self) -> int:
        searches = self.recipe and self.recipe.parameters.get("search")
        usual = _JOB_MATCHES.get("search" if searches else self.kind, _USUAL_JOB_MATCHES)
        return max(usual, 2 * self.concurrency)  # some views hold a forced move, and need no call

    def check(self, rules: Rules, limits: Limits) -> None:
        """Load it once here, so that errors, warnings and compiling come before any match."""
        if self.recipe:
            del bytes_shown[self.recipe.name]  # each command may show its output afresh
        with closing(self.player(0, 0, limits)) as player:
            player.check_rules(rules)
            if self.recipe and isinstance(player, LocalPlayer):
                player.agent.act(Views.of([Game(rules, seed=0).view(0)]))

    def player(self, place: int, seed: int, limits: Limits) -> Player:
        """A fresh player. `place` in the line-up keeps two copies of a bot apart."""
        if isinstance(self.recipe, UserCode):
            return self.recipe.sandbox(limits).begin(seed + place)
        if self.recipe:
            return LocalPlayer(Adapter.of(self.recipe.build(place)))
        agent = pickle.loads(self.pickled) if self.original is None else self.original
        return LocalPlayer(agent if isinstance(agent, Adapter) else Adapter(agent, self.name))

    @contextmanager
    def for_one_job(self, place: int, seed: int, limits: Limits, matches: int) -> Iterator[Player]:
        """As `player`, but no process that a bot starts is left afterwards."""
        if not isinstance(self.recipe, UserCode):
            yield self.player(place, seed, limits)
            return
        key = self, place, limits
        bot = _resting.pop(key, None) or self.recipe.sandbox(limits)
        try:
            with suppress(InputError):  # it loaded once, so now it forfeits
                bot.begin(seed + place, matches)
            yield bot
        except BaseException:
            bot.close()  # after Ctrl-C it may be stuck, or owe answers
            raise
        bot.rest()
        if bot.child.is_running:
            _resting[key] = bot
            end_resting_bots(keep=_MAX_RESTING)


# Between jobs, a bot keeps its process, and so need not import its libraries again. Oldest first.
_resting: dict[tuple[Entrant, int, Limits], Sandboxed] = {}


def end_resting_bots(keep: int = 0) -> None:
    newest_first = list(_resting)[::-1]
    for key in newest_first[keep:]:
        if bot := _resting.pop(key, None):  # another thread may have been quicker
            bot.close()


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
