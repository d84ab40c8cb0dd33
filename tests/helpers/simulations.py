"""Simulated duplicate blocks with a known truth. Run this file for the figures in the docs."""

import itertools

import numpy as np
from scipy.special import expit, ndtr, ndtri

from rummy_agents.arena.ladder import LADDER, climb
from rummy_agents.arena.scheduling.pairing import next_round
from rummy_agents.arena.statistics.bradley_terry import ELO, chances, fit
from rummy_agents.arena.statistics.intervals import win_rate_interval
from rummy_agents.arena.statistics.meta_game import equilibrium, solve_tournament
from rummy_agents.arena.statistics.ratings import Meeting, add_wins, rate_tournament
from rummy_agents.arena.statistics.scores import AgentScore
from rummy_agents.arena.statistics.sequential import decide
from rummy_agents.arena.suite import OTHER_TABLES, Scorecard
from rummy_agents.arena.verifying import on_fresh_deals, replayed


def blocks(rng, rate, count, cards=0.7):
    """Wins as [count, 2]. The luck of the cards helps one agent, then the other."""
    luck = cards * rng.normal(size=(count, 1)) * [1, -1]
    wins = (rng.random((count, 2)) < ndtr(ndtri(rate) * np.hypot(1, cards) + luck)).sum(axis=1)
    return np.column_stack([wins, 2 - wins])


def win_rate_coverage(rate, count, trials, cards=0.7):
    rng = np.random.default_rng(0)
    intervals = (win_rate_interval(blocks(rng, rate, count, cards)[:, 0], 2) for _ in range(trials))
    return np.mean([low <= rate <= high for low, high in intervals])


