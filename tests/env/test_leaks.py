"""Nothing that a seat is given depends on what it cannot see."""

import functools
import pickle
import random
from collections import Counter
from itertools import chain

import numpy as np
import pytest

import rummy_env
from playing import VARIED_RULES, played, walk
from rummy_env import Batch, Game, Rules, Views


def shuffled_by_hand(game, seat, rng):
    """The position with the hidden cards re-dealt, without the engine's help."""
    position = game.position()
    kept = [known.split() for known in position["known"]]
    kept[seat] = position["hands"][seat].split()
    hands = [Counter(h.split()) - Counter(k) for h, k in zip(position["hands"], kept, strict=True)]
    hidden = [card for hand in hands for card in hand.elements()] + position["stock"].split()
    while True:
        cards = iter(rng.sample(hidden, len(hidden)))
        dealt = [k + [next(cards) for _ in h.elements()] for h, k in zip(hands, kept, strict=True)]
        try:
            changes = {"hands": [" ".join(hand) for hand in dealt], "stock": " ".join(cards)}
            return Game.from_position(position | changes, game.rules, seed=rng.getrandbits(32))
        except ValueError as error:  # the mover must be able to pay what is owed
            assert "no legal move" in str(error)


@functools.cache
def env_for(rules, seat):
    return rummy_env.env(rules, render_mode="ansi", render_seat=seat)


