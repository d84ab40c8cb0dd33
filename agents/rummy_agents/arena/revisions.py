"""Telling a resubmitted entry from the same entry, once it has written logs beside itself."""

import dataclasses
import os
from collections.abc import Iterable
from pathlib import Path

from rummy_agents.arena.play.entrants import Entrant, digest
from rummy_agents.arena.play.store import Store
from rummy_agents.loading.entry_files import content_of, files_of
from rummy_agents.loading.names import Recipe


class Revisions:
    """The entrants' files as they were before any of them ran."""

    def __init__(self) -> None:
        self._sources: dict[str, tuple[Recipe, str]] = {}
        self._contents: dict[str, dict[Path, bytes]] = {}
        self._outputs: set[str] = set()  # files that appeared while a tournament was playing

    def look_at(self, entrant: Entrant, own_folder: str) -> None:
        if entrant.recipe and entrant.has_own_process:
            self._sources[entrant.name] = entrant.recipe, own_folder
            files = sorted(files_of(entrant.recipe, own_folder))
            self._contents[entrant.name] = {file: content_of(file) for file in files}

    def stamped(self, entrants: Iterable[Entrant], store: Store) -> list[Entrant]:
        """The entrants, with fingerprints that cover their files."""
        self._outputs = set(store.note("outputs") or ())
        with store.locked():
            return [self._stamped(entrant, store) for entrant in entrants]

    def _stamped(self, entrant: Entrant, store: Store) -> Entrant:
        if entrant.name not in self._contents:
            return entrant
        parts = [entrant.fingerprint.encode()]
        for file, content in self._contents[entrant.name].items():
            if str(file) not in self._outputs:
                parts += [os.fsencode(file), content]
        revision, note = digest(parts), f"first revision of {entrant.fingerprint}"
        if store.note(note) is None:
            store.set_note(note, revision)
        if store.note(note) == revision:  # so stores that hashed no folders keep their results
            return entrant
        return dataclasses.replace(entrant, fingerprint=revision)

    def note_outputs(self, store: Store, names: Iterable[str] | None = None) -> None:
        """Remember the files that have appeared beside these entrants, or beside any."""
        appeared = set[Path]()
        for name in self._sources.keys() & set(self._sources if names is None else names):
            appeared |= files_of(*self._sources[name]) - self._contents[name].keys()
        if new := set(map(str, appeared)) - self._outputs:
            with store.locked():
                self._outputs |= new | set(store.note("outputs") or ())
                store.set_note("outputs", sorted(self._outputs))
