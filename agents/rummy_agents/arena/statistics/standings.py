"""From a tournament's tables to its ratings, cross-table, cycles and styles."""

import itertools
from collections.abc import Sequence

import numpy as np

from rummy_agents.arena.play.blocks import COUNTS
from rummy_agents.arena.statistics.intervals import win_rate_interval
from rummy_agents.arena.statistics.ratings import (
    Meeting,
    approximate_ratings,
    intervals_of,
    pair_wins,
    resampled_ratings,
)
from rummy_agents.arena.statistics.results import Standing, TableResult, TournamentResult
from rummy_agents.arena.statistics.scores import Scores, Style, illegal_rates
from rummy_env import Rules
from rummy_env.compiled import Array

_MOST_RESAMPLED = 64  # agents
_FEWEST_BLOCKS = 5  # resampling fewer shows too little of their spread
Tables = Sequence[tuple[Sequence[int], Scores]]


def standings(
    names: Sequence[str],
    anchor: int | None,
    tables: Tables,
    rules: Rules,
    seed: int | str,
    budget: int | None,
) -> TournamentResult:
    meetings = [Meeting(lineup, scores.wins, scores.unwon_forfeits) for lineup, scores in tables]
    count = len(names)
    if not tables:
        ratings, draws = np.zeros(count), np.zeros((1, count))
    elif budget or count > _MOST_RESAMPLED:
        ratings, draws = approximate_ratings(meetings, count, anchor)
    else:
        ratings, draws = resampled_ratings(meetings, count, anchor)
    is_telling = bool(tables) and (bool(budget) or len(meetings[0].wins) >= _FEWEST_BLOCKS)
    agents = _standings(names, tables, ratings, draws, is_telling)
    order = sorted(range(count), key=lambda entrant: -ratings[entrant])
    cycles = [] if budget else find_cycles(meetings, count)
    total = Scores(rules.sides, blocks=0)
    for _, scores in tables:
        total.endings += scores.endings
        total.pace_counts += scores.pace_counts
    return TournamentResult(
        rules=rules,
        seed=seed,
        matches=sum(scores.matches for _, scores in tables),
        truncated=sum(scores.truncated for _, scores in tables),
        anchor=None if anchor is None else names[anchor],
        agents=[agents[entrant] for entrant in order],
        cross_table=_shares(pair_wins(meetings, count)[np.ix_(order, order)]),
        cycles=[[names[entrant] for entrant in cycle] for cycle in cycles],
        tables=[_table_result(lineup, names, scores) for lineup, scores in tables],
        forfeits=[],
        endings=total.endings_by_name() if tables else {},
        budget=budget,
        illegal_answers=illegal_rates(([names[n] for n in seats], one) for seats, one in tables),
        pace=total.pace,
    )


def _shares(wins: Array) -> list[list[float | None]]:
    decided = wins + wins.T
    shares = np.divide(wins, decided, out=np.zeros_like(wins), where=decided > 0)
    return np.where(decided > 0, shares.astype(object), np.array(None)).tolist()


def _standings(
    names: Sequence[str], tables: Tables, ratings: Array, draws: Array, is_telling: bool
) -> list[Standing]:
    counts, sums = np.zeros((len(names), len(COUNTS))), np.zeros((len(names), 4), np.int64)
    for lineup, scores in tables:
        for place, entrant in enumerate(lineup):
            counts[entrant] += scores.counts[place]
            won = scores.wins[:, place].sum()
            matches = scores.matches_of(place).sum()
            sums[entrant] += matches, won, scores.deals.sum(), scores.forfeits[place]
    intervals = intervals_of(ratings, draws).tolist()
    # Agents that play alike can tie exactly, and then share the first place.
    is_best = draws >= draws.max(axis=1, keepdims=True, initial=-np.inf) - 1e-6
    chances = (is_best / is_best.sum(axis=1, keepdims=True)).mean(axis=0).tolist()
    return [
        Standing(
            names[n],
            float(ratings[n]),
            tuple(intervals[n]),
            matches,
            wins / max(matches, 1),
            forfeits,
            Style.of(counts[n], deals),
            chances[n] if is_telling else None,
        )
        for n, (matches, wins, deals, forfeits) in enumerate(sums.tolist())
    ]


def _table_result(lineup: Sequence[int], names: Sequence[str], scores: Scores) -> TableResult:
    agents = [scores.of_agent(place, names[entrant]) for place, entrant in enumerate(lineup)]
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
