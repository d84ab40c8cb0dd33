"""The belief about hidden cards."""

import dataclasses

import numpy as np
import pytest

import rummy_agents
from playing import walk
from rummy_agents import Belief
from rummy_env import Batch, Game, InputError, Rules, Views

RULES = ["classic", "pagat:players=6,partners=true", "house:players=3"]


def movers(rules, seed=3, moves=60):
    return Views.of([game.view(game.to_move) for game in walk(Rules.load(rules), seed, moves)])


@pytest.mark.parametrize("rules", RULES)
def test_believed_worlds_fill_every_hand_and_look_the_same_to_the_mover(rules):
    views = movers(rules)
    hidden = Belief.shipped().sample(views, samples=2, seed=1)
    assert np.array_equal(hidden.sum(axis=2), views.hidden_sizes.repeat(2, axis=0))
    batch = Batch.from_views(views, 2, hidden=hidden)
    assert list(batch.views()[::2]) == list(views)
    for seat in range(views.rules.players):
        others = batch.views().seat != seat
        held = batch.views(seat).hand - batch.views().known[:, seat]
        assert np.array_equal(held[others], hidden[others, seat])


def test_the_belief_deals_cards_as_often_as_it_says():
    position = {"hands": ["7C 7D KS", "8H 8S 2C"], "known": ["", "8H 8S"], "pile": "QD"}
    view, belief = Game.from_position(position).view(0), Belief.shipped()
    dealt = belief.sample([view], samples=20_000)[:, 1].mean(axis=0)
    cards = np.flatnonzero(Views.of([view]).unseen[0])
    hidden = np.zeros((len(cards), 2, 52), np.int8)
    hidden[range(len(cards)), 1, cards] = 1
    said = np.exp(belief.log_likelihood([view] * len(cards), hidden))
    assert said.sum() == pytest.approx(1, abs=1e-4) and said.max() > 2 * said.min()
    np.testing.assert_allclose(dealt[cards], said, atol=0.01)


def test_the_belief_finds_true_hands_likelier_than_chance_does():
    batch, champion = Batch(size=256, seed=7), rummy_agents.load("champion")
    batch.reset()
    for _ in range(30):
        batch.step(champion.act(batch.views()))
    views, belief = batch.views(), Belief.shipped()
    hands = np.stack([batch.views(seat).hand for seat in range(2)], axis=1)
    hidden = (hands - views.known) * (views.hidden_sizes > 0)[..., None]
    uniform = dataclasses.replace(belief, to_score=0 * belief.to_score)
    gains = belief.log_likelihood(views, hidden) - uniform.log_likelihood(views, hidden)
    assert gains.mean() > 3 * gains.std() / len(gains) ** 0.5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda hidden: hidden[:, :, 1:], r"shape \(1, 2, 52\)"),
        (lambda hidden: hidden / 2, "integers"),
        (lambda hidden: -hidden, "counts of cards"),
        (lambda hidden: 256 * hidden.astype(int), "not unseen"),
        (lambda hidden: hidden[:, ::-1], "too many cards"),
    ],
)
def test_impossible_hidden_cards_are_refused(change, message):
    view = Game(seed=0).view(0)
    with pytest.raises(InputError, match=message):
        Batch.from_views(view, 1, hidden=change(Belief.shipped().sample([view], 1)))
