"""Files of records: a line for each game, and only ever added to."""

import io
import itertools
import json
import os
import sys
import warnings
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from rummy_env.errors import InputError, printable
from rummy_env.inputs.files import PathLike, error_context
from rummy_env.records.outcome import Outcome, outcome_of
from rummy_env.records.record import FORMAT, Record, stored_keys

MAX_LINE = 64 << 20
_LINE_START = f'{{"format": "{FORMAT}"'.encode()
_CUT_OFF = " <cut off>"  # ends a torn line, so that games can follow it


def read_records(path: PathLike, skip: int = 0) -> Iterator[Record]:
    """The games of a file after the first `skip`, each replayed and checked.

    InputError names the first faulty line. A line that was cut off gives a warning instead.
    """
    return (record for _, record in pick_records(path, range(skip, sys.maxsize)))


def count_records(path: PathLike) -> int:
    """How many games a file holds. None is replayed."""
    with error_context(path), warnings.catch_warnings(action="ignore"):  # reading them will warn
        return sum(1 for _ in whole_lines(path))


def pick_records(path: PathLike, places: Container[int]) -> Iterator[tuple[int, Record]]:
    """The games at these places, counting from 0, each with its place. Only they are replayed."""
    with error_context(path):
        for place, (number, line) in enumerate(whole_lines(path)):
            if place in places:
                with error_context(f"line {number}"):
                    record = Record.from_json(line)
                yield place, record


def read_outcomes(path: PathLike) -> Iterator[Outcome]:
    """The outcome of each game of a file. None is replayed, so this is quick."""
    with error_context(path):
        for number, line in whole_lines(path):
            with error_context(f"line {number}"):
                outcome = outcome_of(stored_keys(line))
            yield outcome


def whole_lines(path: PathLike) -> Iterator[tuple[int, str]]:
    raw = Path(path).open("rb")  # noqa: SIM115 - opened once, since it may be a pipe
    with io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "surrogateescape") as file:
        try:
            for number in itertools.count(1):
                if not (line := file.readline(MAX_LINE + 1)):
                    return
                if len(line) > MAX_LINE:
                    raise InputError(f"line {number} is over the limit of {MAX_LINE >> 20} MB")
                if line.rstrip().endswith(_CUT_OFF) or _is_torn(line):
                    message = f"{printable(path)}: line {number} is cut off; its game is left out"
                    warnings.warn(message, stacklevel=3)
                elif line := line.strip().lstrip("\ufeff"):  # joined files have marks within
                    line.encode()  # fails on bytes that were not text
                    yield number, line
        except UnicodeError:
            raise InputError(f"line {number} is not UTF-8 text: save the file as UTF-8") from None


def _is_torn(last_line: str | bytes) -> bool:
    if last_line[:1] not in ("{", b"{") or last_line[-1:] in ("\n", b"\n"):
        return False
    try:
        json.loads(last_line)
    except (ValueError, RecursionError):
        return True
    return False


class RecordWriter:
    """Adds games to a new or old file, each in one write, so that processes can share it."""

    def __init__(self, path: PathLike) -> None:
        self._path = Path(path).absolute()
        with error_context(path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a+b") as file:
                file.seek(0)
                start = file.read(4096)
            if FORMAT.encode() not in start and not _LINE_START.startswith(start):
                raise InputError("this file holds something other than records: record to another")

    def write(self, record: Record) -> None:
        """Add the whole game, or raise InputError and leave the file as it was."""
        line = record.to_json().encode() + b"\n"
        with error_context(self._path), self._path.open("a+b", buffering=0) as file:
            data, written = _ending_for_last_line(file) + line, 0
            try:
                while written < len(data):
                    written += file.write(data[written:])
            except OSError as error:
                if written and file.tell() == os.fstat(file.fileno()).st_size:
                    file.truncate(file.tell() - written)
                raise InputError(
                    f"{error.strerror}: a game could not be added; those before it are saved"
                ) from None


def _ending_for_last_line(file: BinaryIO) -> bytes:
    """What closes a line that an editor, or a killed writer, has left open."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 1, 0))
    if file.read(1) in (b"", b"\n"):
        return b""
    file.seek(max(size - MAX_LINE, 0))
    last_line = file.read().rpartition(b"\n")[2]
    return f"{_CUT_OFF}\n".encode() if _is_torn(last_line) else b"\n"


def write_records(path: PathLike, records: Iterable[Record]) -> None:
    """Add records to the end of a file, making it if need be."""
    writer = RecordWriter(path)
    for record in records:
        writer.write(record)
