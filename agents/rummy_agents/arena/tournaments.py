"""Tournaments: many line-ups, kept in a store, so that nothing is ever played twice."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from rummy_agents.arena.matches import MAX_MATCHES, MAX_WORKERS, SECONDS_PER_MOVE
from rummy_agents.arena.play.entrants import Entrant, entrants_from
from rummy_agents.arena.play.forfeits import MAX_LISTED, Forfeit, record_of, warn_of_forfeits
from rummy_agents.arena.play.jobs import Job, LocalRunner, Runner, split_blocks
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.play.ray_runner import RayRunner
from rummy_agents.arena.play.schedule import lineups, with_checkpoints
from rummy_agents.arena.play.store import Store, open_store
from rummy_agents.arena.reports.page import html_report
from rummy_agents.arena.reports.spreadsheet import csv_text
from rummy_agents.arena.statistics.scores import Scores
from rummy_agents.arena.statistics.standings import TournamentResult, standings
from rummy_env import InputError, Record, Rules
from rummy_env.compiled import NOBODY
from rummy_env.errors import printable
from rummy_env.game.rules import RulesLike
from rummy_env.inputs.files import PathLike, error_context, write_atomically
from rummy_env.inputs.validate import MAX_SEED, integer, real

ANCHOR = "greedy"


def tournament(
    agents: Sequence[Any] | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    matches: int = 200,
    rules: RulesLike = "classic",
    players: int | None = None,
    seed: int = 0,
    against_field: bool = False,
    workers: int = 1,
    ray: str | None = None,
    seconds_per_move: float = SECONDS_PER_MOVE,
    progress: bool = False,
) -> TournamentResult:
    """A round robin, or the first agent against each of the others; `matches` at each table.

    With `out`, results and reports go into that folder, and what it holds already is not replayed.
    With `ray`, the address of a Ray cluster, the jobs run there instead of in `workers`.
    """
    is_list = isinstance(agents, list | tuple)
    entrants = entrants_from(with_checkpoints(agents) if is_list else agents)  # type: ignore[arg-type]
    names = [entrant.name for entrant in entrants]
    if len(names) < 2:
        raise InputError("a tournament needs at least two agents")
    if twice := [name for name, times in Counter(names).items() if times > 1]:
        raise InputError(f"{printable(twice[0])} is entered twice: give each agent its own name")
    rules, seed = Rules.load(rules, players), integer("seed", seed, 0, MAX_SEED)
    schedule = lineups(len(entrants), rules.sides, against_field)
    blocks = -(-integer("matches", matches, 1, MAX_MATCHES // len(schedule)) // rules.sides)
    workers = integer("workers", workers, 1, MAX_WORKERS)
    limit = real("seconds_per_move", seconds_per_move, 0.01, 86_400)
    runner: Runner = LocalRunner(workers) if ray is None else RayRunner(ray)
    for entrant in entrants:
        entrant.check(rules, limit)

    # Seated by fingerprint, a table is the same one in whatever order its agents were listed.
    schedule = [tuple(sorted(t, key=lambda n: entrants[n].fingerprint)) for t in schedule]
    seated = [tuple(entrants[n] for n in table) for table in schedule]
    with open_store(None if out is None else Path(out)) as store:
        _play_missing(store, seated, rules, seed, blocks, limit, runner, progress)
        forfeits: list[Forfeit] = []
        scores = [_add_up(store, lineup, rules, seed, blocks, limit, forfeits) for lineup in seated]
        anchor = next((n for n, entrant in enumerate(entrants) if entrant.kind == ANCHOR), None)
        result = standings(
            names, anchor, list(zip(schedule, scores, strict=True)), rules, seed, forfeits
        )
        if out is not None:
            with store.locked():  # so that all the reports are of one tournament
                _write_reports(Path(out), result)
    for agent in result.agents:
        warn_of_forfeits(agent.name, agent.forfeits, forfeits)
    return result


def _play_missing(
    store: Store,
    seated: list[tuple[Entrant, ...]],
    rules: Rules,
    seed: int,
    blocks: int,
    limit: float,
    runner: Runner,
    progress: bool,
) -> None:
    numbers = {store.lineup_id(lineup, rules, seed, limit): lineup for lineup in seated}
    done = {number: store.blocks_played(number, blocks) for number in numbers}
    jobs = (
        Job(lineup, rules, seed, part, limit)
        for number, lineup in numbers.items()
        for part in split_blocks(lineup, blocks)
        if not done[number][part].all()  # a job is played whole, to go the same way each time
    )
    total = len(numbers) * blocks * rules.sides
    with progress_bar(total, progress) as advance, closing(runner(jobs)) as results:
        advance(sum(int(flags.sum()) for flags in done.values()) * rules.sides)
        for job, played in results:
            number = store.lineup_id(job.lineup, rules, seed, limit)
            store.add(number, played)
            advance(sum(not done[number][match.block] for match in played))


def _add_up(
    store: Store,
    lineup: tuple[Entrant, ...],
    rules: Rules,
    seed: int,
    blocks: int,
    limit: float,
    forfeits: list[Forfeit],
) -> Scores:
    scores = Scores(rules.sides, blocks)
    for match in store.matches(store.lineup_id(lineup, rules, seed, limit), blocks, rules):
        scores.add([match])
        if match.forfeiter != NOBODY and len(forfeits) < MAX_LISTED:
            forfeits.append(Forfeit.of(match, [entrant.name for entrant in lineup], rules))
    return scores


def _write_reports(folder: Path, result: TournamentResult) -> None:
    names = [agent.name for agent in result.agents]
    header = ("agent", "rating", "low", "high", "matches", "win_rate", "forfeits")
    rows = [
        (a.name, a.rating, *a.rating_ci, a.matches, a.win_rate, a.forfeits, *vars(a.style).values())
        for a in result.agents
    ]
    crossed = [(name, *shares) for name, shares in zip(names, result.cross_table, strict=True)]
    for name, text in {
        "results.json": json.dumps(result.to_dict(), indent=2) + "\n",
        "ratings.csv": csv_text((*header, *vars(result.agents[0].style)), rows),
        "cross-table.csv": csv_text(("agent", *names), crossed),
        "report.html": html_report(result),
    }.items():
        with error_context(folder / name):
            write_atomically(folder / name, text.encode())


def stored_records(
    folder: PathLike, number: int | None = None, *, only_forfeits: bool = False
) -> Iterator[tuple[int, Record]]:
    """Every match in a tournament's folder, or just one, as its number and its record."""
    first, last = (1, 2**62) if number is None else [integer("number", number, 1, 2**62)] * 2
    with open_store(Path(folder), create=False) as store:
        for found, match, names, rules in store.games(first, last, only_forfeits):
            yield found, record_of(match, names, rules)
