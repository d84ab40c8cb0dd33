"""The one protocol for everything that plays, and the one adapter for whatever users bring.

An agent writes `choose`, for one view, or `act`, for many. Code that runs games calls `ask` on its
`Adapter`, with the games' random keys, or `try_to_ask` if a failure is to cost only one game.
"""

import contextlib
import copy
import functools
import inspect
import traceback
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np

from rummy_env.engine.actions import NO_ACTION
from rummy_env.engine.jit import specialised
from rummy_env.engine.state import Array
from rummy_env.engine.step import choose_moves
from rummy_env.errors import InputError, describe_failure, printable, quoted
from rummy_env.game.match_ids import MatchId
from rummy_env.game.notation import MOVES, Move, to_action, to_actions
from rummy_env.game.rules import Rules
from rummy_env.game.view import View
from rummy_env.game.views import Views

__all__ = [
    "Adapter",
    "BotFailure",
    "CompiledMove",
    "Fault",
    "PerGame",
    "ServiceFailure",
    "check_to_move",
    "chooser",
    "has_a_method",
    "moved_illegally",
]

T = TypeVar("T")


class Assessment(NamedTuple):
    """What an agent thinks of some views."""

    probabilities: Array
    """Floats as `[views, actions]`. Each row sums to 1 over the legal actions."""
    values: Array | None
    """Floats as `[views]`, in the rewards that it was trained on; None if it has no values."""


class CompiledMove(NamedTuple):
    """How a bot moves inside the step: by the helper `move(view, key ^ salt, weights)`."""

    name: str
    move: Callable[..., int]
    salt: int
    weights: tuple[float, ...]


@functools.cache
def chooser(move: Callable[..., int]) -> Callable[..., None]:
    """The kernel that fills `actions` by such a helper, from `(views, keys, weights, actions)`."""
    return specialised(choose_moves, bot_move=move)


class Agent:
    """Write `choose` or `act`, and get the other.

    An agent serves many games at once, so it keeps no state for a game: it can read what has
    happened in `view.history`. A class that sets `one_per_game = True` may keep state, since it
    gets an instance for each seat of each match. With a `concurrency` above 1, that many threads
    call `choose` at once, which suits an agent that waits for a service.
    """

    concurrency = 1

    def choose(self, view: View) -> Any:
        """A legal move for the seat to move: a `Move`, its text or its action."""
        if type(self).act is Agent.act:
            raise NotImplementedError(f"{type(self).__name__} needs choose(view) or act(views)")
        views = Views.of([view])
        check_to_move(views)
        return MOVES[to_action(self.act(views)[0], view.legal_moves)]

    def act(self, views: Views) -> Any:
        """A legal action for each view of a seat that is to move, as an integer array."""
        actions = self._each(lambda view: to_action(self.choose(view), view.legal_moves), views)
        return np.array(actions, np.int64)

    def _each(self, function: Callable[[Any], T], items: Sequence[Any]) -> list[T]:
        if self.concurrency == 1 or len(items) < 2:
            return list(map(function, items))
        with ThreadPoolExecutor(self.concurrency) as threads:
            return list(threads.map(function, items))

    def assess(self, views: Views) -> Assessment:
        """A network's probabilities and values. Other agents are sure of their move."""
        views = Views.of(views)
        probabilities = np.zeros(views.action_masks().shape, np.float32)
        probabilities[np.arange(len(views)), _actions(self.act(views), views)] = 1
        return Assessment(probabilities, None)

    def action_probabilities(self, views: Views) -> Array | None:
        """The chance with which the agent really plays each action, or None if it does not say.

        Write this for an agent that chooses at random, so that `rummy_agents.exact` can measure
        it. The result has the shape `[views, actions]`.
        """
        return None

    def check_rules(self, rules: Rules) -> None:
        """Raise InputError if the agent cannot play under these rules."""


