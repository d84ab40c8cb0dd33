"""Positions: a game's whole state as a dict that people can read and write."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from numbers import Number
from typing import Any

import numpy as np

from rummy_env.engine import kernels
from rummy_env.engine.actions import RUN, SET
from rummy_env.engine.cards import CARDS, bit
from rummy_env.engine.legal import can_be_called
from rummy_env.engine.state import MAX_CARDS, MAX_MELDS, NOBODY, PHASES, Array
from rummy_env.errors import InputError, quoted
from rummy_env.game.cards import (
    DECK,
    JOKER,
    Card,
    Meld,
    boards_of,
    cards_in,
    meld_cards,
    parse_cards,
    spots_in,
)
from rummy_env.game.rules import Rules, blank_games
from rummy_env.game.view import View
from rummy_env.inputs.files import error_context
from rummy_env.inputs.validate import boolean, choice, integer, known_keys

POSITION_KEYS = (
    *("hands", "pile", "stock", "rest", "melds", "melded", "totals", "opened"),
    *("known", "thrown", "passed", "to_move", "phase", "owed", "barred", "discarder"),
    *("turns", "deals", "idle_turns"),
)
MAX_MELDED = 10_000
MAX_TOTAL = 100_000_000
MAX_COUNT = 1_000_000  # of turns or deals


def hands_of(games: Array, rules: Rules) -> list[tuple[Card, ...]]:
    return list(map(cards_in, games["held"][0], games["twins"][0]))[: rules.players]


def write_position(games: Array, view: View) -> dict[str, Any]:
    """The complete position of an array of one game, given any seat's view of it."""
    stock = games["stock"][0][: view.stock_size][::-1]
    position: dict[str, Any] = {
        "hands": _texts(hands_of(games, view.rules)),
        "pile": " ".join(view.pile),
        "stock": " ".join(DECK[card] for card in stock),
        "melds": _texts(view.melds),
        "melded": list(view.melded),
        "totals": list(view.totals),
        "opened": list(view.opened),
        "known": _texts(view.known),
        "thrown": _texts(view.thrown),
        "passed": _texts(view.passed),
        "to_move": view.to_move,
        "phase": view.phase,
        "owed": view.owed and str(view.owed),
        "barred": view.barred and str(view.barred),
        "discarder": view.discarder,
        "turns": view.turns,
        "deals": view.deals,
    }
    if view.rules.stalemate_turns:
        position["idle_turns"] = view.idle_turns
    return position


def _texts(groups: Iterable[Iterable[Card]]) -> list[str]:
    return [" ".join(cards) for cards in groups]


def read_position(position: Any, rules: Rules, seed: int) -> Array:
    """An array of one game in that position; else InputError."""
    given = known_keys("position key", position, POSITION_KEYS)
    given = {key: value for key, value in given.items() if value is not None}
    if "hands" not in given:
        raise InputError("a position needs hands: for each seat, a string of cards or a number")
    games = blank_games(rules, 1)
    games["seed"] = seed
    hands = _place_cards(games, given, rules)
    _place_history(games[0]["seen"], given, hands, rules)
    _place_turn(games[0]["seen"], given, hands, rules)
    kernels.complete_position(games)
    _check_playable(games["seen"].view(np.recarray)[0], hands)
    return games


def _cards(name: str, text: Any) -> list[Card]:
    """Cards that are not on the table."""
    with error_context(name):
        cards = parse_cards(text)
        if named := [card for card in cards if card != card.as_held]:
            raise InputError(
                f"write {named[0]} as JK: only a joker in a meld names a card",
                for_players="only a joker in a meld stands for a card: take the other one away",
            )
        return cards


def _check_in_deck(cards: Iterable[Card], rules: Rules) -> None:
    for card in cards:
        if card != JOKER and card not in rules.pack:
            raise InputError(
                f"{card} is not in this deck, of {rules.ranks} ranks and {rules.suits} suits",
                for_players=f"the deck of these rules has no {card}",
            )


def _per_seat(
    given: dict[str, Any], key: str, rules: Rules, default: Any, read: Callable[[str, Any], Any]
) -> list[Any]:
    values = given.get(key, [default] * rules.players)
    if not isinstance(values, list | tuple) or len(values) != rules.players:
        raise InputError(
            f"{key} must be a list with an entry for each of the {rules.players} seats, "
            f"not {quoted(values)}"
        )
    return [read(f"{key}[{seat}]", value) for seat, value in enumerate(values)]


