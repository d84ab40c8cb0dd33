"""Who is entered in a tournament: from names, objects and folders to the entrants that load."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.entrants import MAX_ENTRANTS, Entrant, named_agents
from rummy_agents.arena.play.forfeits import LeftOut
from rummy_agents.loading.folders import bots_in, is_run
from rummy_agents.loading.names import BUILT_IN
from rummy_agents.loading.programs import names_a_command
from rummy_agents.processes.limits import Limits
from rummy_env import InputError, Rules
from rummy_env.agent import Adapter
from rummy_env.errors import printable

Agents = Sequence[Any] | Mapping[str, Any] | str | os.PathLike[str]


@dataclass(frozen=True)
class Entry:
    name: str
    agent: Any  # a name or an object; None for an object that an earlier call was given
    folder: str  # at which the paths in its name begin
    may_fail: bool = False  # if it does not load, the others play without it

    @property
    def source(self) -> str:
        """The same for two names of one agent."""
        if not isinstance(self.agent, str):
            return f"<{self.name}>"
        if _is_built_in(self.agent):
            return self.agent.lower()
        if names_a_command(self.agent):
            return f"{self.agent} in {self.folder}"
        return os.path.normpath(Path(self.folder, os.path.expanduser(self.agent)))  # noqa: PTH111

    def to_dict(self) -> dict[str, Any]:
        agent = self.agent if isinstance(self.agent, str) else None
        return {"name": self.name, "agent": agent, "folder": self.folder}


def is_folder_of_entries(agent: Any) -> bool:
    if not isinstance(agent, str | os.PathLike) or (isinstance(agent, str) and _is_built_in(agent)):
        return False
    folder = _as_path(agent)
    return bool(os.fspath(agent)) and os.path.isdir(folder) and not is_run(folder)  # noqa: PTH112


def is_checkpoints(folder: Any) -> bool:
    return Path(folder).name == "checkpoints"


def entries_from(agents: Agents) -> list[Entry]:
    """Each folder of bots, and a run's `checkpoints`, stands for all that is in it."""
    given = named_agents([agents] if is_folder_of_entries(agents) else agents)  # type: ignore[arg-type]
    folders = [agent for agent, name in given if not name and is_folder_of_entries(agent)]
    here, entries = str(Path.cwd()), list[Entry]()
    for agent, name in given:
        if isinstance(agent, Entry):
            entries.append(agent)
        elif not isinstance(agent, str | os.PathLike):
            entries.append(Entry(name or Adapter(agent).name, agent, here))
        elif not name and agent in folders:
            entries += _entries_in(_as_path(agent), is_alone=len(folders) == 1)
        else:
            text = agent.strip() if isinstance(agent, str) else _as_name(os.fsdecode(agent))
            entries.append(Entry(name or text, text, here))
    return entries


def _entries_in(folder: Path, is_alone: bool) -> Iterator[Entry]:
    if is_checkpoints(folder):  # part of a run, so no code in it is ever run
        if not (files := sorted(map(str, folder.glob("*.onnx")))):
            raise InputError(f"{printable(folder)}: there are no checkpoints in it yet")
        yield from (Entry(file, file, str(Path.cwd())) for file in files)
        return
    if not (bots := bots_in(folder)):
        raise InputError(
            f"{printable(folder)}: this folder has no best.onnx, and no bots: .py, .js, .onnx or "
            ".exec files"
        )
    for bot in bots:
        name = _as_name(bot) if is_alone else str(folder / bot)
        yield Entry(name, name, str(folder.absolute() if is_alone else Path.cwd()), may_fail=True)


def _as_path(agent: Any) -> Path:
    return Path(os.path.expanduser(os.fsdecode(agent)))  # noqa: PTH111 - never raises


def _as_name(path: str) -> str:
    """A path never means a built-in agent or a command."""
    return f"./{path}" if _is_built_in(path) or names_a_command(path) else path


def _is_built_in(name: str) -> bool:
    return name.partition(":")[0].strip().lower() in BUILT_IN


def admit(
    entries: Sequence[Entry], rules: Rules, limits: Limits
) -> tuple[list[Entrant], list[LeftOut]]:
    """Load every entry. Those that had to load and did not are named together in one error."""
    if len(entries) > MAX_ENTRANTS:
        raise InputError(f"{len(entries):,} agents are over the limit of {MAX_ENTRANTS:,}")
    if twice := [name for name, times in Counter(e.name for e in entries).items() if times > 1]:
        raise InputError(f"{printable(twice[0])} is entered twice: give each agent its own name")
    entrants, left_out, errors = [], [], []
    for entry in entries:
        try:
            if entry.agent is None:
                raise InputError("it was given as an object: give it again, from Python")
            entrant = Entrant.of(entry.agent, entry.name, entry.folder)
            entrant.check(rules, limits)
            entrants.append(entrant)
        except InputError as error:
            reason = str(error).removeprefix(f"{printable(entry.agent)}: ")
            left_out.append(LeftOut(entry.name, reason))
            errors += [str(error)] * (not entry.may_fail)
    if errors:
        raise InputError("; ".join(errors))
    if len(entrants) < 2:
        reasons = "".join(f"; {printable(one.name)}: {one.reason}" for one in left_out)
        raise InputError(
            f"a tournament needs at least two agents{' that load' * bool(reasons)}{reasons}"
        )
    return entrants, left_out
