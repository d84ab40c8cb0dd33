"""Getting a tournament's tables played and stored, and retiring bots that keep forfeiting."""

import dataclasses
import functools
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from rummy_agents.arena.play.blocks import Played, stop_at_an_outage
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, Retirement
from rummy_agents.arena.play.jobs import Job, Runner
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.scheduling.dealer import Dealer
from rummy_agents.arena.statistics.scores import Scores
from rummy_env.formats.results import is_breakdown


class Fixture(NamedTuple):
    table: tuple[int, ...]  # the entrant in each place
    blocks: range


@dataclasses.dataclass
class Scheduler:
    """Jobs finish in any order, but their forfeits are counted in the order of the schedule.

    A job counts unless those before it have retired one of its bots. So workers that run ahead may
    waste a job, but never change who is retired, or why.
    """

    store: Store
    entrants: Sequence[Entrant]
    dealer: Dealer
    runner: Runner
    advance: Callable[[int], None]  # the progress bar
    after_job: Callable[[Job, list[Played]], None]

    def __post_init__(self) -> None:
        self.settings = self.dealer.settings
        self._lineup_id = functools.cache(self.dealer.lineup_id)
        self._matches, self._forfeits = Counter[str](), Counter[str]()  # by name, in counted jobs
        self._first_forfeit: dict[str, Forfeit] = {}
        self._retired: set[str] = set()
        self._uncounted = deque[Job]()
        self._running: set[Job] = set()
        self._begun: set[Fixture] = set()  # so that no forfeit counts twice

    def fixture(self, table: Iterable[int], blocks: range) -> Fixture:
        """A table is the same one in whatever order it was listed."""
        seated = sorted(table, key=lambda n: self.dealer.identity(self.entrants[n]))
        return Fixture(tuple(seated), blocks)

    @property
    def active(self) -> list[int]:
        return [n for n, entrant in enumerate(self.entrants) if entrant.name not in self._retired]

    def retirements(self) -> list[Retirement]:
        names = [entrant.name for entrant in self.entrants if entrant.name in self._retired]
        return [Retirement(n, self._forfeits[n], self._first_forfeit[n].reason) for n in names]

    def play(self, fixtures: Iterable[Fixture]) -> None:
        new = [fixture for fixture in fixtures if fixture not in self._begun]
        self._begun.update(new)
        with closing(self.runner(self._missing(new))) as results:
            for job, played in results:
                self._keep(job, played)
                self._running.remove(job)
                self.advance(len(played))
                self._count_finished_jobs()

    def _whole_job(self, fixture: Fixture) -> Job:
        lineup = tuple(self.entrants[n] for n in fixture.table)
        seed, separates = self.dealer.table_seed(lineup), self.dealer.separates_deals(lineup)
        return Job(lineup, self.settings.rules, seed, fixture.blocks, self.settings, separates)

    def _missing(self, fixtures: Iterable[Fixture]) -> Iterator[Job]:
        for fixture in fixtures:
            for job in self._whole_job(fixture).split():
                self._uncounted.append(job)
                if self._retired.intersection(job.names) or self._is_stored(job):
                    self.advance(job.matches)
                    self._count_finished_jobs()
                else:  # a job is played whole, to go the same way each time
                    self._running.add(job)
                    yield job

    def _keep(self, job: Job, played: list[Played]) -> None:
        self.after_job(job, played)
        self.store.add(self._lineup_id(job.lineup), [one for one in played if one.is_finished])
        stop_at_an_outage(played)

    def _unplayed(self, job: Job) -> int:
        return job.matches - self.store.count(self._lineup_id(job.lineup), job.blocks)

    def _forfeited(self, job: Job) -> Iterator[Played]:
        return self.store.matches(self._lineup_id(job.lineup), job.blocks, only_forfeits=True)

    def _breakdowns(self, job: Job) -> Counter[int]:
        return Counter(one.forfeiter for one in self._forfeited(job) if is_breakdown(one.reason))

    def _is_stored(self, job: Job) -> bool:
        """Whole, or up to the breakdown at which it was abandoned."""
        if not self._unplayed(job):
            return True
        return 0 < self.settings.retire_after <= max(self._breakdowns(job).values(), default=0)

    def _count_finished_jobs(self) -> None:
        while self._uncounted and self._uncounted[0] not in self._running:
            job = self._uncounted.popleft()
            if self.settings.retire_after and not self._retired.intersection(job.names):
                if self._unplayed(job):
                    self._retire_or_finish(job)
                self._count(job)

    def _retire_or_finish(self, job: Job) -> None:
        """A job is abandoned when a bot keeps breaking down, whatever that bot has done before."""
        ((place, _),) = self._breakdowns(job).most_common(1)
        name = job.names[place]
        forfeited = sum(job.names[match.forfeiter] == name for match in self._forfeited(job))
        at_worst = self._forfeits[name] + forfeited + self._unplayed(job)
        if self.settings.retires(at_worst, self._matches[name] + job.matches):
            self._retired.add(name)
        else:
            patient = dataclasses.replace(job, limits=job.limits.changed(retire_after=0))
            self._keep(job, patient.run())

    def _count(self, job: Job) -> None:
        for match in self._forfeited(job):
            name = job.names[match.forfeiter]
            self._forfeits[name] += 1
            if name not in self._first_forfeit:
                self._first_forfeit[name] = Forfeit.of(match, job.names, job.rules)
        for name in set(job.names):
            self._matches[name] += job.matches
            if self.settings.retires(self._forfeits[name], self._matches[name]):
                self._retired.add(name)

    def scores(self, fixture: Fixture) -> Scores:
        """The results of a table that has been played."""
        lineup, blocks = tuple(self.entrants[n] for n in fixture.table), fixture.blocks
        scores = Scores(len(lineup), len(blocks), blocks.start)
        scores.add(self.store.matches(self._lineup_id(lineup), blocks))
        return scores

    def first_forfeits(self, results: Mapping[Fixture, Scores]) -> list[Forfeit]:
        """The first few; and the first of every agent, so that one bad bot hides no other."""
        listed, seen = list[Forfeit](), set[str]()
        for fixture, scores in results.items():
            if scores.forfeits.any():
                job = self._whole_job(fixture)
                for match in self._forfeited(job):
                    name = job.names[match.forfeiter]
                    if len(listed) < MAX_LISTED or name not in seen:
                        listed.append(Forfeit.of(match, job.names, job.rules))
                    seen.add(name)
        return listed + [self._first_forfeit[one.name] for one in self.retirements()]
