"""Telling a resubmitted entry from one that has only changed itself by playing."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.arena.play.store import Store
from rummy_agents.loading.entry_files import Content, content_of, was_appended_to
from rummy_agents.loading.hashes import digest

_PLAY_FOR_EACH_LOOK = 10  # at least, in the time that looking at an entry's files takes


class Revisions:
    """The entrants' files as they were before any of them ran.

    An *output* is a file that appeared, or was appended to, during play. The store keeps the digest
    that it `counts_as` (none for a new file) and the content that play `left` it with.
    """

    def __init__(self, is_kept: bool) -> None:
        """A tournament that is not kept in a folder never runs again, and needs no revisions."""
        self._is_kept = is_kept
        self._listers: dict[str, Callable[[], set[Path]]] = {}
        self._contents: dict[str, dict[Path, Content]] = {}
        self._next_look: dict[str, float] = {}

    def look_at(self, name: str, list_files: Callable[[], set[Path]]) -> None:
        if self._is_kept:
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
        return store.filed_under(entrant.fingerprint, digest(parts), contents)

    def note_job(self, store: Store, names: Iterable[str]) -> None:
        """So that a kill does not make outputs look like edits. Large folders are seldom listed."""
        for name in self._listers.keys() & names:
            if (began := time.monotonic()) >= self._next_look.get(name, began):
                self._note_outputs(store, name)
                self._next_look[name] = began + _PLAY_FOR_EACH_LOOK * (time.monotonic() - began)

    def note_end(self, store: Store, entrants: Sequence[Entrant]) -> None:
        """Remember how play has left the entrants' files, and objects with their counters."""
        for entrant in entrants:
            if entrant.name in self._listers:
                self._note_outputs(store, entrant.name)
            elif self._is_kept and entrant.original is not None and not entrant.why_uncopyable:
                now = Entrant.of(entrant.original, entrant.name)
                with store.locked():
                    store.set_note(f"played as {now.fingerprint}", entrant.fingerprint)

    def _note_outputs(self, store: Store, name: str) -> None:
        before, files = self._contents[name], self._listers[name]()
        with store.locked():
            outputs = store.note("outputs") or {}
            for file in files:
                if file not in before:
                    outputs.setdefault(str(file), {"counts_as": None})
                elif was_appended_to(file, before[file]):
                    outputs.setdefault(str(file), {"counts_as": before[file].digest})
                if str(file) in outputs:
                    outputs[str(file)]["left"] = content_of(file)
            if outputs:  # most bots write nothing, and need not wait for the disk
                store.set_note("outputs", outputs)


def _was_replaced(file: Path, content: Content, output: dict[str, Any]) -> bool:
    """Whether somebody has given it new contents since. A log may be emptied, or go on."""
    left = Content(*output["left"])
    return content != left and content.size > 0 and not was_appended_to(file, left)
