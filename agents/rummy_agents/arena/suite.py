"""The standard suites: scorecards that can be compared between people and machines."""

import dataclasses
import functools
import itertools
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from rummy_agents.arena.matches import match
from rummy_agents.arena.play.forfeits import ForfeitWarning, summaries, warn_of
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.ratings import performance_rating
from rummy_agents.arena.statistics.scores import AgentScore
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE
from rummy_agents.tables import Printable, Table
from rummy_env import InputError, Rules
from rummy_env.inputs import boolean, integer

# Nothing below may change, nor the rules, nor how these rivals play, without a new version.
# No two scorecards of different suites or games share a version: 1 and 2 had `take_back`.
VERSIONS = {1: 3, 2: 4}  # by suite
SEED = 5_000_000_001
MATCHES = {"random": 200, "greedy": 1000, "expert": 1000, "search": 100}

SECOND_SEED = 5_000_000_002
LADDER = {"level1": 400, "level2": 524, "level3": 640, "level4": 746, "level5": 909}  # Elo
BENCHMARK_RATINGS = LADDER | {"champion": LADDER["level5"]}
"""The fixed Elo ratings that make the benchmark's scale, under two-player `classic`."""
OTHER_TABLES = ("classic:players=4", "family", "pagat")
TABLE_RIVAL = "level3"
LADDER_MATCHES, TABLE_MATCHES, QUICK_SHARE = 240, 120, 5
Tests = dict[str, tuple[str, Rules, int, int]]  # for each line: the rival, rules, matches and seed


@dataclass(frozen=True)
class Scorecard(Printable):
    """What `benchmark` found. It prints as a table.

    Attributes:
        agent: The agent's name.
        suite_version: Scorecards can be compared only if this is the same.
        against: The agent's score against each rival.
    """

    agent: str
    suite_version: int
    against: dict[str, AgentScore]

    def to_dict(self) -> dict[str, Any]:
        """What `rummy benchmark --json` prints."""
        return dataclasses.asdict(self) | {"matches": MATCHES}

    def _parts(self) -> Iterator[str | Table]:
        yield f"{self.agent} on standard suite 1, version {self.suite_version} (classic, 2 players)"
        yield self._table(MATCHES)
        yield "To tell strong agents apart, and for a rating, use --suite 2."

    def _table(self, matches: dict[str, int]) -> Table:
        rows = (
            (name, f"{matches[name]:,}", *score.cells(), f"{score.forfeits:,}")
            for name, score in self.against.items()
        )
        return Table(("against", "matches", *AgentScore.HEADINGS, "forfeits"), rows)


@dataclass(frozen=True)
class RatedScorecard(Scorecard):
    """What `benchmark` found in suite 2.

    Attributes:
        rating: Its rating in Elo above `greedy`, from its matches against the five levels.
        rating_ci: The 95% interval of that rating.
        quick: Whether it was the quick form.
        matches: How many matches it played against each rival.
        not_played: The tables that it refuses to play, each with the reason.
    """

    rating: float
    rating_ci: Interval
    quick: bool
    matches: dict[str, int]
    not_played: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        """What `rummy benchmark --suite 2 --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        form = " (quick form)" if self.quick else ""
        yield f"{self.agent} on standard suite 2, version {self.suite_version}{form}"
        yield self._table(self.matches)
        for table, reason in self.not_played.items():
            yield f"Not played: {table}, since {reason}"
        low, high = self.rating_ci
        yield f"Rating: {self.rating:+,.0f} Elo (95% interval {low:+,.0f} to {high:+,.0f})"
        if high < min(LADDER.values()) - 400:
            yield "That is far below the ladder, so it is rough: suite 1 has weaker rivals."


def benchmark(
    agent: Any,
    *,
    workers: int | str = 1,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
    suite: int = 1,
    quick: bool = False,
) -> Scorecard:
    """Play an agent against the rivals of a standard suite, on that suite's own fixed deals.

    Args:
        agent: A name, a path, a function or an object.
        workers: How many processes play, or `"auto"` for one on each core.
        seconds_per_move: The time that a Python file or a program has for a move.
        progress: Show a progress bar, if standard error is a terminal.
        suite: Suite 1 is the scripted baselines. Suite 2 is the five levels and three other
            tables, and gives a `RatedScorecard`.
        quick: In suite 2, play a fifth of the matches.
    """
    is_second = integer("suite", suite, 1, 2) == 2
    if boolean("quick", quick) and not is_second:
        raise InputError("only suite 2 has a quick form: add --suite 2")
    tests = _second_suite(QUICK_SHARE if quick else 1) if is_second else _first_suite()
    play = functools.partial(match, workers=workers, seconds_per_move=seconds_per_move)
    against, played, not_played, forfeits = {}, {}, {}, []
    total = sum(matches for _, _, matches, _ in tests.values())
    said_below = warnings.catch_warnings(action="ignore", category=ForfeitWarning)
    with said_below, progress_bar(total, progress) as advance:
        for line, (rival, rules, matches, seed) in tests.items():
            agents = [agent] + [rival] * (rules.sides - 1)
            try:
                result = play(agents, matches=matches, rules=rules, seed=seed, progress=advance)
            except InputError as error:
                if rules == Rules():  # only the other tables may be refused
                    raise
                not_played[line] = str(error)
                advance(matches)
                continue
            against[line], played[line] = result.agents[0], result.matches
            forfeits += result.forfeits
    first = next(iter(against.values()))
    in_all = dataclasses.replace(first, forfeits=sum(one.forfeits for one in against.values()))
    warn_of(summaries([in_all], forfeits))
    if not is_second:
        return Scorecard(first.name, VERSIONS[1], against)
    rating = benchmark_rating({level: against[level] for level in LADDER}, played["level1"])
    return RatedScorecard(first.name, VERSIONS[2], against, *rating, quick, played, not_played)


def benchmark_rating(scores: Mapping[str, AgentScore], matches: int) -> tuple[float, Interval]:
    """An agent's rating on the benchmark's scale, and its 95% interval.

    Args:
        scores: Its scores against some of `BENCHMARK_RATINGS`, each met on other deals.
        matches: How many it played against each of them.
    """
    rivals = [BENCHMARK_RATINGS[name] for name in scores]
    return performance_rating(list(scores.values()), rivals, matches)


def _first_suite() -> Tests:
    return {rival: (rival, Rules(), matches, SEED) for rival, matches in MATCHES.items()}


def _second_suite(share: int) -> Tests:
    seeds = itertools.count(SECOND_SEED)
    tests = {level: (level, Rules(), LADDER_MATCHES // share, next(seeds)) for level in LADDER}
    for table in OTHER_TABLES:
        test = TABLE_RIVAL, Rules.load(table), TABLE_MATCHES // share, next(seeds)
        tests[f"{TABLE_RIVAL}, {table}"] = test
    return tests
