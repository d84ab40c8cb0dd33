"""A bot as fast as the built-in ones. Try it: rummy match compiled_bot.py:Quick random"""

from rummy_agents import CompiledBot
from rummy_env import compiled as c


class Quick(CompiledBot):
    """Takes as deep as it may, tables all that it can, and throws its last card."""

    @staticmethod
    @c.helper
    def move(view: c.ViewRecord, key: c.Key, weights: tuple[float, ...]) -> int:
        if view.phase != c.PLAYING:
            depth = c.deepest_take(view)
            return depth if depth > 1 else c.no_take(view)
        tabling, _ = c.next_tabling(c.turn_of(view), c.legal_table_moves(view), view.rules)
        if tabling != c.NO_ACTION:
            return tabling
        return c.action_of(c.DISCARD, c.highest(view.legal[c.DISCARD]))
