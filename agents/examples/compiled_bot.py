"""A bot as fast as the built-in ones. Try it: rummy match compiled_bot.py:Quick random"""

import numpy as np

from rummy_env import Views
from rummy_env.compiled import (
    DISCARD,
    NO_ACTION,
    PLAYING,
    Array,
    action_of,
    deepest_take,
    highest,
    kernel,
    legal_table_moves,
    next_tabling,
    no_take,
    turn_of,
)


@kernel
def choose_all(views: Array, actions: Array) -> None:
    for row in range(len(views)):
        view = views[row]
        tabling, _ = next_tabling(turn_of(view), legal_table_moves(view), view.rules)
        if view.phase != PLAYING:
            depth = deepest_take(view)
            actions[row] = depth if depth > 1 else no_take(view)
        elif tabling != NO_ACTION:
            actions[row] = tabling
        else:
            actions[row] = action_of(DISCARD, highest(view.legal[DISCARD]))


class Quick:
    """Takes as deep as it may, tables all that it can, and throws its last card."""

    def act(self, views: Views) -> Array:
        actions = np.empty(len(views), np.int64)
        choose_all(views.records, actions)
        return actions
