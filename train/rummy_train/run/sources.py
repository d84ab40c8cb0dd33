"""The user's own source files that a run depends on, of which its folder keeps a copy."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rummy_agents import agent_contents, kind_of
from rummy_env import InputError
from rummy_train.config import TrainConfig
from rummy_train.league.roster import code_in, named_in
from rummy_train.own_code import is_installed
from rummy_train.start_from import names_records


def own_sources(config: TrainConfig, callbacks: Sequence[Any]) -> Iterator[tuple[str, bytes]]:
    """The name and the contents of each file."""
    agents = [config.start_from, *(one for named in named_in(config).values() for one in named)]
    wrapped = [getattr(one, "callback", None) for one in callbacks]
    for given in (*code_in(config).values(), *agents, *callbacks, *wrapped):
        name = given if isinstance(given, str) else _file_of(given)
        if name and not names_records(name):
            with suppress(InputError):  # what a resumed run began from may be gone
                yield from _files_behind(name)


def _file_of(thing: Any) -> str | None:
    defined = thing if inspect.isroutine(thing) or inspect.isclass(thing) else type(thing)
    with suppress(TypeError, OSError):  # a notebook has no file
        return None if is_installed(defined.__module__) else inspect.getsourcefile(defined)
    return None


def _files_behind(name: str) -> Iterator[tuple[str, bytes]]:
    if kind_of(name) in ("python", "program") and (contents := agent_contents(name)):
        own, neighbours = contents
        if own:
            stem, suffix, _ = name.lower().rpartition(".py")
            yield Path(name[: len(stem + suffix)]).name or "bot.py", own
        yield from neighbours.items()
