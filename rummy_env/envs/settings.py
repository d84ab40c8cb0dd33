"""The keywords that are passed on to a batch, typed."""

from typing import TypedDict

from numpy.typing import DTypeLike

from rummy_env.inputs.files import PathLike


class BatchSettings(TypedDict, total=False):
    episode: str
    reward: str
    observation: str
    dtype: DTypeLike
    threads: int
    record: PathLike | None
