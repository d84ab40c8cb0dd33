"""`resample_from_infostate` keeps what a player knows, and is uniform over all the rest."""

import math
import random
from collections import Counter

import pyspiel
import pytest
from scipy import stats

from rummy_env import Card, Move
from rummy_env.open_spiel import load_game, resampling
from rummy_env.open_spiel.clues import Clues
from rummy_env.open_spiel.game import state_after

A_FLUKE = 1e-3  # a p-value; the tests are seeded


def resample(state, player, seed):
    return state.resample_from_infostate(player, pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0))


def knowledge(state, player):
    return (
        state.current_player(),
        state.information_state_string(player),
        state.information_state_tensor(player),
        state.observation_string(player),
        state.observation_tensor(player),
    )


def owes_a_card(state):
    return state.current_player() >= 0 and state.view(0).owed is not None


def test_it_keeps_the_information_state_and_ignores_the_hidden_cards(game, random_deal):
    lots, states = random.Random(0), random_deal(game, 1)
    chosen = [*states[:3], *lots.sample(states, 8), *filter(owes_a_card, states), states[-1]]
    changed = 0
    for seed, state in enumerate(chosen[:15] + chosen[-1:]):
        player = lots.randrange(game.num_players())
        other = resample(state, player, seed)
        assert knowledge(other, player) == knowledge(state, player)
        assert other.is_terminal() or other.legal_actions()
        assert resample(other, player, 99).history() == resample(state, player, 99).history()
        changed += other.history() != state.history()
    assert changed


def consistent_histories(state, player):
    """By brute force: the probability of each history that the player cannot tell from this."""
    found, truth = {(): 1.0}, state.get_game().new_initial_state()
    states = {(): truth}
    for true_action in state.history():
        was_chance, truth = truth.is_chance_node(), truth.child(true_action)
        known, longer, children = truth.information_state_string(player), {}, {}
        for history, so_far in found.items():
            parent = states[history]
            steps = parent.chance_outcomes() if was_chance else [(true_action, 1.0)]
            for action, probability in steps:
                if action in parent.legal_actions():
                    child = parent.child(action)
                    if child.information_state_string(player) == known:
                        longer[*history, action] = so_far * probability
                        children[*history, action] = child
        found, states = longer, children
    if truth.current_player() >= 0:
        assert all(one.legal_actions() for one in states.values())
    return {history: weight / sum(found.values()) for history, weight in found.items()}


def cards_and_moves(text):
    return [int(Move(step) if step[0].islower() else Card(step)) for step in text.split(", ")]


@pytest.mark.parametrize(
    ("rules", "player", "steps"),
    [
        ("mini", 1, "AC, 2C, 3D, 2D"),  # in the middle of dealing
        ("mini", 0, "AC, 2C, 3D, 2D, 3H, draw, AD, discard 2C, draw, AH, discard 3H, draw"),
        ("mini", 1, "2C, 2D, 2H, AD, 3H, take 1"),  # player 0 must hold a meld with the 2C
        (
            "mini:players=3,refill_stock=true",
            2,
            "AC, 2C, 3D, 2D, 3H, AD, 2H, draw, AH, discard 2C, draw, 3C, discard 2D, "
            "draw, AC, discard 2H, draw, 2C, discard 3D, draw, 2D, discard 3H",
        ),
    ],
)
def test_it_is_uniform_over_the_consistent_deals(rules, player, steps):
    state = state_after(load_game(rules), cards_and_moves(steps))
    expected, lots, samples = consistent_histories(state, player), random.Random(0), 300
    counts = Counter(
        tuple(state.resample_from_infostate(player, lots.random).history()) for _ in range(samples)
    )
    assert len(expected) > 1
    assert set(counts) <= set(expected)
    observed = [counts[history] for history in expected]
    assert stats.chisquare(observed, [samples * p for p in expected.values()]).pvalue > A_FLUKE


def test_a_shown_card_makes_its_twin_no_likelier_than_it_should():
    """Player 0 gets 21 of the 83 cards that player 1 has not seen, and shows eight clubs."""
    hands = [*range(1, 21), *range(21, 41)]
    moves = ["meld 2C 3C 4C", *(f"layoff {rank}C high" for rank in "5678"), "discard 9C"]
    game = load_game("classic:decks=2,hand_size=20")
    view = state_after(game, [0, *hands, 0, 51, *map(Move, moves)]).view(1)
    lots, twins_held = random.Random(0), []
    for _ in range(100):
        history = resampling.sample_history(view, 0, hands[20:], lots)
        got = [*history[1:21], history[42]]
        twins_held.append(sum(got.count(card) == 2 for card in range(1, 9)))

    ways = [math.comb(8, both) * 2 ** (8 - both) * math.comb(67, 13 - both) for both in range(9)]
    expected = sum(both * count for both, count in enumerate(ways)) / sum(ways)
    assert stats.ttest_1samp(twins_held, expected).pvalue > A_FLUKE
    if_dealt_around_them = 8 * 13 / 75
    assert stats.ttest_1samp(twins_held, if_dealt_around_them).pvalue < A_FLUKE


@pytest.mark.parametrize(
    "rules",
    [
        "pagat:players=5,hand_size=20,refill_stock=true,pile_call=false,max_turns=60",
        "classic:players=6,free_top_card=false,refill_stock=true,jokers=4,decks=1,pile_call=true",
    ],
)
def test_a_deal_is_found_after_many_refills(rules, random_deal):
    game = load_game(rules)
    states = [one for one in random_deal(game, 0) if one.current_player() >= 0]
    assert len(Clues(states[-1].view(0), states[-1].history()[0]).pools) > 3
    for state in states[-1 : 0 : -len(states) // 4]:
        player = state.current_player()
        assert knowledge(resample(state, player, 0), player) == knowledge(state, player)
        # An agent that is first asked now knows neither the upcard nor the order of its draws.
        guess = resampling.sample_history(state.view(player), None, (), random.Random(0))
        assert state_after(game, guess).view(player) == state.view(player)