def all_that_is_given(game, seat, picture, with_history):
    view = game.view(seat)
    given = [repr(view), str(view), view.render("ansi"), view.legal_moves(), view.unseen]
    given += [view.observation("meld_aware").tobytes(), view.action_mask().tobytes()]
    given.append(Views.of([view]).records.tobytes())
    if with_history:
        given += [pickle.dumps(view), view.to_dict(), view.observation("history").tobytes()]
    if not game.over:
        env = env_for(game.rules, seat)
        env.reset(seed=game.seed, options={"position": game.position()})
        given += [array.tobytes() for array in env.observe(f"player_{seat}").values()]
        given += [repr(env.infos), env.render()]
    return [*given, view.render("rgb_array").tobytes() if picture else None]


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_redealing_the_unseen_changes_nothing_that_a_seat_is_given(rules):
    rng, met = random.Random(0), Counter()
    for game in chain(walk(rules, 2, moves=3000), walk(rules, 3, moves=600, style="random")):
        view = game.view(game.to_move)
        situation = (view.phase, bool(view.owed), bool(view.barred))
        met[situation] += 1
        if met[situation] not in (1, 4, 9):
            continue
        for seat in range(rules.players):
            picture = met[situation] == 1 and seat < 2
            by_hand, sampled = shuffled_by_hand(game, seat, rng), Game.from_view(game.view(seat), 1)
            for other, keeps_history in ((by_hand, False), (sampled, True)):
                expected = all_that_is_given(game, seat, picture, keeps_history)
                assert all_that_is_given(other, seat, picture, keeps_history) == expected
    phases = {"draw", "play", "over"} | ({"call"} if rules.rummy_call or rules.pile_call else set())
    assert {phase for phase, _, _ in met} == phases


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_same_moves_with_other_hidden_cards_give_the_same_history(rules):
    """A card that a rival has never shown changes places with the last of the stock."""
    compared = 0
    for seed in range(12):
        game = played(rules, seed, moves=min(14, len(rules.pack) // 3), style="random")
        if game.deal_scores:
            continue
        start = Game(rules, seed).position()
        shown = {card.as_held for event in game.view(0).history for card in event.cards}
        hand, stock = start["hands"][1].split(), start["stock"].split()
        if shown & {hand[0], stock[-1]} or hand[0] == stock[-1]:
            continue
        hand[0], stock[-1] = stock[-1], hand[0]
        start["hands"][1], start["stock"] = " ".join(hand), " ".join(stock)
        other = Game.from_position(start, rules, seed + 1)
        for move in game.moves:
            other.play(move)
        assert other.hands[1] != game.hands[1]
        assert all_that_is_given(other, 0, False, True) == all_that_is_given(game, 0, False, True)
        compared += 1
    assert compared >= 3


def test_pickled_views_carry_no_other_game_s_moves():
    pickles = []
    for neighbour in (1, 2):
        batch = Batch.from_games([played(Rules(), 0, 20), played(Rules(), neighbour, 20)])
        pickles.append(pickle.dumps(batch.views()[:1]))
    assert pickles[0] == pickles[1]


def test_batches_and_the_gymnasium_view_do_not_leak():
    game, rng = played(Rules(), 4, moves=30), random.Random(1)
    seat, seen = game.to_move, []
    for one in (game, shuffled_by_hand(game, seat, rng)):
        env = rummy_env.GymEnv(
            NeverAsked(), seat=seat, observation="meld_aware", render_mode="ansi"
        )
        observation, info = env.reset(seed=one.seed, options={"position": one.position()})
        seen.append((pickle.dumps((observation, info)), env.render()))
    assert seen[0] == seen[1]
    batch = rummy_env.Batch(size=3, seed=[0, 1, 2])
    batch.reset()
    assert list(batch.views(1)) == [Game(seed=seed).view(1) for seed in range(3)]


class NeverAsked:
    def choose(self, view):
        raise AssertionError


def test_samples_vary_keep_known_cards_and_survive_pickling():
    position = {"hands": ["2C 3D", "KC QD 9S"], "known": ["", "KC"], "pile": "5H"}
    view = pickle.loads(pickle.dumps(Game.from_position(position).view(0)))
    samples = [pickle.loads(pickle.dumps(Game.from_view(view, seed))) for seed in range(1200)]
    held = Counter(card for game in samples for card in game.view(1).hand)
    assert held.pop("KC") == 1200
    assert len(held) == 48 and 25 < min(held.values()) <= max(held.values()) < 80  # 50 expected
    assert Game.from_view(view, 7).position() == samples[7].position()
    assert Game.from_view(view).position() != Game.from_view(view).position()


def test_a_sample_can_always_pay_what_is_owed():
    position = {"hands": ["7C 7D 7H", "KC QD"], "phase": "play", "owed": "7H"}
    view = Game.from_position(position).view(1)
    for seed in range(20):
        assert all("7H" in move.cards for move in Game.from_view(view, seed).legal_moves())


def test_the_true_state_is_offered_by_name():
    env, states = rummy_env.env(), []
    for hidden in ("KC", "KD"):
        env.reset(seed=0, options={"position": {"hands": ["2C", hidden]}})
        states.append(env.state())
        assert env.state_space.contains(env.state())
    assert not np.array_equal(*states)


@pytest.mark.parametrize("rules", ["classic", "pagat:players=5"])
def test_the_true_state_can_begin_at_the_mover(rules):
    batch, layout = rummy_env.Batch(rules, 6, seed=0), rummy_env.state_layout(rules)
    step = batch.reset()
    for _ in range(7):
        step = batch.step(step.action_mask.argmax(axis=1))
    states = batch.state(from_mover=True)
    assert np.array_equal(states[:, : layout["hands"].start], step.observation)
    for row, state in enumerate(states):
        game = batch.game(row)
        hands = state[layout["hands"]].reshape(game.rules.players, -1)
        for distance, counts in enumerate(hands):
            hand = game.view((game.to_move + distance) % game.rules.players).hand
            assert Counter(map(int, hand)) == +Counter(dict(enumerate(counts)))
        depths = state[layout["stock"]].reshape(-1, hands.shape[1])
        copies, cards = np.nonzero(depths)
        top_first = cards[np.argsort(depths[copies, cards])].tolist()
        assert top_first == [int(rummy_env.Card(card)) for card in game.position()["stock"].split()]
