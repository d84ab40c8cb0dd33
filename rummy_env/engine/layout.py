"""Where each fact stands in an observation: the published encoding.

`standard` is the SHARED fields, then the SEAT fields once for each seat, the observer's first and
then in playing order. `meld_aware` puts the FEATURES before all that, and `history` adds a
TOKEN for each of the latest moves at the end. Under rules that use any of the options from
`jokers` on, every observation begins with the EXTENSION.
"""

from collections import namedtuple
from itertools import accumulate
from typing import Any, NamedTuple

from rummy_env.engine.cards import CARDS, MAX_JOKERS
from rummy_env.engine.state import MAX_CARDS, MAX_PLAYERS

# Rises whenever an action or a field changes its place or its meaning.
ENCODING_VERSION = 1
OBSERVATIONS = ("standard", "meld_aware", "history")
TOKENS = 64
TWO_DECKS = 2 * CARDS

MOST = 127  # entries are int8, and clipped where they might not fit
DIGITS = 4  # a number is written as thousands, hundreds, tens and units, each with its sign


class Field(NamedTuple):
    name: str
    size: int
    low: int | tuple[int, ...]
    high: int | tuple[int, ...]


def _plane(name: str, high: int = 1) -> Field:
    return Field(name, CARDS, 0, high)


def _one(name: str, high: int = 1) -> Field:
    return Field(name, 1, 0, high)


def _number(name: str, signed: bool = False) -> Field:
    return Field(name, DIGITS, (-MOST, -9, -9, -9) if signed else 0, (MOST, 9, 9, 9))


SHARED = (
    _plane("hand", 2),
    _plane("pile_depth", TWO_DECKS),
    _plane("twin_depth", TWO_DECKS),
    _plane("table", 2),
    _plane("set_ends"),
    _plane("high_ends"),
    _plane("low_ends"),
    _plane("owed"),
    _plane("barred"),
    Field("phase", 4, 0, 1),
    _one("stock_size", TWO_DECKS),
    _one("pile_size", TWO_DECKS),
    _number("turns"),
    _number("deals"),
)
SEAT = (
    _plane("known", 2),
    _plane("thrown"),
    _plane("passed"),
    _one("hand_size", TWO_DECKS),
    _one("to_move"),
    _one("discarder"),
    _one("opened"),
    _number("melded"),
    _number("total", signed=True),
)
FEATURES = (
    _plane("points", 15),
    _plane("unseen", 2),
    _plane("in_pile"),
    _plane("with_rivals"),
    _plane("makes_set"),
    _plane("makes_run"),
    _plane("can_table"),
    _plane("set_outs"),
    _plane("run_outs", 3),
    _plane("pile_outs", 4),
    _plane("near_end"),
    _plane("rank_held", 3),
    _plane("rank_unseen", 3),
    _plane("unseen_melds", 4),
    _plane("next_shed_rank", 3),
    _plane("next_shed_near", 4),
    _plane("offers_meld"),
    _plane("offers_pile", 4),
    _plane("offers_known", 4),
    _plane("take_points", MOST),
    _plane("take_leftover", MOST),
    _plane("take_cards_left", TWO_DECKS),
    _one("table_points", MOST),
    _one("leftover", MOST),
    _one("cards_left", TWO_DECKS),
    _one("fewest_rival_cards", TWO_DECKS),
    _one("turns_left", MOST),
    _one("own_need", MOST),
    _one("rival_need", MOST),
    Field("lead", 1, -MOST, MOST),
    _one("players", MAX_PLAYERS),
    Field("options", 8, 0, 1),
)
EXTENSION = (
    _plane("named"),
    _plane("partner_known", 2),
    _one("jokers_held", MAX_JOKERS),
    _one("jokers_tabled", MAX_JOKERS),
    _one("jokers_unseen", MAX_JOKERS),
    _one("joker_owed"),
    _one("joker_barred"),
    Field("joker_depths", MAX_JOKERS, 0, TWO_DECKS),
    Field("jokers_known", MAX_PLAYERS, 0, MAX_JOKERS),
    Field("joker_thrown", MAX_PLAYERS, 0, 1),
    Field("joker_passed", MAX_PLAYERS, 0, 1),
    _one("partner", MAX_PLAYERS // 2),
    _one("partner_cards", TWO_DECKS),
    _number("idle_turns"),
    _one("idle_turns_left", MOST),
    _one("jokers", MAX_JOKERS),
    _one("pile_call"),
    _one("play_past_stock"),
    _one("ace_points", 25),
    _one("going_out_bonus", 100),
)
TOKEN = (
    _one("move", 9),
    _one("seat", MAX_PLAYERS - 1),
    _one("card", CARDS),
    _one("cards", TWO_DECKS),
)
_EXTENDED_BOUNDS = {"points": 25, "move": 18, "card": CARDS + 1}


def widened(field: Field) -> Field:
    """The field with the upper bound that it has beside the EXTENSION."""
    high = MAX_CARDS if field.high == TWO_DECKS else field.high
    return field._replace(high=_EXTENDED_BOUNDS.get(field.name, high))


def _starts(fields: tuple[Field, ...]) -> Any:
    """Each field's offset by name, and the block's `size`, in a form that numba folds away."""
    offsets = namedtuple("offsets", [*(field.name for field in fields), "size"])  # type: ignore[misc]
    return offsets(*accumulate((field.size for field in fields), initial=0))


IN_SHARED, IN_SEAT, IN_FEATURES, IN_TOKEN = map(_starts, (SHARED, SEAT, FEATURES, TOKEN))
IN_EXTENSION = _starts(EXTENSION)
