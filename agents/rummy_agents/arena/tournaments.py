"""Tournaments: many line-ups, kept in a store, so that nothing is ever played twice."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rummy_agents.arena.field import Agents, admit, entries_from
from rummy_agents.arena.matches import MAX_MATCHES, MAX_WORKERS
from rummy_agents.arena.play.forfeits import record_of, warn_of_absences, warn_of_forfeits
from rummy_agents.arena.play.jobs import LocalRunner, Runner
from rummy_agents.arena.play.progress import progress_bar
from rummy_agents.arena.play.ray_runner import RayRunner
from rummy_agents.arena.play.store import open_store
from rummy_agents.arena.publishing import publish, published_in, with_latecomers
from rummy_agents.arena.scheduling.conductor import Conductor
from rummy_agents.arena.scheduling.schedule import (
    MAX_LINEUPS,
    Results,
    is_beyond_a_round_robin,
    lineups,
    play_all,
    spend,
)
from rummy_agents.arena.statistics.results import SECRET, TournamentResult
from rummy_agents.arena.statistics.standings import standings
from rummy_agents.processes.limits import MEMORY, SECONDS_PER_MOVE, Limits
from rummy_env import InputError, Record, Rules
from rummy_env.errors import printable, quoted
from rummy_env.game.rules import RulesLike
from rummy_env.inputs.files import PathLike
from rummy_env.inputs.validate import MAX_SEED, integer

ANCHOR = "greedy"
RETIRE_AFTER = 5


def tournament(
    agents: Agents,
    out: PathLike | None = None,
    *,
    matches: int = 200,
    rules: RulesLike = "classic",
    players: int | None = None,
    seed: int | str = 0,
    against_field: bool = False,
    budget: int | None = None,
    workers: int = 1,
    ray: str | None = None,
    seconds_per_move: float = SECONDS_PER_MOVE,
    seconds_per_match: float | None = None,
    memory: int = MEMORY,
    retire_after: int = RETIRE_AFTER,
    replace: bool = False,
    progress: bool = False,
) -> TournamentResult:
    """A round robin, or the first agent against each of the others; `matches` at each table.

    A folder among the `agents` enters every bot in it that loads. With a `budget`, that many
    matches in all go to the tables that tell most about the ranking. `seed` may be `"secret"`.

    With `out`, results and reports go into that folder, and what it holds already is not replayed.
    Its reports lose an agent only with `replace`. With `ray`, the address of a Ray cluster, the
    jobs run there instead of in `workers`.
    """
    entries = entries_from(agents)
    rules, seed = Rules.load(rules, players), checked_seed_or_secret("seed", seed)
    matches = integer("matches", matches, 1, MAX_MATCHES)
    limits = Limits(seconds_per_move, seconds_per_match, memory, retire_after)
    budget = None if budget is None else integer("budget", budget, 1, MAX_MATCHES)
    settings = {"matches": matches, "rules": rules.to_dict(), "seed": seed, "budget": budget}
    settings |= {"against_field": bool(against_field), **dataclasses.asdict(limits)}
    workers = integer("workers", workers, 1, MAX_WORKERS)
    runner: Runner = LocalRunner(workers) if ray is None else RayRunner(ray)
    entrants, left_out = admit(entries, rules, limits)
    if against_field and entrants[0].name != entries[0].name:
        raise InputError(f"{printable(left_out[0].name)}: {left_out[0].reason}")
    budget = _budget(budget, len(entrants), rules.sides, matches, against_field)
    tables = 1 if budget else len(lineups(list(range(len(entrants))), rules.sides, against_field))
    blocks = -(-integer("matches", budget or matches, 1, MAX_MATCHES // tables) // rules.sides)

    with open_store(None if out is None else Path(out)) as store:
        deals = store.secret_seed() if isinstance(seed, str) else seed
        with progress_bar(tables * blocks * rules.sides, progress) as advance, runner.kept_open():
            conductor = Conductor(store, entrants, rules, deals, limits, runner, advance)
            played = (
                spend(conductor, blocks) if budget else play_all(conductor, blocks, against_field)
            )
        result = dataclasses.replace(_result(conductor, played, seed, budget), left_out=left_out)
        if out is not None:
            page = publish(Path(out), store, result, entries, settings, replace)
            result = dataclasses.replace(result, report=page)
    for agent in result.agents:
        warn_of_forfeits(agent.name, agent.forfeits, result.forfeits)
    warn_of_absences(result.left_out, result.retired)
    return result


def extend_tournament(out: PathLike, agents: Agents = (), **changes: Any) -> TournamentResult:
    """Enter more `agents` into the tournament in `out`. Only the new tables are played.

    Its field is loaded again by name, and its settings stand unless `changes` gives others.
    """
    with open_store(Path(out), create=False) as store:
        if (published := published_in(Path(out), store)) is None:
            raise InputError(
                f"{printable(out)} has no finished tournament to add to: play it first"
            )
    entries = with_latecomers(published.entries, entries_from(agents))
    settings = dict(published.settings)
    if settings.get("budget"):  # a latecomer brings a share with it
        share = settings["budget"] * len(entries) // len(published.entries)
        settings["budget"] = min(share, MAX_MATCHES)
    return tournament(entries, out, **settings | changes)


def checked_seed_or_secret(name: str, seed: Any) -> int | str:
    if not isinstance(seed, str):
        return integer(name, seed, 0, MAX_SEED)
    if seed.strip().lower() != SECRET:
        raise InputError(f"{name} must be a whole number or {SECRET}, not {quoted(seed)}")
    return SECRET


def _budget(
    budget: int | None, entrants: int, sides: int, matches: int, against_field: bool
) -> int | None:
    """The budget given; or for a field beyond a round robin, what the largest would cost."""
    least = 2 * entrants * sides
    if budget is None:
        is_large = not against_field and is_beyond_a_round_robin(entrants, sides)
        return min(max(matches * MAX_LINEUPS, least), MAX_MATCHES) if is_large else None
    if against_field:
        raise InputError("a budget chooses its own tables: drop it, or drop against_field")
    if entrants < sides:
        raise InputError(f"a budget needs an agent for each of the {sides} places at a table")
    return integer(f"the budget for {entrants:,} agents", budget, least, MAX_MATCHES)


def _result(
    conductor: Conductor, played: Results, seed: int | str, budget: int | None
) -> TournamentResult:
    places = {entrant: place for place, entrant in enumerate(conductor.active)}
    entrants = [conductor.entrants[n] for n in places]
    anchor = next((n for n, entrant in enumerate(entrants) if entrant.kind == ANCHOR), None)
    tables = [([places[n] for n in one.table], scores) for one, scores in played.items()]
    forfeits = conductor.first_forfeits(played)
    if seed == SECRET:  # a position shows a deal that a latecomer will play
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
