"""Reading files as people really save them, and writing files that a kill cannot tear."""

import io
import json
import os
import re
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import webencodings

from rummy_env.errors import InputError, printable, quoted, unknown

PathLike = str | os.PathLike[str]
MAX_SETTINGS_BYTES = 1 << 20
# Settings copied from a web page have such spaces between their words.
_QUOTED_OR_NO_BREAK_SPACE = re.compile(
    r"""(\"{3}.*?\"{3}|'{3}.*?'{3}|"(?:\\.|[^"\\\n])*"|'[^'\n]*')|\xa0""", re.DOTALL
)

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the configs inside the package; an editable install has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


@contextmanager
def error_context(place: object) -> Iterator[None]:
    """Put a file or a key in front of each InputError within. An OSError becomes one too."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{printable(place)}: {error}", for_players=error.for_players) from None
    except OSError as error:
        raise InputError(f"{printable(place)}: {error.strerror or error}") from None


def find_config(kind: str, name: PathLike) -> Path:
    """The file of that name, or else the shipped `rules`, `train` or `tournaments` config."""
    name = os.fspath(name)
    shipped = {path.stem: path for path in sorted((CONFIGS / kind).glob("*.toml"))}
    with error_context(name):
        if Path(name).is_file():
            return Path(name)
    if name.lower() in shipped:
        return shipped[name.lower()]
    if Path(name).is_dir():
        raise InputError(f"{printable(name)}: it is a folder; name a {kind} config file")
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError(f"{printable(name)}: no such file")
    raise unknown(f"{kind} config", name, shipped)


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A file's bytes. More than `limit` of them raise InputError."""
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"the file is over the limit of {limit >> 20} MB")
    return data


def read_text(path: PathLike, limit: int = MAX_SETTINGS_BYTES) -> str:
    """A file of up to `limit` bytes, in UTF-8, or in UTF-16 with its byte-order mark."""
    try:
        text, _ = webencodings.decode(read_bytes(path, limit), "utf-8", "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8 text: save it as UTF-8") from None
    if not text.strip():  # more likely a failed save than a wish for every default
        raise InputError("the file is empty")
    text = io.StringIO(text, newline=None).read()
    return _QUOTED_OR_NO_BREAK_SPACE.sub(lambda part: part[1] or " ", text)


def read_toml(path: PathLike) -> dict[str, Any]:
    """A TOML file of up to 1 MB, as a dict."""
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = 'put text in "straight quotes", and write true and false in lower case'
        raise InputError(f"not valid TOML: {printable(error)[:200]}; {hint}") from None


def parse_json(text: str) -> Any:
    """JSON as Python values. Invalid text or a repeated key raises InputError."""
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {printable(error)[:200]}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"key {quoted(key)} is given twice: keep one")
        table[key] = value
    return table


def write_atomically(path: Path, data: bytes) -> None:
    """Write a file so that it is either the old one or the whole new one, even after a kill."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _replace_patiently(partial, path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        error.filename = str(path)
        del error.filename2
        raise


_SECONDS_HELD = 2.0  # the longest wait for a virus scanner or a viewer to let go of a file
_held_for_long: set[Path] = set()  # as by Excel: waiting at every write would stall a run


def _replace_patiently(partial: Path, path: Path) -> None:
    """Windows refuses while another program has either file open."""
    seconds = 0 if path in _held_for_long else _SECONDS_HELD
    deadline = time.monotonic() + seconds
    while True:
        try:
            partial.replace(path)
        except PermissionError:
            if time.monotonic() >= deadline:
                _held_for_long.add(path)
                raise
            time.sleep(0.05)
        else:
            _held_for_long.discard(path)
            return


def check_format(found: Any, name: str, newest: int) -> None:
    """Refuse stored data unless this release reads the `format` and `version` in its header."""
    if not isinstance(found, dict) or found.get("format") != name:
        raise InputError(f"not a {name.replace('-', ' ')}: its format must be '{name}'")
    version = found.get("version")
    if type(version) is not int or not 1 <= version <= newest:
        raise InputError(
            f"format version {quoted(version)} is unknown to this release, which reads up to "
            f"version {newest}: upgrade rummy500"
        )
