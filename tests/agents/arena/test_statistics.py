"""The statistics keep their promises on simulated blocks."""

import numpy as np
import pytest

from rummy_agents.arena.statistics.ratings import Meeting, chances, fit, rate
from rummy_agents.arena.statistics.standings import find_cycles
from simulations import (
    blocks,
    field_on_a_budget,
    misordered,
    rating_coverage,
    round_robin_ratings,
    verdicts,
    win_rate_coverage,
)


@pytest.mark.parametrize(("truth", "count"), [(0.5, 50), (0.8, 200), (0.97, 500)])
@pytest.mark.parametrize("cards", [0, 1.5])
def test_win_rate_intervals_cover_about_95_percent(truth, count, cards):
    assert 0.93 <= win_rate_coverage(truth, count, 1500, cards) <= 0.975


def test_rating_intervals_cover_about_95_percent():
    assert 0.88 <= rating_coverage(60, trials=50, resamples=120) <= 0.99


def test_the_sequential_test_keeps_its_error_rates():
    level, apart = verdicts(0.5, 200)[0], verdicts(0.52, 200)[0]
    assert level["first"] + level["second"] <= 0.05 and level["level"] > 0.9
    assert apart["level"] + apart["second"] <= 0.05 and apart["first"] > 0.9


def test_an_agent_that_wins_everything_has_a_finite_rating_and_interval():
    ratings, intervals = rate([Meeting((0, 1), np.tile([2, 0], (50, 1)))], 2, anchor=1)
    assert 400 < intervals[0, 0] < ratings[0] < intervals[0, 1] < 5000


def test_three_to_one_is_191_elo():
    assert rate([Meeting((0, 1), np.tile([3, 1], (500, 1)))], 2, 1, 10)[0][0] == pytest.approx(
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
