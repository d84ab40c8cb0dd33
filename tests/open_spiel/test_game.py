"""The OpenSpiel game is our game, and keeps OpenSpiel's contract."""

import copy
import importlib
import itertools
import pickle
import random
import sys
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import generate_playthrough
from open_spiel.python.observation import make_observation

from rummy_env import Game, IllegalMove, InputError, Move, Rules, parse_cards
from rummy_env.open_spiel import chance, load_game
from rummy_env.open_spiel.game import state_after


def after(game, *steps):
    """The state after some cards and moves, as text."""
    actions = [[Move(step)] if step[0].islower() else parse_cards(step) for step in steps]
    return state_after(game, map(int, itertools.chain(*actions)))


def test_random_sim_test(game):
    sims = 10 if game.rules.ranks < 13 else 1
    pyspiel.random_sim_test(game, num_sims=sims, serialize=True, verbose=False)


def test_it_agrees_with_game_move_for_move(game, mirror):
    rules, lots = game.rules, random.Random(0)
    for seed in range(2):
        ours = Game(rules, seed)
        both = mirror(game, ours)
        while not ours.deal_scores:
            assert both.state.current_player() == ours.to_move
            assert both.state.legal_actions() == ours.legal_moves()
            for seat in (ours.to_move, lots.randrange(rules.players)):
                view = ours.view(seat)
                assert both.state.view(seat) == view
                assert both.state.view(seat).history == view.history
                assert both.state.observation_tensor(seat) == view.observation().tolist()
            both.play(lots.choice(ours.legal_moves()))
        (scores,) = ours.deal_scores
        others = [(sum(scores[: rules.sides]) - own) / (rules.sides - 1) for own in scores]
        assert both.state.is_terminal()
        assert both.state.returns() == pytest.approx(np.subtract(scores, others))


@pytest.mark.parametrize("copies", [(1, 1, 1, 1, 1, 1), (2, 1, 2, 2), (1, 2, 4)])
def test_each_hand_is_dealt_in_one_way_with_its_probability(copies):
    pool = Counter(dict(enumerate(copies)))
    hands = {(): 1.0}
    for _ in range(3):
        hands = {
            (*hand, card): so_far * probability
            for hand, so_far in hands.items()
            for card, probability in chance.next_card(pool, hand, 3)
        }
    ways = Counter(itertools.combinations(pool.elements(), 3))
    assert hands == pytest.approx({hand: count / ways.total() for hand, count in ways.items()})


def test_a_draw_is_any_card_of_the_stock():
    state = after(load_game("pagat:decks=2,hand_size=2"), "AC", "2C JK", "3C 3C", "draw")
    chances = dict(state.chance_outcomes())
    assert [chances.get(card, 0) * 103 for card in (0, 1, 2, 3, 52)] == pytest.approx(
        [1, 1, 0, 2, 3]
    )


def test_information_states_have_perfect_recall_and_no_more(random_deal):
    """Strings and tensors tell apart just what a player's own record of the deal does."""
    game = load_game("mini:free_top_card=true")
    observer = make_observation(game, pyspiel.IIGObservationType(perfect_recall=True))
    found = set()
    for seed in range(60):
        states = random_deal(game, seed)
        for player in (0, 1):
            record = [player]
            for before, state in itertools.pairwise(states):
                place, action = len(before.history()), state.history()[-1]
                is_own = place in (1 + 2 * player, 2 + 2 * player)
                if place > 4 and before.is_chance_node():
                    is_own = before.full_history()[-1].player == player
                is_seen = is_own or place == 0 or not before.is_chance_node()
                record.append(action if is_seen else None)
                if place > 4 and state.is_chance_node():
                    continue  # in the middle of a draw, at which nobody moves
                observer.set_from(state, player)
                text = state.information_state_string(player)
                found.add((tuple(record), text, observer.tensor.tobytes()))
    assert len(found) > 1000
    assert [len(set(column)) for column in zip(*found, strict=True)] == [len(found)] * 3


