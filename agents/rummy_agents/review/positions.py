"""Positions as a player at the table knows them: one hand named, and the others counted."""

import os
from collections.abc import Mapping
from numbers import Number
from pathlib import Path
from typing import Any

from rummy_env import KEYS, Game, InputError, Rules, RulesLike, View, Views
from rummy_env.agent import check_to_move
from rummy_env.inputs import PathLike, error_context, known_keys, parse_json, read_text, read_toml

Position = Mapping[str, Any] | PathLike


def view_of(position: Position, rules: RulesLike | None = None) -> View:
    """The view of the seat to move in a position: a dict, or a JSON or TOML file.

    The keys are those of `Game.from_position`, and `rules`, which the argument overrides. The
    number of players follows from `hands`.

    >>> view_of({"hands": ["7C 7D KS", 9, 5], "pile": "7H"}).hand_sizes
    (3, 9, 5)
    """
    if isinstance(position, str | os.PathLike):
        stored = read_position_file(position)
        with error_context(position):
            return view_of(stored, rules)
    given = known_position_keys(position)
    own_rules, hands = given.pop("rules", "classic"), given.get("hands")
    if not isinstance(hands, list | tuple) or len(hands) < 2:
        raise InputError(
            'a position needs hands: your cards, and how many each other seat holds, as in ["7C 7D '
            'KS", 9]'
        )
    rules = Rules.load(own_rules if rules is None else rules, len(hands))
    if rules.opening_points and isinstance(totals := given.get("totals"), list | tuple):
        given.setdefault("opened", [total != 0 for total in totals])  # only an open seat scores
    game = Game.from_position(given, rules)
    check_to_move(Views.of([view := game.view(game.to_move)]))
    if isinstance(hands[view.seat], Number):
        raise InputError(
            f"seat {view.seat} is to move, so name its cards; or set to_move to your own seat"
        )
    if view.melds and not any(view.melded):
        raise InputError(
            "whose are the melds? Give the points that each player has tabled in this deal "
            "(melded, or --melded), your own first"
        )
    return view


def read_position_file(path: PathLike) -> dict[str, Any]:
    with error_context(path):
        is_toml = Path(path).suffix.lower() == ".toml"
        return known_position_keys(read_toml(path) if is_toml else parse_json(read_text(path)))


def known_position_keys(position: Any) -> dict[str, Any]:
    given = known_keys("position key", position, (*KEYS, "rules"))
    return {key: value for key, value in given.items() if value is not None}


def position_of(view: View) -> dict[str, Any]:
    """What a seat knows but for the history, as plain JSON that `view_of` and `advise` take."""
    position = Game.from_view(view, seed=0).position()
    del position["stock"]
    hands: list[int | str] = [*view.hand_sizes]
    hands[view.seat] = " ".join(view.hand)
    return position | {"hands": hands, "rules": view.rules.to_dict()}
