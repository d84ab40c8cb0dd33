"""Rules to play under and ways to play, for the tests."""

import random

from hypothesis import strategies as st

from rummy_env import Game, Rules

SWITCHES = (
    *("free_top_card", "take_for_lay_off", "ace_high", "boathouse", "refill_stock"),
    *("stock_out_penalty", "rummy_call", "pile_call", "play_past_stock", "partners", "take_back"),
)
# The relative chance of each kind of move.
STYLES = {
    "random": {},
    "meld-eager": {"meld": 200, "layoff": 200, "take": 5},
    "pile-hoarding": {"take": 1, "draw": 12, "meld": 0.02, "layoff": 0.02},
}
RELEASED_RULES = [
    Rules(),
    Rules.preset("family", players=4, rummy_call=True, target=150),
    Rules(players=3, decks=2, rummy_call=True, refill_stock=True, opening_points=30, target=150),
    Rules(players=8, hand_size=5, rummy_call=True, stock_out_penalty=True, max_deals=2),
]
VARIED_RULES = [
    *RELEASED_RULES,
    Rules.preset("pagat", target=200),
    Rules.preset("pagat", players=6, partners=True, ace_points=20, going_out_bonus=25, target=200),
    Rules.preset("family", players=3, jokers=4, rummy_call=True, stalemate_turns=2, target=150),
    Rules.preset("mini"),
    Rules.preset("mini", ranks=6, suits=4, players=3, free_top_card=True, rummy_call=True),
]


@st.composite
def any_rules(draw):
    return random_rules(draw(st.randoms(use_true_random=True)))


def random_rules(rng):
    players, decks = rng.choice([2, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8]), rng.choice([1, 2])
    pack = {"decks": decks, "jokers": rng.choice([0, 0, 1, 2, 3, 4, 4])}
    cards = 52 * decks
    ranks, suits = rng.randint(3, 13), rng.randint(1, 4)
    if rng.random() < 0.3 and ranks * suits >= 2 * players + 2:
        pack, cards = {"decks": 1, "ranks": ranks, "suits": suits}, ranks * suits
    largest = min(20, (cards - 2) // players)
    switches = {name: rng.random() < 0.5 for name in SWITCHES}
    switches["pile_call"] &= not switches["rummy_call"]
    switches["partners"] &= players in (4, 6, 8)
    return Rules(
        players=players,
        hand_size=min(rng.choice([2, 3, 4, largest, rng.randint(2, largest)]), largest),
        target=rng.choice([1, 60, 200, 500]),
        low_ace_points=rng.randint(1, 15),
        pip_points=rng.choice(["face", "five"]),
        opening_points=rng.choice([0, 0, 30, 200]),
        max_turns=rng.choice([1, 9, 200, 200, 200]),
        max_deals=rng.choice([1, 3, 100]),
        stalemate_turns=rng.choice([0, 0, 1, 3, 20]),
        ace_points=rng.choice([15, 15, 1, 25]),
        going_out_bonus=rng.choice([0, 0, 100]),
        **pack,
        **switches,
    )


def pick(moves, rng, style):
    weights = [STYLES[style].get(move.kind, 1) * max(move.depth, 1) for move in moves]
    return rng.choices(moves, weights)[0]


def walk(rules, seed, moves=300, style="meld-eager"):
    """One game, yielded before each move and after the last."""
    game, rng = Game(rules, seed), random.Random(seed)
    yield game
    while not game.over and len(game.moves) < moves:
        game.play(pick(game.legal_moves(), rng, style))
        yield game


def played(rules, seed, moves=100_000, style="meld-eager"):
    return list(walk(rules, seed, moves, style))[-1]


def some_legal(masks, count):
    """A legal action for each mask, varying with `count` but needing no generator."""
    legal = [mask.nonzero()[0] for mask in masks]
    return [int(actions[count * 7919 % len(actions)]) for actions in legal]
