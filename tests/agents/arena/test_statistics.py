"""The statistics keep their promises on simulated blocks."""

import json
from pathlib import Path

import numpy as np
import pytest

from rummy_agents.arena import Meeting, rate, tournament
from rummy_agents.arena.statistics.bradley_terry import chances, fit
from rummy_agents.arena.statistics.sequential import decide_by_points
from rummy_agents.arena.statistics.standings import find_cycles
from rummy_env import InputError
from simulations import (
    blocks,
    field_on_a_budget,
    misordered,
    round_robin_ratings,
    tournament_errors,
    verdicts,
    win_rate_coverage,
)


@pytest.mark.parametrize(("truth", "count"), [(0.5, 50), (0.8, 200), (0.97, 500)])
@pytest.mark.parametrize("cards", [0, 1.5])
def test_win_rate_intervals_cover_about_95_percent(truth, count, cards):
    assert 0.93 <= win_rate_coverage(truth, count, 1500, cards) <= 0.975


@pytest.mark.parametrize(("truth", "count"), [(0.0016, 50), (0.99, 5), (0.03, 50), (0.8, 1)])
def test_win_rate_intervals_cover_rare_wins_and_few_blocks(truth, count):
    assert win_rate_coverage(truth, count, 1500, cards=0) >= 0.93


@pytest.mark.parametrize(
    ("truth", "matches", "trials"),
    [
        ([0, 0], 2, 100),
        ([0, 0], 10, 200),
        ([0, 300], 10, 200),
        ([0, 30, 60], 20, 100),
        (range(0, 80, 10), 4, 20),
    ],
)
@pytest.mark.parametrize("anchor", [0, None])
def test_small_tournaments_claim_no_more_than_they_know(truth, matches, trials, anchor):
    errors = tournament_errors(truth, matches, trials, cards=0, anchor=anchor)
    assert errors.pop("best") <= 0.05 and max(errors.values()) <= 0.07


def test_a_lucky_start_does_not_make_the_weaker_agent_the_best():
    result = tournament(["expert", "expert:style=cautious"], matches=10, seed=30)
    assert max(agent.chance_best for agent in result.agents) < 0.95


def test_many_matches_give_intervals_as_narrow_as_their_standard_error():
    low, high = rate([Meeting((0, 1), np.tile([[2, 0], [1, 1], [1, 1], [0, 2]], (25, 1)))], 2, 1)[
        1
    ][0]
    assert 1 < (high - low) / (2 * 1.96 * 400 / np.log(10) / np.sqrt(200 / 4)) < 1.05


def test_unlinked_groups_are_refused():
    meetings = [Meeting(pair, np.ones((5, 2))) for pair in ((0, 1), (2, 3))]
    with pytest.raises(InputError, match="no meetings link entrant 0 to entrant 2"):
        rate(meetings, 4, anchor=0)


def test_the_sequential_test_keeps_its_error_rates():
    level, apart = verdicts(0.5, 200)[0], verdicts(0.52, 200)[0]
    assert level["first"] + level["second"] <= 0.05 and level["level"] > 0.9
    assert apart["level"] + apart["second"] <= 0.05 and apart["first"] > 0.9


@pytest.mark.parametrize("anchor", [1, None])
def test_an_agent_that_wins_everything_has_only_a_bound(anchor):
    ratings, intervals = rate([Meeting((0, 1), np.tile([2, 0], (50, 1)))], 2, anchor)
    assert 200 < intervals[0, 0] < ratings[0] < 2000 and intervals[0, 1] == np.inf


def test_every_report_shows_a_bound_as_a_bound(rummy):
    out = rummy("tournament", "greedy", "random", "--matches", 20, "--workers", 1, "--out", "t")[1]
    low, high = json.loads(Path("t/results.json").read_text())["agents"][1]["rating_ci"]
    page = Path("t/report.html").read_text()
    assert low is None and all(f"below {round(high)}" in text for text in (out, page))
    assert "nan" not in page and ",-inf," in Path("t/ratings.csv").read_text()


def test_three_to_one_is_191_elo():
    assert rate([Meeting((0, 1), np.tile([3, 1], (500, 1)))], 2, 1)[0][0] == pytest.approx(
        191, abs=1
    )


@pytest.mark.parametrize("anchors", [{0: 0.0}, {1: -1.0, 3: 2.0}])
def test_the_fit_keeps_its_anchors_and_expects_the_wins_of_the_others(anchors):
    wins = np.random.default_rng(0).gamma(0.2, 100, (6, 5, 5)) * (1 - np.eye(5))
    strengths, _ = fit(wins, anchors)
    expected = (wins + wins.swapaxes(1, 2)) * chances(strengths)
    free = [entrant for entrant in range(5) if entrant not in anchors]
    assert expected.sum(axis=2)[:, free] == pytest.approx(wins.sum(axis=2)[:, free])
    assert (strengths[:, list(anchors)] == list(anchors.values())).all()


def test_only_significant_cycles_are_pointed_out():
    rng = np.random.default_rng(0)
    for edge, cycles in ((0.7, [(0, 1, 2)]), (0.51, [])):
        ring = [Meeting((one, (one + 1) % 3), blocks(rng, edge, 100)) for one in range(3)]
        assert find_cycles(ring, 3) == cycles


def test_a_budget_ranks_a_wide_field_better_than_a_round_robin_of_its_size_and_covers():
    rng, errors, covered = np.random.default_rng(0), np.zeros(2), []
    for _ in range(4):
        truth = rng.normal(0, 500, 40)
        truth -= truth.mean()
        ratings, (low, high) = field_on_a_budget(rng, truth, 780 * 10)
        errors += [misordered(one, truth) for one in (ratings, round_robin_ratings(rng, truth, 10))]
        covered += list((low <= truth) & (truth <= high))
    assert errors[0] < 0.8 * errors[1] and 0.88 <= np.mean(covered) <= 0.995


def test_points_seldom_part_equals():
    rng = np.random.default_rng(0)
    outcomes = [decide_by_points(20 * rng.standard_t(3, 2000)).outcome for _ in range(200)]
    assert outcomes.count("first") + outcomes.count("second") <= 10
    assert decide_by_points(rng.normal(-5, 20, 2000)).outcome == "second"
