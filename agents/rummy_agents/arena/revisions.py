"""Telling a resubmitted entry from one that has only changed itself by playing."""

import dataclasses
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.entrants import Entrant, digest
from rummy_agents.arena.play.store import Store
from rummy_agents.loading.entry_files import Content, content_of, was_appended_to


class Revisions:
    """The entrants' files as they were before any of them ran.

    An *output* is a file that appeared, or was appended to, during play. The store keeps the digest
    that it `counts_as` (none for a new file) and the content that play `left` it with.
    """

    def __init__(self) -> None:
        self._listers: dict[str, Callable[[], set[Path]]] = {}
        self._contents: dict[str, dict[Path, Content]] = {}

    def look_at(self, name: str, list_files: Callable[[], set[Path]]) -> None:
        self._listers[name] = list_files
        self._contents[name] = {file: content_of(file) for file in sorted(list_files())}

    def stamped(self, entrants: Iterable[Entrant], store: Store) -> list[Entrant]:
        """The entrants, each with the fingerprint under which its results are kept."""
        with store.locked():
            outputs = store.note("outputs") or {}
            for contents in self._contents.values():
                for file, content in contents.items():
                    if str(file) in outputs and _was_replaced(file, content, outputs[str(file)]):
                        outputs[str(file)] = {"counts_as": content.digest, "left": content}
            store.set_note("outputs", outputs)
            return [
                dataclasses.replace(one, fingerprint=self._fingerprint(one, outputs, store))
                for one in entrants
            ]

    def _fingerprint(self, entrant: Entrant, outputs: dict[str, Any], store: Store) -> str:
        if entrant.name not in self._contents:
            return store.note(f"played as {entrant.fingerprint}") or entrant.fingerprint
        parts, contents = [entrant.fingerprint.encode()], self._contents[entrant.name]
        for file, content in contents.items():
            counted = outputs[str(file)]["counts_as"] if str(file) in outputs else content.digest
            if counted:
                parts += [os.fsencode(file), counted.encode()]
        # Stores before version 4 hashed no folders. Their results stand if no file is newer.
        revision, note = digest(parts), f"first revision of {entrant.fingerprint}"
        if (upgraded := store.note("last written by version 3")) and store.note(note) is None:
            is_unchanged = all(file.stat().st_mtime <= upgraded for file in contents)
            store.set_note(note, revision if is_unchanged else "")
        return entrant.fingerprint if store.note(note) == revision else revision

    def note_play(self, store: Store, entrants: Iterable[Entrant]) -> None:
        """Remember what playing has done to these entrants' files."""
        names = [entrant.name for entrant in entrants if entrant.name in self._listers]
        if not names:
            return
        with store.locked():
            outputs = store.note("outputs") or {}
            for name in names:
                before = self._contents[name]
                for file in self._listers[name]():
                    if file not in before:
                        outputs.setdefault(str(file), {"counts_as": None})
                    elif was_appended_to(file, before[file]):
                        outputs.setdefault(str(file), {"counts_as": before[file].digest})
                    if str(file) in outputs:
                        outputs[str(file)]["left"] = content_of(file)
            store.set_note("outputs", outputs)


def note_objects(store: Store, entrants: Iterable[Entrant]) -> None:
    """Remember the state that play has left objects in, such as their counters."""
    for entrant in entrants:
        if entrant.original is not None and not entrant.why_uncopyable:
            now = Entrant.of(entrant.original, entrant.name)
            with store.locked():
                store.set_note(f"played as {now.fingerprint}", entrant.fingerprint)


def _was_replaced(file: Path, content: Content, output: dict[str, Any]) -> bool:
    """Whether somebody has given it new contents since. A log may be emptied, or go on."""
    left = Content(*output["left"])
    return content != left and content.size > 0 and not was_appended_to(file, left)
