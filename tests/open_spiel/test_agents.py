"""OpenSpiel's policies and bots as our agents, and ours as its policies."""

import pickle
import random

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts
from open_spiel.python.algorithms.exploitability import nash_conv
from open_spiel.python.bots import uniform_random
from open_spiel.python.policy import UniformRandomPolicy

import rummy_agents
from rummy_agents import arena, exact
from rummy_env import Game, InputError, Views
from rummy_env.open_spiel import as_agent, as_policy, load_game

SHORT_MATCHES = "mini:max_deals=3"


class Spy:
    """A uniform policy that keeps the states which it is asked about."""

    def __init__(self):
        self.states = []

    def action_probabilities(self, state):
        self.states.append(state)
        return dict.fromkeys(state.legal_actions(), 1 / len(state.legal_actions()))


def searcher():
    return ismcts.ISMCTSBot(load_game("mini"), mcts.RandomRolloutEvaluator(), 20, 3)


def random_bot(game, player, seed):
    return pyspiel.make_uniform_random_bot(player, seed)


def moves_of(agent, rules=SHORT_MATCHES, seed=0):
    game = Game(rules, seed)
    while not game.over:
        game.play(agent.choose(game.view(game.to_move)))
    return game.moves


def test_a_policy_gets_its_true_information_state_in_every_deal(game, mirror):
    spy = Spy()
    agent, ours = as_agent(spy), Game(game.rules.changed(max_turns=10), seed=1)
    spiel_game = load_game(ours.rules)
    for _ in range(2):  # another seat opens the second deal
        both = mirror(spiel_game, ours)
        while not (both.state.is_terminal() or ours.over):
            move = agent.choose(ours.view(ours.to_move))
            if len(ours.legal_moves()) > 1:
                truth = both.state.information_state_string()
                assert spy.states.pop().information_state_string() == truth
            both.play(move)


def test_it_plays_when_it_is_first_asked_in_the_middle_of_a_deal(game):
    ours, lots, spy = Game(game.rules, seed=2), random.Random(0), Spy()
    for _ in range(8):
        for _ in range(12):
            if not ours.over:
                ours.play(lots.choice(ours.legal_moves()[:2]))
        if not ours.over:
            view = ours.view(ours.to_move)
            assert as_agent(spy).choose(view) in view.legal_moves()
            for state in spy.states:
                seen = state.view(state.current_player())
                assert (seen.hand, seen.pile, seen.melds) == (view.hand, view.pile, view.melds)
            spy.states.clear()


def test_the_hidden_cards_that_it_is_given_do_not_depend_on_the_true_ones():
    given = set()
    for others in ("2C 3C 4C", "9S TS JD"):
        game = Game.from_position(
            {"hands": ["7H 8D KS", others], "pile": "AC"}, "classic:hand_size=3"
        )
        spy = Spy()
        as_agent(spy).choose(game.view(0))
        given.add(tuple(spy.states[0].history()))
    assert len(given) == 1


@pytest.mark.parametrize("make", [Spy, searcher, lambda: random_bot])
def test_it_is_repeatable_and_seeded(make):
    agent = as_agent(make(), seed=1)
    copied = pickle.loads(pickle.dumps(agent))
    first = moves_of(agent)
    assert first == moves_of(as_agent(make(), seed=1)) == moves_of(copied)
    assert first != moves_of(as_agent(make(), seed=2))


def test_a_table_from_cpp_can_be_copied_and_is_followed():
    game = load_game("mini:suits=2")
    table = {"player 0, upcard AC, dealt 2C 3C": [(0, 0.0), (1, 1.0)]}
    agent = pickle.loads(pickle.dumps(as_agent(pyspiel.TabularPolicy(table), game)))
    view = Game.from_position({"hands": ["2C 3C", 2], "pile": "AC"}, game.rules).view(0)
    assert str(agent.choose(view)) == "take 1"
    with pytest.raises(InputError, match="no entry"):
        as_agent(pyspiel.TabularPolicy({})).choose(view)


class Dice(pyspiel.Bot):
    def __init__(self, generator):
        super().__init__()
        self.generator, self.told = generator, []

    def restart(self):
        self.told = []

    def inform_action(self, state, player, action):
        assert (state.history(), state.current_player()) == (self.told, player)
        self.told.append(action)

    def step(self, state):
        assert self.told == state.history()
        return self.generator.choice(state.legal_actions())


@pytest.mark.parametrize("generator", [np.random.RandomState(), np.random.default_rng(), np.random])
def test_a_bot_is_told_the_deal_and_draws_new_lots_each_time(generator):
    game = Game(seed=0)
    game.play("draw")
    views = Views.of([game.view(0)] * 8)
    actions = as_agent(Dice(generator)).act(views).tolist()
    assert len(set(actions)) > 3
    assert as_agent(Dice(generator)).act(views).tolist() == actions


def test_a_tournament_is_the_same_with_workers():
    game = load_game("mini")
    agents = {"uniform": as_agent(UniformRandomPolicy(game)), "ismcts": as_agent(searcher())}
    alone, shared = (
        arena.tournament(agents, rules=SHORT_MATCHES, matches=4, seed=0, workers=workers)
        for workers in (1, 2)
    )
    assert str(alone) == str(shared)
    assert "forfeit" not in str(alone)


def test_what_cannot_play_is_refused_with_the_fix():
    game = load_game("mini")
    one_seat = uniform_random.UniformRandomBot(0, np.random)
    for player in (one_seat, random_bot(game, 0, 0), Dice(x for x in ()), Dice, "cfr"):
        with pytest.raises(InputError, match="function"):
            as_agent(player)
    with pytest.raises(InputError, match="rummy500"):
        as_agent(UniformRandomPolicy(pyspiel.load_game("kuhn_poker")))
    with pytest.raises(InputError, match="another game"):
        arena.match([as_agent(UniformRandomPolicy(game)), "random"], rules="classic")
    position = Game.from_position({"hands": ["AC 2D", "3H"], "pile": "2C 3D"}, "mini")
    with pytest.raises(InputError, match="from its start"):
        as_agent(Spy()).choose(position.view(0))
    with pytest.raises(exact.UnknownChances):
        exact.exploitability(as_agent(Spy()), "mini:suits=2")


def test_what_cannot_be_a_policy_is_refused():
    class Remembers:
        one_per_game = True

        def choose(self, view):
            return view.legal_moves()[0]

    game = load_game("mini")
    with pytest.raises(InputError, match=r"rummy_agents\.load"):
        as_policy("expert", game)
    with pytest.raises(InputError, match="keeps state"):
        as_policy(Remembers(), game)
    with pytest.raises(InputError, match="rummy500"):
        as_policy(rummy_agents.load("random"), "mini")


def test_a_mixture_is_a_policy_of_all_its_members():
    rules = "mini:suits=2"
    game, mixture = load_game(rules), rummy_agents.Mixture({"greedy": 0.6, "random": 0.4})
    ours = exact.exploitability(mixture, rules).exploitability
    assert nash_conv(game, as_policy(mixture, game)) == pytest.approx(2 * ours)


def test_the_tree_search_in_cpp_plays():
    def searching(game, player, seed):
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        return pyspiel.MCTSBot(game, rollouts, 2.0, 4, 100, False, seed, False)

    result = arena.match([as_agent(searching), "random"], rules=SHORT_MATCHES, matches=4, seed=0)
    assert "forfeit" not in str(result)
