"""The benchmark: a scorecard that can be compared between people and machines."""

import dataclasses
import functools
import importlib.metadata
import platform
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rummy_agents.arena.ladder import LADDER, climb
from rummy_agents.arena.marking import Marks, losses_of
from rummy_agents.arena.matches import MAX_MATCHES
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.forfeits import summaries, warn_of
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.workers import LocalRunner
from rummy_agents.arena.statistics.intervals import Interval, as_json
from rummy_agents.arena.statistics.ratings import describe_rating
from rummy_agents.arena.statistics.scores import AgentScore, Scores, Style
from rummy_agents.arena.tally import Tally
from rummy_agents.endings.finding import LAST_TURN
from rummy_agents.loading.hashes import agent_hash
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_agents.progress import progress_bar
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE, Limits
from rummy_agents.tables import Printable, Table
from rummy_agents.text.puzzles import Puzzle, make_puzzles
from rummy_env import InputError, Rules
from rummy_env.agent import Agent, Fault
from rummy_env.compiled import Array
from rummy_env.errors import printable
from rummy_env.formats.scorecards import MARKER
from rummy_env.inputs import boolean, integer

# Nothing below may change, nor the ladder, the rules or how the rivals play, without a new version.
VERSION = 8
SEED = 5_000_000_003
RULES = Rules()
TABLE_RIVAL = "level3"
OTHER_TABLES = {
    f"{TABLE_RIVAL}, {rules}": Rules.load(rules)
    for rules in ("classic:players=4", "family", "pagat")
}
EXACT_RULES = "mini"
BUDGET, QUICK_BUDGET = 1600, 320
_BUDGET_PER_TABLE_MATCH = 16
_PUZZLES = 200

# An exact answer may ask the agent 650,000 times. A limit far beyond that only ends a hang.
_SECONDS_FOR_EXACT, _MOVES_FOR_EXACT = 900, 10_000_000
_LIBRARIES = ("rummy500", "numpy", "numba", "onnxruntime")
_LINES = (*LADDER, *OTHER_TABLES)


@dataclass(frozen=True)
class Scorecard(Printable):
    """What `benchmark` found. It prints as a table.

    Attributes:
        agent: The agent's name.
        suite_version: Scorecards can be compared only if this is the same.
        against: The agent's score against each rival that it met.
        rating: Its rating in Elo above `greedy`, from its matches on the ladder.
        rating_ci: The 95% interval of that rating. An end is infinite if it won or lost all.
        quick: Whether it was the quick form.
        matches: How many matches it played against each rival.
        not_played: The other tables and `mini`, if they were left out, each with the reason.
        exploitability: The points a deal that a best response wins from it under `mini`, or None.
        sha256: The agent's hash, as `rummy_agents.agent_hash` gives it.
        seed: The seed of the deals.
        budget: The most matches that were to be played.
        versions: Those of Python, of this library and of the libraries that it plays with.
        last_turn: Its marks on 200 `last-turn` puzzles, or None under a small budget.
    """

    agent: str
    suite_version: int
    against: dict[str, AgentScore]
    rating: float
    rating_ci: Interval
    quick: bool
    matches: dict[str, int]
    not_played: dict[str, str]
    exploitability: float | None
    sha256: str
    seed: int
    budget: int
    versions: dict[str, str]
    last_turn: Marks | None = None

    def to_dict(self) -> dict[str, Any]:
        """What `rummy benchmark --json` prints."""
        return MARKER | dataclasses.asdict(self) | {"rating_ci": as_json(self.rating_ci)}

    def _parts(self) -> Iterator[str | Table]:
        total = sum(self.matches.values())
        yield f"{self.agent} in {total:,} matches of the benchmark, version {self.suite_version}"
        yield f"sha256: {self.sha256}"
        rows = (
            (name, f"{self.matches[name]:,}", *score.cells(), f"{score.forfeits:,}")
            for name, score in self.against.items()
        )
        yield Table(("against", "matches", *AgentScore.HEADINGS, "forfeits"), rows)
        for reason in dict.fromkeys(self.not_played.values()):
            lines = [line for line, why in self.not_played.items() if why == reason]
            rules = [line.removeprefix(f"{TABLE_RIVAL}, ") for line in lines]
            yield f"Not played under {', '.join(rules)}, since {reason}"
        if self.exploitability is not None:
            points = f"{self.exploitability:.2f} points a deal"
            yield f"Exploitability under {EXACT_RULES}, a far smaller game: {points}"
        if self.last_turn:
            count, solved, *_ = self.last_turn.cells()
            yield f"Last turns played best, of {count} puzzles: {solved}"
        yield "Rating: {} Elo (95% interval: {})".format(
            *describe_rating(self.rating, self.rating_ci)
        )


