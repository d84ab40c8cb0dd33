"""What a comparison needs of a run's folder."""

import csv
import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import rummy_agents
from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_env.errors import printable
from rummy_env.formats.runs import BEST_AGENT
from rummy_env.inputs import PathLike, error_context, parse_json, read_text
from rummy_train.config import TrainConfig
from rummy_train.config.per_device import for_device
from rummy_train.own_code import is_stand_in
from rummy_train.run.folder import RunFolder
from rummy_train.run.progress import PROGRESS
from rummy_train.run.result import final_scores

WINS, POINTS, EXPLOITABILITY = "win_rate", "points_per_deal", "exploitability"
_MAX_TABLE_BYTES = 256 << 20
_NOT_THE_METHOD = ("seed", "device", "threads")


class Measure(NamedTuple):
    name: str  # one of the three above
    opponent: str = ""


class Point(NamedTuple):
    decisions: int
    seconds: float
    value: float


@dataclass(frozen=True)
class StoredRun:
    path: Path
    config: TrainConfig
    settings: dict[str, Any]  # all that must be the same in the runs of a group, by dotted key
    changes: list[dict[str, str]]  # the rows of changes.csv
    stopped_early: bool
    steps: int
    best_steps: int
    best: dict[Measure, float]  # of the best agent, on fresh deals
    no_winner: float  # the share of those matches, against the baseline that had most
    curves: dict[Measure, list[Point]]  # of its snapshots


def read_run(path: PathLike) -> StoredRun:
    if not (Path(path, BEST_AGENT).is_file() and Path(path, "evaluations.csv").is_file()):
        raise InputError(
            f"{printable(path)} is not a run that has made an agent: resume it, or leave it out"
        )
    folder = RunFolder.existing(path)
    config = folder.config()
    with error_context(folder.path):
        try:
            return _read(folder, config)
        except InputError:
            raise
        except (LookupError, TypeError, ValueError, AttributeError):
            raise InputError(
                "result.json or a table is damaged: rummy train --resume writes them again"
            ) from None


def _read(folder: RunFolder, config: TrainConfig) -> StoredRun:
    judged, exact, progress, changes = (
        _rows(folder.path / name)
        for name in ("evaluations.csv", "exploitability.csv", PROGRESS, "changes.csv")
    )
    snapshots = {row["snapshot"]: int(row["steps"]) for row in judged}
    clock = np.array([(0, 0), *((row["steps"], row["seconds"]) for row in progress)], float).T
    result = _final_result(folder, config, last_snapshot=max(snapshots.values()))
    stopped_early = result is None
    result = result or _result_so_far(folder, config) | {"steps": clock[0, -1]}

    curves = defaultdict[Measure, list[Point]](list)
    figures = [
        (Measure(name, row["opponent"]), row)
        for row in judged
        for name in (WINS, POINTS)
        if row["opponent"] in config.evaluation.baselines
    ]
    for measure, row in (*figures, *((Measure(EXPLOITABILITY), row) for row in exact)):
        steps = int(row["steps"])
        curves[measure].append(
            Point(steps, float(np.interp(steps, *clock)), float(row[measure.name]))
        )

    against = result["against"]
    best = {
        Measure(name, one): float(against[one][name]) for one in against for name in (WINS, POINTS)
    }
    for row in exact:
        if row["snapshot"] == result["best"]:
            best[Measure(EXPLOITABILITY)] = float(row[EXPLOITABILITY])
    return StoredRun(
        folder.path,
        config,
        _method(folder, for_device(config, bool(result.get("on_gpu")))),
        [row for row in changes if row["setting"] not in _NOT_THE_METHOD],
        stopped_early,
        int(result["steps"]),
        snapshots.get(result["best"], int(result["steps"])),
        best,
        float(result.get("no_winner", 0)),
        dict(curves),
    )


def _rows(path: Path) -> list[dict[str, str]]:
    rows = csv.DictReader(read_text(path, _MAX_TABLE_BYTES).splitlines()) if path.exists() else ()
    return [row for row in rows if None not in row.values()]  # a kill may have torn the last


def _final_result(folder: RunFolder, config: TrainConfig, last_snapshot: int) -> Any:
    """None if there is none, or only that of a shorter run whose extension was interrupted."""
    if not (path := folder.path / "result.json").is_file():
        return None
    result = parse_json(read_text(path))
    steps, seconds = int(result["steps"]), result["seconds"]
    is_spent = steps >= config.steps if config.steps else seconds >= 60 * config.minutes
    return result if is_spent and last_snapshot <= steps else None


def _result_so_far(folder: RunFolder, config: TrainConfig) -> dict[str, Any]:
    """Its best agent is judged now, as it would have been at the end."""
    agent, baselines = Neural((folder.path / BEST_AGENT).read_bytes()), {}
    for seed, name in enumerate(config.evaluation.baselines):
        with suppress(InputError):  # its file may be gone
            baselines[name] = rummy_agents.load(name, seed)
    against, no_winner = final_scores(agent, baselines, config)
    kept = (file for file in folder.checkpoints.glob("*.onnx") if file.read_bytes() == agent.model)
    return {
        "best": next((file.stem for file in kept), ""),
        "against": {name: vars(one.of_agent(0, name)) for name, one in against.items()},
        "no_winner": no_winner,
        "on_gpu": (agent.card.training or {}).get("device") == "cuda",
    }


def _method(folder: RunFolder, config: TrainConfig) -> dict[str, Any]:
    settings = config.dotted() | {"rules": str(config.rules)}
    for key in _NOT_THE_METHOD:
        del settings[key]
    fingerprints = folder.fingerprints()
    for key, fingerprint in fingerprints.items():
        settings[key] = f"{settings.get(key, '')}#{fingerprint}"
    names = (config.env.shaping, config.network.kind, config.start_from, *config.opponents)
    if not fingerprints and any(map(is_stand_in, names)):
        warnings.warn(
            f"{printable(folder.path)} does not record which objects it was given, so it is a "
            "group of its own",
            stacklevel=6,
        )
        settings["run"] = str(folder.path)
    return settings
