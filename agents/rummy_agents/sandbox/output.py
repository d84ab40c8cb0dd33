"""What a bot prints: passed on to standard error up to a point, and counted."""

import contextlib
import os
import re
import threading
from collections import Counter
from collections.abc import Callable

from rummy_env.errors import printable

MAX_PRINTED = 1 << 20  # bytes, in one move
MAX_SHOWN = 32 << 10  # bytes of each bot's, in each worker
_KEPT = 2000
_STEERS_A_TERMINAL = re.compile(rb"\x1b(?!\[[0-9;]*m)")  # colours are harmless
bytes_shown = Counter[str]()  # by name, so that a restart earns no new allowance


class Output:
    """Reads a pipe in a thread, so that the bot never waits for a terminal."""

    def __init__(self, name: str, pipe: int, stop: Callable[[], None]) -> None:
        """`stop` ends the process when it floods."""
        self._name, self._stop = name, stop
        self._printed, self._tail, self.has_flooded = 0, b"", False
        self._reader = threading.Thread(target=self._read, args=(pipe,), daemon=True)
        self._reader.start()

    def new_move(self) -> None:
        self._printed = 0

    def last_words(self) -> str:
        """Once the process has ended, the last that it printed."""
        self._reader.join(1)  # something that has escaped may hold the pipe open
        return self._tail.decode(errors="replace").strip()

    def _read(self, pipe: int) -> None:
        while not self.has_flooded and (data := os.read(pipe, 1 << 16)):
            self._printed += len(data)
            self.has_flooded = self._printed > MAX_PRINTED
            self._tail = (self._tail + data)[-_KEPT:]
            self._show(data)
        if self.has_flooded:
            self._stop()
        os.close(pipe)

    def _show(self, data: bytes) -> None:
        if (room := MAX_SHOWN - bytes_shown[self._name]) <= 0:
            return
        bytes_shown[self._name] += len(data)
        text = _STEERS_A_TERMINAL.sub(rb"\\x1b", data[:room])
        if len(data) >= room:
            text += f"\nrummy: no more of {printable(self._name)}'s output is shown\n".encode()
        with contextlib.suppress(OSError):
            os.write(2, text)
