"""The keywords that functions pass on to an environment, typed."""

from typing import TypedDict

from rummy_env.inputs.files import PathLike


class TaskSettings(TypedDict, total=False):
    episode: str
    reward: str
    observation: str
    record: PathLike | None


class BatchSettings(TaskSettings, total=False):
    threads: int
