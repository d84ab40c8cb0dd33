"""Getting a tournament's tables played and stored, and retiring bots that keep forfeiting."""

import dataclasses
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing

from rummy_agents.arena.play.blocks import Played, stop_at_an_outage
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, Retirement, forfeit_in
from rummy_agents.arena.play.jobs import Job, Runner
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.statistics.scores import Scores
from rummy_agents.sandbox.sandboxed import Breakdown


@dataclasses.dataclass
class Scheduler:
    """It splits tables into jobs. Those finish in any order, but are counted in the schedule's.

    A job counts unless those before it have retired one of its bots. So workers that run ahead may
    waste a job, but never change who is retired, or why.
    """

    store: Store
    entrants: Sequence[Entrant]
    runner: Runner
    advance: Callable[[int], None]  # the progress bar
    after_job: Callable[[Job, list[Played]], None]

    def __post_init__(self) -> None:
        self._matches, self._forfeits = Counter[str](), Counter[str]()  # by name, in counted jobs
        self._first_forfeit: dict[str, Forfeit] = {}
        self._retired: set[str] = set()
        self._uncounted = deque[Job]()
        self._running: set[Job] = set()
        self._begun: set[Job] = set()  # so that no forfeit counts twice

    @property
    def active(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.name not in self._retired]

    def counts(self, job: Job) -> bool:
        return self._retired.isdisjoint(job.names)

    def retirements(self) -> list[Retirement]:
        names = [entrant.name for entrant in self.entrants if entrant.name in self._retired]
        return [Retirement(n, self._forfeits[n], self._first_forfeit[n].reason) for n in names]

    def play(self, tables: Iterable[Job]) -> None:
        new = [table for table in tables if table not in self._begun]
        self._begun.update(new)
        with closing(self.runner(self._missing(new))) as results:
            for job, played in results:
                self._keep(job, played)
                self._running.remove(job)
                self.advance(len(played))
                self._count_finished_jobs()

    def _missing(self, tables: Iterable[Job]) -> Iterator[Job]:
        for table in tables:
            for job in table.split():
                self._uncounted.append(job)
                if self.counts(job) and not self._is_stored(job):
                    self._running.add(job)
                    yield job  # all of it, so that it goes the same way each time
                else:
                    self.advance(job.matches)
                    self._count_finished_jobs()

    def _keep(self, job: Job, played: list[Played]) -> None:
        self.after_job(job, played)
        self.store.add(job, [match for match in played if match.is_finished])
        stop_at_an_outage(played)

    def _breakdowns(self, job: Job) -> Counter[int]:
        forfeits = self.store.forfeits(job)
        return Counter(match.forfeiter for match in forfeits if isinstance(match.reason, Breakdown))

    def _is_stored(self, job: Job) -> bool:
        """Whole, or up to the breakdown at which it was abandoned."""
        if not self.store.unplayed(job):
            return True
        return 0 < job.limits.retire_after <= max(self._breakdowns(job).values(), default=0)

    def _count_finished_jobs(self) -> None:
        while self._uncounted and self._uncounted[0] not in self._running:
            job = self._uncounted.popleft()
            if job.limits.retire_after and self.counts(job):
                if self.store.unplayed(job):
                    self._retire_or_finish(job)
                self._count(job)

    def _retire_or_finish(self, job: Job) -> None:
        """A job is abandoned when a bot keeps breaking down, however well it has done before."""
        ((place, _),) = self._breakdowns(job).most_common(1)
        name = job.names[place]
        forfeiters = [job.names[match.forfeiter] for match in self.store.forfeits(job)]
        at_worst = self._forfeits[name] + forfeiters.count(name) + self.store.unplayed(job)
        if job.limits.retires(at_worst, self._matches[name] + job.matches):
            self._retired.add(name)
        else:
            patient = dataclasses.replace(job.limits, retire_after=0)
            self._keep(job, dataclasses.replace(job, limits=patient).run())

    def _count(self, job: Job) -> None:
        for match in self.store.forfeits(job):
            name = job.names[match.forfeiter]
            self._forfeits[name] += 1
            if name not in self._first_forfeit:
                self._first_forfeit[name] = forfeit_in(match, job.names, job.rules)
        for name in set(job.names):
            self._matches[name] += job.matches
            if job.limits.retires(self._forfeits[name], self._matches[name]):
                self._retired.add(name)

    def scores(self, table: Job) -> Scores:
        """The results of a table that has been played."""
        scores = Scores(len(table.lineup), len(table.blocks), table.blocks.start)
        scores.add(self.store.matches(table))
        return scores

    def first_forfeits(self, tables: Iterable[Job]) -> list[Forfeit]:
        """The first few; and the first of every agent, so that one bad bot hides no other."""
        listed, seen = list[Forfeit](), set[str]()
        for table in tables:
            for match in self.store.forfeits(table):
                name = table.names[match.forfeiter]
                if len(listed) < MAX_LISTED or name not in seen:
                    listed.append(forfeit_in(match, table.names, table.rules))
                seen.add(name)
        return listed + [self._first_forfeit[one.name] for one in self.retirements()]
