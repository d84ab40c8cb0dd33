"""`expert`: a card counter whose judgement is a few dozen tuned weights."""

from typing import NamedTuple

import numpy as np

from rummy_agents.agent import CompiledBot
from rummy_agents.bots.greedy import is_rummy_call, rummy_call
from rummy_agents.bots.split import best_split
from rummy_agents.bots.weights import PARTNERS_STYLES, STYLES, Weights
from rummy_env import Rules
from rummy_env.compiled import (
    ACES,
    CALLING,
    DECK,
    DISCARD,
    MAX_CARDS,
    ON_SET,
    PASS,
    PLAYING,
    Key,
    RulesRecord,
    Turn,
    ViewRecord,
    action_of,
    after_taking,
    beyond_high,
    beyond_low,
    bit,
    card_at,
    count,
    count_legal,
    deepest_take,
    hand_points,
    helper,
    inline,
    is_legal,
    is_rival,
    kind_and_card,
    left_of,
    lowest,
    makers_each_way,
    meld_makers,
    no_take,
    nth_legal,
    open_ends,
    partner_of,
    pile_cards,
    points,
    same_rank,
    set_makers,
    shape_of,
    side_melded,
    side_of,
    table_all,
    turn_of,
    unseen_cards,
)
from rummy_env.inputs import choice

_USUAL_CARD_POINTS = 7
Boards = tuple[int, int, int, int]


class Expert(CompiledBot):
    """`style` is `balanced`, `quick` (to go out), `hungry` (for the pile) or `cautious`."""

    name = "expert"

    def __init__(self, seed: int | None = 0, style: str = "balanced") -> None:
        super().__init__(seed)
        style = choice("style", style, tuple(STYLES))
        self.weights, self.partners_weights = STYLES[style], PARTNERS_STYLES[style]

    def weights_for(self, rules: Rules) -> tuple[float, ...]:
        return tuple(self.partners_weights if rules.partners else self.weights)

    @staticmethod
    @inline
    def move(view: ViewRecord, key: Key, weights: tuple[float, ...]) -> int:
        return expert_move(view, Weights(*weights))


class Outlook(NamedTuple):
    unseen: int
    pile: int
    rival_cards: int  # of the rival nearest to going out
    risk: float
    hope: float  # from 0 to 1: how much of the deal is left for melds to come


class Prospects(NamedTuple):
    """The held cards that are near to the table, by the way in which they are."""

    outs: Boards
    ready: int
    pile_partners: int
    near_end: int


@helper
def expert_move(view: ViewRecord, w: Weights) -> int:
    """The best of `view.legal`, which `search` narrows to learn the second best."""
    if count_legal(view) == 1:
        return nth_legal(view, 0)
    if is_rummy_call(view):
        return rummy_call(view)
    outlook = _outlook(view, w)
    if view.phase != PLAYING:
        return _best_take(view, outlook, w)
    first, left, tabled = best_split(turn_of(view), view.rules)
    may_table = is_legal(view, first)
    must_table = not view.legal[DISCARD]
    if may_table and (must_table or _tables_now(view, first, left, tabled, outlook, w)):
        return first
    return _best_discard(view, left, outlook, w)


@inline
def _outlook(view: ViewRecord, w: Weights) -> Outlook:
    rival_cards = MAX_CARDS
    for seat in range(view.rules.players):
        if seat != view.seat:
            rival_cards = min(rival_cards, view.hand_sizes[seat])
    turns = _turns_left(view)
    hope = rival_cards / (rival_cards + abs(w.rival_horizon))
    hope *= turns / (turns + abs(w.stock_horizon) + 1e-9)
    risk = w.risk + w.risk_near / rival_cards + w.risk_late / (turns + 1)
    return Outlook(unseen_cards(view)[0], pile_cards(view)[0], rival_cards, risk, hope)


@inline
def _turns_left(view: ViewRecord) -> float:
    """How many more turns each seat can count on."""
    rules = view.rules
    stock = view.stock_size + (view.pile_size if rules.refill_stock else 0)
    if 0 < rules.stalemate_turns <= view.idle_turns + rules.players:
        return 0.0
    return min(stock, rules.max_turns - view.turns - 1) / rules.players


@inline
def _best_take(view: ViewRecord, outlook: Outlook, w: Weights) -> int:
    turn, pile = turn_of(view), outlook.pile
    best, most, kept = no_take(view), -np.inf, 0.0
    reserved = meld_makers(view.held, view.held, view.rules)
    is_call = view.phase == CALLING  # which costs no draw, and will not keep
    for depth in range(deepest_take(view) + 1):
        if depth:
            turn = after_taking(turn, view, depth)
            pile &= ~bit(card_at(view, depth))
        if depth and not is_legal(view, depth):
            continue
        left, tabled = table_all(turn, view.rules)
        worth = tabled + _hand_worth(left, pile, outlook, view.rules, w)
        if depth == 0:
            kept = worth
            if no_take(view) != PASS:
                wanted = (reserved | open_ends(left)) & outlook.unseen
                outs = count(wanted) / (count(outlook.unseen) + 1)
                worth += w.draw * outlook.hope + w.draw_outs * outs
        else:
            if (bit(card_at(view, depth)) & reserved) and not is_call:  # it will keep
                worth -= outlook.hope * (w.patience + w.patience_rate * max(worth - kept, 0.0))
            worth += w.take_blocking * count(open_ends(turn) & turn.held & ~view.held)
            worth += w.take_card * depth * outlook.hope - (w.take_shown if left.barred else 0.0)
            if left.size <= 1 and not _going_out_loses(view, tabled):
                worth += w.going_out * outlook.rival_cards - w.partner_risk * _partner_cards(view)
        action = depth if depth else no_take(view)
        if worth > most and is_legal(view, action):
            best, most = action, worth
    return best


