"""OpenSpiel's policies and bots behind one call: a state and a source of chance give an action."""

import functools
import io
import pickle
from collections.abc import Callable
from random import Random
from typing import Any

import cloudpickle
import numpy as np
import pyspiel

from rummy_env.errors import InputError, describe_failure, quoted
from rummy_env.open_spiel.game import RummyState

Chooser = Callable[[RummyState, Random], int]

_SEED_BITS = 31  # the bots in C++ take a signed int
_USE_A_FUNCTION = "give a function (game, player, seed) that makes the bot"


def chooser_of(player: Any) -> Chooser:
    if isinstance(player, pyspiel.Bot):
        return _CopiedBot(player)
    if isinstance(player, type):
        raise InputError(f"{player.__name__} is a class: give an object, or {_USE_A_FUNCTION}")
    if isinstance(player, pyspiel.TabularPolicy):  # its table can be pickled, and it cannot
        return functools.partial(_sample_table, player.policy_table())
    if hasattr(player, "action_probabilities"):
        return functools.partial(_sample_policy, player)
    if callable(player):
        return functools.partial(_ask_new_bot, player)
    raise InputError(
        f"{quoted(player)} is no OpenSpiel policy or bot, nor a function to make a bot"
    )


def _sample_policy(policy: Any, state: RummyState, random: Random) -> int:
    return _sample(policy.action_probabilities(state), random)


def _sample_table(table: dict[str, Any], state: RummyState, random: Random) -> int:
    known = state.information_state_string()
    if known not in table:
        raise InputError(
            f"the policy has no entry for {quoted(known)}: play the rules it was made for"
        )
    return _sample(dict(table[known]), random)


def _sample(chances: dict[int, float], random: Random) -> int:
    actions = sorted(chances)
    return random.choices(actions, [chances[action] for action in actions])[0]


def _ask_new_bot(make_bot: Any, state: RummyState, random: Random) -> int:
    bot = make_bot(state.get_game(), state.current_player(), random.getrandbits(_SEED_BITS))
    return _ask(bot, state, random)


def _ask(bot: Any, state: RummyState, random: Random) -> int:
    """Tell the bot the whole deal afresh, since its hidden cards differ at each decision."""
    if hasattr(bot, "set_resampler"):  # left alone, ISMCTS resamples without a seed
        bot.set_resampler(lambda root, player: root.resample_from_infostate(player, random.random))
    bot.restart()
    earlier = state.get_game().new_initial_state()
    for action in state.history():
        bot.inform_action(earlier, earlier.current_player(), action)
        earlier.apply_action(action)
    # The binding of MCTSBot's own `step` crashes on a game that is written in Python.
    return pyspiel.Bot.step(bot, state) if isinstance(bot, pyspiel.MCTSBot) else bot.step(state)


class _CopiedBot:
    """A copy of a Python bot, whose numpy generators are seeded anew for each decision."""

    def __init__(self, bot: Any) -> None:
        name = type(bot).__name__
        if hasattr(bot, "player_id"):
            raise InputError(f"{name} plays one seat, but seats rotate: {_USE_A_FUNCTION}")
        if not _is_python_bot(bot):
            raise InputError(f"{name} is in C++, and cannot be copied or seeded: {_USE_A_FUNCTION}")
        file = io.BytesIO()
        try:
            _BotPickler(file).dump(bot)
        except Exception as error:  # pickling can raise anything
            reason = describe_failure(error)
            raise InputError(f"{name} cannot be copied ({reason}): {_USE_A_FUNCTION}") from error
        self._pickled = file.getvalue()

    @functools.cached_property
    def _copy(self) -> tuple[Any, np.random.RandomState]:
        unpickler = _BotUnpickler(self._pickled)
        return unpickler.load(), unpickler.random_state

    def __call__(self, state: RummyState, random: Random) -> int:
        bot, random_state = self._copy
        random_state.seed(random.getrandbits(_SEED_BITS))
        return _ask(bot, state, random)

    def __getstate__(self) -> dict[str, Any]:
        return {"_pickled": self._pickled}


class _BotPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles Python bots, which OpenSpiel cannot, and leaves their generators out."""

    def persistent_id(self, thing: Any) -> str | None:
        if isinstance(thing, np.random.RandomState) or thing is np.random:
            return "RandomState"
        return "Generator" if isinstance(thing, np.random.Generator) else None

    def reducer_override(self, thing: Any) -> Any:
        if _is_python_bot(thing):
            return _blank_bot, (type(thing),), vars(thing), None, None, _fill_bot
        return super().reducer_override(thing)


class _BotUnpickler(pickle.Unpickler):
    """Puts all of a bot's generators on one stream, which `random_state` can seed."""

    def __init__(self, pickled: bytes) -> None:
        super().__init__(io.BytesIO(pickled))
        self._stream = np.random.MT19937(0)
        self.random_state = np.random.RandomState(self._stream)

    def persistent_load(self, kind: str) -> Any:
        return np.random.Generator(self._stream) if kind == "Generator" else self.random_state


def _is_python_bot(thing: Any) -> bool:
    """Whether it is a bot that keeps all of its state in Python attributes."""
    in_cpp = [kind for kind in type(thing).__mro__ if kind.__module__ == pyspiel.Bot.__module__]
    return in_cpp == [pyspiel.Bot] and type(thing) is not pyspiel.Bot


def _blank_bot(kind: Any) -> Any:
    bot = kind.__new__(kind)
    pyspiel.Bot.__init__(bot)
    return bot


def _fill_bot(bot: Any, attributes: dict[str, Any]) -> None:
    vars(bot).update(attributes)
