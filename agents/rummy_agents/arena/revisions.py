"""Telling a resubmitted entry from the same entry, once it has written logs beside itself."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from rummy_agents.arena.play.entrants import Entrant, digest
from rummy_agents.arena.play.store import Store
from rummy_agents.loading.entry_files import Content, content_of, files_of, was_appended_to
from rummy_agents.loading.names import Recipe


class Revisions:
    """The entrants' files as they were before any of them ran."""

    def __init__(self) -> None:
        self._sources: dict[str, tuple[Recipe, str]] = {}
        self._contents: dict[str, dict[Path, Content]] = {}
        # The files that bots write, each with the digest that it counts as; none for a new file.
        self._outputs: dict[str, str | None] = {}

    def look_at(self, entrant: Entrant, own_folder: str) -> None:
        if entrant.recipe and entrant.has_own_process:
            self._sources[entrant.name] = entrant.recipe, own_folder
            files = sorted(files_of(entrant.recipe, own_folder))
            self._contents[entrant.name] = {file: content_of(file) for file in files}

    def stamped(self, entrants: Iterable[Entrant], store: Store) -> list[Entrant]:
        """The entrants, with fingerprints that cover their files."""
        self._outputs = store.note("outputs") or {}
        with store.locked():
            return [self._stamped(entrant, store) for entrant in entrants]

    def _stamped(self, entrant: Entrant, store: Store) -> Entrant:
        if entrant.name not in self._contents:
            return entrant
        parts = [entrant.fingerprint.encode()]
        for file, content in self._contents[entrant.name].items():
            if counted := self._outputs.get(str(file), content.digest):
                parts += [os.fsencode(file), counted.encode()]
        revision, note = digest(parts), f"first revision of {entrant.fingerprint}"
        if store.note(note) is None:
            store.set_note(note, revision)
        if store.note(note) == revision:  # so stores that hashed no folders keep their results
            return entrant
        return dataclasses.replace(entrant, fingerprint=revision)

    def note_outputs(self, store: Store, names: Iterable[str] | None = None) -> None:
        """Remember the files that have appeared or been added to: of these entrants, or of all."""
        new: dict[str, str | None] = {}
        for name in self._sources.keys() & set(self._sources if names is None else names):
            before = self._contents[name]
            for file in files_of(*self._sources[name]):
                if str(file) in self._outputs:
                    continue
                if file not in before:
                    new[str(file)] = None
                elif was_appended_to(file, before[file]):
                    new[str(file)] = before[file].digest
        if new:
            with store.locked():
                self._outputs = new | (store.note("outputs") or {})
                store.set_note("outputs", self._outputs)
