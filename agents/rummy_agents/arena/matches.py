"""One line-up, played for a number of matches or until the question is settled."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from typing import Any

from rummy_agents.agent import runs_own_code
from rummy_agents.arena.play.blocks import Played, play_blocks, stop_at_an_outage
from rummy_agents.arena.play.entrants import Entrant, named_agents
from rummy_agents.arena.play.forfeits import summaries, warn_of
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.recording import Recorder
from rummy_agents.arena.play.workers import LocalRunner
from rummy_agents.arena.statistics.results import MatchResult, totals_of
from rummy_agents.arena.statistics.scores import Scores
from rummy_agents.arena.statistics.sequential import MEASURES, Verdict, decide_on
from rummy_agents.arena.tally import Tally
from rummy_agents.loading.names import load
from rummy_agents.progress import progress_bar
from rummy_agents.sandbox.limits import MEMORY, SECONDS_PER_MOVE, Limits
from rummy_agents.sandbox.players import LocalPlayer
from rummy_env import MAX_PLAYERS, InputError, Rules, RulesLike
from rummy_env.agent import Adapter
from rummy_env.inputs import MAX_SEED, PathLike, choice, integer

MAX_MATCHES = 10_000_000
"""The most matches that one call may play."""

_BLOCKS_AT_ONCE = 256


def match(
    agents: Sequence[Any] | Mapping[str, Any],
    *,
    matches: int | None = None,
    rules: RulesLike = "classic",
    seed: int = 0,
    workers: int | str = 1,
    until_decided: bool = False,
    decide_by: str = "auto",
    record: PathLike | None = None,
    seconds_per_move: float = SECONDS_PER_MOVE,
    seconds_per_match: float | None = None,
    memory: int = MEMORY,
    progress: bool | Callable[[int], None] = False,
) -> MatchResult:
    """Play two to eight agents against each other at one table.

    Args:
        agents: A list of names, paths, functions and objects, or a dict that gives each a name.
            Under `partners`, give an agent for each seat, or two or three that each play both seats
            of a side.
        matches: How many to play, rounded up to whole blocks. The default is 1,000. With
            `until_decided` it is the most to play, and the default is 100,000.
        workers: How many processes play, or `"auto"` for one on each core. It changes no result.
        until_decided: Stop once one of two agents is shown to be stronger, or both to be level.
        decide_by: `wins` or `points`. With `auto` it is wins, unless most of the first matches
            have no winner.
        record: A record file to which the games are added.
        seconds_per_move: The time that a Python file or a program has for a move.
        seconds_per_match: Its time for a whole match. None or 0 is no limit.
        memory: The megabytes that its process may allocate, on Linux. 0 is no limit.
        progress: Show a progress bar, if standard error is a terminal. Or give a function, which
            is called with each number of matches that have been finished.

    >>> match(["greedy", "random"], matches=20).agents[0].wins
    20
    """
    lineup = tuple(Entrant.of(*given) for given in named_agents(agents))
    players, names = len(lineup), [entrant.name for entrant in lineup]
    if not 2 <= players <= MAX_PLAYERS:
        raise InputError(f"a match needs 2 to {MAX_PLAYERS} agents, not {players}")
    if until_decided and players != 2:
        raise InputError(f"playing until decided compares two agents, not {players}")
    decide_by = choice("decide_by", decide_by, MEASURES)
    if matches is None:
        matches = 100_000 if until_decided else 1000
    blocks = math.ceil(integer("matches", matches, 1, MAX_MATCHES) / players)
    rules, seed = _rules_for(players, rules), integer("seed", seed, 0, MAX_SEED)
    runner = LocalRunner(workers)
    limits = Limits(seconds_per_move, seconds_per_match, memory)
    for entrant in lineup:
        if runner.workers > 1:
            entrant.check_copyable()
        entrant.check(rules, limits)
    recorder = None if record is None else Recorder(record, names, rules)

    table = Job.table(lineup, rules, seed, range(blocks), limits)
    scores, verdict = Scores(players, blocks, sides=rules.sides), None
    bar = nullcontext(progress) if callable(progress) else progress_bar(blocks * players, progress)
    with bar as advance, runner.kept_open(), closing(runner(table.split())) as results:
        tally = Tally(table, scores, advance)
        for played in _in_order(results):
            if until_decided and not any(one.outage for one in played):
                played, verdict = _up_to_verdict(scores, played, decide_by)
            if recorder:
                recorder.add(played)
            tally.add(played)
            if verdict and verdict.outcome != "undecided":
                break
    by_agent = [scores.of_agent(place, name) for place, name in enumerate(names)]
    warn_of(summaries(by_agent, tally.forfeits))
    if recorder:
        recorder.warn_of_repeats()
    totals = totals_of({table: scores})
    return MatchResult(
        rules=rules,
        seed=seed,
        agents=by_agent,
        verdict=verdict and verdict.outcome,
        points_margin=verdict and verdict.points_margin,
        forfeits=tally.forfeits,
        **totals,
    )


def _rules_for(agents: int, source: RulesLike) -> Rules:
    """Each agent has one seat if the rules allow that many players, and else a whole side."""
    try:
        return Rules.load(source, players=agents)
    except InputError:
        return Rules.load(source, sides=agents)


def head_to_head(
    agent: Any, rival: Any, rules: Rules, seed: int, matches: int, part: slice | None = None
) -> Scores:
    """Play an agent against a table of one rival, in this process, as a training loop needs.

    Unlike `match`, it copies no agent, sets no limits, and gives the results of each block.

    Args:
        agent: The agent in place 0, in any form that `rummy_agents.load` takes.
        rival: The agent in every other place.
        matches: How many to play, rounded up to whole blocks.
        part: Play only this slice of the blocks. `Scores.merge` puts the parts together.
    """
    first, other = Adapter.of(load(agent)), Adapter.of(load(rival))
    players = [LocalPlayer(first), *(LocalPlayer(other) for _ in range(1, rules.sides))]
    has_code = runs_own_code(first.bot) or runs_own_code(other.bot)
    blocks = range(math.ceil(matches / rules.sides))
    scores = Scores(rules.sides, len(blocks))
    blocks = blocks[part] if part else blocks
    for start in range(0, len(blocks), _BLOCKS_AT_ONCE):
        played = play_blocks(players, rules, seed, blocks[start:][:_BLOCKS_AT_ONCE], has_code)
        stop_at_an_outage(played)
        scores.add(played)
    return scores


def _in_order(results: Iterable[tuple[Job, list[Played]]]) -> Iterator[list[Played]]:
    """Jobs finish in any order, but verdicts and records must not depend on that."""
    early, due = {}, 0
    for job, played in results:
        early[job.blocks[0]] = played
        while due in early:
            played = early.pop(due)
            due = played[-1].block + 1
            yield played


def _up_to_verdict(scores: Scores, played: list[Played], by: str) -> tuple[list[Played], Verdict]:
    (ahead := copy.deepcopy(scores)).add(played)
    verdict = decide_on(ahead, played[-1].block + 1, by)
    return [one for one in played if one.block < verdict.blocks], verdict