def benchmark(
    agent: Any,
    *,
    workers: int | str = 1,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
    quick: bool = False,
    budget: int | None = None,
    exact: bool = True,
) -> Scorecard:
    """Rate an agent on a ladder of fixed rivals, and score it under some other rules.

    Args:
        agent: A name, a path, a function or an object.
        workers: How many processes play, or `"auto"` for one on each core. It changes no result.
        seconds_per_move: The time that a Python file or a program has for a move.
        progress: Show a progress bar, if standard error is a terminal.
        quick: Play a fifth of the matches, which is a budget of 320.
        budget: The most matches to play in all. The default is 1,600. With fewer than 320, all are
            played on the ladder.
        exact: Measure its exploitability under `mini`, which may ask it for 650,000 moves.

    >>> low, high = benchmark("greedy", budget=20).rating_ci
    >>> low < 0 < high
    True
    """
    budget = _checked_budget(budget, boolean("quick", quick))
    candidate = Candidate.of(agent, workers, seconds_per_move, progress)
    return dataclasses.replace(play_suite(candidate, budget, boolean("exact", exact)), quick=quick)


class Candidate(NamedTuple):
    """An agent, and how it is to be played."""

    entrant: Entrant
    sha256: str
    limits: Limits
    runner: LocalRunner
    shows_progress: bool

    @classmethod
    def of(cls, agent: Any, workers: int | str, seconds: float, progress: bool) -> "Candidate":
        return cls(
            Entrant.of(agent), agent_hash(agent), Limits(seconds), LocalRunner(workers), progress
        )