def round_robin(rng, truth, matches, cards):
    return [
        Meeting((a, b), blocks(rng, expit((truth[a] - truth[b]) / ELO), matches // 2, cards))
        for a, b in itertools.combinations(range(len(truth)), 2)
    ]


def tournament_errors(truth, matches, trials, cards=0.7, anchor=0):
    """The share of each kind of interval that misses, and of tournaments with a wrong best."""
    rng, errors = np.random.default_rng(0), []
    truth = np.array(truth, float) - (np.mean(truth) if anchor is None else truth[anchor])
    shares, rated = chances(truth / ELO), np.arange(len(truth)) != anchor
    weights = equilibrium(shares)
    is_best = np.sum(truth[:, None] <= truth, axis=1) == 1  # among equals, nobody is

    def missed(intervals, values):
        return (values < intervals[:, 0] - 1e-6) | (values > intervals[:, 1] + 1e-6)

    for _ in range(trials):
        meetings = round_robin(rng, truth, matches, cards)
        elo, intervals, chance = rate_tournament(meetings, len(truth), anchor, on_a_budget=False)
        nash = solve_tournament(meetings, elo, on_a_budget=False)
        errors.append(
            [
                missed(intervals, truth)[rated].mean(),
                missed(nash.weight_intervals, weights).mean(),
                missed(nash.score_intervals, shares @ weights).mean(),
                np.any((chance >= 0.95) & ~is_best),
            ]
        )
    return dict(
        zip(("rating", "nash", "against_nash", "best"), np.mean(errors, axis=0), strict=True)
    )


def rungs_against(rng, truth):
    """Plays the benchmark's rungs against an agent of that true rating."""
    return lambda rung, some: blocks(rng, expit((truth - LADDER[rung]) / ELO), len(some))[:, 0]


def ladder_coverage(truth, matches, trials):
    """The share of the benchmark's intervals that hold the truth, and their median width."""
    play = rungs_against(np.random.default_rng(0), truth)
    low, high = np.transpose([climb(play, matches // 2)[1] for _ in range(trials)])
    return np.mean((low <= truth) & (truth <= high)), np.median(high - low)


def simulated_card(rng, truth, matches):
    """With `matches` on the ladder, and a thirteenth as many at each other table."""
    play, wins = rungs_against(rng, truth), {}

    def noted(rung, some):
        wins[rung] = np.concatenate([wins.get(rung, []), new := play(rung, some)])
        return new

    rating, interval = climb(noted, matches // 2)
    for line in OTHER_TABLES:
        wins[line] = rungs_against(rng, truth)("level3", range(max(matches // 26, 1)))
    against = {
        line: AgentScore("", won.sum(), won.mean() / 2, win_rate_interval(won, 2), 0, None, 0)
        for line, won in wins.items()
    }
    played = {line: 2 * len(won) for line, won in wins.items()}
    return Scorecard("", 0, against, rating, interval, False, played, {}, None, "", 0, matches, {})


def honest_checks(truth, matches, trials):
    """The share of verifications that an agent passes, if it has dice of its own."""
    rng, passed = np.random.default_rng(0), 0
    for _ in range(trials):
        card, again, fresh = (simulated_card(rng, truth, matches) for _ in range(3))
        checks = *replayed(card, again, repeats=False), *on_fresh_deals(card, fresh)
        passed += all(check.agrees for check in checks)
    return passed / trials


def field_on_a_budget(rng, truth, budget):
    """The ratings and their intervals, as [2, agents], after the arena's own schedule."""
    wins, meetings, spent = np.zeros((len(truth), len(truth))), [], 0
    while spent < budget // 2:
        tables, count = next_round(wins, 2, spent, budget // 2)
        for a, b in tables:
            meetings.append(Meeting((a, b), blocks(rng, expit((truth[a] - truth[b]) / ELO), count)))
            add_wins(wins, (a, b), meetings[-1].wins.sum(axis=0))
        spent += len(tables) * count
    assert wins.sum() <= budget
    ratings, intervals, _ = rate_tournament(meetings, len(truth), None, on_a_budget=True)
    return ratings, intervals.T


def round_robin_ratings(rng, truth, matches):
    wins = np.zeros((len(truth), len(truth)))
    for a, b in zip(*np.triu_indices(len(truth), 1), strict=True):
        rate = expit((truth[a] - truth[b]) / ELO)
        wins[a, b], wins[b, a] = blocks(rng, rate, matches // 2).sum(axis=0)
    return ELO * fit(wins)[0]


def misordered(ratings, truth):
    """The number of pairs that the ratings put the wrong way round."""
    return int(
        (np.subtract.outer(ratings, ratings) * np.subtract.outer(truth, truth) < 0).sum() // 2
    )


def _decide_early(wins):
    """Later blocks change no verdict, and most verdicts come early."""
    verdict = decide(wins[:3000])
    return decide(wins) if verdict.outcome == "undecided" else verdict


def verdicts(rate, trials):
    """The share of each outcome, and the median number of matches."""
    rng = np.random.default_rng(0)
    found = [_decide_early(blocks(rng, rate, 10_000)) for _ in range(trials)]
    outcomes = [verdict.outcome for verdict in found]
    shares = {
        name: outcomes.count(name) / trials for name in ("first", "second", "level", "undecided")
    }
    return shares, 2 * np.median([verdict.blocks for verdict in found])


if __name__ == "__main__":
    for true_rate in (0.5, 0.75, 0.97):
        for size in (1, 2, 5, 10, 100):
            covered = win_rate_coverage(true_rate, size, 4000)
            print(f"win rate {true_rate}, {size} blocks: {covered:.1%} covered")
    for matches, agents, step in itertools.product((2, 4, 10, 20, 200), (2, 3, 8), (0, 30, 200)):
        for luck, zero in ((0.7, 0), (0, None)):  # shared deals, and secret ones without greedy
            wrong = tournament_errors(step * np.arange(agents), matches, 1000, luck, zero)
            shown = ", ".join(f"{kind} {share:.1%}" for kind, share in wrong.items())
            print(
                f"{matches} matches, {agents} agents {step} Elo apart, luck {luck}: {shown} wrong"
            )
    for true_rating in (-1100, 170, 700, 1300):
        for budget in (20, 260, 1300):
            covered, width = ladder_coverage(true_rating, budget, 1000)
            print(f"ladder at {true_rating}, {budget} matches: {covered:.1%} in {width:.0f} Elo")
            print(f"    and {honest_checks(true_rating, budget, 1000):.1%} of honest cards verify")
    for true_rate in (0.5, 0.52, 0.55, 0.7):
        print(f"sequential test at {true_rate}:", *verdicts(true_rate, 1000))
