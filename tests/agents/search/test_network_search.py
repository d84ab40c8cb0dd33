"""Search on top of a network."""

import numpy as np
import pytest

import rummy_agents
from paths import DATA
from playing import walk
from rummy_agents import NetworkSearch
from rummy_agents.bots.champion import WEIGHTS
from rummy_agents.networks import Neural
from rummy_env import Game, InputError, Move, Rules, Views
from rummy_env.agent import Adapter


@pytest.mark.parametrize("rules", ["classic", "pagat:players=6,partners=true"])
def test_search_is_legal_and_the_same_in_any_batch(rules):
    views = Views.of([game.view(game.to_move) for game in walk(Rules.load(rules), 3, moves=60)])
    plain, searching = (rummy_agents.load(name) for name in ("champion", "champion:search=16"))
    keys = np.arange(len(views), dtype=np.uint64) << np.uint64(32)
    actions = Adapter(searching).ask(views, keys)
    assert views.action_masks()[range(len(views)), actions].all()
    assert np.array_equal(actions[45:], Adapter(searching).ask(views[45:], keys[45:]))
    assert 0 < (actions != plain.act(views)).mean() < 0.4


FATAL, SAFE = Move("discard 9H"), Move("discard 2C")
RISKY = {"hands": ["9H 2C", "7H 8H"], "known": ["", "7H 8H"], "totals": [400, 490], "phase": "play"}


class Careless(Neural):
    def run(self, *inputs):
        scores, values = super().run(*inputs)
        scores[:, [FATAL, SAFE]] = 1000.1, 1000
        return [scores, values]


def test_search_sees_that_a_discard_loses_the_match():
    view = Game.from_position(RISKY).view(0)
    network = Careless((WEIGHTS / "champion-classic.onnx").read_bytes())
    assert network.choose(view) == FATAL
    assert NetworkSearch(network, 32).choose(view) == SAFE


class Deluded(Neural):
    def run(self, *inputs):
        scores, values = super().run(*inputs)
        return [scores, -10 * values]


@pytest.mark.filterwarnings("ignore::rummy_agents.networks.UnfamiliarRulesWarning")
@pytest.mark.parametrize(("refill_stock", "needs_a_value"), [(False, False), (True, True)])
def test_the_end_of_the_stock_is_played_out_and_needs_no_value(refill_stock, needs_a_value):
    rules, champion = Rules(refill_stock=refill_stock), rummy_agents.load("champion")
    game, views = Game(rules, seed=0), []
    while len(views) < 12:
        view = game.view(game.to_move)
        if view.stock_size <= 6:
            views.append(view)
        game.play("draw" if view.phase == "draw" else view.legal_moves()[-1])
    model = champion.network_for(rules).model
    sound, deluded = (NetworkSearch(kind(model), 8).act(views) for kind in (Neural, Deluded))
    assert (sound != deluded).any() == needs_a_value


def test_a_known_rival_plays_only_the_other_side():
    seats = set()

    def rival(view):
        seats.add(view.seat)
        return view.legal_moves()[0]

    rules = Rules(players=4, partners=True)
    views = [game.view(0) for game in walk(rules, 3, moves=40) if game.to_move == 0]
    NetworkSearch(rummy_agents.load("champion"), 2, rival=rival).act(views)
    assert seats == {1, 3}


def test_an_agent_without_a_network_cannot_search():
    with pytest.raises(InputError, match="greedy gives no value"):
        NetworkSearch(rummy_agents.load("greedy"))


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