def test_the_order_of_a_players_own_draws_is_remembered():
    game = load_game("classic:hand_size=2")
    others_turn = ("draw", "KS", "discard KS")
    one, other = (
        after(game, "AC", "2C 3D", "4H 5S", "draw", first, "discard 2C", *others_turn, "draw", last)
        for first, last in (("7H", "9D"), ("9D", "7H"))
    )
    assert one.observation_string(0) == other.observation_string(0)
    assert one.information_state_string(0) != other.information_state_string(0)
    assert one.information_state_tensor(0) != other.information_state_tensor(0)
    assert one.information_state_string(1) == other.information_state_string(1)
    assert one.information_state_tensor(1) == other.information_state_tensor(1)


def test_each_action_has_its_own_row_in_the_tensor():
    recall = pyspiel.IIGObservationType(perfect_recall=True)
    rows = make_observation(load_game("pagat"), recall)._move_columns
    assert len(np.unique(rows, axis=0)) == len(rows) == 885
    assert rows.any(axis=1).all()


@pytest.mark.parametrize("rules", ["mini", "mini:free_top_card=true", "mini:play_past_stock=true"])
def test_the_longest_deals_are_within_the_bounds(rules):
    game, lots = load_game(rules), random.Random(0)
    for seed in range(40):
        ours = Game(Rules.load(rules).changed(max_deals=1), seed)
        while not ours.over:
            moves = ours.legal_moves()
            ours.play(lots.choice([m for m in moves if m.kind in ("take", "discard")] or moves))
        assert len(ours.moves) <= game.max_game_length()
        assert abs(ours.totals[0] - ours.totals[1]) <= game.max_utility()


@pytest.mark.parametrize(
    "rules",
    [
        "mini:suits=2",
        "mini:ranks=5,suits=2,free_top_card=true",
        "pagat:decks=2,jokers=2",
        "pagat:players=8,partners=true,pip_points=five",
        "classic:players=6,ranks=11",
        "house",
    ],
)
def test_games_and_states_round_trip(rules):
    game = pyspiel.load_game("rummy500", {"rules": rules})
    copies = pyspiel.load_game(str(game)), pickle.loads(pickle.dumps(game)), copy.deepcopy(game)
    assert {one.rules for one in copies} == {Rules.load(rules)}

    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.legal_actions()[0])
    state.apply_action(0)
    _, restored = pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, state))
    for twin in (restored, pickle.loads(pickle.dumps(state)), copy.deepcopy(state)):
        assert twin.history() == state.history()
        twin.apply_action(state.legal_actions()[0])
        assert str(twin) == str(state.child(state.legal_actions()[0])) != str(state)


@pytest.mark.parametrize(
    "steps",
    [
        ["KS"],  # not in the pack
        ["AC", "AC"],
        ["AC", "3C 2C"],  # not rising
        ["AC", "3H"],  # nothing higher is left to complete the hand
        ["AC", "2C 3D", "2D 3H", "discard 2C"],
        ["AC", "2C 3D", "2D 3H", "draw", "3H"],
        ["AC", "2C 3D", "2D 3H", "draw", "AD", "draw"],
        ["AC", "2C 3C", "2D 3H", "take 1", "meld AC 2C 3C", "draw"],
    ],
)
def test_what_cannot_happen_is_refused_and_changes_nothing(steps):
    *possible, last = steps
    game = load_game("mini")
    *cards, action = map(int, [Move(last)] if last[0].islower() else parse_cards(last))
    state = state_after(game, [*after(game, *possible).history(), *cards])
    before = str(state), state.history()
    with pytest.raises(IllegalMove):
        state.apply_action(action)
    assert (str(state), state.history()) == before


def test_bad_requests_are_refused_with_the_fix():
    with pytest.raises(InputError, match="did you mean 'suits'"):
        pyspiel.load_game("rummy500", {"rules": "mini:suit=2"})
    game = pyspiel.load_game("rummy500")
    assert game.rules == Rules()
    with pytest.raises(InputError, match="dealt"):
        game.new_initial_state().view(0)
    everything = pyspiel.IIGObservationType(
        perfect_recall=False, private_info=pyspiel.PrivateInfoType.ALL_PLAYERS
    )
    assert make_observation(game, everything) is None


def test_a_missing_pyspiel_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.delitem(sys.modules, "rummy_env.open_spiel")
    with pytest.raises(ImportError, match=r"pip install .*\[open-spiel\]"):
        importlib.import_module("rummy_env.open_spiel")


def test_open_spiel_can_write_a_playthrough():
    assert "Returns() = " in generate_playthrough.playthrough("rummy500(rules=mini)", None, seed=0)