@inline
def _hand_worth(left: Turn, pile: int, outlook: Outlook, rules: RulesRecord, w: Weights) -> float:
    hopes = _hopes(left.held, _prospects(left, pile, outlook.unseen, rules), rules, w)
    loss = outlook.risk * hand_points(left.held, left.twins, rules)
    return outlook.hope * hopes - loss + w.short_hand * outlook.rival_cards / (left.size + 1)


@helper
def _prospects(left: Turn, pile: int, unseen: int, rules: RulesRecord) -> Prospects:
    return Prospects(
        makers_each_way(left.held, unseen, rules),
        meld_makers(left.held, pile, rules),
        meld_makers(pile, unseen, rules),
        beyond_high(left.high_ends & unseen, rules) | beyond_low(left.low_ends & unseen),
    )


@inline
def _hopes(cards: int, near: Prospects, rules: RulesRecord, w: Weights) -> float:
    """What `cards` may yet bring, if the deal goes on long enough."""
    sets, low, middle, top = near.outs
    total = _worth(cards, w.any_card, w.any_card_rate, rules)
    total += _worth(cards & sets, w.set_out, w.set_out_rate, rules)
    one_way = low | middle | top
    two_ways = (low & middle) | (top & (low | middle))
    for runs in (one_way, two_ways):
        total += _worth(cards & runs, w.run_out, w.run_out_rate, rules)
    total += _worth(cards & near.ready, w.ready, w.ready_rate, rules)
    total += w.pile_partner * count(cards & near.pile_partners)
    return total + w.near_end * count(cards & near.near_end)


@inline
def _worth(cards: int, each: float, rate: float, rules: RulesRecord) -> float:
    return each * count(cards) + rate * points(cards, rules)


@inline
def _tables_now(
    view: ViewRecord, first: int, left: Turn, tabled: int, outlook: Outlook, w: Weights
) -> bool:
    """Melds in hand can still reach into the pile, and give the others no lay-offs."""
    if left.size <= 1:
        return not _going_out_loses(view, tabled)
    is_lay_off = shape_of(kind_and_card(first)[0]) >= ON_SET
    needed = w.hold_rival_cards + (w.hold_lay_offs if is_lay_off else 0.0)
    return outlook.rival_cards <= needed or _turns_left(view) <= max(w.hold_turns, 1.0)


@inline
def _partner_cards(view: ViewRecord) -> int:
    partner = partner_of(view.seat, view.rules)
    return 0 if partner == view.seat else view.hand_sizes[partner]


@inline
def _going_out_loses(view: ViewRecord, tabled: int) -> bool:
    """Whether ending the deal now would most likely hand a rival the match."""
    own = _likely_total(view, view.seat) + tabled + view.rules.going_out_bonus
    for seat in range(view.rules.sides):
        theirs = _likely_total(view, seat)
        if is_rival(view, seat) and theirs >= view.rules.target and theirs > own:
            return True
    return False


@inline
def _likely_total(view: ViewRecord, seat: int) -> int:
    """What a side would stand at if the view's seat went out now, before its last cards count."""
    caught = 0
    for member in range(side_of(seat, view.rules), view.rules.players, view.rules.sides):
        if member != view.seat:
            caught += view.hand_sizes[member]
    return view.totals[seat] + side_melded(view, seat) - _USUAL_CARD_POINTS * caught


@inline
def _best_discard(view: ViewRecord, left: Turn, outlook: Outlook, w: Weights) -> int:
    """The loose card that costs least: in hopes given up, and in what it offers the next seat."""
    rules, rival, unseen = view.rules, left_of(view, view.seat), outlook.unseen
    near = _prospects(left, outlook.pile, unseen, rules)
    known, exposed = view.known[rival], view.known[rival] | outlook.pile
    fits, melds = open_ends(turn_of(view)), meld_makers(exposed, exposed, rules)
    with_pile = makers_each_way(outlook.pile, unseen, rules)
    with_known = makers_each_way(known, unseen, rules)
    with_unseen = makers_each_way(unseen, unseen, rules)
    shed = same_rank(view.thrown[rival] | view.passed[rival])
    rich_ranks = set_makers(unseen, unseen)
    hidden = view.hand_sizes[rival] - count(known)
    odds = (hidden + 1) / (count(unseen) + 2)  # that the rival has, or draws, a given unseen card

    natural = view.legal[DISCARD] & DECK  # a joker is thrown only when nothing else can be
    cards = (natural & left.held) or natural or view.legal[DISCARD]
    best, least = 0, np.inf
    while cards:
        card = cards & -cards
        cards ^= card
        value = points(card, rules)
        chance = w.chance_pile * _ways(card, with_pile) + w.chance_known * _ways(card, with_known)
        chance += w.chance_unseen * odds * _ways(card, with_unseen)
        cost = w.keep * outlook.hope * _hopes(card, near, rules, w)
        cost += odds * chance * (1 + w.chance_rate * value) - w.shed_rate * outlook.risk * value
        cost += w.gift_rate * value * count(card & fits) + w.gift_meld * count(card & melds)
        cost += w.gift_pile * view.pile_size * count(card & melds)
        cost -= w.rank_shed * count(card & shed)
        cost -= w.shed_ace * count(card & ACES) + w.shed_late * value / outlook.rival_cards
        cost += w.keep_set * count(card & near.outs[0] & rich_ranks)
        cost -= w.bait * count(card & near.ready)
        if cost < least:
            best, least = card, cost
    return action_of(DISCARD, lowest(best))


@inline
def _ways(card: int, boards: Boards) -> int:
    sets, low, middle, top = boards
    return count(card & sets) + count(card & low) + count(card & middle) + count(card & top)
