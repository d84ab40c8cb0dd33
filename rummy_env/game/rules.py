"""The options of the game, and the presets."""

import dataclasses
import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_env.engine.actions import MAX_ACTIONS, NUM_ACTIONS
from rummy_env.engine.cards import MAX_JOKERS, deck_of
from rummy_env.engine.seats import side_of
from rummy_env.engine.state import GAME, MAX_PLAYERS, RULES, Array, records_from
from rummy_env.errors import InputError, quoted, unknown
from rummy_env.game.cards import JOKER, Card, cards_in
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
    "pagat": {
        "stock_out_penalty": True,
        "pile_call": True,
        "play_past_stock": True,
        "stalemate_turns": 20,
    },
    "mini": {
        "ranks": 3,
        "suits": 3,
        "hand_size": 2,
        "free_top_card": False,
        "stock_out_penalty": True,
        "target": 100,
    },
}
_BY_PLAYERS: Any = None  # a default that depends on the number of players


@dataclass(frozen=True, kw_only=True)
class Rules:
    """One way to play. The defaults are the `classic` preset; docs/rules.md explains each option.

    Examples:
        >>> Rules.preset("family", players=6).decks
        2
    """

    players: int = setting(2, integer, low=2, high=MAX_PLAYERS)
    decks: int = setting(_BY_PLAYERS, integer, low=1, high=2)
    hand_size: int = setting(_BY_PLAYERS, integer, low=2, high=20)
    target: int = setting(500, integer, low=1, high=10_000)
    free_top_card: bool = setting(True, boolean)
    take_back: bool = setting(False, boolean)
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
    jokers: int = setting(0, integer, low=0, high=MAX_JOKERS)
    pile_call: bool = setting(False, boolean)
    play_past_stock: bool = setting(False, boolean)
    stalemate_turns: int = setting(0, integer, low=0, high=10_000)
    partners: bool = setting(False, boolean)
    ace_points: int = setting(15, integer, low=1, high=25)
    going_out_bonus: int = setting(0, integer, low=0, high=100)
    ranks: int = setting(13, integer, low=3, high=13)
    suits: int = setting(4, integer, low=1, high=4)

    def __post_init__(self) -> None:
        players = integer("players", self.players, 2, MAX_PLAYERS)
        is_short = (self.ranks, self.suits) != (13, 4)
        if self.decks is _BY_PLAYERS:
            object.__setattr__(self, "decks", 1 if players <= 5 or is_short else 2)
        if self.hand_size is _BY_PLAYERS:
            object.__setattr__(self, "hand_size", 13 if players == 2 else 7)
        check_settings(self)
        if self.pile_call and self.rummy_call:
            raise InputError(
                "pile_call and rummy_call cannot both be on: set one of them to false",
                for_players="the two kinds of call exclude each other: choose one",
            )
        if self.partners and players not in (4, 6, 8):
            raise InputError(f"partners needs 4, 6 or 8 players, not {players}: set players")
        if is_short and (self.decks == 2 or self.jokers):
            raise InputError(
                "a short deck is a single one without jokers: set decks=1, jokers=0",
                for_players="with fewer ranks or suits, there can be only one deck and no jokers",
            )
        self._check_hand_size(is_short)

    def _check_hand_size(self, is_short: bool) -> None:
        cards = len(self.pack)
        largest = (cards - 2) // self.players  # one card is turned, and one stays in the stock
        if self.hand_size <= largest:
            return
        fixes = [f"use at most {largest}" if largest >= 2 else "use fewer players"]
        if is_short:
            fixes.append("more ranks or suits")
        elif self.decks == 1:
            fixes.append("decks=2")
        raise InputError(
            f"hand_size {self.hand_size} leaves no stock for {self.players} players with "
            f"{cards} cards: {', or '.join(fixes)}",
            for_players=f"{cards} cards are too few to deal {self.hand_size} each to "
            f"{self.players} players and leave a stock",
        )

    @classmethod
    def preset(cls, name: str = "classic", /, **options: Any) -> "Rules":
        """The preset `classic`, `family`, `pagat` or `mini`, with any options changed."""
        if not isinstance(name, str) or name.strip().lower() not in PRESETS:
            raise unknown("preset", name, PRESETS)
        name = name.strip().lower()
        options = PRESETS[name] | known_keys("option", options, OPTIONS)
        if name == "pagat":
            if options.get("decks") is _BY_PLAYERS:
                players = integer("players", options.get("players", 2), 2, MAX_PLAYERS)
                options["decks"] = 1 if players <= 4 else 2
            options.setdefault("jokers", 2 * integer("decks", options["decks"], 1, 2))
        return cls(**options)

    @classmethod
    def load(
        cls, source: "RulesLike", players: int | None = None, *, sides: int | None = None
    ) -> "Rules":
        """Rules from any of the forms in which they can be written.

        Args:
            source: A preset's name, a TOML file, or a dict of `preset` and options. Options may
                follow a name or a file, as in `family:players=4`.
            players: Fills in the number of players, which the source must then not contradict.
            sides: Does the same, with two players to a side if the source has `partners`.

        Examples:
            >>> print(Rules.load("family:rummy_call=true,players=4"))
            family, 4 players, rummy_call=true
        """
        if (
            isinstance(source, Rules)
            and players in (None, source.players)
            and sides in (None, source.sides)
        ):
            return source
        if not isinstance(source, str | os.PathLike):
            return cls._from_options(_options_in(source), players, sides)
        name, inline = split_options(source) if isinstance(source, str) else (source, {})
        inline = known_keys("option", inline, OPTIONS)
        if isinstance(name, str) and name.strip().lower() in PRESETS:
            return cls._from_options({"preset": name} | inline, players, sides)
        path = find_config("rules", name)
        with error_context(path):
            return cls._from_options(_options_in(read_toml(path)) | inline, players, sides)

    @classmethod
    def _from_options(
        cls, options: dict[str, Any], players: int | None, sides: int | None
    ) -> "Rules":
        who = f"{players or sides} are to play"
        if sides is not None and options.get("partners") is True:
            players = 2 * sides
            who = f"{sides} agents, each a whole partnership, fill {players} seats"
        elif sides is not None:
            players = sides
        if players is not None and options.setdefault("players", players) != players:
            raise InputError(
                f"the rules set players to {quoted(options['players'])}, but {who}: change one or "
                "the other"
            )
        return cls.preset(options.pop("preset", "classic"), **options)

    @staticmethod
    def limits() -> dict[str, dict[str, Any]]:
        """For each option, its `low` and `high`, its `choices`, or nothing if it is on or off."""
        fields = dataclasses.fields(Rules)
        return {field.name: dict(field.metadata["check"].keywords) for field in fields}

    @property
    def num_actions(self) -> int:
        """The size of the action table: 416, or 885 with jokers."""
        return MAX_ACTIONS if self.jokers else NUM_ACTIONS

    @property
    def pack(self) -> tuple[Card, ...]:
        """Every card in the game, once for each copy: by suit and then rank, with jokers last."""
        deck = deck_of(self.ranks, self.suits)
        twins = deck if self.decks == 2 else 0
        return cards_in(deck, twins) + (JOKER,) * self.jokers

    @property
    def extended(self) -> bool:
        """Whether observations are longer, as they are with jokers, partners and the like."""
        return any(getattr(self, name) != usual for name, usual in _UNEXTENDED.items())

    @property
    def sides(self) -> int:
        """How many sides keep a score: the players, or half as many with `partners`."""
        return self.players // 2 if self.partners else self.players

    def side_of(self, seat: int) -> int:
        """The side that a seat is on. A side has the number of its lower seat."""
        return side_of(seat, self)  # type: ignore[arg-type]

    def seats_of(self, side: int) -> tuple[int, ...]:
        """The seats that are on a side."""
        return tuple(seat for seat in range(self.players) if self.side_of(seat) == side)

    def to_dict(self) -> dict[str, Any]:
        """Every option, in the form that `load` takes."""
        return {name: getattr(self, name) for name in OPTIONS}

    def changed(self, **options: Any) -> "Rules":
        """A copy with other options. Decks, jokers and hands of the usual size follow `players`.

        Examples:
            >>> Rules.preset("pagat").changed(players=6).jokers
            4
        """
        name, differences = self._nearest_preset()
        own = {"players": self.players} | differences
        return self.preset(name, **own | known_keys("option", options, OPTIONS))

    def has_same_deals(self, other: "Rules") -> bool:
        """Whether the two differ at most in `target` and `max_deals`, which no deal depends on."""
        return dataclasses.replace(other, target=self.target, max_deals=self.max_deals) == self

    def _nearest_preset(self) -> tuple[str, dict[str, Any]]:
        options, differences = self.to_dict(), {}
        for name in PRESETS:
            try:
                usual = Rules.preset(name, players=self.players).to_dict()
            except InputError:  # its deck is too short for so many
                continue
            differences[name] = {
                key: value for key, value in options.items() if value != usual[key]
            }
        return min(differences.items(), key=lambda found: len(found[1]))

    def __str__(self) -> str:
        """The nearest preset, and how these rules differ from it."""
        name, differences = self._nearest_preset()
        changed = (f"{key}={str(value).lower()}" for key, value in differences.items())
        return ", ".join([name, f"{self.players} players", *changed])


RulesLike = Rules | Mapping[str, Any] | PathLike
"""`Rules`, a preset's name, a TOML file or a dict of options: see `Rules.load`."""
OPTIONS = tuple(field.name for field in dataclasses.fields(Rules))
# Observations have the extension unless these options have these values.
_UNEXTENDED = {
    "jokers": 0,
    "pile_call": False,
    "play_past_stock": False,
    "stalemate_turns": 0,
    "partners": False,
    "ace_points": 15,
    "going_out_bonus": 0,
}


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
    options = rules.to_dict() | {
        "five_point_pips": rules.pip_points == "five",
        "sides": rules.sides,
    }
    for name in RULES.names or ():
        game["seen"]["rules"][name] = options[name]
    return game.tobytes()
