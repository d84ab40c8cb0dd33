"""Tournaments: many line-ups, kept in a store, so that nothing is ever played twice."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Agents, admit, entries_from, with_dropped, with_latecomers
from rummy_agents.arena.plans import Plan, plan_in
from rummy_agents.arena.play.blocks import Played
from rummy_agents.arena.play.forfeits import summaries, warn_of
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.play.ray_runner import RayRunner
from rummy_agents.arena.play.recording import TRANSCRIPTS_FILE, add_transcripts
from rummy_agents.arena.play.store import open_store
from rummy_agents.arena.play.workers import LocalRunner
from rummy_agents.arena.publishing import Publisher
from rummy_agents.arena.revisions import Revisions
from rummy_agents.arena.scheduling.dealer import Dealer
from rummy_agents.arena.scheduling.schedule import Schedule
from rummy_agents.arena.scheduling.scheduler import Scheduler
from rummy_agents.arena.settings import TournamentSettings
from rummy_agents.arena.statistics.results import SECRET, TournamentResult
from rummy_agents.arena.statistics.standings import standings
from rummy_agents.progress import progress_bar
from rummy_env import InputError, RulesLike
from rummy_env.errors import printable
from rummy_env.inputs import PathLike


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
    workers: int | str = 1,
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
    """Play a round robin, and rate the agents.

    A setting that is None is taken from the tournament that is already in `out`. If there is none,
    it has the default that is given below. `workers` and `progress` are as for `match`.

    Args:
        agents: A list of names, paths, functions and objects, or a dict that gives each a name. A
            folder among them enters every bot in it that loads.
        out: A folder for the results and the reports. Matches that it holds already are not
            played again. With None, nothing is kept.
        matches: The matches at each table, rounded up to whole blocks. The default is 200.
        rules: The rules, in any form that `Rules.load` takes. The default is `classic`.
        players: The seats at each table, if the rules leave that open.
        seed: The seed of the deals, or `"secret"`. If any entrant runs code of its own, the default
            is `"secret"` and no two matches share cards. Otherwise the default is 0.
        against_field: Play only the first agent against each of the others.
        budget: In place of a round robin, spend this many matches in all on the tables that tell
            most about the ranking.
        ray: The address of a Ray cluster on which to play, in place of the workers.
        seconds_per_move: The time that a Python file or a program has for a move. The default
            is 10.
        seconds_per_match: Its time for a whole match. The default, or 0, is no limit.
        memory: The megabytes that its process may allocate, on Linux. The default is 4,096, and 0
            is no limit.
        retire_after: Retire a bot once it has forfeited this many matches, if that is over half of
            those it has played. The default is 5, and 0 is never.
        replace: Publish the reports even if those in `out` have more agents, other rules or
            another seed. Otherwise such reports go to `unpublished` within it.
        drop: The names of entries that are not to play.
        keep_settings: With False, no setting is taken from the tournament in `out`.
    """
    arguments = {name: value for name, value in locals().items() if value is not None}
    given = {name: arguments[name] for name in TournamentSettings.model_fields if name in arguments}
    folder = None if out is None else Path(out)
    stored = plan_in(folder) if folder and keep_settings else None
    plan = Plan.of(with_dropped(entries_from(agents), drop), given, players, stored)
    settings, local = plan.settings, LocalRunner(workers)
    runner = local if ray is None else RayRunner(ray)

    revisions = Revisions(is_kept=folder is not None)
    entrants, left_out = admit(plan.entries, settings.rules, settings.limits, revisions)
    if local.workers > 1 or ray:
        for entrant in entrants:
            entrant.check_copyable()
    if settings.against_field and entrants[0].name != plan.entries[0].name:
        raise InputError(f"{printable(left_out[0].name)}: {left_out[0].reason}")
    schedule = Schedule(settings, entrants)
    if plan.began_with_code is None:
        has_code = any(entrant.runs_own_code for entrant in entrants)
        plan = dataclasses.replace(plan, began_with_code=has_code)

    with open_store(folder) as store:
        entrants = revisions.stamped(entrants, store)
        if folder:
            by_name = {entrant.name: entrant for entrant in entrants}
            publisher = Publisher(folder, store, plan, by_name, replace)
            publisher.announce()

        def after_job(job: Job, played: list[Played]) -> None:
            if folder:
                add_transcripts(folder / TRANSCRIPTS_FILE, played, job.names)
            revisions.note_job(store, job.names)

        dealer = Dealer(store, settings, bool(plan.began_with_code))
        try:
            with progress_bar(schedule.matches, progress) as advance, runner.kept_open():
                scheduler = Scheduler(store, entrants, runner, advance, after_job)
                played = schedule.play(scheduler, dealer)
        finally:
            revisions.note_end(store, entrants)
        seed = SECRET if dealer.is_secret(entrants) else dealer.base_seed
        forfeits = scheduler.first_forfeits(played)
        if seed == SECRET:  # a position shows a deal that may yet be played again
            forfeits = [dataclasses.replace(forfeit, position={}) for forfeit in forfeits]
        result = standings(scheduler.active, played, settings.rules, seed, schedule.budget)
        retired = scheduler.retirements()
        result = dataclasses.replace(result, forfeits=forfeits, left_out=left_out, retired=retired)
        if folder:
            report = publisher.publish(result, played)
            result = dataclasses.replace(result, report=report, folder=folder)
    warn_of(summaries(result.agents, result.forfeits))
    warn_of(f"{one.name} is left out: {one.reason}" for one in result.left_out)
    warn_of(result.retired)
    return result


def extend_tournament(out: PathLike, agents: Agents = (), **changes: Any) -> TournamentResult:
    """Resume a tournament, with or without latecomers. Only what is missing is played.

    Its field is loaded again by name, so an agent that was an object must be given again.

    Args:
        agents: Latecomers, in any form that `tournament` takes.
        **changes: Any other argument of `tournament`. The stored settings stand unless they are
            given here. To replace an entry, name it in `drop`.
    """
    if (plan := plan_in(Path(out))) is None or not plan.entries:
        raise InputError(
            f"{printable(out)} does not say who is to play: run the command that starts it"
        )
    staying = with_dropped(plan.entries, changes.pop("drop", ()))
    entries = with_latecomers(staying, entries_from(agents, are_latecomers=True))
    return tournament(entries, out, **changes)
