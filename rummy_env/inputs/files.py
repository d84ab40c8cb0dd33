"""Reading files as people really save them, and writing files that a kill cannot tear."""

import codecs
import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rummy_env.errors import InputError, printable, quoted, unknown

PathLike = str | os.PathLike[str]
MAX_SETTINGS_BYTES = 1 << 20

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the configs inside the package; an editable install has them beside it.
CONFIGS = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


@contextmanager
def error_context(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a key, in front of the errors raised within."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{printable(place)}: {error}") from None
    except OSError as error:
        raise InputError(f"{printable(place)}: {error.strerror or error}") from None


def find_config(kind: str, name: PathLike) -> Path:
    """The file of that name, or else the shipped config of that `kind` and name."""
    name = os.fspath(name)
    shipped = {path.stem: path for path in sorted((CONFIGS / kind).glob("*.toml"))}
    with error_context(name):
        if Path(name).is_file():
            return Path(name)
    if name.lower() in shipped:
        return shipped[name.lower()]
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError(f"{printable(name)}: no such file")
    raise unknown(f"{kind} config", name, shipped)


def read_bytes(path: PathLike, limit: int) -> bytes:
    with Path(path).open("rb") as file:
        data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"the file is over the limit of {limit >> 20} MB")
    return data


def encoding_of(start: bytes) -> str:
    """UTF-8, unless a byte-order mark says that Windows saved the file as UTF-16."""
    return "utf-16" if start[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else "utf-8-sig"


def read_text(path: PathLike) -> str:
    data = read_bytes(path, MAX_SETTINGS_BYTES)
    try:
        text = data.decode(encoding_of(data))
    except UnicodeError:
        text = data.decode("cp1252", errors="replace")
    if not text.strip():  # more likely a failed save than a wish for every default
        raise InputError("the file is empty")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


def read_toml(path: PathLike) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = 'put text in "straight quotes", and write true and false in lower case'
        raise InputError(f"not valid TOML: {printable(error)[:200]}; {hint}") from None


def parse_json(text: str) -> Any:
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
    """Leave either the old file or the whole new one, whenever the process dies."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def check_format(found: Any, name: str, newest: int) -> None:
    """Refuse stored data unless it says that it is of format `name`, in a version we read."""
    if not isinstance(found, dict) or found.get("format") != name:
        raise InputError(f"not a {name.replace('-', ' ')}: its format must be '{name}'")
    version = found.get("version")
    if type(version) is not int or not 1 <= version <= newest:
        raise InputError(
            f"format version {quoted(version)} is unknown to this release, which reads up to "
            f"version {newest}: upgrade rummy500"
        )
