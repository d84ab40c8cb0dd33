"""The belief about hidden cards, and search on top of a network."""

import dataclasses

import numpy as np
import pytest
from rummy_agents.search.rounds import Rivals, value_after_a_round

import rummy_agents
from paths import DATA
from playing import walk
from rummy_agents import Belief, NetworkSearch, Payoff
from rummy_agents.bots.champion import WEIGHTS
from rummy_agents.networks.neural import Neural
from rummy_env import Batch, Game, InputError, Move, Rules, Views
from rummy_env.agent import Adapter
from rummy_env.game.game_array import GameArray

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


@pytest.mark.parametrize("rules", RULES[:2])
def test_search_is_legal_and_the_same_in_any_batch(rules):
    views = movers(rules)
    plain, searching = (rummy_agents.load(name) for name in ("champion", "champion:search=16"))
    keys = np.arange(len(views), dtype=np.uint64) << np.uint64(32)
    actions = Adapter(searching).ask(views, keys)
    assert views.action_masks()[range(len(views)), actions].all()
    assert np.array_equal(actions[45:], Adapter(searching).ask(views[45:], keys[45:]))
    assert 0 < (actions != plain.act(views)).mean() < 0.4


FATAL, SAFE = Move("discard 9H"), Move("discard 2C")
RISKY = {"hands": ["9H 2C", "7H 8H"], "known": ["", "7H 8H"], "totals": [400, 490], "phase": "play"}


class Careless(Neural):
    def _run(self, observations, masks):
        scores, values = super()._run(observations, masks)
        scores[:, [FATAL, SAFE]] = 1000.1, 1000
        return [scores, values]


def test_search_sees_that_a_discard_loses_the_match():
    view, network = (
        Game.from_position(RISKY).view(0),
        Careless((WEIGHTS / "champion.onnx").read_bytes()),
    )
    assert network.choose(view) == FATAL
    assert NetworkSearch(network, 32).choose(view) == SAFE


def test_a_known_rival_plays_its_own_seats():
    class Blind:
        def choose(self, view):
            return view.legal_moves()[0 if view.phase == "draw" else -1]

    judge = rummy_agents.load("champion").network_for(Rules()).judge
    games = [Game.from_position(RISKY)._array]
    blind = Rivals.all_others(Adapter(Blind()), games[0])
    modelled, known = (
        value_after_a_round(GameArray.joined(games), np.array([FATAL]), judge, Payoff(), rivals)
        for rivals in (None, blind)
    )
    assert modelled == pytest.approx(-0.26) and known > modelled  # 24 tabled, and 2 caught


def test_any_agent_file_with_a_value_can_search():
    file = DATA / "cards-v1.onnx"
    agent = rummy_agents.load(f"{file}:search=true")
    view = Game(agent.network.card.rules[0], seed=1).view(0)
    assert agent.samples == 128 and agent.choose(view) in view.legal_moves()
    assert isinstance(rummy_agents.load(f"{file}:search=false"), Neural)
    with pytest.raises(InputError, match="search must be a whole number"):
        rummy_agents.load(f"{file}:search=deep")
    agent.network.has_value = False
    with pytest.raises(InputError, match="gives no value"):
        NetworkSearch(agent.network)