def _named_hands(given: dict[str, Any], rules: Rules) -> tuple[list[list[Card]], list[int]]:
    """The cards named for each hand, and its size. A hand given as a number has its known cards."""

    def cards_or_size(name: str, hand: Any) -> list[Card] | int:
        if isinstance(hand, Number):
            return integer(name, hand, 0, MAX_CARDS)
        return _cards(name, hand)

    hands, sizes = _per_seat(given, "hands", rules, "", cards_or_size), []
    for seat, known in enumerate(_per_seat(given, "known", rules, "", _cards)):
        if isinstance(size := hands[seat], int):
            hands[seat] = known[:size]
        sizes.append(size if isinstance(size, int) else len(size))
    return hands, sizes


def _place_cards(games: Array, given: dict[str, Any], rules: Rules) -> list[list[Card]]:
    """Return the hands."""
    game, view = games[0], games[0]["seen"]
    hands, sizes = _named_hands(given, rules)
    pile, stock = (_cards(key, given.get(key, "")) for key in ("pile", "stock"))
    texts = given.get("melds", [])
    if not isinstance(texts, list | tuple) or len(texts) > MAX_MELDS:
        raise InputError(f"melds must be a list of up to {MAX_MELDS} strings, not {quoted(texts)}")
    with error_context("melds"):
        melds = list(map(parse_cards, texts))

    named = Counter(card.as_held for cards in (*hands, pile, stock, *melds) for card in cards)
    pack = Counter(rules.pack)
    _check_in_deck(named, rules)
    for card, copies in named.items():
        if copies > pack[card]:
            option = "jokers" if card == JOKER else "decks"
            raise InputError(
                f"{card} is named {copies} times, but {option} is {pack[card]}",
                for_players=f"{card}: the table shows {copies}, but these rules have "
                f"{pack[card] or 'none'}",
            )
    rest = np.array([int(c) for c in DECK for _ in range(pack[c] - named[c])], np.int8)
    kernels.shuffle_unnamed(rest, games)
    unnamed = [DECK[card] for card in rest]
    if (wanted := sum(sizes) - sum(map(len, hands))) > len(unnamed):
        raise InputError(
            f"hands ask for {wanted} unnamed cards, but only {len(unnamed)} are left",
            for_players="the hands and the table hold more cards than the deck has",
        )
    for hand, size in zip(hands, sizes, strict=True):
        hand += [unnamed.pop() for _ in range(size - len(hand))]
    if choice("rest", given.get("rest", "stock"), ("stock", "pile")) == "stock":
        stock = stock + unnamed
    else:
        pile = unnamed + pile

    for seat, hand in enumerate(hands):
        game["held"][seat], game["twins"][seat] = boards_of(hand)
        view["hand_sizes"][seat] = len(hand)
    game["stock"][: len(stock)] = [int(card) for card in reversed(stock)]
    view["pile"][: len(pile)] = [int(card) for card in pile]
    view["stock_size"], view["pile_size"], view["meld_count"] = len(stock), len(pile), len(melds)
    view["table"], view["table_twins"] = boards_of(card for meld in melds for card in meld)
    jokers: list[int] = []
    for place, written in enumerate(melds):
        kind, first, meld = identify_meld(written, rules)
        view["meld_kinds"][place], view["meld_cards"][place] = kind, first
        view["meld_sizes"][place] = len(meld)
        jokers += [spot for c, spot in zip(meld, spots_in(place, meld), strict=True) if c.is_joker]
    view["joker_spots"][: len(jokers)] = sorted(jokers, reverse=True)
    return hands


