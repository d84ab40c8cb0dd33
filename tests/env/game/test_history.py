"""The history is the same wherever a view comes from, and tells what the table saw."""

import inspect
import json
import pickle

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rummy_agents
import rummy_env
from playing import any_rules, some_legal, walk
from rummy_agents.arena import match
from rummy_env import Batch, Game, Rules, Views, observation_layout

SHORT = Rules(players=3, hand_size=4, rummy_call=True, target=60, max_deals=3)


def told(view):
    return [(event.seat, str(event.move), " ".join(event.cards)) for event in view.history]


@settings(max_examples=25)
@given(any_rules(), st.integers(0, 2**64 - 1))
def test_history_is_what_an_onlooker_would_write_down(rules, seed):
    notes, before = [], None
    for game in walk(rules, seed, moves=250):
        view = game.view(game.to_move)
        if before:
            move = game.moves[-1]
            cards = before.pile[-move.depth :] if move.depth else move.cards
            notes.append((before.seat, move, cards, before.phase == "call" and bool(cards)))
            notes = [] if view.deals > before.deals and not game.over else notes
        assert [(e.seat, e.move, e.cards, e.is_call) for e in view.history] == notes
        for meld, seats in zip(view.melds, view.tabled_by, strict=True):
            assert len(meld) == len(seats) and None not in seats
        before = view
    assert [event.move for deal in game.played_deals for event in deal.history] == game.moves
    assert [deal.scores for deal in game.played_deals if deal.scores] == game.deal_scores


def test_a_view_keeps_its_history_and_equality_ignores_it():
    game = Game.from_position({"hands": ["7C 7D 2H", "KC 4S"], "pile": "7H 3D"})
    assert game.view(0).history == ()
    game.play("take 2")
    view = game.view(1)
    game.play("meld 7C 7D 7H")
    assert told(view) == told(pickle.loads(pickle.dumps(view))) == [(0, "take 2", "7H 3D")]
    again = Game.from_position(game.position()).view(0)
    assert again == game.view(0) and hash(again) == hash(game.view(0)) and not again.history


@pytest.mark.parametrize("threads", [1, 2])
def test_batches_agree_with_games_through_restarts_and_long_logs(threads):
    batch = Batch(Rules(target=100), 3, seed=[5, 6, 7], observation="history", threads=threads)
    step, games = batch.reset(), [Game(batch.rules, 5 + row) for row in range(3)]
    early, expected = None, None
    for count in range(1500):
        actions = some_legal(step.action_mask, count)
        step = batch.step(actions)
        for row, game in enumerate(games):
            game.play(actions[row])
            if game.over:
                final = game.view(0).observation("history")
                assert np.array_equal(batch.final_observations()[row][0], final)
                games[row] = Game(batch.rules, batch.game(row).seed)
        if count % 50 == 20:
            views = [game.view(game.to_move) for game in games]
            assert list(map(told, batch.views())) == list(map(told, views))
            assert told(batch.game(1).view(0)) == told(views[1])
            assert np.array_equal(step.observation, Views.of(views).observations("history"))
            early, expected = early or batch.views(), expected or list(map(told, views))
    assert list(map(told, early)) == expected


class Checker:
    """Plays illegally, and so forfeits, unless the history explains the table."""

    def choose(self, view):
        discards = sum(event.move.kind == "discard" for event in view.history)
        tabled = sum(len(event.cards) for event in view.history if event.meld is not None)
        fits = (discards, tabled) == (view.turns, sum(map(len, view.melds)))
        return view.legal_moves()[-1 if view.phase == "draw" else 0] if fits else "take 99"


def test_the_arena_and_a_bot_s_own_process_give_the_history(tmp_path):
    (tmp_path / "bot.py").write_text(inspect.getsource(Checker))
    result = match([Checker(), f"{tmp_path}/bot.py:Checker", "greedy"], matches=3, rules=SHORT)
    assert result.forfeits == []


def test_the_environments_give_the_history():
    env = gymnasium.make("Rummy500-v1", opponents=Checker(), observation="history").unwrapped
    aec = rummy_env.env(observation="history")
    env.reset(seed=3)
    aec.reset(seed=3)
    for _ in range(6):
        observation, *_ = env.step(env.action_masks().argmax())
    for event in env.game.view(0).history:
        aec.step(event.move)
    assert np.array_equal(aec.last()[0]["observation"], observation)
    assert env.observation_space.contains(observation) and len(aec.game.moves) > 8


def test_tokens_are_newest_first_and_from_the_observer_s_seat():
    position = {"hands": ["7C 7D 2H 9S", "KC 4S 7S"], "pile": "7H 3D"}
    game = Game.from_position(position)
    for move in ("take 2", "meld 7C 7D 7H", "discard 2H", "draw", "layoff 7S"):
        game.play(move)
    observation, layout = game.view(1).observation("history"), observation_layout(2, "history")
    tokens = observation[layout["history"]].reshape(64, 4)
    expected = [[5, 0, 46, 1], [1, 0, 0, 1], [8, 1, 28, 1], [3, 1, 46, 3], [2, 1, 33, 2]]
    assert tokens[:5].tolist() == expected and not tokens[5:].any()
    assert np.array_equal(observation[:-256], game.view(1).observation("meld_aware"))
    assert game.view(0).tabled_by == ((0, 0, 0, 1),)


def test_the_two_aces_of_a_run_are_told_apart():
    run = " ".join(rank + "H" for rank in "23456789TJQK")
    position = {"hands": ["AH 2C 3C", "AH 4C 9C"], "melds": [run], "phase": "play"}
    game = Game.from_position(position, Rules(decks=2))
    for move in ("layoff AH high", "discard 2C", "draw", "layoff AH"):
        game.play(move)
    assert game.view(0).tabled_by == ((1, *[None] * 12, 0),)


def test_to_dict_is_plain_json():
    game, greedy = Game(SHORT, seed=1), rummy_agents.load("greedy")
    for _ in range(7):
        game.play(greedy.choose(game.view(game.to_move)))
    view = game.view(game.to_move)
    plain = view.to_dict()
    assert json.loads(json.dumps(plain)) == plain and "seed" not in json.dumps(plain)
    assert plain["legal_moves"] == list(map(str, game.legal_moves()))
    assert [event["move"] for event in plain["history"]] == [str(e.move) for e in view.history]
    assert plain["hand"] == list(view.hand) and Rules.load(plain["rules"]) == SHORT
