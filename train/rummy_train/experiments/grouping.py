"""Which runs belong together, and what to call them."""

import itertools
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.inputs import PathLike
from rummy_train.config.stages import differences
from rummy_train.experiments.stored_runs import StoredRun, read_run

Named = Mapping[str, Sequence[PathLike]]
Runs = Named | Sequence[PathLike | Named]
MAX_RUNS = 200
_LONGEST_LABEL = 40
# Two runs have made a change at the same time if they are within either of these.
_APART, _SECONDS_APART = 0.02, 2
_TELLING_FIRST = ("rules", "learner.kind", "network.kind", "start_from")


def groups_of(runs: Runs) -> dict[str, list[StoredRun]]:
    """Those that are named, and then the rest: runs that differ only in their seed are a group."""
    named, loose = _paths_in(runs)
    groups = {name: _read_each_once(paths) for name, paths in named.items()}
    alike: list[list[StoredRun]] = []
    for run in _read_each_once(loose):
        if group := next((group for group in alike if _are_alike(run, group[0])), None):
            group.append(run)
        else:
            alike.append([run])
    for label, group in zip(_labels([group[0] for group in alike]), alike, strict=True):
        groups[label if label not in groups else f"{label} ({len(groups) + 1})"] = group
    for name, group in groups.items():
        _check(name, group)
    return groups


def _paths_in(runs: Runs) -> tuple[dict[str, list[PathLike]], list[PathLike]]:
    named, loose = dict[str, list[PathLike]](), list[PathLike]()
    items: Any = () if isinstance(runs, str | os.PathLike) else runs
    for item in [runs] if isinstance(runs, Mapping) else items:
        if not isinstance(item, Mapping):
            loose.append(item)
            continue
        for name, paths in item.items():
            given = [paths] if isinstance(paths, str | os.PathLike) else paths
            named.setdefault(str(name), []).extend(given)
    if not all(named.values()) or not 1 <= len(loose) + sum(map(len, named.values())) <= MAX_RUNS:
        raise InputError(f"give a list of 1 to {MAX_RUNS} runs' folders, or a list for each name")
    return named, loose


def _read_each_once(paths: Sequence[PathLike]) -> list[StoredRun]:
    return list(map(read_run, {Path(path).resolve(): path for path in paths}.values()))


def _check(name: str, group: list[StoredRun]) -> None:
    differing = {key for run in group for key in differences(group[0].settings, run.settings)}
    if "rules" in differing:
        raise InputError(f"{printable(name)}: its runs have different rules: name them apart")
    if differing:
        keys = ", ".join(sorted(differing))
        warnings.warn(f"{printable(name)}: its runs differ in {printable(keys)}", stacklevel=4)
    elif len({run.config.seed for run in group}) < len(group):
        message = "runs share a seed, so the intervals may be too narrow"
        warnings.warn(f"{printable(name)}: {message}", stacklevel=4)


def _are_alike(one: StoredRun, other: StoredRun) -> bool:
    """A run that was changed on the way is another method than its last settings."""
    is_timed = not one.config.steps or any("after_minutes" in stage for stage in one.config.stages)
    clock, slack = ("seconds", _SECONDS_APART) if is_timed else ("steps", 0)

    def is_same_change(ours: dict[str, str], theirs: dict[str, str]) -> bool:
        moments = float(ours[clock]), float(theirs[clock])
        is_close = math.isclose(*moments, rel_tol=_APART, abs_tol=slack)
        is_together = is_close or ours["steps"] == theirs["steps"]
        return is_together and all(ours[key] == theirs[key] for key in ("setting", "old"))

    return (
        one.settings == other.settings
        and (len(one.changes) == len(other.changes) or one.stopped_early or other.stopped_early)
        and all(map(is_same_change, one.changes, other.changes))
    )


def _labels(runs: list[StoredRun]) -> list[str]:
    """Each has only the settings that it takes to tell it from the others, or else its folder."""
    settings = [run.settings | {"changed": _changes_of(run)} for run in runs]
    keys = dict.fromkeys((*_TELLING_FIRST, *itertools.chain(*settings)))
    columns = {key: _texts([one.get(key, "") for one in settings]) for key in keys}
    labels = []
    for own, run in enumerate(runs):
        parts, lookalikes = [], set(range(len(runs)))
        for key, texts in columns.items():
            if (same := {at for at in lookalikes if texts[at] == texts[own]}) != lookalikes:
                parts.append(f"{key.removesuffix('.kind')}={texts[own]}")
                lookalikes = same
        label = ", ".join(parts)
        labels.append(label if 0 < len(label) <= _LONGEST_LABEL else _folder_name(run))
    return labels


def _changes_of(run: StoredRun) -> str:
    return "; ".join("{setting} from {old} at {steps}".format_map(row) for row in run.changes)


def _texts(values: list[Any]) -> list[str]:
    """A path is cut down to its last part, and a digest left off, unless two would look alike."""
    whole = [str(value) or "none" for value in values]
    names = [Path(text).name for text in whole]
    for texts in ([name.partition("#")[0].rpartition(".py:")[2] for name in names], names):
        if len(set(texts)) == len(set(whole)):
            return texts
    return whole


def _folder_name(run: StoredRun) -> str:
    name = run.path.resolve().name
    return name.removesuffix(f"-{run.config.seed}")[-_LONGEST_LABEL:] or name
