"""Who meets whom in a tournament: everybody, or whoever a budget of matches is best spent on."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.store import contest_key
from rummy_agents.arena.scheduling.dealer import Dealer
from rummy_agents.arena.scheduling.pairing import next_round
from rummy_agents.arena.scheduling.scheduler import Scheduler
from rummy_agents.arena.settings import TournamentSettings
from rummy_agents.arena.statistics.ratings import add_wins
from rummy_agents.arena.statistics.scores import Scores
from rummy_env import InputError
from rummy_env.inputs import integer

MAX_LINEUPS = 2016  # a two-player round robin of 64
Round = list[tuple[list[str], int, int]]  # for each table, its entrants' labels and its blocks


class Schedule:
    """It knows its `budget`, if it has one, and its `matches` in all, before anything is played."""

    def __init__(self, settings: TournamentSettings, entrants: Sequence[Entrant]) -> None:
        self._settings, self._sides, self._first = settings, settings.rules.sides, entrants[0].name
        self.budget = self._budget(len(entrants))
        tables = 1 if self.budget else len(self._lineups(entrants))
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

    def _lineups(self, entrants: Sequence[Entrant]) -> list[tuple[Entrant, ...]]:
        """In a round robin, every group that fills a table meets.

        With fewer entrants than seats, and when the first meets a field, one entrant plays a table
        of copies of another.
        """
        if self._settings.against_field:
            first = [one for one in entrants if one.name == self._first]  # unless it is retired
            pairs = list(itertools.product(first, entrants[1:]))
        elif len(entrants) < self._sides:
            pairs = list(itertools.permutations(entrants, 2))
        else:
            return list(itertools.combinations(entrants, self._sides))
        return [(one, *[rival] * (self._sides - 1)) for one, rival in pairs]

    def play(self, scheduler: Scheduler, dealer: Dealer) -> dict[Job, Scores]:
        """The results are those of the tournament that the retired bots had never entered."""
        if self.budget:
            return self._spend(scheduler, dealer)
        while True:
            active = scheduler.active
            tables = [dealer.table(lineup, range(self._blocks)) for lineup in self._lineups(active)]
            scheduler.play(tables)
            if scheduler.active == active:
                return {table: scheduler.scores(table) for table in tables}

    def _spend(self, scheduler: Scheduler, dealer: Dealer) -> dict[Job, Scores]:
        """Play the budget in rounds, each on deals of its own. Retired bots' blocks are refunded.

        A round is stored before it is played, and stored rounds come first. So a tournament
        resumes, and a change to the field keeps every result that it can.
        """
        contest = contest_key(self._settings.rules, dealer.base_seed, self._settings.limits)
        rounds = scheduler.store.rounds(contest)
        next_block = max((stop for rows in rounds for _, _, stop in rows), default=0)
        results: dict[Job, Scores] = {}
        spent = 0
        while spent < self._blocks and len(active := scheduler.active) >= self._sides:
            if not rounds:
                rounds = [self._plan_round(active, results, spent, next_block)]
                _, _, next_block = rounds[0][-1]
                scheduler.store.add_round(contest, rounds[0])
            tables = list(_tables_in(rounds.pop(0), active, dealer, self._blocks - spent))
            scheduler.play(tables)
            results = {one: scores for one, scores in results.items() if scheduler.counts(one)}
            results |= {one: scheduler.scores(one) for one in tables if scheduler.counts(one)}
            spent = sum(len(table.blocks) for table in results)
        return results

    def _plan_round(
        self, active: list[Entrant], results: dict[Job, Scores], spent: int, first_block: int
    ) -> Round:
        numbers = {entrant.name: number for number, entrant in enumerate(active)}
        wins = np.zeros((len(active), len(active)))
        for table, scores in results.items():
            add_wins(wins, [numbers[name] for name in table.names], scores.wins.sum(axis=0))
        lineups, blocks = next_round(wins, self._sides, spent, self._blocks)
        return [
            ([_label(active[number]) for number in lineup], start, start + blocks)
            for lineup, start in zip(lineups, itertools.count(first_block, blocks))
        ]


def _label(entrant: Entrant) -> str:
    return f"{entrant.fingerprint} {entrant.name}"


def _tables_in(rows: Round, active: list[Entrant], dealer: Dealer, blocks: int) -> Iterator[Job]:
    """Up to that many blocks of a round, without agents that have changed, left or retired."""
    entrants = {_label(entrant): entrant for entrant in active}
    for labels, start, stop in rows:
        if blocks > 0 and all(label in entrants for label in labels):
            yield dealer.table([entrants[label] for label in labels], range(start, stop)[:blocks])
            blocks -= stop - start
