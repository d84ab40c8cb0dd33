"""Bots that are handed in as zip files."""

import contextlib
import functools
import os
import stat
import zipfile
from pathlib import Path, PureWindowsPath

from rummy_agents.loading.bot_files import scratch_folder
from rummy_env import InputError
from rummy_env.errors import printable, quoted

MAX_UNPACKED_BYTES = 256 << 20
MAX_MEMBERS = 10_000
_NAMED_IN_UTF8 = 1 << 11


def archive_of(path: Path) -> Path | None:
    """The zip file that a path names, or leads into as in `ada.zip/bot.py`."""
    zips = (one for one in (path, *path.parents) if one.suffix.lower() == ".zip")
    return next((one for one in zips if one.is_file()), None)


def on_disk(path: Path) -> Path:
    """Where a path really is, once any zip file along it has been unpacked."""
    if (archive := archive_of(path)) is None:
        return path
    state = archive.stat()
    folder = _unpacked(archive.absolute(), state.st_mtime_ns, state.st_size)
    return folder / path.relative_to(archive)


@functools.cache
def _unpacked(archive: Path, *version: int) -> Path:
    try:
        with zipfile.ZipFile(archive) as zipped:
            _check_members(zipped.infolist())
            return _extract(zipped, scratch_folder().resolve())
    except InputError:
        raise
    except Exception as error:  # each kind of compression has errors of its own
        reason = printable(error)[:100]
        raise InputError(f"this zip file cannot be unpacked ({reason}): zip it again") from None


def _extract(zipped: zipfile.ZipFile, folder: Path) -> Path:
    links = []
    for member in zipped.infolist():
        if not member.flag_bits & _NAMED_IN_UTF8:  # macOS writes UTF-8 without saying so
            with contextlib.suppress(UnicodeError):
                member.filename = member.filename.encode("cp437").decode()
        member.filename = member.filename.replace("\\", "/")  # as some Windows tools write
        path = Path(zipped.extract(member, folder))
        path.chmod(0o700)  # it may be a program
        if stat.S_ISLNK(member.external_attr >> 16):
            links.append((path, os.fsdecode(path.read_bytes())))
    for link, target in links:  # last, so that nothing is written through one
        link.unlink()
        link.symlink_to(target)
    for link, _ in links:
        if not link.resolve().is_relative_to(folder):
            name = quoted(link.relative_to(folder).as_posix())
            raise InputError(f"this zip file has a link that leads outside it, {name}: remove it")
    return folder


def _check_members(members: list[zipfile.ZipInfo]) -> None:
    """A member cannot unpack to more than the size that it states."""
    size = sum(member.file_size for member in members)
    if size > MAX_UNPACKED_BYTES or len(members) > MAX_MEMBERS:
        raise InputError(
            f"this zip file is over the limit of {MAX_UNPACKED_BYTES >> 20} MB or {MAX_MEMBERS:,} "
            "files when unpacked: leave out what the bot does not need"
        )
    for member in members:
        path = PureWindowsPath(member.filename)  # which knows both kinds of separator
        if path.anchor or ".." in path.parts:
            raise InputError(
                f"this zip file has a path that leads outside it, {quoted(member.filename)}: zip "
                "the bot's own folder"
            )
