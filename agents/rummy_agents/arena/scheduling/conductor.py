"""Getting a tournament's tables played and stored, and retiring bots that keep forfeiting."""

import dataclasses
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from rummy_agents.arena.play.blocks import Played, stop_at_an_outage
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, Retirement
from rummy_agents.arena.play.jobs import Job, Runner, split_blocks
from rummy_agents.arena.play.sandbox import ABANDONED
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.scheduling.dealer import Dealer
from rummy_agents.arena.statistics.scores import Scores
from rummy_agents.processes.limits import Limits, is_breakdown
from rummy_env import Rules
from rummy_env.compiled import NOBODY


class Fixture(NamedTuple):
    table: tuple[int, ...]  # the entrant in each place
    blocks: range


@dataclasses.dataclass
class Conductor:
    """Jobs finish in any order, but are judged in the order of the schedule.

    A job counts unless those before it have retired one of its bots. So workers that run ahead may
    waste a job, but never change who is retired, or why.
    """

    store: Store
    entrants: Sequence[Entrant]
    rules: Rules
    dealer: Dealer
    limits: Limits
    runner: Runner
    advance: Callable[[int], None]  # the progress bar
    after_job: Callable[[Job, list[Played]], None]

    def __post_init__(self) -> None:
        self._numbers: dict[tuple[Entrant, ...], int] = {}
        self._matches, self._forfeits = Counter[str](), Counter[str]()  # by name, in judged jobs
        self._first_forfeit: dict[str, Forfeit] = {}
        self._retired: set[str] = set()
        self._unjudged = deque[Job]()
        self._running: set[Job] = set()
        self._begun: set[Fixture] = set()  # so that no forfeit counts twice

    def fixture(self, table: Iterable[int], blocks: range) -> Fixture:
        """A table is the same one in whatever order it was listed."""
        seated = sorted(table, key=lambda n: self.dealer.identity(self.entrants[n]))
        return Fixture(tuple(seated), blocks)

    @property
    def active(self) -> list[int]:
        return [n for n, entrant in enumerate(self.entrants) if not self._is_retired(entrant)]

    def retirements(self) -> list[Retirement]:
        names = [entrant.name for entrant in self.entrants if self._is_retired(entrant)]
        return [Retirement(n, self._forfeits[n], self._first_forfeit[n].reason) for n in names]

    def _is_retired(self, entrant: Entrant) -> bool:
        return entrant.name in self._retired

    def play(self, fixtures: Iterable[Fixture]) -> None:
        new = [fixture for fixture in fixtures if fixture not in self._begun]
        self._begun.update(new)
        with closing(self.runner(self._missing(new))) as results:
            for job, played in results:
                self._keep(job, played)
                self._running.remove(job)
                self.advance(len(played))
                self._judge()

    def _keep(self, job: Job, played: list[Played]) -> None:
        self.after_job(job, played)
        finished = [match for match in played if match.reason != ABANDONED and not match.outage]
        self.store.add(self._number(job.lineup), finished)
        stop_at_an_outage(played)

    def _missing(self, fixtures: Iterable[Fixture]) -> Iterator[Job]:
        for fixture in fixtures:
            lineup = self._lineup(fixture)
            seed, separates = self.dealer.table_seed(lineup), self.dealer.separates_deals(lineup)
            for part in split_blocks(lineup, fixture.blocks):
                self._unjudged.append(
                    job := Job(lineup, self.rules, seed, part, self.limits, separates)
                )
                if any(map(self._is_retired, lineup)) or self._is_stored(job):
                    self.advance(job.matches)
                    self._judge()
                else:  # a job is played whole, to go the same way each time
                    self._running.add(job)
                    yield job

    def _outcomes(self, job: Job) -> list[tuple[int, str]]:
        return self.store.outcomes(self._number(job.lineup), job.blocks)

    def _is_stored(self, job: Job) -> bool:
        """Whole, or up to the breakdown at which it was abandoned."""
        outcomes = self._outcomes(job)
        _, breakdowns = _most_breakdowns(outcomes)
        return len(outcomes) == job.matches or 0 < self.limits.retire_after <= breakdowns

    def _judge(self) -> None:
        while self._unjudged and self._unjudged[0] not in self._running:
            job = self._unjudged.popleft()
            if self.limits.retire_after and not any(map(self._is_retired, job.lineup)):
                self._judge_job(job)

    def _judge_job(self, job: Job) -> None:
        outcomes, names = self._outcomes(job), [entrant.name for entrant in job.lineup]
        forfeits = Counter(names[place] for place, _ in outcomes if place != NOBODY)
        if unplayed := job.matches - len(outcomes):
            culprit = names[_most_breakdowns(outcomes)[0]]
            at_worst = self._forfeits[culprit] + forfeits[culprit] + unplayed
            if not self.limits.retires(at_worst, self._matches[culprit] + job.matches):
                # It has done well enough before to play on, so the job must be finished after all.
                whole = dataclasses.replace(
                    job, limits=dataclasses.replace(job.limits, retire_after=0)
                )
                self._keep(job, whole.run())
                self._judge_job(job)
                return
            self._retired.add(culprit)
        if forfeits:
            for match, _ in self._forfeited(job.lineup, job.blocks):
                if names[match.forfeiter] not in self._first_forfeit:
                    self._first_forfeit[names[match.forfeiter]] = Forfeit.of(
                        match, names, self.rules
                    )
        self._forfeits += forfeits
        for name in set(names):
            self._matches[name] += job.matches
            if self.limits.retires(self._forfeits[name], self._matches[name]):
                self._retired.add(name)

    def scores(self, fixture: Fixture) -> Scores:
        """The results of a table that has been played."""
        number, blocks = self._number(self._lineup(fixture)), fixture.blocks
        scores = Scores(self.rules.sides, len(blocks), blocks.start)
        scores.add(self.store.matches(number, blocks, self.rules))
        return scores

    def first_forfeits(self, results: Mapping[Fixture, Scores]) -> list[Forfeit]:
        """The first few; and the first of every agent, so that one bad bot hides no other."""
        listed, seen = list[Forfeit](), set[int]()
        for fixture, scores in results.items():
            at_fault = {fixture.table[place] for place in scores.forfeits.nonzero()[0]}
            if at_fault - seen or (at_fault and len(listed) < MAX_LISTED):
                for match, names in self._forfeited(self._lineup(fixture), fixture.blocks):
                    if len(listed) < MAX_LISTED or fixture.table[match.forfeiter] not in seen:
                        listed.append(Forfeit.of(match, names, self.rules))
                    seen.add(fixture.table[match.forfeiter])
        return listed + [self._first_forfeit[one.name] for one in self.retirements()]

    def _forfeited(
        self, lineup: tuple[Entrant, ...], blocks: range
    ) -> Iterator[tuple[Played, list[str]]]:
        names, number = [entrant.name for entrant in lineup], self._number(lineup)
        for match in self.store.matches(number, blocks, self.rules, only_forfeits=True):
            yield match, names

    def _lineup(self, fixture: Fixture) -> tuple[Entrant, ...]:
        return tuple(self.entrants[n] for n in fixture.table)

    def _number(self, lineup: tuple[Entrant, ...]) -> int:
        if lineup not in self._numbers:
            seed = self.dealer.table_seed(lineup)
            self._numbers[lineup] = self.store.lineup_id(lineup, self.rules, seed, self.limits)
        return self._numbers[lineup]


def _most_breakdowns(outcomes: Iterable[tuple[int, str]]) -> tuple[int, int]:
    """The place that broke down most often, and how often."""
    breakdowns = Counter(place for place, reason in outcomes if is_breakdown(reason))
    return max(breakdowns.items(), key=lambda pair: pair[1], default=(NOBODY, 0))
