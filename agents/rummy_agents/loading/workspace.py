"""A bot's own folder and modules, in a process that it may share with other code."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType

from rummy_agents.loading.bot_files import OUR_PACKAGES

# The working folder and the imported modules belong to the whole process.
_one_at_a_time = threading.RLock()


class Workspace:
    """Within it, `open("w.json")` and `import helper` find the bot's own. Outside, nobody does."""

    def __init__(self, folder: Path, neighbours: Iterable[str]) -> None:
        """`neighbours` are the files in `folder` that the bot is known to need."""
        self.folder = str(folder)
        sources = (name.removesuffix(".py") for name in neighbours if name.endswith(".py"))
        self._packages = {name.partition("/")[0] for name in sources} - sys.stdlib_module_names
        self._modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        with _one_at_a_time, contextlib.chdir(self.folder), self.own_modules():
            yield

    @contextlib.contextmanager
    def own_modules(self) -> Iterator[None]:
        hidden = _remove_modules(self._packages)
        sys.modules.update(self._modules)
        sys.path.insert(0, self.folder)
        count = len(sys.modules)
        try:
            yield
        finally:
            with contextlib.suppress(ValueError):  # the bot may have changed the list
                sys.path.remove(self.folder)
            if len(sys.modules) == count:  # nearly always, and far quicker than searching
                for name in self._modules:
                    sys.modules.pop(name, None)
            else:
                self._packages |= self._imported_from_here(list(sys.modules)[count:])
                self._modules = _remove_modules(self._packages)
            sys.modules.update(hidden)

    def share(self) -> None:
        """Let other code import its modules too, under the names that are free."""
        for name, module in self._modules.items():
            sys.modules.setdefault(name, module)
        if self.folder not in sys.path:
            sys.path.append(self.folder)

    def _imported_from_here(self, names: Iterable[str]) -> set[str]:
        """Those that no import statement gave away."""
        found = set()
        for name in names:
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""
            stem = os.path.join(self.folder, name)  # noqa: PTH118 - compared as text
            if file in (f"{stem}.py", f"{stem}{os.sep}__init__.py"):
                found.add(name)
        return found - OUR_PACKAGES


def _remove_modules(packages: set[str]) -> dict[str, ModuleType]:
    if not any(package in sys.modules for package in packages):
        return {}
    names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
    return {name: sys.modules.pop(name) for name in names}
