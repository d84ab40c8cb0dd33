"""Cross-play: whether agents that have never met make as good partners as two of a kind."""

import dataclasses
import itertools
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rummy_agents.arena.matches import MAX_MATCHES, match
from rummy_agents.arena.play.blocks import block_seed
from rummy_agents.arena.play.entrants import Entrant, named_agents
from rummy_agents.arena.play.forfeits import ForfeitWarning, summaries, warn_of
from rummy_agents.arena.statistics.intervals import Interval
from rummy_agents.arena.statistics.results import MatchResult
from rummy_agents.arena.statistics.scores import AgentScore
from rummy_agents.progress import progress_bar
from rummy_agents.sandbox.limits import SECONDS_PER_MOVE, Limits
from rummy_agents.tables import Printable, Table
from rummy_env import InputError, Rules, RulesLike
from rummy_env.inputs import MAX_SEED, integer

MAX_PARTNERS = 32


@dataclass(frozen=True)
class CrossPlayResult(Printable):
    """What `cross_play` found. It prints as a table.

    Attributes:
        agents: The names of the partners, in the order of the matrix.
        against: The name of the agent that played the other side.
        matches: How many matches each pair played.
        matrix: For each two agents, their score as partners. An agent partners itself on the
            diagonal.
        gap: By how much two different agents win less together than the weaker of them wins with
            itself, or more than the stronger does, which is negative. It is a mean over pairs.
        gap_ci: The 95% interval of that gap.
    """

    rules: Rules
    seed: int
    agents: list[str]
    against: str
    matches: int
    matrix: list[list[AgentScore]]
    gap: float
    gap_ci: Interval

    def to_dict(self) -> dict[str, Any]:
        """What `rummy cross-play --json` prints."""
        return dataclasses.asdict(self)

    def _parts(self) -> Iterator[str | Table]:
        yield (
            f"Wins of each pair against {self.against}, in {self.matches:,} matches "
            f"({self.rules}; seed {self.seed})"
        )
        numbers = [str(place) for place in range(1, len(self.agents) + 1)]
        rows = (
            (f"{number}. {name}", *(f"{score.win_rate:.1%}" for score in scores))
            for number, name, scores in zip(numbers, self.agents, self.matrix, strict=True)
        )
        yield Table(("with partner", *numbers), rows)
        low, high = (100 * end for end in self.gap_ci)
        yield (
            f"Beyond what their strengths explain, playing with a stranger costs "
            f"{100 * self.gap:+.1f} percentage points (95% interval {low:+.1f} to {high:+.1f})."
        )


def cross_play(
    agents: Sequence[Any] | Mapping[str, Any],
    against: Any = "expert",
    *,
    matches: int = 400,
    rules: RulesLike = "classic:partners=true",
    seed: int = 0,
    workers: int | str = 1,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
) -> CrossPlayResult:
    """Let every pair of agents, and every agent with itself, play as partners against one side.

    Args:
        agents: Two to 32 names, paths, functions and objects, or a dict that gives each a name.
        against: The agent that plays both seats of the other side.
        matches: How many each pair plays, rounded up to whole blocks of four.
        rules: Rules for two partnerships, in any form that `Rules.load` takes.
        seed: The seed from which each pair's own deals derive.
        workers: As for `match`, like the arguments that follow.
    """
    given = named_agents(agents)
    if not 2 <= len(given) <= MAX_PARTNERS:
        raise InputError(f"cross-play needs 2 to {MAX_PARTNERS} agents, not {len(given)}")
    rules, seed = Rules.load(rules, sides=2), integer("seed", seed, 0, MAX_SEED)
    if not rules.partners:
        raise InputError("cross-play needs rules with partners, such as pagat:partners=true")
    matches = 4 * math.ceil(integer("matches", matches, 1, MAX_MATCHES) / 4)
    names = [_checked_name(agent, name, rules, seconds_per_move) for agent, name in given]
    pairs = list(itertools.combinations_with_replacement(range(len(given)), 2))

    results: dict[tuple[int, int], MatchResult] = {}
    said_below = warnings.catch_warnings(action="ignore", category=ForfeitWarning)
    with said_below, progress_bar(len(pairs) * matches, progress) as advance:
        for number, (one, other) in enumerate(pairs):
            results[one, other] = match(
                [given[one][0], against, given[other][0], against],
                matches=matches,
                rules=rules,
                seed=block_seed(seed, number),
                workers=workers,
                seconds_per_move=seconds_per_move,
                progress=advance,
            )
    for result in results.values():
        warn_of(summaries(result.agents, result.forfeits))

    places = range(len(names))
    matrix = [[_as_pair(results, names, one, other) for other in places] for one in places]
    rival = results[0, 0].agents[1].name
    return CrossPlayResult(rules, seed, names, rival, matches, matrix, *_gap(matrix))


def _checked_name(agent: Any, name: str | None, rules: Rules, seconds_per_move: float) -> str:
    """Each is loaded first, so that a mistake in the last does not cost the others' matches."""
    entrant = Entrant.of(agent, name)
    entrant.check(rules, Limits(seconds_per_move))
    return entrant.name


def _as_pair(
    results: Mapping[tuple[int, int], MatchResult], names: Sequence[str], one: int, other: int
) -> AgentScore:
    first, _, second, _ = results[min(one, other), max(one, other)].agents
    name, forfeits = f"{names[one]} with {names[other]}", first.forfeits + second.forfeits
    return dataclasses.replace(first, name=name, forfeits=forfeits)


def _gap(matrix: list[list[AgentScore]]) -> tuple[float, Interval]:
    """Unequal strength can put a pair anywhere between its members' own rates. That is no gap."""
    gaps = []
    for one, other in itertools.combinations(range(len(matrix)), 2):
        own = (_difference(matrix[agent][agent], matrix[one][other]) for agent in (one, other))
        gaps.append(np.median([*own, (0, 0, 0)], axis=0))
    gap, low, high = np.mean(gaps, axis=0).tolist()
    return gap, (low, high)


def _difference(one: AgentScore, other: AgentScore) -> tuple[float, float, float]:
    """Of their win rates, and the ends of its interval by Newcombe's method."""
    (low, high), (other_low, other_high) = one.win_rate_ci, other.win_rate_ci
    below = math.hypot(one.win_rate - low, other_high - other.win_rate)
    above = math.hypot(high - one.win_rate, other.win_rate - other_low)
    difference = one.win_rate - other.win_rate
    return difference, difference - below, difference + above
