"""The files of a run. At every instant they hold a complete checkpoint to resume from."""

import dataclasses
import hashlib
import io
import itertools
import json
import time
import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import tomli_w

from rummy_agents.networks import Neural
from rummy_env import InputError
from rummy_env.errors import printable, shell_word
from rummy_env.formats import runs
from rummy_env.inputs import (
    PathLike,
    error_context,
    parse_json,
    read_text,
    read_toml,
    write_atomically,
)
from rummy_train.config import TrainConfig
from rummy_train.config.per_device import for_device
from rummy_train.config.stages import dotted, fixed_differences
from rummy_train.failures import WriteFailure, is_out_of_memory, writing
from rummy_train.league.population import Population
from rummy_train.run.progress import updates_after
from rummy_train.run.result import RunResult
from rummy_train.run.state import RunState, as_text

RUNS = Path("runs")
CHECKPOINT_SECONDS = 10
_POPULATION = "ladder"  # its key in stored checkpoints
_PLAIN_STATE = (
    *("steps", "seconds", "env_seconds", "imitates", "imitated", "schedule", "started_from"),
    *("settings", "changes", "unwritten_progress", "judging_seconds", "last_judging", "is_on_gpu"),
)


class RunFolder:
    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        self.checkpoints = self.path / "checkpoints"
        self._state = self.checkpoints / "state.pt"
        self._config = self.path / "config.toml"
        self._marker = self.path / "run.json"
        self._best = self.path / runs.BEST_AGENT
        self._fingerprints = self.path / "fingerprints.json"

    @classmethod
    def create(
        cls, out: PathLike | None, config: TrainConfig, given: dict[str, Any] | None
    ) -> "RunFolder":
        """A new run in `out`, which must be new or empty; by default, a dated folder in runs/."""
        _toml_of(config)  # refuses what cannot be stored
        path = cls._dated_folder() if out is None else Path(out)
        folder = cls(path)
        with error_context(path):
            if folder._marker.exists():
                raise InputError("a run is there already: add --resume, or choose another --out")
            if path.exists() and (not path.is_dir() or any(path.iterdir())):
                raise InputError("this is not an empty folder: choose another --out")
            folder.checkpoints.mkdir(parents=True)  # fails for the second of two at once
        try:
            folder.write_config(config, given)
        except WriteFailure as error:
            # Half a run could be neither resumed nor started again.
            folder._config.unlink(missing_ok=True)
            folder.checkpoints.rmdir()
            raise InputError(f"{error}: make room, or choose another --out") from None
        return folder

    @staticmethod
    def _dated_folder() -> Path:
        stamp = time.strftime("%Y%m%d-%H%M%S")
        for attempt in itertools.count(1):
            path = RUNS / (stamp if attempt == 1 else f"{stamp}-{attempt}")
            with error_context(path), suppress(FileExistsError):
                path.mkdir(parents=True)
                break
        return path

    @classmethod
    def existing(cls, out: PathLike | None) -> "RunFolder":
        """The run in `out`; by default, the one in runs/ that was last written to."""
        if out is None:
            found = [marker.parent for marker in RUNS.glob("*/run.json")]
            if not found:
                raise InputError(f"no run to resume in {RUNS}/: name its folder with --out")
            out = max(found, key=lambda run: run.stat().st_mtime)
        folder = cls(out)
        if not folder._marker.is_file():
            raise InputError(
                f"{printable(out)}: no run to resume there; drop --resume to start one"
            )
        marker = _read_json(folder._marker)
        with error_context(folder._marker):
            runs.check_marker(marker)
        return folder

    def locked(self) -> AbstractContextManager[Any]:
        from filelock import FileLock, Timeout

        path = self.path / ".lock"
        with writing(path), suppress(Timeout):
            try:
                return FileLock(path).acquire(timeout=0)
            except NotImplementedError:
                message = "this file system has no locks: take care not to train it twice at once"
                warnings.warn(f"{printable(self.path)}: {message}", stacklevel=2)
                return nullcontext()
        raise InputError(f"{printable(self.path)}: another process is training it")

    def config(self) -> TrainConfig:
        with error_context(self._config):
            table = read_toml(self._config)
            config = TrainConfig(**runs.stored_settings(table))
            if lacking := runs.lacking_settings(list(dotted(config.to_dict())), dotted(table)):
                raise InputError(
                    f"it lacks {lacking[0]}, so it may have been cut short: put back a copy of it, "
                    "or write that setting in"
                )
        return config

    def given(self) -> dict[str, Any] | None:
        """The config that the run was last given, before any flags. Older runs do not say."""
        return _read_json(self._marker).get("given")

    def write_config(self, config: TrainConfig, given: dict[str, Any] | None) -> None:
        """This brings a run of an earlier version up to date."""
        _write(self._config, _toml_of(config))
        _write_json(self._marker, runs.MARKER | {"given": given})

    def write_result(self, result: RunResult, is_on_gpu: bool) -> None:
        plain = dataclasses.asdict(result)
        scores, paces = plain["scores"], plain["paces"]
        summary = {
            "steps": result.steps,
            "seconds": result.seconds,
            "on_gpu": is_on_gpu,
            "best": next(iter(result.scores.values())).name,
            "against": {name: scores[name] | {"pace": paces[name]} for name in scores},
            "self_play": plain["self_play"],
            "exploitability": result.exploitability,
            "no_winner": result.no_winner,
        }
        _write_json(self.path / "result.json", summary)

    def fingerprints(self) -> dict[str, str]:
        """By setting, for the objects and files that the run was given. Older runs have none."""
        if not self._fingerprints.exists():
            return {}
        found = _read_json(self._fingerprints)
        if not isinstance(found, dict) or not all(isinstance(v, str) for v in found.values()):
            raise InputError(f"{printable(self._fingerprints)}: the file is damaged: delete it")
        return found

    def add_fingerprints(self, given: Mapping[str, str]) -> None:
        """A run that is resumed with other code has been trained with both."""
        known = self.fingerprints() if self.has_checkpoint() else {}
        if self.has_checkpoint() and not known:  # what it began with cannot be told now
            return
        for setting, fingerprint in given.items():
            if setting not in known:
                known[setting] = fingerprint
            elif fingerprint not in known[setting]:
                known[setting] += f"+{fingerprint}"
        if known:
            _write_json(self._fingerprints, known)

    def keep_sources(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Another file of the same name, such as an edit before resuming, is kept beside it."""
        for name, contents in files:
            path = self.path / "source" / name
            if path.exists() and path.read_bytes() != contents:
                path = path.with_stem(f"{path.stem}.{hashlib.sha256(contents).hexdigest()[:8]}")
            with writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            _write(path, contents)

    def save(self, state: RunState) -> None:
        """Write a checkpoint. The state goes after the files it names and before any is deleted."""
        import torch

        population = state.population
        with writing(self.checkpoints):
            self.checkpoints.mkdir(exist_ok=True)  # a copy of the run may have left it out if empty
        for name, model in population.pool.items():
            if not self._model(name).is_file() or self._model(name).read_bytes() != model:
                _write(self._model(name), model)
        stored = {name: getattr(state, name) for name in _PLAIN_STATE}
        stored[_POPULATION] = vars(population) | {"pool": list(population.pool)}
        torch.save(stored | state.weights, data := io.BytesIO())
        _write(self._state, data.getvalue())
        if population.best:
            _write(self._best, population.best_model)
        for file in self.checkpoints.glob("*.onnx"):
            if file.name.startswith(("step-", "exploiter-")) and file.stem not in population.pool:
                with writing(file):
                    file.unlink()

    def has_checkpoint(self) -> bool:
        return self._state.exists()

    def refuse_lost_checkpoint(self) -> None:
        """Only a run that died before its first checkpoint may start again from nothing."""
        if self.has_checkpoint():
            return
        # The first update after CHECKPOINT_SECONDS is logged, and then saved.
        is_under_way = updates_after(self.path, CHECKPOINT_SECONDS) > 1
        has_results = any((self.path / name).exists() for name in ("result.json", "ratings.csv"))
        if self._agent_files() or has_results or is_under_way:
            raise self._unusable(self._state, "is missing, and starting again would erase the run")

    def load(self, config: TrainConfig) -> RunState:
        """The last checkpoint, to go on from under that config."""
        import torch

        settings = for_device(self.config(), is_gpu=False).dotted()
        try:
            stored = torch.load(self._state, "cpu", weights_only=True)
            stored = runs.stored_checkpoint(stored, settings)
            plain = {name: stored.pop(name) for name in _PLAIN_STATE}
            population = Population(**stored.pop(_POPULATION))
        except Exception as error:  # torch raises all sorts on a damaged file
            if is_out_of_memory(error):
                raise
            raise self._unusable(self._state, "is damaged") from None
        population.pool = {name: self._snapshot(self._model(name)) for name in population.pool}
        before, now = plain["settings"], for_device(config, plain["is_on_gpu"]).dotted()
        if population.best:  # an old checkpoint holds no settings, but its agents know their rules
            before = before | {"rules": Neural(population.best_model).card.rules[0].to_dict()}
        for key in fixed_differences(before, now):
            raise InputError(
                f"{printable(self._config)}: {key} has been changed, and cannot change within a "
                f"run: set it back to {printable(as_text(before.get(key)))}, or start a new run"
            )
        return RunState(config, population=population, weights=stored, **plain)

    def _snapshot(self, file: Path) -> bytes:
        if not file.exists():
            raise self._unusable(file, "is missing")
        with error_context(file):
            model = file.read_bytes()
        if not _plays(model):
            raise self._unusable(file, "is damaged")
        return model

    def _agent_files(self) -> list[Path]:
        """The best first, and then the newest."""
        snapshots = sorted(self.checkpoints.glob("step-*.onnx"), reverse=True)
        return [file for file in (self._best, *snapshots) if file.is_file()]

    def _unusable(self, file: Path, fault: str) -> InputError:
        command = f"rummy train {shell_word(self._config)}"
        agent = next((one for one in self._agent_files() if _plays(one.read_bytes())), None)
        if agent:
            way_on = f"go on from the best agent in a new run: {command} --start-from"
            way_on += f" {shell_word(agent)}"
        else:
            way_on = f"start a new run: {command}"
        return InputError(f"{printable(file)} {fault}. Put back a copy of that file, or {way_on}")

    def _model(self, name: str) -> Path:
        return self.checkpoints / f"{name}.onnx"


def _plays(model: bytes) -> bool:
    try:
        Neural(model)
    except InputError as error:
        if is_out_of_memory(error):
            raise
        return False
    return True


def _write(path: Path, data: bytes) -> None:
    with writing(path):
        write_atomically(path, data)


def _read_json(path: Path) -> Any:
    with error_context(path):
        return parse_json(read_text(path))


def _write_json(path: Path, data: Any) -> None:
    _write(path, json.dumps(data, indent=2).encode() + b"\n")


def _toml_of(config: TrainConfig) -> bytes:
    settings = config.to_dict()
    settings["league"] = settings.pop("league")  # last, so that any cut loses a setting
    try:
        text = tomli_w.dumps(settings)
    except TypeError as error:
        raise InputError(
            f"a config cannot hold this argument ({error}): set it in your class"
        ) from None
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = text.split("\n")[text.count("\n", 0, error.start)].strip()
        raise InputError(
            f"a config cannot hold a name that is not UTF-8: rename the file in {printable(line)}"
        ) from None
