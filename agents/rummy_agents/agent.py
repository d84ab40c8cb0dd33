"""The one protocol for everything that plays: views in, actions out."""

from typing import Any

import numpy as np

from rummy_env import Move, View, Views
from rummy_env.engine.state import Array
from rummy_env.errors import InputError
from rummy_env.notation import to_action, to_actions
from rummy_env.rules import Rules
from rummy_env.schema import checked_seed
from rummy_env.tables import acts_on_batches


class Agent:
    """Write `choose` or `act`, and get the other.

    An agent serves many games at once, so it keeps no state for a game: the view has the history.
    """

    def choose(self, view: View) -> Any:
        """A legal move for one view: a `Move`, its text or its action."""
        if type(self).act is Agent.act:
            raise NotImplementedError(f"{type(self).__name__} needs choose(view) or act(views)")
        if not view.legal_moves():
            raise InputError(f"seat {view.seat} is not to move, so there is nothing to choose")
        return Move(self.act(Views.of([view]))[0])

    def act(self, views: Views) -> Any:
        """A legal action for each view, as an integer array."""
        return np.array([to_action(self.choose(view)) for view in views], np.int64)

    def check_rules(self, rules: Rules) -> None:
        """Raise InputError if the agent cannot play under these rules."""


class SeededAgent(Agent):
    """An agent whose random choices come from one key for each decision.

    Environments and the arena supply keys that belong to the game, so that a game goes the same
    way in any batch. `act` draws them from the agent's own generator.
    """

    name = ""

    def __init__(self, seed: int | None = 0) -> None:
        self._generator = np.random.default_rng(checked_seed(seed))
        self._salt = self._draw_keys(1)

    def _draw_keys(self, count: int) -> Array:
        return self._generator.integers(2**64, size=count, dtype=np.uint64)

    def act(self, views: Views) -> Array:
        views = Views.of(views)
        if (views.records["seat"] != views.records["to_move"]).any():
            raise InputError(
                "a view is of a seat that is not to move, so there is nothing to choose"
            )
        return self._act(views, self._draw_keys(len(views)))

    def _act_with_luck(self, views: Views, luck: Array) -> Array:
        """As `act`, but a pure function of the agent's seed, the views and a key for each."""
        if type(self).act is not SeededAgent.act:  # a subclass has its own way
            return self.act(views)
        return self._act(views, luck ^ self._salt)

    def _act(self, views: Views, keys: Array) -> Array:
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


class Adapted(Agent):
    """A user's object, of any class, given both methods and plain results."""

    def __init__(self, bot: Any, name: str, path: str) -> None:
        self.bot = bot
        self.path = path
        self.name = name
        self.acts_on_batches = acts_on_batches(bot)

    def choose(self, view: View) -> Move:
        if hasattr(self.bot, "choose"):
            return Move(self.bot.choose(view))
        return super().choose(view)

    def act(self, views: Views) -> Array:
        if self.acts_on_batches:
            return to_actions(self.bot.act(Views.of(views)), len(views))
        return super().act(views)
