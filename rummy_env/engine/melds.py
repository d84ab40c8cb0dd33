"""What makes a meld, what fits on one, and the melds on the table."""

from rummy_env.engine.actions import ON_HIGH, ON_LOW, ON_SET, RUN, SET, cards_of, named_by, shape_of
from rummy_env.engine.bits import lowest
from rummy_env.engine.cards import ACES, DECK, KINGS, QUEENS, above, below, bit, other_suits, plus
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import RulesRecord, ViewRecord

HIGH_ACE = 13  # as a spot in a run


@inline
def sets_of(first: int, second: int, third: int) -> int:
    """The sets of three, by the card that they lack, whose next suits are in these bitboards."""
    return other_suits(first)[2] & other_suits(second)[1] & other_suits(third)[0]


@inline
def sets_in(cards: int) -> int:
    return sets_of(cards, cards, cards)


@inline
def runs_of(first: int, second: int, third: int, rules: RulesRecord) -> int:
    """The runs of three, by lowest card, that take their cards from these three bitboards."""
    round_the_corner = KINGS if rules.ace_high else KINGS | QUEENS
    return first & below(second & below(third)) & ~round_the_corner


@inline
def runs_in(cards: int, rules: RulesRecord) -> int:
    return runs_of(cards, cards, cards, rules)


@inline
def set_makers(one: int, other: int) -> int:
    """The cards that make a set with a card of `one` and a card of `other`."""
    a1, a2, a3 = other_suits(one)
    b1, b2, b3 = other_suits(other)
    return a1 & (b2 | b3) | a2 & (b1 | b3) | a3 & (b1 | b2)


@inline
def run_makers(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int]:
    """The cards that make a run with a card of `one` and one of `other`: lowest, middle, top."""
    return (
        runs_of(DECK, one, other, rules) | runs_of(DECK, other, one, rules),
        above(runs_of(one, DECK, other, rules) | runs_of(other, DECK, one, rules)),
        above(above(runs_of(one, other, DECK, rules) | runs_of(other, one, DECK, rules))),
    )


@inline
def makers_each_way(one: int, other: int, rules: RulesRecord) -> tuple[int, int, int, int]:
    """The set makers, then the three kinds of run makers."""
    low, middle, top = run_makers(one, other, rules)
    return set_makers(one, other), low, middle, top


@inline
def meld_makers(one: int, other: int, rules: RulesRecord) -> int:
    """The cards that make any meld with a card of `one` and a card of `other`."""
    sets, low, middle, top = makers_each_way(one, other, rules)
    return sets | low | middle | top


@inline
def beyond_high(tops: int, rules: RulesRecord) -> int:
    """What fits above runs that end in `tops`."""
    return above(tops & ~(ACES if rules.ace_high else ACES | KINGS))


@inline
def beyond_low(bottoms: int) -> int:
    """What fits below runs that start with `bottoms`."""
    return below(bottoms & ~ACES)


@inline
def ends_of(kind: int, card: int, size: int, rules: RulesRecord) -> tuple[int, int, int]:
    """What fits a meld: as the fourth of a set, above a run, and below it."""
    if kind == SET:
        return bit(card) if size == 3 else 0, 0, 0
    top = card + size - 1
    if card % 13 + size > 13:
        top -= 13  # a high ace
    return 0, beyond_high(bit(top), rules), beyond_low(bit(card))


@helper
def survey_ends(view: ViewRecord) -> None:
    """Work out the open ends of the table from its melds."""
    set_ends = high_ends = low_ends = shared = 0
    for meld in range(view.meld_count):
        fourth, high, low = _ends_at(view, meld)
        shared |= set_ends & fourth | high_ends & high | low_ends & low
        set_ends, high_ends, low_ends = set_ends | fourth, high_ends | high, low_ends | low
    view.set_ends, view.high_ends, view.low_ends = set_ends, high_ends, low_ends
    view.shared_ends = shared


@helper
def meld_taking(view: ViewRecord, kind: int, card: int) -> int:
    """The oldest meld that takes this lay-off, which must fit."""
    meld = 0
    while not _ends_at(view, meld)[shape_of(kind) - ON_SET] & bit(card):
        meld += 1
    return meld


@helper
def put_on_table(view: ViewRecord, kind: int, card: int) -> None:
    """Add a new meld or a lay-off to the table."""
    view.table, view.table_twins = plus(view.table, view.table_twins, cards_of(kind, card))
    shape = shape_of(kind)
    if shape <= RUN:
        meld = view.meld_count
        view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld] = shape, card, 3
        view.meld_count += 1
    else:
        meld = meld_taking(view, kind, card)
        view.meld_sizes[meld] += 1
        if shape != ON_HIGH:  # a run has a new lowest card; a full set goes by its club
            view.meld_cards[meld] = card if shape == ON_LOW else card % 13
    if kind != shape:
        named = named_by(kind, card)
        is_high_ace = named & ACES & ~low_ace_of(shape, card) != 0
        view.meld_jokers[meld] |= bit(spot_of(view.meld_kinds[meld], lowest(named), is_high_ace))
        view.named |= named
    survey_ends(view)


@inline
def spot_of(meld_kind: int, card: int, is_high_ace: bool) -> int:
    """Where a card stands in a meld, however that grows: by suit in a set, by rank in a run."""
    return card // 13 if meld_kind == SET else HIGH_ACE if is_high_ace else card % 13


@inline
def low_ace_of(shape: int, card: int) -> int:
    """The ace that a meld or lay-off puts below a two, as a bitboard."""
    return bit(card) & ACES if shape == RUN or shape == ON_LOW else 0  # noqa: SIM109 - quicker


@inline
def _ends_at(view: ViewRecord, meld: int) -> tuple[int, int, int]:
    return ends_of(view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld], view.rules)
