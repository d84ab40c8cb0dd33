"""One line-up, played for a number of matches or until the question is settled."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from rummy_agents.arena.play.blocks import Played, stop_at_an_outage
from rummy_agents.arena.play.entrants import Entrant, named_agents
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, mishaps, warn_of_forfeits
from rummy_agents.arena.play.jobs import Job, LocalRunner, split_blocks
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.play.recorder import Recorder
from rummy_agents.arena.statistics.pace import Pace
from rummy_agents.arena.statistics.scores import (
    SCORE_HEADINGS,
    AgentScore,
    Scores,
    count_endings,
    describe_endings,
    illegal_rates,
)
from rummy_agents.arena.statistics.sequential import ERROR_RATE, MARGIN, decide
from rummy_agents.processes.limits import MEMORY, Limits
from rummy_agents.processes.limits import SECONDS_PER_MOVE as SECONDS_PER_MOVE
from rummy_agents.tables import Printable, Table
from rummy_env import MAX_PLAYERS, InputError, Rules, RulesLike
from rummy_env.compiled import NOBODY
from rummy_env.inputs import MAX_SEED, PathLike, integer

MAX_MATCHES = 10_000_000
MAX_WORKERS = 256


@dataclass(frozen=True)
class MatchResult(Printable):
    """What `match` found. It prints as a table."""

    matches: int
    agents: list[AgentScore]  # in the order given
    truncated: int  # cut off at `max_deals`: nobody's win
    rules: Rules
    seed: int
    verdict: str | None  # with `until_decided`: first, second, level or undecided
    forfeits: list[Forfeit]  # the first few
    endings: dict[str, int] = field(default_factory=dict)  # how many deals ended in each way
    illegal_answers: dict[str, float] = field(default_factory=dict)  # each text agent's rate
    pace: Pace | None = None  # None if every match was forfeited

    def to_dict(self) -> dict[str, Any]:
        """What `rummy match --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.matches:,} matches ({self.rules}; seed {self.seed})"
        yield Table(("agent", *SCORE_HEADINGS), ((a.name, *a.cells()) for a in self.agents))
        if self.endings:
            yield describe_endings(self.endings)
        if self.pace:
            yield f"Pace: {self.pace}."
        if self.verdict == "undecided":
            yield "Undecided: raise --matches to go on."
        elif self.verdict:
            finding = f"{self.agents[self.verdict == 'second'].name} is stronger"
            if self.verdict == "level":
                finding = f"they are level, to within {MARGIN:.0%} of an even split"
            yield f"Decided: {finding} (error rate {ERROR_RATE:.0%})."
            yield "Stopping early favours the winner's figures; to quote them, play a fixed number."
        yield from mishaps(self.truncated, self.agents, self.forfeits, self.illegal_answers)


def match(
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    matches: int | None = None,
    rules: RulesLike = "classic",
    seed: int = 0,
    workers: int = 1,
    until_decided: bool = False,
    record: PathLike | None = None,
    seconds_per_move: float = SECONDS_PER_MOVE,
    seconds_per_match: float | None = None,
    memory: int = MEMORY,
    progress: bool = False,
) -> MatchResult:
    """Play two to eight agents, given as names, functions or objects, at one table.

    Under `partners`, each agent plays both seats of a side.

    `matches` is rounded up to whole blocks. It is 1,000 by default; with `until_decided` it is
    the most to play, by default 100,000.

    >>> match(["greedy", "random"], matches=20).agents[0].wins
    20
    """
    lineup = tuple(Entrant.of(*given) for given in named_agents(agents))
    players, names = len(lineup), [entrant.name for entrant in lineup]
    if not 2 <= players <= MAX_PLAYERS:
        raise InputError(f"a match needs 2 to {MAX_PLAYERS} agents, not {players}")
    if until_decided and players != 2:
        raise InputError(f"playing until decided compares two agents, not {players}")
    if matches is None:
        matches = 100_000 if until_decided else 1000
    blocks = -(-integer("matches", matches, 1, MAX_MATCHES) // players)
    rules, seed = Rules.load(rules, sides=players), integer("seed", seed, 0, MAX_SEED)
    runner = LocalRunner(integer("workers", workers, 1, MAX_WORKERS))
    limits = Limits(seconds_per_move, seconds_per_match, memory)
    for entrant in lineup:
        if runner.workers > 1:
            entrant.check_copyable()
        entrant.check(rules, limits)
    recorder = None if record is None else Recorder(record, names, rules)

    jobs = (Job(lineup, rules, seed, part, limits) for part in split_blocks(lineup, range(blocks)))
    scores, verdict = Scores(players, blocks), None
    forfeits: list[Forfeit] = []
    with (
        progress_bar(blocks * players, progress) as advance,
        runner.kept_open(),
        closing(runner(jobs)) as results,
    ):
        for played in _in_order(results):
            if until_decided and not any(one.outage for one in played):
                played, verdict = _up_to_verdict(scores, played)
            if recorder:
                recorder.add(played)
            stop_at_an_outage(played)
            scores.add(played)
            advance(len(played))
            for one in played:
                if one.forfeiter != NOBODY and len(forfeits) < MAX_LISTED:
                    forfeits.append(Forfeit.of(one, names, rules))
            if verdict not in (None, "undecided"):
                break
    by_agent = [scores.of_agent(place, name) for place, name in enumerate(names)]
    for agent in by_agent:
        warn_of_forfeits(agent.name, agent.forfeits, forfeits)
    if recorder:
        recorder.warn_of_repeats()
    outcome = (
        verdict,
        forfeits,
        count_endings(scores),
        illegal_rates([(names, scores)]),
        scores.pace,
    )
    return MatchResult(scores.matches, by_agent, scores.truncated, rules, seed, *outcome)


def _in_order(results: Iterable[tuple[Job, list[Played]]]) -> Iterator[list[Played]]:
    """Jobs finish in any order, but verdicts and records must not depend on that."""
    early, due = {}, 0
    for job, played in results:
        early[job.blocks[0]] = played
        while due in early:
            played = early.pop(due)
            due = played[-1].block + 1
            yield played


def _up_to_verdict(scores: Scores, played: list[Played]) -> tuple[list[Played], str]:
    wins = scores.wins[: played[-1].block + 1].copy()
    for one in played:
        if one.winner != NOBODY:
            wins[one.block, one.winner] += 1
    verdict = decide(wins)
    return [one for one in played if one.block < verdict.blocks], verdict.outcome
