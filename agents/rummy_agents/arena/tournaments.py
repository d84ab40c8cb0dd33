"""Tournaments: many line-ups, kept in a store, so that nothing is ever played twice."""

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Agents, admit, entries_from
from rummy_agents.arena.matches import MAX_WORKERS
from rummy_agents.arena.plans import plan_in, with_dropped, with_latecomers
from rummy_agents.arena.play import transcripts
from rummy_agents.arena.play.blocks import Played
from rummy_agents.arena.play.forfeits import record_of, warn_of_absences, warn_of_forfeits
from rummy_agents.arena.play.jobs import Job, LocalRunner, Runner
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.play.ray_runner import RayRunner
from rummy_agents.arena.play.store import Store, open_store
from rummy_agents.arena.publishing import Publisher
from rummy_agents.arena.revisions import Revisions, note_objects
from rummy_agents.arena.scheduling.conductor import Conductor
from rummy_agents.arena.scheduling.dealer import Dealer
from rummy_agents.arena.scheduling.schedule import (
    Results,
    play_all,
    spend,
)
from rummy_agents.arena.settings import DEFAULTS, limits_in, plan_for, size_of
from rummy_agents.arena.statistics.results import SECRET, TournamentResult
from rummy_agents.arena.statistics.standings import standings
from rummy_env import InputError, Record, RulesLike
from rummy_env.errors import printable
from rummy_env.inputs import PathLike, integer

ANCHOR = "greedy"


def tournament(
    agents: Agents,
    out: PathLike | None = None,
    *,
    matches: int | None = None,
    rules: RulesLike | None = None,
    players: int | None = None,
    seed: int | str | None = None,
    against_field: bool | None = None,
    budget: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    seconds_per_move: float | None = None,
    seconds_per_match: float | None = None,
    memory: int | None = None,
    retire_after: int | None = None,
    replace: bool = False,
    drop: Sequence[str] = (),
    keep_settings: bool = True,
    progress: bool = False,
) -> TournamentResult:
    """A round robin, or the first agent against each of the others; `matches` (200) at each table.

    A folder among the `agents` enters every bot in it that loads, but for those named in `drop`.
    With a `budget`, that many matches in all go to the tables that tell most about the ranking.
    If any entrant runs code of its own, no two matches share cards and the `seed` is by default
    `"secret"`; otherwise it is 0. With `ray`, the address of a Ray cluster, the jobs run there
    instead of in `workers`.

    With `out`, results and reports go into that folder, and what it holds already is not replayed.
    Settings that are not given are those of the tournament in it, unless `keep_settings` is false.
    Its reports lose an agent, or change their rules or seed, only with `replace`.
    """
    given = {name: value for name, value in locals().items() if name in DEFAULTS}
    folder = None if out is None else Path(out)
    stored = plan_in(folder) if folder and keep_settings else None
    plan = plan_for(with_dropped(entries_from(agents), drop), given, players, stored)
    entries, settings, limits = plan.entries, plan.settings, limits_in(plan.settings)
    workers = integer("workers", workers, 1, MAX_WORKERS)
    runner: Runner = LocalRunner(workers) if ray is None else RayRunner(ray)
    revisions = Revisions()
    entrants, left_out = admit(entries, settings["rules"], limits, revisions if folder else None)
    if workers > 1 or ray:
        for entrant in entrants:
            entrant.check_copyable()
    if settings["against_field"] and entrants[0].name != entries[0].name:
        raise InputError(f"{printable(left_out[0].name)}: {left_out[0].reason}")
    size = size_of(settings, len(entrants))
    if plan.began_with_code is None:
        has_code = any(entrant.runs_own_code for entrant in entrants)
        plan = dataclasses.replace(plan, began_with_code=has_code)

    with open_store(folder) as store:
        entrants = revisions.stamped(entrants, store)
        if folder:
            playing = {entrant.name for entrant in entrants}
            publisher = Publisher(folder, store, plan, playing, replace)
            publisher.announce()
        dealer = Dealer(
            store, settings["rules"], settings["seed"], limits, bool(plan.began_with_code)
        )
        after_job = functools.partial(_after_job, folder, store, revisions)
        try:
            with progress_bar(size.matches, progress) as advance, runner.kept_open():
                conductor = Conductor(
                    store, entrants, settings["rules"], dealer, limits, runner, advance, after_job
                )
                if size.budget:
                    played = spend(conductor, size.blocks)
                else:
                    played = play_all(conductor, size.blocks, settings["against_field"])
        finally:
            revisions.note_play(store, entrants)
            note_objects(store, entrants if folder else ())
        result = dataclasses.replace(_result(conductor, played, size.budget), left_out=left_out)
        if folder:
            result = dataclasses.replace(result, report=publisher.publish(result))
    for agent in result.agents:
        warn_of_forfeits(agent.name, agent.forfeits, result.forfeits)
    warn_of_absences(result.left_out, result.retired)
    return result


def extend_tournament(out: PathLike, agents: Agents = (), **changes: Any) -> TournamentResult:
    """Resume the tournament in `out`, with any more `agents`. Only what is missing is played.

    Its field is loaded again by name, and its settings stand unless `changes` gives others. To
    replace an entry, name it in `drop`.
    """
    if (plan := plan_in(Path(out))) is None or not plan.entries:
        raise InputError(
            f"{printable(out)} does not say who is to play: run the command that starts it"
        )
    staying = with_dropped(plan.entries, changes.pop("drop", ()))
    entries = with_latecomers(staying, entries_from(agents, are_latecomers=True))
    return tournament(entries, out, **changes)


def _after_job(
    folder: Path | None, store: Store, revisions: Revisions, job: Job, played: list[Played]
) -> None:
    if folder:
        names = [entrant.name for entrant in job.lineup]
        transcripts.add_transcripts(folder / transcripts.FILE, played, names)
        revisions.note_play(store, job.lineup)


def _result(conductor: Conductor, played: Results, budget: int | None) -> TournamentResult:
    places = {entrant: place for place, entrant in enumerate(conductor.active)}
    entrants = [conductor.entrants[n] for n in places]
    anchor = next((n for n, entrant in enumerate(entrants) if entrant.kind == ANCHOR), None)
    tables = [([places[n] for n in one.table], scores) for one, scores in played.items()]
    forfeits = conductor.first_forfeits(played)
    is_secret = conductor.dealer.is_secret(conductor.entrants)
    seed = SECRET if is_secret else conductor.dealer.base_seed
    if is_secret:  # a position shows a deal that may yet be played again
        forfeits = [dataclasses.replace(forfeit, position={}) for forfeit in forfeits]
    names = [entrant.name for entrant in entrants]
    result = standings(names, anchor, tables, conductor.rules, seed, forfeits, budget)
    return dataclasses.replace(result, retired=conductor.retirements())


def stored_records(
    folder: PathLike, number: int | None = None, *, only_forfeits: bool = False
) -> Iterator[tuple[int, Record]]:
    """Every match in a tournament's folder, or just one, as its number and its record."""
    first, last = (1, 2**62) if number is None else [integer("number", number, 1, 2**62)] * 2
    with open_store(Path(folder), create=False) as store:
        for found, match, names, rules in store.games(first, last, only_forfeits):
            yield found, record_of(match, names, rules)