def check_to_move(views: Views) -> None:
    """Refuse views in which there is nothing to choose."""
    has_move = views.records["legal"].any(axis=1)
    if not has_move.all():
        view = views[int(has_move.argmin())]
        reason = "the match is over" if view.phase == "over" else f"seat {view.seat} is not to move"
        raise InputError(f"{reason}, so there is nothing to choose")


def moved_illegally(name: str, refusal: InputError) -> InputError:
    """The error for an agent's illegal move."""
    return InputError(f"{printable(name)} moved illegally: {refusal}")


class BotFailure(InputError):
    """A user's bot has raised an exception, or its program has failed."""


class ServiceFailure(BotFailure):
    """What an agent relies on does not answer. That says nothing about how well it plays."""


class Fault(str):
    """Why a bot gave no move, in one line."""

    details = ""  # a traceback, or the last that a program printed
    is_out_of_memory = False

    @classmethod
    def of(cls, error: BaseException, source: str = "") -> "Fault":
        """The fault of a bot that raised an exception. The traceback begins in its `source`."""
        fault = cls(f"raised {describe_failure(error, source)}")
        fault.is_out_of_memory = isinstance(error, MemoryError)
        frames = error.__traceback__
        while source and frames and frames.tb_frame.f_code.co_filename != source:
            frames = frames.tb_next
        if frames:
            fault.details = "".join(traceback.format_exception(type(error), error, frames))
        return fault


class Adapter(Agent):
    """A function, or any object with `choose` or `act`, as an `Agent` with plain results.

    Args:
        name: What messages call it; by default, the bot's own name.
        source: The bot's file, if it was loaded from one. Tracebacks begin there.
    """

    def __init__(self, bot: Any, name: str = "", source: str = "") -> None:
        own_name = getattr(bot, "name", "") or getattr(bot, "__name__", type(bot).__name__)
        if getattr(bot, "one_per_game", False):
            bot = PerGame(bot if isinstance(bot, type) else functools.partial(copy.deepcopy, bot))
        self.bot = bot = _with_a_method(bot)
        self.name = name or str(own_name)
        self.source = source
        self.concurrency = bot.concurrency if isinstance(bot, Agent) else 1
        kind: Any = type(bot)
        self.acts_on_batches = _prefers_act(kind) or not hasattr(bot, "choose")

    @classmethod
    def of(cls, agent: Any) -> "Adapter":
        """An agent as an `Adapter`. One that is already adapted is returned as it is."""
        return agent if isinstance(agent, cls) else cls(agent)

    def choose(self, view: View) -> Move:
        if hasattr(self.bot, "choose"):
            return MOVES[to_action(self.bot.choose(view), view.legal_moves)]
        return super().choose(view)

    def act(self, views: Views) -> Array:
        if not len(views):
            return np.zeros(0, np.int64)
        views = Views.of(views)
        check_to_move(views)
        return self._act_with_keys(views, keys=None)

    def assess(self, views: Views) -> Assessment:
        try:
            if hasattr(self.bot, "assess"):
                return Assessment(*self.bot.assess(Views.of(views)))
            return super().assess(views)
        except Exception as error:
            self._raise_failure(error)

    def action_probabilities(self, views: Views) -> Array | None:
        if not hasattr(self.bot, "action_probabilities"):
            return None
        try:
            probabilities = self.bot.action_probabilities(Views.of(views))
        except Exception as error:
            self._raise_failure(error)
        return None if probabilities is None else np.asarray(probabilities)

    def check_rules(self, rules: Rules) -> None:
        if hasattr(self.bot, "check_rules"):
            self.bot.check_rules(rules)

    def compiled_for(self, rules: Rules) -> CompiledMove | None:
        """How it moves inside the step, if it can."""
        if self.acts_on_batches and hasattr(self.bot, "compiled_for"):
            return self.bot.compiled_for(rules)
        return None

    def _act_with_keys(self, views: Views, keys: Array | None) -> Array:
        """Only our own agents get the keys, since a key gives the game's seed away."""
        if not self.acts_on_batches:
            return super().act(views)
        if keys is not None and hasattr(self.bot, "_act_with_keys"):
            return _actions(self.bot._act_with_keys(views, keys), views)
        return _actions(self.bot.act(views), views)

    def ask(self, views: Views, keys: Array) -> Array:
        """The actions in running games. The failure of a bot from a file names its line.

        Args:
            keys: A random key for each decision. Only the built-in agents are shown them.
        """
        try:
            return self._act_with_keys(views, keys)
        except Exception as error:
            self._raise_failure(error)

    def _raise_failure(self, error: Exception) -> NoReturn:
        if not self.source:
            raise error
        reason = describe_failure(error, self.source)
        raise BotFailure(f"{printable(self.name)} raised {reason}") from error

    def try_to_ask(self, views: Views, keys: Array) -> tuple[Array, dict[int, Fault]]:
        """As `ask`, and the reason for each view in which the bot failed to give an action."""
        if self.acts_on_batches and len(views) > 1:
            with contextlib.suppress(Exception, SystemExit):  # then find where, one by one
                return self._act_with_keys(views, keys), {}
        actions, faults = np.full(len(views), NO_ACTION), dict[int, Fault]()

        def ask_one(at: int) -> None:
            try:
                (actions[at],) = self._act_with_keys(views[at : at + 1], keys[at : at + 1])
            except ServiceFailure as error:
                raise ServiceFailure(f"{printable(self.name)}: {error}") from error.__cause__
            except (Exception, SystemExit) as error:
                faults[at] = Fault.of(error, self.source)

        self._each(ask_one, range(len(views)))
        return actions, faults

    def __repr__(self) -> str:
        return f"<agent {printable(self.name)}>"


