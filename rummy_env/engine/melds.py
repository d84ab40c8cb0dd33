"""What makes a meld, what fits on one, and the melds on the table."""

from rummy_env.engine.actions import ON_HIGH, ON_LOW, ON_SET, RUN, SET, cards_of
from rummy_env.engine.cards import ACES, KINGS, QUEENS, above, below, bit, other_suits, plus
from rummy_env.engine.jit import helper, inline
from rummy_env.engine.state import RulesRecord, ViewRecord


@inline
def sets_in(cards: int) -> int:
    """The sets of three among `cards`, each named by the card that it lacks."""
    second, third, fourth = other_suits(cards)
    return second & third & fourth


@inline
def runs_of(first: int, second: int, third: int, rules: RulesRecord) -> int:
    """The runs of three, by lowest card, that take their cards from these three bitboards."""
    round_the_corner = KINGS if rules.ace_high else KINGS | QUEENS
    return first & below(second & below(third)) & ~round_the_corner


@inline
def runs_in(cards: int, rules: RulesRecord) -> int:
    return runs_of(cards, cards, cards, rules)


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
    set_ends = high_ends = low_ends = 0
    for meld in range(view.meld_count):
        fourth, high, low = _ends_at(view, meld)
        set_ends, high_ends, low_ends = set_ends | fourth, high_ends | high, low_ends | low
    view.set_ends, view.high_ends, view.low_ends = set_ends, high_ends, low_ends


@helper
def meld_taking(view: ViewRecord, kind: int, card: int) -> int:
    """The oldest meld that takes this lay-off, which must fit."""
    meld = 0
    while not _ends_at(view, meld)[kind - ON_SET] & bit(card):
        meld += 1
    return meld


@helper
def put_on_table(view: ViewRecord, kind: int, card: int) -> None:
    """Add a new meld or a lay-off to the table."""
    view.table, view.table_twins = plus(view.table, view.table_twins, cards_of(kind, card))
    if kind <= RUN:
        meld = view.meld_count
        view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld] = kind, card, 3
        view.meld_count += 1
    else:
        meld = meld_taking(view, kind, card)
        view.meld_sizes[meld] += 1
        if kind != ON_HIGH:  # a run has a new lowest card; a full set goes by its club
            view.meld_cards[meld] = card if kind == ON_LOW else card % 13
    survey_ends(view)


@inline
def _ends_at(view: ViewRecord, meld: int) -> tuple[int, int, int]:
    return ends_of(view.meld_kinds[meld], view.meld_cards[meld], view.meld_sizes[meld], view.rules)
