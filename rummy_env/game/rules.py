"""The options of the game, and the presets."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_env.engine.cards import CARDS
from rummy_env.engine.state import GAME, MAX_PLAYERS, RULES, Array, records_from
from rummy_env.errors import InputError, quoted, unknown
from rummy_env.inputs.files import PathLike, error_context, find_config, read_toml
from rummy_env.inputs.options import split_options
from rummy_env.inputs.validate import boolean, check_settings, choice, integer, known_keys, setting

PRESETS: dict[str, dict[str, Any]] = {
    "classic": {},
    "family": {
        "free_top_card": False,
        "take_for_lay_off": False,
        "low_ace_points": 15,
        "boathouse": True,
    },
}
_BY_PLAYERS: Any = None  # a default that depends on the number of players


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One way to play. The defaults are the `classic` preset; docs/rules.md explains each option.

    >>> Rules.preset("family", players=6).decks
    2
    """

    players: int = setting(2, integer, low=2, high=MAX_PLAYERS)
    decks: int = setting(_BY_PLAYERS, integer, low=1, high=2)
    hand_size: int = setting(_BY_PLAYERS, integer, low=3, high=20)
    target: int = setting(500, integer, low=1, high=10_000)
    free_top_card: bool = setting(True, boolean)
    take_for_lay_off: bool = setting(True, boolean)
    ace_high: bool = setting(True, boolean)
    low_ace_points: int = setting(1, integer, low=1, high=15)
    pip_points: str = setting("face", choice, choices=("face", "five"))
    boathouse: bool = setting(False, boolean)
    opening_points: int = setting(0, integer, low=0, high=200)
    refill_stock: bool = setting(False, boolean)
    stock_out_penalty: bool = setting(False, boolean)
    rummy_call: bool = setting(False, boolean)
    max_turns: int = setting(200, integer, low=1, high=10_000)
    max_deals: int = setting(100, integer, low=1, high=10_000)

    def __post_init__(self) -> None:
        players = integer("players", self.players, 2, MAX_PLAYERS)
        if self.decks is _BY_PLAYERS:
            object.__setattr__(self, "decks", 1 if players <= 5 else 2)
        if self.hand_size is _BY_PLAYERS:
            object.__setattr__(self, "hand_size", 13 if players == 2 else 7)
        check_settings(self)
        largest = (self.decks * CARDS - 2) // players  # one card is turned, one stays in the stock
        if self.hand_size > largest:
            raise InputError(
                f"hand_size {self.hand_size} leaves no stock for {players} players with "
                f"decks={self.decks}: use at most {largest}" + ", or decks=2" * (self.decks == 1)
            )

    @classmethod
    def preset(cls, name: str = "classic", /, **options: Any) -> "Rules":
        """The preset `classic` or `family`, with any options changed."""
        if not isinstance(name, str) or name.strip().lower() not in PRESETS:
            raise unknown("preset", name, PRESETS)
        return cls(**PRESETS[name.strip().lower()] | known_keys("option", options, OPTIONS))

    @classmethod
    def load(cls, source: "RulesLike", players: int | None = None) -> "Rules":
        """Rules from a preset's name, a TOML file, or a dict of `preset` and options.

        Options may follow a name or a file. `players` fills in the number of players, which the
        source must then not contradict.

        >>> print(Rules.load("family:rummy_call=true,players=4"))
        family, 4 players, rummy_call=true
        """
        if isinstance(source, Rules) and players in (None, source.players):
            return source
        if not isinstance(source, str | os.PathLike):
            return cls._from_options(_options_in(source), players)
        name, inline = split_options(source) if isinstance(source, str) else (source, {})
        inline = known_keys("option", inline, OPTIONS)
        if isinstance(name, str) and name.strip().lower() in PRESETS:
            return cls._from_options({"preset": name} | inline, players)
        path = find_config("rules", name)
        with error_context(path):
            return cls._from_options(_options_in(read_toml(path)) | inline, players)

    @classmethod
    def _from_options(cls, options: dict[str, Any], players: int | None) -> "Rules":
        if players is not None and options.setdefault("players", players) != players:
            raise InputError(
                f"the rules set players to {quoted(options['players'])}, but {players} are to "
                "play: change one or the other"
            )
        return cls.preset(options.pop("preset", "classic"), **options)

    def to_dict(self) -> dict[str, Any]:
        """Every option, in the form that `load` takes."""
        return dataclasses.asdict(self)

    def __str__(self) -> str:
        """The nearest preset, and how these rules differ from it."""
        options, descriptions = self.to_dict(), []
        for name in PRESETS:
            usual = Rules.preset(name, players=self.players).to_dict()
            changed = [f"{k}={str(v).lower()}" for k, v in options.items() if v != usual[k]]
            descriptions.append([name, f"{self.players} players", *changed])
        nearest = min(descriptions, key=len)
        return ", ".join(nearest)


RulesLike = Rules | Mapping[str, Any] | PathLike
OPTIONS = tuple(field.name for field in dataclasses.fields(Rules))


def _options_in(source: Any) -> dict[str, Any]:
    if isinstance(source, Rules):
        return source.to_dict()
    if not isinstance(source, Mapping):
        raise InputError(f"rules must be Rules, a name, a file or a dict, not {quoted(source)}")
    return known_keys("option", source, ["preset", *OPTIONS])


def blank_games(rules: Rules, size: int) -> Array:
    """Game records that hold the rules and nothing else yet."""
    return records_from(_blank_game(rules) * size, GAME)


@functools.lru_cache(maxsize=64)
def _blank_game(rules: Rules) -> bytes:
    game = np.zeros(1, GAME)
    options = rules.to_dict() | {"five_point_pips": rules.pip_points == "five"}
    for name in RULES.names or ():
        game["seen"]["rules"][name] = options[name]
    return game.tobytes()
