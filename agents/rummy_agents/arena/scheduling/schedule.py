"""Who meets whom in a tournament: everybody, or whoever a budget of matches is best spent on."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.play.store import contest_key
from rummy_agents.arena.scheduling.pairing import next_round
from rummy_agents.arena.scheduling.scheduler import Fixture, Scheduler
from rummy_agents.arena.settings import TournamentSettings
from rummy_agents.arena.statistics.ratings import add_wins
from rummy_agents.arena.statistics.scores import Scores
from rummy_env import InputError
from rummy_env.inputs import integer

MAX_LINEUPS = 2016  # a two-player round robin of 64
Results = dict[Fixture, Scores]


class Schedule:
    """It knows its `budget`, if it has one, and its `matches` in all, before anything is played."""

    def __init__(self, settings: TournamentSettings, entrants: int) -> None:
        self._settings, self._sides = settings, settings.rules.sides
        self.budget = self._budget(entrants)
        tables = 1 if self.budget else len(self._tables(list(range(entrants))))
        matches = integer("matches", self.budget or settings.matches, 1, MAX_MATCHES // tables)
        self._blocks = math.ceil(matches / self._sides)  # at each table, or in the whole budget
        self.matches = tables * self._blocks * self._sides

    def _budget(self, entrants: int) -> int | None:
        """The budget given; or for a field beyond a round robin, what the largest would cost."""
        settings, sides = self._settings, self._sides
        least = 2 * entrants * sides
        if settings.budget is None:
            if settings.against_field or math.comb(entrants, sides) <= MAX_LINEUPS:
                return None
            return min(max(settings.matches * MAX_LINEUPS, least), MAX_MATCHES)
        if settings.against_field:
            raise InputError("a budget chooses its own tables: drop it, or drop against_field")
        if entrants < sides:
            raise InputError(f"a budget needs an agent for each of the {sides} places at a table")
        return integer(f"the budget for {entrants:,} agents", settings.budget, least, MAX_MATCHES)

    def _tables(self, entrants: list[int]) -> list[tuple[int, ...]]:
        """The entrant in each place of each table.

        In a round robin, every group that fills a table meets. With fewer entrants than seats, and
        when entrant 0 meets a field, one entrant plays a table of copies of another.
        """
        if self._settings.against_field:
            pairs = [(0, rival) for rival in entrants[1:]] if 0 in entrants else []
        elif len(entrants) < self._sides:
            pairs = list(itertools.permutations(entrants, 2))
        else:
            return list(itertools.combinations(entrants, self._sides))
        return [(one, *[rival] * (self._sides - 1)) for one, rival in pairs]

    def play(self, scheduler: Scheduler) -> Results:
        """The results are those of the tournament that the retired bots had never entered."""
        if self.budget:
            return _spend(scheduler, self._blocks)
        while True:
            active, blocks = scheduler.active, range(self._blocks)
            fixtures = [scheduler.fixture(table, blocks) for table in self._tables(active)]
            scheduler.play(fixtures)
            if scheduler.active == active:
                return {fixture: scheduler.scores(fixture) for fixture in fixtures}


def _spend(scheduler: Scheduler, budget: int) -> Results:
    """Play `budget` blocks in rounds, each on deals of its own. Retired bots' blocks are refunded.

    A round is stored before it is played, and stored rounds come first. So a tournament resumes,
    and a change to the field keeps every result that it can.
    """
    settings, store = scheduler.settings, scheduler.store
    labels = [f"{one.fingerprint} {one.name}" for one in scheduler.entrants]
    contest = contest_key(settings.rules, scheduler.dealer.base_seed, settings)
    stored = store.rounds(contest)
    next_block = max((stop for tables in stored for _, _, stop in tables), default=0)
    stored_rounds = (_still_valid(scheduler, labels, tables) for tables in stored)
    results: Results = {}
    spent = 0
    while spent < budget and len(scheduler.active) >= settings.rules.sides:
        if (fixtures := next(stored_rounds, None)) is None:
            fixtures = _plan_round(scheduler, results, spent, budget, next_block)
            next_block = fixtures[-1].blocks.stop
            rows = [([labels[n] for n in table], at.start, at.stop) for table, at in fixtures]
            store.add_round(contest, rows)
        fixtures = list(_up_to(budget - spent, fixtures))
        scheduler.play(fixtures)
        active = set(scheduler.active)
        results = {one: scores for one, scores in results.items() if active.issuperset(one.table)}
        results |= {one: scheduler.scores(one) for one in fixtures if active.issuperset(one.table)}
        spent = sum(len(fixture.blocks) for fixture in results)
    return results


def _still_valid(
    scheduler: Scheduler, labels: list[str], tables: list[tuple[list[str], int, int]]
) -> list[Fixture]:
    """A stored round, without the tables of agents that have since changed, left or retired."""
    numbers = {labels[n]: n for n in scheduler.active}
    return [
        scheduler.fixture([numbers[label] for label in table], range(start, stop))
        for table, start, stop in tables
        if all(label in numbers for label in table)
    ]


def _plan_round(
    scheduler: Scheduler, results: Results, spent: int, budget: int, first_block: int
) -> list[Fixture]:
    count, active, sides = len(scheduler.entrants), scheduler.active, scheduler.settings.rules.sides
    wins = np.zeros((count, count))
    for fixture, scores in results.items():
        add_wins(wins, fixture.table, scores.wins.sum(axis=0))
    tables, blocks = next_round(wins[np.ix_(active, active)], sides, spent, budget)
    return [
        scheduler.fixture([active[n] for n in table], range(start, start + blocks))
        for table, start in zip(tables, itertools.count(first_block, blocks))
    ]


def _up_to(blocks: int, fixtures: list[Fixture]) -> Iterator[Fixture]:
    for table, planned in fixtures:
        if blocks > 0:
            yield Fixture(table, planned[:blocks])
        blocks -= len(planned)