def identify_meld(cards: list[Card], rules: Rules) -> tuple[int, int, Meld]:
    """The kind and card under which the engine stores a meld, and its cards in order."""
    if JOKER in cards:
        raise InputError("melds: say which card each joker stands for, as in JK=7H")
    size, written_faces = len(cards), sorted(card.face for card in cards)
    ranks = 14 if rules.ace_high else 13
    if size == 13 and cards[-1].rank == "A":
        runs = [card for card in range(CARDS) if card % 13 == 1 and rules.ace_high]
    else:
        runs = [card for card in range(CARDS) if card % 13 + size <= ranks]
    sets = range(CARDS) if size <= 4 else range(0)
    if size >= 3:
        for kind, names in ((SET, sets), (RUN, runs)):
            for card in names:
                faces = meld_cards(kind, card, size)
                if sorted(faces) == written_faces:
                    left = list(cards)  # of two aces, the one that is written first is low
                    order = (left.pop([c.face for c in left].index(face)) for face in faces)
                    return kind, card, tuple(order)
    text, fault = " ".join(cards), "is not a set or a run under these rules"
    raise InputError(f"melds: {quoted(text)} {fault}", for_players=f"{text} {fault}")


def _place_history(view: Any, given: dict[str, Any], hands: list[list[Card]], rules: Rules) -> None:
    for key, default, read in (
        ("melded", 0, partial(integer, low=0, high=MAX_MELDED)),
        ("totals", 0, partial(integer, low=-MAX_TOTAL, high=MAX_TOTAL)),
        ("opened", False, boolean),
    ):
        view[key][: rules.players] = values = _per_seat(given, key, rules, default, read)
        if key != "melded" and values != [values[rules.side_of(s)] for s in range(rules.players)]:
            raise InputError(
                f"{key} must be the same for partners, not {quoted(values)}",
                for_players="partners share one total: give both the same points from before",
            )
    for key in ("thrown", "passed"):
        for seat, cards in enumerate(_per_seat(given, key, rules, "", _cards)):
            _check_in_deck(cards, rules)
            view[key][seat], _ = boards_of(set(cards))
    for seat, known in enumerate(_per_seat(given, "known", rules, "", _cards)):
        if not_held := Counter(known) - Counter(hands[seat]):
            raise InputError(
                f"known[{seat}] has {' '.join(not_held)}, which that seat does not hold"
            )
        view["known"][seat], view["known_twins"][seat] = boards_of(known)
    for key in ("turns", "deals"):
        view[key] = integer(key, given.get(key, 0), 0, MAX_COUNT)
    idle_turns = integer("idle_turns", given.get("idle_turns", 0), 0, MAX_COUNT)
    view["idle_turns"] = idle_turns if rules.stalemate_turns else 0


def _place_turn(view: Any, given: dict[str, Any], hands: list[list[Card]], rules: Rules) -> None:
    phase = choice("phase", given.get("phase", "draw"), PHASES)
    to_move = integer("to_move", given.get("to_move", 0), 0, rules.players - 1)
    view["phase"], view["to_move"], view["discarder"] = PHASES.index(phase), to_move, NOBODY
    duties = [key for key in ("owed", "barred") if key in given]
    if len(duties) == 2:
        raise InputError("owed and barred cannot both be set: a take brings one or the other")
    for key in duties:
        cards = _cards(key, given[key])
        if phase != "play":
            raise InputError(f"{key} belongs to phase play, not {phase}")
        if len(cards) != 1 or cards[0] not in hands[to_move]:
            raise InputError(
                f"{key} must be a card that seat {to_move} holds: {quoted(given[key])}"
            )
        view[key] = bit(int(cards[0]))
    if phase == "call":
        view["discarder"] = integer("discarder", given.get("discarder"), 0, rules.players - 1)
    elif "discarder" in given:
        raise InputError(f"discarder belongs to phase call, not {phase}")


def _check_playable(view: Any, hands: list[list[Card]]) -> None:
    phase = PHASES[view.phase]
    if phase == "over":
        return
    if not all(hands):
        raise InputError(
            f"hands[{hands.index([])}] is empty, which only a finished match allows",
            for_players="every player must still hold a card",
        )
    if phase == "draw" and not view.stock_size and not view.rules.play_past_stock:
        raise InputError(
            "the stock is empty, so no turn can begin: put a card in it",
            for_players="no card is left for the stock, so the deal would be over",
        )
    if phase == "call" and (not can_be_called(view) or view.discarder == view.to_move):
        raise InputError(
            "phase call needs rummy_call and a top discard that fits a meld, or pile_call and a "
            "callable card; and a discarder who is not the seat to move",
            for_players="there is nothing in the pile that you may call",
        )
    if not view.legal.any():
        raise InputError(
            f"seat {view.to_move} has no legal move: the turn cannot be finished",
            for_players="you could not finish this turn: check the card that you took",
        )
