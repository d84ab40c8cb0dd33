"""Suite 2 and its rating."""

import json

import numpy as np
import pytest
from scipy.special import expit

from rummy_agents.arena import match, suite
from rummy_agents.arena.statistics.intervals import win_rate_interval
from rummy_agents.arena.statistics.ratings import ELO, performance_rating
from rummy_agents.arena.statistics.scores import AgentScore

RIVALS = list(suite.LADDER.values())


def scores_of(wins_by_block):
    return [
        AgentScore("a", wins.sum(), wins.mean() / 2, win_rate_interval(wins, 2), 0, None, 0)
        for wins in wins_by_block
    ]


@pytest.mark.parametrize("truth", [300, 700, 1100])
def test_the_rating_s_interval_covers_the_truth(truth):
    chance, rates = np.random.default_rng(0), expit((truth - np.array(RIVALS)) / ELO)
    draws = chance.binomial(2, rates[:, None], (200, len(RIVALS), 30))
    found = [performance_rating(scores_of(draw), RIVALS, 60) for draw in draws]
    assert 0.92 <= np.mean([low <= truth <= high for _, (low, high) in found]) < 1
    assert np.mean([rating for rating, _ in found]) == pytest.approx(truth, abs=10)


@pytest.mark.parametrize("wins", [0, 2])
def test_losing_or_winning_everything_has_a_finite_rating(wins):
    rating, (low, high) = performance_rating(scores_of(np.full((5, 30), wins)), RIVALS, 60)
    assert low <= rating <= high and not min(RIVALS) < rating < max(RIVALS)


def short_match(agents, rules, **settings):
    return match(agents, rules=rules.changed(target=40), **settings)


def test_suite_2_rates_an_agent_and_names_the_table_that_it_refuses(rummy, monkeypatch):
    monkeypatch.setattr(suite, "LADDER_MATCHES", 10)
    monkeypatch.setattr(suite, "TABLE_MATCHES", 10)
    monkeypatch.setattr(suite, "match", short_match)
    flags = "--suite", 2, "--quick", "--workers", 1, "--json"
    card = json.loads(rummy("benchmark", "champion:version=1", *flags)[1])
    assert card["suite_version"] == 4 and list(card["matches"].values()) == [2] * 5 + [4, 2]
    assert card["rating_ci"][0] < card["rating"] <= card["rating_ci"][1]
    assert "jokers" in card["not_played"]["level3, pagat"]


def test_unknown_forms_are_refused(refused):
    assert "add --suite 2" in refused("benchmark", "greedy", "--quick")
    assert "from 1 to 2" in refused("benchmark", "greedy", "--suite", 3)
