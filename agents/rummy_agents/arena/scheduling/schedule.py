"""Who meets whom in a tournament: everybody, or whoever a budget of matches is best spent on."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from rummy_agents.arena.scheduling.conductor import Conductor, Fixture
from rummy_agents.arena.scheduling.pairing import next_round
from rummy_agents.arena.statistics.ratings import add_wins
from rummy_agents.arena.statistics.scores import Scores

MAX_LINEUPS = 2016  # a two-player round robin of 64
Results = dict[Fixture, Scores]


def is_beyond_a_round_robin(entrants: int, players: int) -> bool:
    return math.comb(entrants, players) > MAX_LINEUPS


def lineups(entrants: list[int], players: int, against_field: bool) -> list[tuple[int, ...]]:
    """The entrant in each place of each table.

    In a round robin, every group that fills a table meets. With fewer entrants than seats, and
    when entrant 0 meets a field, one entrant plays a table of copies of another.
    """
    if against_field:
        return [(0, *[rival] * (players - 1)) for rival in entrants[1:] if entrants[0] == 0]
    if len(entrants) < players:
        pairs = itertools.permutations(entrants, 2)
        return [(one, *[rival] * (players - 1)) for one, rival in pairs]
    return list(itertools.combinations(entrants, players))


def play_all(conductor: Conductor, blocks: int, against_field: bool) -> Results:
    """The results are those of the tournament that the retired bots had never entered."""
    active, sides = None, conductor.rules.sides
    while active != (active := conductor.active):
        tables = lineups(active, sides, against_field)
        fixtures = [conductor.fixture(table, range(blocks)) for table in tables]
        conductor.play(fixtures)
    return {fixture: conductor.scores(fixture) for fixture in fixtures}


def spend(conductor: Conductor, budget: int) -> Results:
    """Play `budget` blocks in rounds, each on deals of its own. Retired bots' blocks are refunded.

    A round is stored before it is played, and stored rounds come first. So a tournament resumes,
    and a change to the field keeps every result that it can.
    """
    seats = [f"{one.fingerprint} {one.name}" for one in conductor.entrants]
    contest = conductor.store.contest_key(
        conductor.rules, conductor.dealer.base_seed, conductor.limits
    )
    stored = conductor.store.rounds(contest)
    fresh = max((stop for tables in stored for _, _, stop in tables), default=0)
    rounds = _among(conductor, seats, stored)
    results: Results = {}
    while len(active := conductor.active) >= conductor.rules.sides:
        if (spent := sum(len(fixture.blocks) for fixture in results)) >= budget:
            break
        if (fixtures := next(rounds, None)) is None:
            fixtures = _plan(conductor, results, spent, budget, fresh)
            fresh = fixtures[-1].blocks.stop
            rows = [([seats[n] for n in table], at.start, at.stop) for table, at in fixtures]
            conductor.store.add_round(contest, rows)
        conductor.play(fixtures := list(_up_to(budget - spent, fixtures)))
        if conductor.active != active:
            left = set(conductor.active)
            results = {one: scores for one, scores in results.items() if left >= set(one.table)}
            fixtures = [one for one in fixtures if left >= set(one.table)]
        results |= {fixture: conductor.scores(fixture) for fixture in fixtures}
    return results


def _among(
    conductor: Conductor, seats: list[str], rounds: list[list[tuple[list[str], int, int]]]
) -> Iterator[list[Fixture]]:
    """The stored rounds, without the tables of agents that have since changed, left or retired."""
    for tables in rounds:
        places = {seats[n]: n for n in conductor.active}
        yield [
            conductor.fixture(map(places.__getitem__, table), range(start, stop))
            for table, start, stop in tables
            if places.keys() >= set(table)
        ]


def _plan(
    conductor: Conductor, results: Results, spent: int, budget: int, first_block: int
) -> list[Fixture]:
    wins, active = np.zeros([len(conductor.entrants)] * 2), conductor.active
    for fixture, scores in results.items():
        add_wins(wins, fixture.table, scores.wins.sum(axis=0))
    tables, blocks = next_round(wins[np.ix_(active, active)], conductor.rules.sides, spent, budget)
    return [
        conductor.fixture([active[n] for n in table], range(start, start + blocks))
        for table, start in zip(tables, itertools.count(first_block, blocks))
    ]


def _up_to(blocks: int, fixtures: list[Fixture]) -> Iterator[Fixture]:
    for table, planned in fixtures:
        if blocks > 0:
            yield Fixture(table, planned[:blocks])
        blocks -= len(planned)
