"""A run's figures for TensorBoard."""

import io
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.plugins.hparams.summary_v2 import hparams_pb
from tensorboard.summary.writer.record_writer import RecordWriter

from rummy_env.errors import printable
from rummy_train.failures import writing


class EventFile:
    """`SummaryWriter` would write from a thread, where a full disk prints a traceback."""

    def __init__(self, folder: Path, steps: int) -> None:
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)  # files are read in order of name
        self._path = folder / f"events.out.tfevents.{seconds:010}.{nanoseconds:09}"
        with writing(folder):
            folder.mkdir(exist_ok=True)
        self._append(file_version="brain.Event:2")
        # This hides whatever a killed run wrote after its checkpoint.
        self._append(step=steps + 1, session_log=SessionLog(status=SessionLog.START))

    def add(self, steps: int, figures: Mapping[str, float]) -> None:
        values = [Summary.Value(tag=tag, simple_value=value) for tag, value in figures.items()]
        self._append(step=steps, summary=Summary(value=values))

    def add_settings(self, steps: int, settings: Mapping[str, Any]) -> None:
        """For the HParams tab, which takes only numbers, truth values and text."""
        plain = {
            key: value if isinstance(value, bool | int | float) else printable(value)
            for key, value in settings.items()
        }
        trial = printable(self._path.parents[1].resolve().name)  # or equal settings would be merged
        self._append(step=steps, summary=hparams_pb(plain, trial_id=trial))

    def _append(self, **fields: Any) -> None:
        event = Event(wall_time=time.time(), **fields)
        RecordWriter(record := io.BytesIO()).write(event.SerializeToString())
        with writing(self._path), self._path.open("ab") as file:
            file.write(record.getvalue())
