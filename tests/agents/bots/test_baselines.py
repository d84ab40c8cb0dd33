"""How the compiled baselines play."""

import dataclasses
import functools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rummy_agents
from paths import ROOT
from playing import any_rules, walk
from rummy_agents.arena import match
from rummy_agents.bots import BUILT_IN, built_in_names
from rummy_env import Batch, Game, Rules

EXAMPLE = ROOT / "agents/examples/my_bot.py"
BASELINES = ["random", "greedy", "expert", "expert:style=quick", "search:samples=8", "champion"]


def choice(agent, position, rules="classic"):
    game = Game.from_position(position, rules)
    return str(rummy_agents.load(agent).choose(game.view(game.to_move)))


@pytest.mark.filterwarnings("ignore::rummy_agents.networks.UnfamiliarRulesWarning")
@pytest.mark.parametrize("name", BASELINES)
@settings(max_examples=15)
@given(rules=any_rules(), seed=st.integers(0, 1000))
def test_baselines_play_legally_under_any_rules(name, rules, seed):
    agent, random = rummy_agents.load(name), rummy_agents.load("random")
    batch = Batch(rules, size=4, seed=seed)
    batch.reset()
    for count in range(120):  # random moves lead it where its own play never would
        views = batch.views()
        actions = agent.act(views)
        assert views.action_masks()[np.arange(4), actions].all()
        batch.step(random.act(views) if count % 3 == 0 else actions)


def test_random_is_uniform_and_seeded():
    view = Game.from_position({"hands": ["7C 7D 7S 2H", "KC"], "phase": "play"}).view(0)
    one, same, other = (rummy_agents.load("random", seed) for seed in (1, 1, 2))
    moves = [one.choose(view) for _ in range(1000)]
    assert all(160 < count < 240 for count in Counter(moves).values()) and len(set(moves)) == 5
    assert (
        moves[:50]
        == [same.choose(view) for _ in range(50)]
        != [other.choose(view) for _ in range(50)]
    )


@pytest.mark.parametrize(
    ("hand", "others", "move"),
    [
        ("7C 7D 2H", {"pile": "7H 3D"}, "take 2"),
        ("2C 2D 9H", {"pile": "2H KC QD"}, "draw"),  # 6 points, less half of 16
        ("2C 2D 9H", {"pile": "2H 7C 9D"}, "draw"),  # a gain of exactly nothing
        ("2C 2D 9H", {"pile": "2H 7C 8D"}, "take 3"),
        ("7C 7D 7S 2H 9D", {"phase": "play"}, "meld 7C 7D 7S"),
        ("AS KC KD 2H", {"phase": "play"}, "discard AS"),
        ("KC KD QH JH 2H", {"phase": "play"}, "discard 2H"),
        ("KC KD 2C", {"phase": "play", "melds": ["JH QH KH", "JS QS KS"]}, "discard KC"),
        ("5C 5D 9H 9S", {"phase": "play"}, "discard 9H"),
    ],
)
def test_greedy_plays_as_defined(hand, others, move):
    assert choice("greedy", {"hands": [hand, "4S"]} | others) == move


@pytest.mark.parametrize("agent", ["greedy", "expert", "search"])
def test_baselines_call_rummy(agent):
    position = {"hands": ["2C", "4S"], "melds": ["4H 5H 6H"], "pile": "7H", "phase": "call"}
    assert choice(agent, position | {"discarder": 1}, Rules(rummy_call=True)) == "layoff 7H high"


def most_tabled(game):
    """By trying every order of moves: whether the mover can go out, then the most points."""

    @functools.cache
    def best(moves):
        trial = game.copy()
        for move in moves:
            trial.play(move)
        view = trial.view(0)
        if trial.deal_scores:
            return True, trial.deal_scores[0][0]
        own = (len(view.hand) == 1, view.melded[0])
        tabling = [move for move in view.legal_moves() if move.kind != "discard"]
        return max([own, *(best((*moves, move)) for move in tabling)])

    return best(())


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([r + s for r in "A2345" for s in "CDH"]),
        min_size=5,
        max_size=8,
        unique=True,
    )
)
def test_expert_finds_the_best_split(hand):
    position = {"hands": [" ".join(hand), "KS"], "melds": ["6H 7H 8H"], "phase": "play"}
    game, expert = Game.from_position(position), rummy_agents.load("expert")
    can_go_out, points = most_tabled(game)
    while game.to_move == 0 and not game.deal_scores:
        game.play(expert.choose(game.view(0)))
    assert bool(game.deal_scores) == can_go_out
    assert (game.deal_scores[0] if can_go_out else game.view(0).melded)[0] == points


def test_expert_holds_melds_and_minds_the_match():
    many = "2S 4S 6S 8S TS QS 3D 5D 9D JD KD 3H 5H"
    position = {"hands": ["7C 7D 7S 2H KC", many], "phase": "play"}
    assert choice("expert", position).startswith("discard")
    assert choice("expert:style=quick", position) == "meld 7C 7D 7S"
    last = {"hands": ["7C 7D 7S 2H", "3D"], "phase": "play", "melded": [0, 60]}
    assert choice("expert", last) == "meld 7C 7D 7S"
    assert choice("expert", last | {"totals": [300, 480]}).startswith("discard")


def test_expert_goes_out_to_lose_when_it_may_not_discard():
    position = {"hands": ["7H", "3D"], "melds": ["4H 5H 6H", "7C 7D 7S"], "totals": [0, 600]}
    assert choice("expert", position | {"phase": "play", "barred": "7H"}).startswith("layoff 7H")


@settings(max_examples=30)
@given(rules=any_rules())
def test_no_baseline_ever_forfeits(rules):
    names = ["expert", "expert:style=cautious", "greedy", "expert:style=hungry"] * 2
    short = dataclasses.replace(rules, max_deals=8)
    assert not match(names[: rules.sides], matches=200, rules=short).forfeits


def test_search_is_reproducible_and_does_leave_the_expert_s_move():
    views = [game.view(game.to_move) for game in walk(Rules(), 3, moves=40)]
    first, again = (
        [rummy_agents.load("search:samples=200", 5).choose(v) for v in views] for _ in "ab"
    )
    assert first == again != [rummy_agents.load("expert").choose(view) for view in views]


def test_each_baseline_beats_the_one_below():
    assert match(["greedy", "random"], matches=200).agents[0].win_rate >= 0.97
    assert match(["expert", "greedy"], matches=200).agents[0].win_rate >= 0.75
    assert match([f"{EXAMPLE}:MyBot", "random"], matches=10).agents[0].win_rate >= 0.8


@pytest.mark.parametrize("bot", ["greedy", "expert", "search:samples=40"])
def test_bots_use_jokers_and_calls(bot):
    def move(hand, **position):
        return choice(bot, {"hands": [hand, "KC 9D"], "phase": "play"} | position, "pagat")

    assert move("JK 8H", melds=["4H 5H 6H"]) == "layoff JK=7H high"
    assert move("JK 2C 9S") != "discard JK"
    assert move("2C 9S", phase="call", discarder=1, pile="KD KH KS") == "take 3"
    assert move("AC AD", phase="draw", pile="AH", rest="pile").startswith("take")


def test_every_name_on_the_menu_loads_and_every_built_in_agent_is_on_it():
    names = built_in_names()
    assert {rummy_agents.load(name).name for name in names} == set(BUILT_IN)
    assert len(set(names)) == len(names) and "expert:style=hungry" in names
