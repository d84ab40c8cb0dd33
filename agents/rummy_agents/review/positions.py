"""Positions as a player at the table knows them: one hand named, and the others counted."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np

from rummy_env import POSITION_KEYS, Game, InputError, Rules, RulesLike, View, Views
from rummy_env.agent import check_to_move
from rummy_env.compiled import NOBODY, ON_LOW, ON_SET, match_winner, move_points
from rummy_env.inputs import PathLike, error_context, known_keys, parse_json, read_text, read_toml

Position = Mapping[str, Any] | PathLike


def view_of(position: Position, rules: RulesLike | None = None) -> View:
    """The view of the seat to move in a position.

    Args:
        position: A dict, or a JSON or TOML file, with the keys of `Game.from_position` and
            perhaps `rules`. The number of players follows from `hands`.
        rules: The rules to use in place of the position's own.

    Examples:
        >>> view_of({"hands": ["7C 7D KS", 9, 5], "pile": "7H"}).hand_sizes
        (3, 9, 5)
    """
    given = read_position(position)
    if isinstance(position, str | os.PathLike):
        with error_context(position):
            return view_of(given, rules)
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
    view = game.view(game.to_move)
    check_to_move(Views.of([view]))
    if isinstance(hands[view.seat], Number):
        raise InputError(
            f"seat {view.seat} is to move, so name its cards; or set to_move to your own seat"
        )
    if view.melds and not any(view.melded):
        raise InputError(
            "whose are the melds? Give the points that each player has tabled in this deal "
            "(melded, or --melded), your own first",
            for_players="whose are the melds? Under Points, enter what each player has tabled",
        )
    record = Views.of([view]).records.view(np.recarray)[0]
    if (side := match_winner(record)) != NOBODY:
        raise InputError(
            f"a total of {view.totals[side]} has already won a match to {rules.target}: lower it, "
            "or raise the target in the rules"
        )
    return view


def check_melded(view: View) -> None:
    """Each seat's points must be those of some of the tabled cards, and together those of all."""
    rules, worths = Views.of([view]).records.view(np.recarray)[0].rules, []
    for first, *others in view.melds:
        is_low = first.rank != others[0].rank and not first.is_joker  # as an ace counts less
        worths.append(int(move_points(ON_LOW if is_low else ON_SET, int(first.as_held), rules)))
        worths += [int(move_points(ON_SET, int(card.as_held), rules)) for card in others]
    sums = {0}
    for worth in worths:
        sums |= {total + worth for total in sums}
    if sum(view.melded) != sum(worths) or not sums.issuperset(view.melded):
        fault = (
            f"the melds are worth {sum(worths)} points, so the players cannot have tabled "
            f"{' and '.join(map(str, view.melded))}"
        )
        raise InputError(
            f"{fault}: give every meld, and correct melded",
            for_players=f"{fault}: enter every meld, and correct what is tabled under Points",
        )


def read_position(position: Position) -> dict[str, Any]:
    """A position as a new dict that can be edited, with its keys checked and in lower case.

    Args:
        position: A dict, or a JSON or TOML file. Keys whose value is None are left out.
    """
    stored: Any = position
    is_file = isinstance(position, str | os.PathLike)
    with error_context(stored) if is_file else nullcontext():
        if is_file:
            is_toml = Path(stored).suffix.lower() == ".toml"
            stored = read_toml(stored) if is_toml else parse_json(read_text(stored))
        given = known_keys("position key", stored, (*POSITION_KEYS, "rules"))
    return {key: value for key, value in given.items() if value is not None}


def position_of(view: View) -> dict[str, Any]:
    """All that a seat knows apart from the history, as plain JSON that `advise` takes."""
    position = Game.from_view(view, seed=0).position()
    del position["stock"]
    hands: list[int | str] = [*view.hand_sizes]
    hands[view.seat] = " ".join(view.hand)
    return position | {"hands": hands, "rules": view.rules.to_dict()}
