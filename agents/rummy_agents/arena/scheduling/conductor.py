"""Getting a tournament's tables played and stored, and retiring bots that keep breaking down."""

import dataclasses
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

from rummy_agents.arena.play.blocks import Played
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, Retirement
from rummy_agents.arena.play.jobs import Job, Runner, split_blocks
from rummy_agents.arena.play.sandbox import RETIRED
from rummy_agents.arena.play.store import Store
from rummy_agents.arena.statistics.scores import Scores
from rummy_agents.processes.limits import Limits, is_breakdown
from rummy_env import Rules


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
    seed: int
    limits: Limits
    runner: Runner
    advance: Callable[[int], None]  # the progress bar

    def __post_init__(self) -> None:
        self._numbers: dict[tuple[Entrant, ...], int] = {}
        self._breakdowns = defaultdict[str, list[Forfeit]](list)
        self._unjudged = deque[Job]()
        self._running: set[Job] = set()
        self._begun: set[Fixture] = set()  # so that no breakdown counts twice

    def fixture(self, table: Iterable[int], blocks: range) -> Fixture:
        """Seated by fingerprint, a table is the same one in whatever order it was listed."""
        return Fixture(tuple(sorted(table, key=lambda n: self.entrants[n].fingerprint)), blocks)

    @property
    def active(self) -> list[int]:
        return [n for n, entrant in enumerate(self.entrants) if not self._is_retired(entrant)]

    def retirements(self) -> list[Retirement]:
        retired = filter(self._is_retired, self.entrants)
        return [Retirement.of(self._breakdowns[entrant.name]) for entrant in retired]

    def _is_retired(self, entrant: Entrant) -> bool:
        return self.limits.retires(len(self._breakdowns[entrant.name]))

    def play(self, fixtures: Iterable[Fixture]) -> None:
        new = [fixture for fixture in fixtures if fixture not in self._begun]
        self._begun.update(new)
        with closing(self.runner(self._missing(new))) as results:
            for job, played in results:
                finished = [match for match in played if match.reason != RETIRED]
                self.store.add(self._number(job.lineup), finished)
                self._running.remove(job)
                self.advance(len(played))
                self._judge()

    def _missing(self, fixtures: Iterable[Fixture]) -> Iterator[Job]:
        for fixture in fixtures:
            for part in split_blocks(lineup := self._lineup(fixture), fixture.blocks):
                self._unjudged.append(job := Job(lineup, self.rules, self.seed, part, self.limits))
                if any(map(self._is_retired, lineup)) or self._is_stored(job):
                    self.advance(len(part) * len(lineup))
                    self._judge()
                else:  # a job is played whole, to go the same way each time
                    self._running.add(job)
                    yield job

    def _is_stored(self, job: Job) -> bool:
        """Whole, or up to the breakdown at which it was abandoned."""
        outcomes = self.store.outcomes(self._number(job.lineup), job.blocks)
        breakdowns = Counter(place for place, reason in outcomes if is_breakdown(reason))
        is_whole = len(outcomes) == len(job.blocks) * len(job.lineup)
        return is_whole or any(map(self.limits.retires, breakdowns.values()))

    def _judge(self) -> None:
        while self._unjudged and self._unjudged[0] not in self._running:
            job = self._unjudged.popleft()
            if not self.limits.retire_after or any(map(self._is_retired, job.lineup)):
                continue
            for match, names in self._forfeited(job.lineup, job.blocks):
                if is_breakdown(match.reason) and not self._is_retired(job.lineup[match.forfeiter]):
                    forfeit = Forfeit.of(match, names, self.rules)
                    self._breakdowns[forfeit.agent].append(forfeit)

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
        return listed + [self._breakdowns[one.name][0] for one in self.retirements()]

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
            self._numbers[lineup] = self.store.lineup_id(lineup, self.rules, self.seed, self.limits)
        return self._numbers[lineup]
