"""Rules as the game's one parameter. OpenSpiel's game strings cannot hold a `,` or `=` in a value,
so there `mini:suits=2,ranks=4` is written `mini;suits:2;ranks:4`."""

import re

from rummy_env.game.rules import Rules

_GAME_STRING_FORM = re.compile(r"\w+(;\w+:\w+)+")


def read_rules(text: str) -> Rules:
    """Rules from any text that `Rules.load` takes, or from what `write_rules` gives."""
    if _GAME_STRING_FORM.fullmatch(text):
        preset, *options = text.replace(":", "=").split(";")
        text = f"{preset}:{','.join(options)}"
    return Rules.load(text)


def write_rules(rules: Rules) -> str:
    """The rules in full, so that a game string does not depend on any file."""
    preset, options = rules._nearest_preset()
    if rules.players != Rules.preset(preset).players:
        options = {"players": rules.players} | options
    if preset == "pagat" and "decks" in options:  # its usual jokers follow the decks
        options["jokers"] = rules.jokers
    return ";".join([preset, *(f"{name}:{value}".lower() for name, value in options.items())])