def play_suite(candidate: Candidate, budget: int, exact: bool, seed: int = SEED) -> Scorecard:
    entrant, sha256, limits, runner, progress = candidate
    if runner.workers > 1:
        entrant.check_copyable()
    entrant.check(RULES, limits)
    if budget < QUICK_BUDGET:
        reason = f"the budget is under {QUICK_BUDGET} matches"
        not_played = dict.fromkeys([*OTHER_TABLES, EXACT_RULES], reason)
    else:
        not_played = _refused_tables(entrant, limits)
    if not exact:
        not_played[EXACT_RULES] = "it was not asked for"

    with progress_bar(budget, progress) as advance, runner.kept_open():
        tables = _Tables(entrant, limits, runner, advance, seed)
        for line, rules in OTHER_TABLES.items():
            if line not in not_played:
                tables.play(line, range(budget // _BUDGET_PER_TABLE_MATCH // rules.sides))
        left = budget - sum(scores.matches for scores in tables.scores.values())
        rating, interval = climb(tables.play, left // RULES.sides)

    exploitability = None
    if EXACT_RULES not in not_played:
        try:
            exploitability = _exact_exploitability(entrant, limits, tables.ms_per_move())
        except InputError as error:
            not_played[EXACT_RULES] = str(error)

    last_turn = None
    if budget >= QUICK_BUDGET:
        with closing(entrant.player(0, 0, limits)) as player:
            last_turn = Marks.of(losses_of(player, _last_turns(seed), limits.seconds_per_move))

    scores = tables.scores
    against = {line: one.of_agent(0, entrant.name) for line, one in scores.items()}
    forfeits = sum(score.forfeits for score in against.values())
    in_all = dataclasses.replace(next(iter(against.values())), forfeits=forfeits)
    listed = [forfeit for tally in tables.tallies.values() for forfeit in tally.forfeits]
    warn_of(summaries([in_all], listed), stacklevel=4)
    versions = {name: importlib.metadata.version(name) for name in _LIBRARIES}
    return Scorecard(
        agent=entrant.name,
        suite_version=VERSION,
        against=against,
        rating=rating,
        rating_ci=interval,
        quick=False,
        matches={line: one.matches for line, one in scores.items()},
        not_played=not_played,
        exploitability=exploitability,
        sha256=sha256,
        seed=seed,
        budget=budget,
        versions=versions | {"python": platform.python_version()},
        last_turn=last_turn,
    )


@functools.lru_cache(maxsize=1)
def _last_turns(seed: int) -> list[Puzzle]:
    return list(make_puzzles(_PUZZLES, seed, LAST_TURN))


def _checked_budget(budget: Any, is_quick: bool) -> int:
    if budget is None:
        return QUICK_BUDGET if is_quick else BUDGET
    if is_quick:
        raise InputError(f"quick is a budget of {QUICK_BUDGET}: give either quick or a budget")
    return integer("budget", budget, RULES.sides, MAX_MATCHES)


def _refused_tables(entrant: Entrant, limits: Limits) -> dict[str, str]:
    refused = {}
    for line, rules in OTHER_TABLES.items():
        try:
            entrant.check(rules, limits)
        except InputError as error:
            refused[line] = str(error)
    return refused


@dataclass
class _Tables:
    """One agent's matches so far, on each line of its scorecard."""

    entrant: Entrant
    limits: Limits
    runner: LocalRunner
    advance: Callable[[int], None]
    seed: int
    tallies: dict[str, Tally] = field(default_factory=dict)

    @property
    def scores(self) -> dict[str, Scores]:
        """In the order of the scorecard."""
        return {line: self.tallies[line].scores for line in _LINES if line in self.tallies}

    def play(self, line: str, blocks: range) -> Array:
        """Play the line's next blocks, and return the agent's wins in each."""
        if line not in self.tallies:
            self.tallies[line] = self._new_tally(line)
        tally = self.tallies[line]
        tally.scores.grow_to(blocks.stop)
        jobs = dataclasses.replace(tally.table, blocks=blocks).split()
        with closing(self.runner(jobs)) as results:
            for _, played in results:
                tally.add(played)
        return tally.scores.wins[blocks.start :, 0]

    def _new_tally(self, line: str) -> Tally:
        rules = OTHER_TABLES.get(line, RULES)
        rivals = [Entrant.of(line if line in LADDER else TABLE_RIVAL)] * (rules.sides - 1)
        seed = self.seed + _LINES.index(line)
        table = Job.table((self.entrant, *rivals), rules, seed, range(0), self.limits)
        return Tally(table, Scores(rules.sides, 0), self.advance)

    def ms_per_move(self) -> float:
        counts = np.sum([scores.counts[0] for scores in self.scores.values()], axis=0)
        return Style.of(counts, deals=0).ms_per_move or 0


def _exact_exploitability(entrant: Entrant, limits: Limits, ms_per_move: float) -> float:
    """Raises an InputError with the reason, if the agent does not allow it."""
    measure = functools.partial(_exploitability_of, rules=EXACT_RULES)
    with closing(entrant.player(0, 0, limits)) as player:
        return player.apply(measure, _SECONDS_FOR_EXACT + _MOVES_FOR_EXACT * ms_per_move / 1000)


def _exploitability_of(agent: Agent, rules: str) -> float:
    from rummy_agents import exact

    try:
        # The user did not choose these rules, and the scorecard says that they differ.
        with warnings.catch_warnings(action="ignore", category=UnfamiliarRulesWarning):
            return exact.exploitability(agent, rules).exploitability
    except InputError as error:
        raise InputError(printable(error)) from None  # a bot's own class of error cannot be sent
    except (Exception, SystemExit) as error:  # a bot's bug must not cost it the whole scorecard
        raise InputError(f"it {Fault.of(error)}") from None
