"""Writing a line to a process and reading one back, without ever waiting longer than allowed.

Both classes raise TimeoutError, and give no bytes once the process has gone. Writing can block
too, when a program has stopped reading. A line that is too long comes back without its end.
"""

import contextlib
import os
import queue
import select
import sys
import threading
import time
from typing import IO

_CHUNK = 1 << 16


class PolledLines:
    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._stdin, self._stdout, self._unread = stdin, stdout, b""
        os.set_blocking(stdin.fileno(), False)

    def exchange(self, question: bytes, seconds: float, longest: int) -> bytes:
        deadline = time.monotonic() + seconds
        while question:
            try:
                written = os.write(self._stdin.fileno(), question)
                question = question[written:]
            except BlockingIOError:
                _wait(self._stdin, select.POLLOUT, deadline)
            except OSError:
                return b""
        while b"\n" not in self._unread and len(self._unread) < longest:
            _wait(self._stdout, select.POLLIN, deadline)
            if not (data := os.read(self._stdout.fileno(), min(longest, _CHUNK))):
                break
            self._unread += data
        line, end, self._unread = self._unread.partition(b"\n")
        return line + end

    def end_input(self) -> None:
        self._stdin.close()

    def close(self) -> None:
        self._stdin.close()
        self._stdout.close()


def _wait(stream: IO[bytes], event: int, deadline: float) -> None:
    poller = select.poll()
    poller.register(stream, event)
    if not poller.poll(max(deadline - time.monotonic(), 0) * 1000):
        raise TimeoutError


class RelayedLines:
    """Slower by two changes of thread, but Windows cannot poll a pipe."""

    def __init__(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self._questions = queue.SimpleQueue[tuple[bytes, int] | None]()
        self._answers = queue.SimpleQueue[bytes]()
        threading.Thread(target=self._relay, args=(stdin, stdout), daemon=True).start()

    def exchange(self, question: bytes, seconds: float, longest: int) -> bytes:
        self._questions.put((question, longest))
        try:
            return self._answers.get(timeout=seconds)
        except queue.Empty:
            raise TimeoutError from None

    def end_input(self) -> None:
        self._questions.put(None)

    close = end_input

    def _relay(self, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin, stdout:
            for question, longest in iter(self._questions.get, None):
                stdin.write(question)
                stdin.flush()
                self._answers.put(stdout.readline(longest))
            stdin.close()
            while stdout.readline(_CHUNK):  # or a parting word would crash the program
                pass
        self._answers.put(b"")


Lines = RelayedLines if sys.platform == "win32" else PolledLines
