"""From a tournament's tables to its ratings, cross-table, equilibrium, cycles and styles."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.statistics.intervals import win_rate_interval
from rummy_agents.arena.statistics.meta_game import Solution, solve_tournament
from rummy_agents.arena.statistics.ratings import Meeting, Ratings, pair_wins, rate_tournament
from rummy_agents.arena.statistics.results import Standing, TableResult, TournamentResult, totals_of
from rummy_agents.arena.statistics.scores import Scores, Style
from rummy_env import Rules
from rummy_env.compiled import Array

ANCHOR = "greedy"
_FEWEST_BLOCKS = 5  # at each table, before anybody is called the best
Tables = Sequence[tuple[Sequence[int], Scores]]


def standings(
    entrants: Sequence[Entrant],
    results: Mapping[Job, Scores],
    rules: Rules,
    seed: int | str,
    budget: int | None,
) -> TournamentResult:
    names = [entrant.name for entrant in entrants]
    numbers = {name: number for number, name in enumerate(names)}
    anchor = next((numbers[one.name] for one in entrants if one.kind == ANCHOR), None)
    tables = [([numbers[name] for name in job.names], scores) for job, scores in results.items()]
    meetings = [Meeting(lineup, scores.wins, scores.unwon_forfeits) for lineup, scores in tables]
    count = len(names)
    ratings = Ratings(np.zeros(count), np.zeros((count, 2)), np.zeros(count))
    if tables:
        ratings = rate_tournament(meetings, count, anchor, bool(budget))
    is_telling = bool(tables) and (bool(budget) or len(meetings[0].wins) >= _FEWEST_BLOCKS)
    agents = _standings(names, tables, ratings, is_telling)
    order = sorted(range(count), key=lambda entrant: -ratings.elo[entrant])
    cycles = [] if budget else find_cycles(meetings, count)
    wins = pair_wins(meetings, count)[np.ix_(order, order)]
    nash = {}
    if tables and rules.sides == 2:
        nash = _nash_fields(solve_tournament(meetings, ratings.elo, bool(budget)), names, order)
    return TournamentResult(
        rules=rules,
        seed=seed,
        anchor=None if anchor is None else names[anchor],
        agents=[agents[entrant] for entrant in order],
        cross_table=list(map(_shares, wins.tolist(), (wins + wins.T).tolist())),
        cycles=[[names[entrant] for entrant in cycle] for cycle in cycles],
        tables=[_table_result(job.names, scores) for job, scores in results.items()],
        budget=budget,
        **nash,
        **totals_of(results),
    )


def _nash_fields(solution: Solution, names: Sequence[str], order: Sequence[int]) -> dict[str, Any]:
    def by_name(figures: Array | None, kind: type) -> dict[str, Any] | None:
        if figures is None:
            return None
        return {names[entrant]: kind(figures[entrant].tolist()) for entrant in order}

    return {
        "nash": by_name(solution.weights, float),
        "nash_ci": by_name(solution.weight_intervals, tuple),
        "against_nash": by_name(solution.scores, float),
        "against_nash_ci": by_name(solution.score_intervals, tuple),
    }


def _shares(wins: list[float], decided: list[float]) -> list[float | None]:
    return [won / total if total else None for won, total in zip(wins, decided, strict=True)]


def _standings(
    names: Sequence[str], tables: Tables, ratings: Ratings, is_telling: bool
) -> list[Standing]:
    counts, sums = np.zeros((len(names), len(COUNTS))), np.zeros((len(names), 4), np.int64)
    for lineup, scores in tables:
        for place, entrant in enumerate(lineup):
            counts[entrant] += scores.counts[place]
            won = scores.wins[:, place].sum()
            matches = scores.matches_of(place).sum()
            sums[entrant] += matches, won, scores.deals.sum(), scores.forfeits[place]
    elo, intervals, chances = (figures.tolist() for figures in ratings)
    return [
        Standing(
            names[n],
            elo[n],
            tuple(intervals[n]),
            matches,
            wins / max(matches, 1),
            forfeits,
            Style.of(counts[n], deals),
            chances[n] if is_telling else None,
        )
        for n, (matches, wins, deals, forfeits) in enumerate(sums.tolist())
    ]


def _table_result(names: Sequence[str], scores: Scores) -> TableResult:
    agents = [scores.of_agent(place, name) for place, name in enumerate(names)]
    return TableResult(scores.matches, scores.truncated, agents, scores.pace)


def find_cycles(meetings: Sequence[Meeting], entrants: int) -> list[tuple[int, ...]]:
    """Triples that no rating can describe: each significantly ahead of the next, in a ring."""
    leads: dict[tuple[int, int], list[Array]] = {}
    for lineup, wins, _ in meetings:
        for one, other in itertools.permutations(range(len(lineup)), 2):
            if lineup[one] != lineup[other]:
                lead = (wins[:, one] - wins[:, other]) / len(lineup)  # from -1 to 1
                leads.setdefault((lineup[one], lineup[other]), []).append(lead)
    ahead = {
        pair
        for pair, by_table in leads.items()
        if win_rate_interval(1 + np.mean(by_table, axis=0), 2)[0] > 0.5
    }
    return [
        (a, b, c)
        for a, b in sorted(ahead)
        for c in range(entrants)
        if a < min(b, c) and (b, c) in ahead and (c, a) in ahead
    ]
