"""Gathering the calls of several threads into one call of a local model."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from rummy_env import InputError

_QUIET = 0.02  # seconds without a newcomer, after which a batch goes though it is not full
_calling = threading.Lock()  # a local model takes one batch at a time


class Batched:
    """A function of one question, from a function of a list of them."""

    def __init__(self, reply: Callable[[list[Any]], Any], size: int) -> None:
        self._reply, self._size, self._waiting = reply, size, list[tuple[Any, Future[Any]]]()

    def __call__(self, question: Any) -> Any:
        self._waiting.append((question, answer := Future[Any]()))
        with _calling:
            while not answer.done():
                self._answer_some()
        return answer.result()

    def _answer_some(self) -> None:
        count = 0
        while count < len(self._waiting) < self._size:
            count = len(self._waiting)
            time.sleep(_QUIET)
        batch = [self._waiting.pop(0) for _ in self._waiting[: self._size]]
        try:
            answers = self._reply([question for question, _ in batch])
            if isinstance(answers, str) or len(answers) != len(batch):
                raise InputError("with batch_size, it must return a list with an answer for each")
            for (_, future), answer in zip(batch, answers, strict=True):
                future.set_result(answer)
        except BaseException as error:  # every waiting thread must hear of it
            for _, future in batch:
                future.set_exception(error)
