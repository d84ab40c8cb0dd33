"""Rules as records, agent files, run folders and tournament stores hold them."""

from collections.abc import Mapping
from typing import Any

from rummy_env.game.rules import OPTIONS, Rules
from rummy_env.inputs.validate import known_keys

# The options that came after the first release, each with the value that the game had until then.
# A file that does not name one means this value, whatever the presets say today.
_WHEN_UNNAMED = {
    "jokers": 0,
    "pile_call": False,
    "play_past_stock": False,
    "stalemate_turns": 0,
    "partners": False,
    "ace_points": 15,
    "going_out_bonus": 0,
    "take_back": True,
    "ranks": 13,
    "suits": 4,
}


def stored_options(rules: Rules) -> dict[str, Any]:
    """The options to write to a file.

    Rules that an earlier release could play keep the text that it gave them, and so their key in
    a tournament's store.
    """
    options = rules.to_dict().items()
    return {name: value for name, value in options if (name, value) not in _WHEN_UNNAMED.items()}


def stored_rules(options: Mapping[str, Any]) -> Rules:
    """The game that a file's options stand for."""
    options = known_keys("option", options, ["preset", *OPTIONS])
    if "preset" in options:  # a person wrote it, and the preset has a say in all but this
        return Rules.load({"take_back": _WHEN_UNNAMED["take_back"]} | options)
    return Rules.load(_WHEN_UNNAMED | options)
