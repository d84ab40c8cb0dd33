"""Who is entered in a tournament: from names, objects and folders to the entrants that load."""

import contextlib
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.entrants import MAX_ENTRANTS, Entrant, named_agents
from rummy_agents.arena.play.forfeits import LeftOut
from rummy_agents.arena.revisions import Revisions
from rummy_agents.bots import BUILT_IN
from rummy_agents.loading.entry_files import files_of
from rummy_agents.loading.equilibria import names_an_equilibrium
from rummy_agents.loading.folders import bot_in, is_run, items_in, why_left_out
from rummy_agents.loading.names import as_path
from rummy_agents.loading.programs import names_a_command
from rummy_agents.loading.recipes import UserCode
from rummy_agents.sandbox.limits import Limits
from rummy_env import InputError, Rules
from rummy_env.agent import Adapter
from rummy_env.errors import printable, unknown

Agents = Sequence[Any] | Mapping[str, Any] | str | os.PathLike[str]


@dataclass(frozen=True)
class Entry:
    name: str
    agent: Any  # a name or an object; None for an object that an earlier call was given
    folder: str  # at which the paths in its name begin
    own_folder: str = ""  # the folder that it was handed in as
    contest: str = ""  # the folder of which it is an item, unless it came late
    problem: str = ""  # why this item of a contest's folder is no entry
    is_dropped: bool = False
    may_fail: bool = False  # if it does not load, the others play without it

    def bot(self) -> Any:
        """A folder is looked into afresh, since its owner may have renamed a file."""
        if self.own_folder and Path(self.folder, self.agent) == Path(self.own_folder):
            return f"{self.agent}/{bot_in(Path(self.own_folder))}"
        return self.agent

    @cached_property
    def source(self) -> str:
        """The same for two names of one agent."""
        if not isinstance(self.agent, str):
            return f"<{self.name}>"
        if _is_built_in(self.agent):
            return self.agent.lower()
        if names_a_command(self.agent):
            return f"{self.agent} in {self.folder}"
        bot = self.agent
        with contextlib.suppress(InputError):
            bot = self.bot()
        return os.path.normpath(Path(self.folder, as_path(bot)))

    def to_dict(self) -> dict[str, Any]:
        agent = self.agent if isinstance(self.agent, str) else None
        kept = ("name", "folder", "own_folder", "contest", "problem", "is_dropped")
        return {"agent": agent} | {name: getattr(self, name) for name in kept}

    def belongs_to(self, item: str) -> bool:
        """Whether it has that name, or lies in the folder, zip or file of that name."""
        return self.name == item or self.name.startswith((f"{item.rstrip('/')}/", f"{item}:"))


def is_folder_of_entries(agent: Any) -> bool:
    if not isinstance(agent, str | os.PathLike) or (isinstance(agent, str) and _is_built_in(agent)):
        return False
    folder = as_path(agent)
    return bool(os.fspath(agent)) and os.path.isdir(folder) and not is_run(folder)  # noqa: PTH112


def is_checkpoints(folder: Any) -> bool:
    return Path(folder).name == "checkpoints"


def entries_from(agents: Agents, are_latecomers: bool = False) -> list[Entry]:
    """Each folder of bots, and a run's `checkpoints`, stands for all that is in it.

    The entries of a contest's only folder leave its name off theirs. Latecomers never do.
    """
    given = named_agents([agents] if is_folder_of_entries(agents) else agents)  # type: ignore[arg-type]
    folders = [agent for agent, name in given if not name and is_folder_of_entries(agent)]
    here, entries = str(Path.cwd()), list[Entry]()
    for agent, name in given:
        if isinstance(agent, Entry):
            entries.append(agent)
        elif not isinstance(agent, str | os.PathLike):
            entries.append(Entry(name or Adapter(agent).name, agent, here))
        elif not name and agent in folders:
            is_alone = len(folders) == 1 and not are_latecomers
            entries += _entries_in(as_path(agent), is_alone, are_latecomers)
        else:
            text = agent.strip() if isinstance(agent, str) else _as_name(os.fsdecode(agent))
            entries.append(Entry(name or text, text, here))
    return entries