class PerGame:
    """A bot that keeps state, which `make()` makes anew for each seat of each match."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make
        self._seats = weakref.WeakKeyDictionary[MatchId, dict[int, Any]]()
        self._sample = _with_a_method(make())  # so that errors come before any match

    def choose(self, view: View) -> Any:
        """Ask the bot of the view's seat and match."""
        seats = self._seats.setdefault(view.match_id, {})
        if view.seat not in seats:
            seats[view.seat] = _with_a_method(self._make())
        bot = seats[view.seat]
        return bot.choose(view) if hasattr(bot, "choose") else bot.act(Views.of([view]))[0]

    def check_rules(self, rules: Rules) -> None:
        """Raise InputError if the bot cannot play under these rules."""
        if hasattr(self._sample, "check_rules"):
            self._sample.check_rules(rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return PerGame, (self._make,)


class _Function(NamedTuple):
    choose: Callable[[View], Any]


def has_a_method(bot: Any) -> bool:
    """Whether an object or a class has one of the two methods that make an agent."""
    return hasattr(bot, "choose") or hasattr(bot, "act")


def _with_a_method(bot: Any) -> Any:
    if isinstance(bot, type):
        raise InputError(f"an agent must be an object, not a class: write {bot.__name__}()")
    if has_a_method(bot):
        return bot
    if hasattr(bot, "forward") and hasattr(bot, "state_dict"):
        raise InputError(
            f"{type(bot).__name__} is a torch module, which only training takes as it is: make an "
            "agent file of it with rummy_train.export_agent"
        )
    if callable(bot):
        return _Function(bot)
    raise InputError(
        f"{quoted(bot)} is no agent: it needs choose(view) or act(views), or to be a function"
    )


def _actions(moves: Any, views: Views) -> Array:
    return to_actions(moves, len(views), lambda row: views[row].legal_moves())


@functools.lru_cache(maxsize=256)
def _prefers_act(kind: type) -> bool:
    """Whether the class wrote `act` later than `choose`, and it is the `act` of this protocol."""
    for written in map(vars, kind.__mro__):
        if inspect.isfunction(act := written.get("act")):
            with contextlib.suppress(TypeError):  # a helper of the bot's that shares the name
                return bool(inspect.signature(act).bind("self", "views"))
        if "choose" in written:
            break
    return False
