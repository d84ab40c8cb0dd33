"""The bounds that OpenSpiel asks a game for. They also size the information-state tensor."""

from rummy_env.game.game import Game
from rummy_env.game.rules import Rules
from rummy_env.open_spiel.nodes import cards_to_deal


def most_draws(rules: Rules) -> int:
    if rules.refill_stock:
        return rules.max_turns
    return min(len(rules.pack) - cards_to_deal(rules), rules.max_turns)


def most_turns(rules: Rules) -> int:
    """A turn draws, or tables a card that it owes, or takes the free top card, or passes."""
    cards, free_takes = len(rules.pack), 0
    if rules.free_top_card:
        # Without taking back, each copy of a card is free to each seat only once.
        free_takes = rules.max_turns if rules.take_back else rules.players * cards
    return min(most_draws(rules) + cards + free_takes + 1, rules.max_turns)


def most_moves(rules: Rules) -> int:
    """A turn has a start, a discard, and any answers to it. Every other move tables a card."""
    answers = rules.players - 1 if rules.rummy_call or rules.pile_call else 0
    return most_turns(rules) * (2 + answers) + len(rules.pack)


def greatest_lead(rules: Rules) -> int:
    """Each card counts once at most: for the side that tabled it, or against the one holding it."""
    in_hand = Game(rules, seed=0).view(0).points(rules.pack)
    aces = sum(card.rank == "A" for card in rules.pack)
    extra_for_low_aces = aces * max(rules.low_ace_points - rules.ace_points, 0)
    return in_hand + extra_for_low_aces + rules.going_out_bonus