def _entries_in(folder: Path, is_alone: bool, are_latecomers: bool) -> Iterator[Entry]:
    if is_checkpoints(folder):  # part of a run, so no code in it is ever run
        if not (files := sorted(map(str, folder.glob("*.onnx")))):
            raise InputError(f"{printable(folder)}: there are no checkpoints in it yet")
        yield from (Entry(file, file, str(Path.cwd())) for file in files)
        return
    problems = {item.name: why_left_out(item) for item in items_in(folder)}
    if all(problems.values()):
        reasons = "".join(f"; {printable(name)}: {why}" for name, why in [*problems.items()][:3])
        raise InputError(
            f"{printable(folder)}: this folder has no best.onnx, and no bots: .py, .js, .onnx or "
            f".exec files{reasons}"
        )
    start = str(folder.absolute() if is_alone else Path.cwd())
    contest = "" if are_latecomers else str(folder.resolve())
    for item, problem in problems.items():
        name, path = _as_name(item) if is_alone else str(folder / item), folder.absolute() / item
        own_folder = str(path) if path.is_dir() else ""
        yield Entry(name, name, start, own_folder, contest, problem, may_fail=True)


def _as_name(path: str) -> str:
    """A path never means a built-in agent, a command or an equilibrium."""
    is_ambiguous = _is_built_in(path) or names_a_command(path) or names_an_equilibrium(path)
    return f"./{path}" if is_ambiguous else path


def _is_built_in(name: str) -> bool:
    return name.partition(":")[0].strip().lower() in BUILT_IN


def with_dropped(entries: Sequence[Entry], items: Sequence[str]) -> list[Entry]:
    """Those that the items name stay in the list, so that reports can say why they do not play."""
    if isinstance(items, str):
        raise InputError("drop must be a list of names, such as ['ada.py']")
    entries = list(entries)
    problem = "the organiser has taken it out"
    for item in items:
        if not (places := [at for at, entry in enumerate(entries) if entry.belongs_to(item)]):
            raise unknown("entry", item, [entry.name for entry in entries])
        for at in places:
            entries[at] = replace(entries[at], problem=problem, is_dropped=True, may_fail=True)
    return entries


def with_latecomers(stored: Sequence[Entry], latecomers: Sequence[Entry]) -> list[Entry]:
    """An entry that plays already stays as it is. One that does not gives way to its namesake."""
    entries = list(stored)
    for late in latecomers:
        same = next((one for one in entries if one.source == late.source), None)
        if same is None:
            entries = [one for one in entries if not (one.problem and one.name == late.name)]
            entries.append(late)
        elif same.agent is None:  # an object, which must be given again
            entries[entries.index(same)] = late
        elif same.problem:
            renewed = replace(same, problem=late.problem, is_dropped=late.is_dropped)
            entries[entries.index(same)] = renewed
    return entries


def admit(
    entries: Sequence[Entry], rules: Rules, limits: Limits, revisions: Revisions
) -> tuple[list[Entrant], list[LeftOut]]:
    """Load every entry. Those that had to load and did not are named together in one error."""
    if (count := sum(not entry.problem for entry in entries)) > MAX_ENTRANTS:
        raise InputError(f"{count:,} agents are over the limit of {MAX_ENTRANTS:,}")
    if twice := [name for name, times in Counter(e.name for e in entries).items() if times > 1]:
        raise InputError(
            f"{printable(twice[0])} is entered twice: give each agent its own name, or --drop the "
            "earlier one"
        )
    found, failures = dict[str, Entrant](), dict[str, str]()
    for entry in entries:  # all are looked at before any runs, and so before any writes a file
        try:
            found[entry.name] = entrant = _entrant_of(entry)
            if isinstance(entrant.recipe, UserCode):
                list_files = partial(files_of, entrant.recipe, entry.own_folder)
                revisions.look_at(entry.name, list_files)
        except InputError as error:
            failures[entry.name] = str(error)
    for name, entrant in found.items():
        try:
            entrant.check(rules, limits)
        except InputError as error:
            failures[name] = str(error)
    entrants = [entrant for name, entrant in found.items() if name not in failures]
    failed = [entry for entry in entries if entry.name in failures]
    if errors := [failures[entry.name] for entry in failed if not entry.may_fail]:
        raise InputError("; ".join(errors))
    left_out = [
        LeftOut(entry.name, failures[entry.name].removeprefix(f"{printable(entry.agent)}: "))
        for entry in failed
    ]
    if len(entrants) < 2:
        reasons = "".join(f"; {printable(one.name)}: {one.reason}" for one in left_out)
        ending = f" that load{reasons}" if reasons else ""
        raise InputError(f"a tournament needs at least two agents{ending}")
    return entrants, left_out


def _entrant_of(entry: Entry) -> Entrant:
    if entry.problem:
        raise InputError(entry.problem)
    if entry.agent is None:
        raise InputError("it was given as an object: give it again, from Python")
    return Entrant.of(entry.bot(), entry.name, entry.folder)
