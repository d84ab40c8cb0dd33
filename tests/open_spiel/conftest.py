import random

import pytest

from rummy_env import parse_cards
from rummy_env.open_spiel import load_game

VARIED_RULES = [
    "mini",
    "mini:players=3,refill_stock=true,max_turns=12",
    "classic",
    "family:players=3,rummy_call=true,opening_points=30,max_turns=30",
    "pagat:going_out_bonus=25,ace_points=5,low_ace_points=15",
    "pagat:players=6,partners=true,max_turns=24",
    "classic:players=8,hand_size=12,refill_stock=true,take_back=true,max_turns=30",
    "pagat:players=3,hand_size=16,refill_stock=true,pile_call=false,rummy_call=true,max_turns=30",
]


@pytest.fixture(params=VARIED_RULES)
def game(request):
    return load_game(request.param)


@pytest.fixture
def random_deal():
    """Every state of a random deal. It draws often, so that the stock runs out."""

    def play(game, seed):
        lots, states = random.Random(seed), [game.new_initial_state()]
        while not (state := states[-1]).is_terminal():
            actions = state.legal_actions()
            if state.is_chance_node():
                (action,) = lots.choices(actions, [chance for _, chance in state.chance_outcomes()])
            else:
                action = 0 if 0 in actions and lots.random() < 0.6 else lots.choice(actions)
            states.append(state.child(action))
        return states

    return play


class Mirror:
    """The OpenSpiel state with the true cards of the deal that a `Game` has just begun."""

    def __init__(self, spiel_game, game):
        self.game, self.state = game, spiel_game.new_initial_state()
        opener = game.to_move
        hands = game.hands[opener:] + game.hands[:opener]
        for card in sum(hands, game.view(0).pile):
            self.state.apply_action(int(card))

    def play(self, move):
        """Play in both games."""
        stock = self.game.position()["stock"] if move.kind == "draw" else None
        self.game.play(move)
        self.state.apply_action_with_legality_check(move)
        if stock:
            self.state.apply_action_with_legality_check(int(parse_cards(stock)[0]))


@pytest.fixture
def mirror():
    return Mirror
