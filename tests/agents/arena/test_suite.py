"""The benchmark and its rating."""

import hashlib
import itertools
import json
import os
from pathlib import Path

import numpy as np
import pytest

from entries import FIRST
from paths import DATA
from rummy_agents import exact
from rummy_agents.arena import BENCHMARK_RATINGS, benchmark, benchmark_rating, ladder, suite
from rummy_agents.arena.ladder import LADDER, climb
from rummy_agents.bots.champion import WEIGHTS
from rummy_agents.sandbox.players import Player
from rummy_agents.search import network_search
from simulations import ladder_coverage, rungs_against

TINY = "mini:suits=2"


@pytest.fixture
def short(monkeypatch):
    """The whole suite, in short matches."""
    tables = {line: rules.changed(target=40) for line, rules in suite.OTHER_TABLES.items()}
    monkeypatch.setattr(suite, "OTHER_TABLES", tables)
    monkeypatch.setattr(suite, "RULES", suite.RULES.changed(target=40))
    monkeypatch.setattr(suite, "QUICK_BUDGET", 64)
    monkeypatch.setattr(suite, "EXACT_RULES", TINY)


@pytest.mark.parametrize(("truth", "matches"), [(-1100, 260), (170, 20), (700, 260), (1300, 60)])
def test_the_rating_s_interval_covers_the_truth(truth, matches):
    covered, _ = ladder_coverage(truth, matches, trials=100)
    assert covered >= 0.9


def test_the_interval_narrows_with_the_budget():
    widths = [ladder_coverage(700, matches, trials=10)[1] for matches in (20, 260, 1300)]
    assert 600 > widths[0] > 2 * widths[1] > 3 * widths[2]


@pytest.mark.parametrize("truth", [-1000, 0, 600, 1500])
def test_the_matches_go_to_the_rungs_near_the_agent(truth):
    asked, rungs = {}, rungs_against(np.random.default_rng(0), truth)

    def play(rung, blocks):
        assert blocks.start == asked.get(rung, 0)  # so all agents meet the same deals
        asked[rung] = blocks.stop
        return rungs(rung, blocks)

    climb(play, 500)
    least = min(abs(elo - truth) for elo in LADDER.values())
    near = [count for rung, count in asked.items() if abs(LADDER[rung] - truth) <= least + 250]
    assert sum(asked.values()) == 500 and sum(near) >= 480


@pytest.mark.parametrize("wins", [0, 2])
def test_losing_or_winning_everything_gives_only_a_bound(wins):
    rating, (low, high) = benchmark_rating({"greedy": np.full(100, wins)})
    assert low < rating < high and (rating > 0) == bool(wins)
    assert (high if wins else -low) == np.inf


def test_the_ladder_s_networks_and_search_are_frozen():
    """New ones need new ratings in LADDER, and a new version of the suite."""
    files = b"".join(file.read_bytes() for file in sorted(WEIGHTS.iterdir()))
    found = suite.VERSION, network_search.VERSION, hashlib.sha256(files).hexdigest()[:16]
    assert found == (8, 3, "c88cffe9c0a5d4e4")


@pytest.mark.parametrize(("truth", "meets_search"), [(800, False), (857, False), (1000, True)])
def test_only_an_agent_that_outgrows_level5_waits_for_search(truth, meets_search):
    met, rungs = set(), rungs_against(np.random.default_rng(0), truth)
    climb(lambda rung, blocks: met.add(rung) or rungs(rung, blocks), 650)
    assert ("level5:search=true" in met) == meets_search


def test_the_highest_rung_plays(short, monkeypatch):
    monkeypatch.setattr(ladder, "_FIRST_RUNG", top := max(LADDER, key=LADDER.get))
    assert benchmark("greedy", budget=2).matches == {top: 2}


def test_a_rung_is_rated_as_itself():
    low, high = benchmark("expert", budget=100).rating_ci
    assert low < BENCHMARK_RATINGS["expert"] < high < low + 200


def test_the_scorecard(short, rummy):
    card = json.loads(rummy("benchmark", "greedy", "--quick", "--json", "--workers", 1)[1])
    assert card["suite_version"] == 8 and sum(card["matches"].values()) == 64
    assert list(card["matches"].items())[-3:] == [(line, 4) for line in suite.OTHER_TABLES]
    assert card["rating_ci"][0] < card["rating"] < card["rating_ci"][1] and not card["not_played"]
    assert card["exploitability"] == exact.exploitability("greedy", TINY).exploitability


def test_a_table_that_an_agent_refuses_is_named_and_its_matches_go_to_the_ladder(short):
    with pytest.warns(UserWarning, match="trained"):
        card = benchmark(DATA / "cards-v1.onnx", quick=True)
    assert "jokers" in card.not_played["level3, pagat"] and sum(card.matches.values()) == 64
    assert "Not played under pagat" in str(card) and "level3, pagat" not in card.against


@pytest.mark.filterwarnings("error")
def test_the_small_game_draws_no_warning_of_unfamiliar_rules(short):
    assert benchmark("level1", quick=True).exploitability > 0


def test_a_small_budget_is_spent_on_the_ladder_alone(short):
    card = benchmark("greedy", budget=11)
    assert set(card.matches) <= set(LADDER) and sum(card.matches.values()) == 10
    assert card.exploitability is None and len(card.not_played) == 4


def first_move(view):
    return view.legal_moves()[0]


def lost_in_a_short_deck(view):
    return view.legal_moves()[0 // (view.rules.ranks == 13)]


def test_an_agent_that_allows_no_exact_answer_is_still_rated(short):
    assert "ZeroDivisionError" in benchmark(lost_in_a_short_deck, quick=True).not_played[TINY]
    assert "not asked for" in benchmark(first_move, quick=True, exact=False).not_played[TINY]


def test_a_busy_machine_does_not_cost_a_scorecard_its_exact_figure(short, monkeypatch):
    seconds = itertools.count()
    monkeypatch.setattr(Player, "clock", lambda _: next(seconds))
    assert benchmark(first_move, quick=True).exploitability > 0


def test_a_bot_s_file_is_measured_exactly_within_its_sandbox(short, rummy):
    Path("bot.py").write_text(f"import os\nassert os.getpid() != {os.getpid()}\n{FIRST}")
    truth = exact.exploitability(first_move, TINY).exploitability
    assert benchmark("bot.py", quick=True).exploitability == truth


def test_workers_change_nothing(short):
    assert benchmark("search:samples=2", budget=60, workers=2) == benchmark(
        "search:samples=2", budget=60
    )


def test_a_budget_must_be_one_number_of_whole_blocks(refused):
    assert "either quick or a budget" in refused("benchmark", "greedy", "--quick", "--budget", 9)
    assert "from 2 to" in refused("benchmark", "greedy", "--budget", 1)
