"""The numbers in `expert`'s judgement, and its styles. benchmarks/tune_expert.py finds them."""

import json
from pathlib import Path
from typing import NamedTuple


class Weights(NamedTuple):
    """In points unless stated. A name ending in `_rate` is per point that the card counts."""

    # The share of a held card's points that is expected to be lost.
    risk: float = 0.5
    risk_near: float = 1.5  # divided by the cards of the rival nearest to going out
    risk_late: float = 0.0  # divided by the turns left
    # How hopes fade: with the rival's hand, and with the stock. Both in cards.
    rival_horizon: float = 2.0
    stock_horizon: float = 12.0
    # What a held card may yet bring.
    any_card: float = 0.0
    any_card_rate: float = 0.0
    set_out: float = 1.0
    set_out_rate: float = 0.8
    run_out: float = 1.0
    run_out_rate: float = 0.3
    ready: float = 2.0  # it melds with a held card and one in the pile
    ready_rate: float = 0.5
    pile_partner: float = 0.5  # it melds with a card in the pile and an unseen one
    near_end: float = 2.0
    # Drawing or taking.
    draw: float = 8.0
    draw_outs: float = 10.0  # times the chance of drawing a card that can be tabled
    take_blocking: float = 0.0  # for each card taken that anyone could lay off
    take_card: float = 0.5
    patience: float = 2.0  # the worth of leaving a take that only this seat can make
    patience_rate: float = 0.4
    take_shown: float = 1.0  # the cost of a free top card that is only kept
    short_hand: float = 2.0  # times the rival's cards, over one's own
    going_out: float = 5.0  # for each card of the rivals
    # Discarding.
    keep: float = 4.0  # a discard also spoils the hopes of its partners
    shed_rate: float = 0.0
    gift_rate: float = 1.5  # it fits the table
    gift_meld: float = 10.0  # it melds with cards that the next seat has or can take
    gift_pile: float = 1.0  # for each card of the pile that a gift may bring along
    chance_pile: float = 0.0
    chance_known: float = 5.0
    chance_unseen: float = 0.0
    chance_rate: float = 0.1
    rank_shed: float = 0.5  # the next seat has thrown or passed that rank
    bait: float = 0.0  # it melds with a held card and one in the pile, so it can be won back
    keep_set: float = 1.0  # it is one of a pair with both other suits unseen
    shed_ace: float = 0.0
    shed_late: float = 0.0  # per point, divided by the cards of the nearest rival
    # Melds stay in the hand while every rival has more cards, and the stock more turns, than this.
    hold_rival_cards: float = 6.0
    hold_turns: float = 2.0
    hold_lay_offs: float = 0.0  # lay-offs stay too, while every rival has this many cards more
    partner_risk: float = 0.0  # the cost of going out, for each card that a partner holds


def tuned_file(partners: bool) -> Path:
    return Path(__file__).with_name("weights-partners.json" if partners else "weights.json")


def _styles(partners: bool) -> dict[str, Weights]:
    tuned = Weights(**json.loads(tuned_file(partners).read_text(encoding="utf-8")))
    return {
        "balanced": tuned,
        "quick": tuned._replace(
            hold_rival_cards=100.0, short_hand=tuned.short_hand + 3, take_card=tuned.take_card - 2
        ),
        "hungry": tuned._replace(take_card=tuned.take_card + 15, risk=tuned.risk - 0.3),
        "cautious": tuned._replace(
            risk=tuned.risk + 1,
            shed_rate=0.5,
            hold_rival_cards=tuned.hold_rival_cards + 4,
            chance_pile=2 * tuned.chance_pile,
            chance_known=2 * tuned.chance_known,
            gift_meld=2 * tuned.gift_meld,
        ),
    }


STYLES, PARTNERS_STYLES = _styles(partners=False), _styles(partners=True)
