"""How the project uses numba: `kernel` for what Python calls, `helper` for what kernels call."""

import contextlib
import functools
import hashlib
import inspect
import multiprocessing
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.core.caching import FunctionCache, IndexDataCacheFile

from rummy_env.engine.linking import link_into_kernels

F = TypeVar("F", bound=Callable[..., Any])

# Python allocates and compiled code only computes, so reference counting can be left out.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ENGINE = Path(__file__).parent
_DEFINES_HELPERS = re.compile(rb"^@[\w.]*(helper|inline|cold)\b", re.MULTILINE)


in_any_order = range
"""A kernel's loop over games that do not depend on each other. A GPU gives each one a thread."""


def helper(function: F) -> F:
    """Compile `function` into the kernels that call it. From Python it stays plain Python."""
    return link_into_kernels(function, _OPTIONS | {"forceinline": False})


def inline(function: F) -> F:
    """A `helper` so small or so hot that it must never cost a call."""
    return link_into_kernels(function, _OPTIONS | {"forceinline": True})


def cold(function: F) -> F:
    """A `helper` that is kept out of its callers, so that rules which never reach it stay quick."""
    return link_into_kernels(function, _OPTIONS | {"forceinline": False}, "noinline", "cold")


def kernel(function: F) -> F:
    """Compile `function` on first use, cache it on disk, and run it without the GIL.

    It cannot allocate: give it the arrays that it is to fill.
    """
    return _compiled(function, _version_of(function))


@functools.cache
def specialised(template: F, **helpers: Callable[..., Any]) -> F:
    """A kernel with other helpers in place of those that it calls by these names."""
    versions = [_version_of(getattr(one, "py_func", one)) for one in helpers.values()]
    names = repr([*versions, *(one.__qualname__ for one in helpers.values())])
    version = hashlib.sha256(names.encode()).hexdigest()[:12] if all(versions) else ""
    return _compiled(with_globals(template.py_func, helpers), version)  # type: ignore[attr-defined]


def with_globals(function: Any, names: dict[str, Any]) -> Any:
    """A copy of a function, to which these global names mean other things."""
    known = function.__globals__ | names
    copy = FunctionType(function.__code__, known, None, function.__defaults__, function.__closure__)
    copy.__qualname__ = function.__qualname__
    return copy


def _compiled(function: Any, version: str) -> Any:
    # Numba only notices edits to the function's own file; this name makes it notice others.
    function.__qualname__ += f"_{version}"
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    if version:
        with contextlib.suppress(RuntimeError):  # no writable cache folder
            compiled._cache = _Cache(function)
    compiled.is_rummy_kernel, compiled.is_cached = True, bool(version)
    return compiled


def _version_of(function: Any) -> str:
    """A hash of all the source that it may call; nothing, if no source says what it does."""
    source = Path(inspect.getfile(function))
    if source.suffix != ".py" or function.__module__ not in sys.modules or function.__closure__:
        return ""
    return _fingerprint(source.parent, function.__module__)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, safe to share. A damaged file or a full disk costs only a compilation."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Also give this build files of its own.

        Numba numbers a function's builds, and writes their index before their code. So a process
        could load what another signature, processor or version of numba had left under a number.
        """
        build = f"{signature} {codegen.magic_tuple()} {numba.__version__}"
        name = f"{self._impl.filename_base}.{hashlib.sha256(build.encode()).hexdigest()[:8]}"
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = IndexDataCacheFile(self.cache_path, name, stamp)
        return super()._index_key(signature, codegen)

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except (EOFError, pickle.UnpicklingError):
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            super().save_overload(*entry)


@functools.cache
def _fingerprint(folder: Path, module: str) -> str:
    """A hash of the engine, the files in `folder`, and every helper in the module's package."""
    sources = {*_ENGINE.rglob("*.py"), *folder.glob("*.py")}
    for root in getattr(sys.modules.get(module.partition(".")[0]), "__path__", ()):
        found = Path(root).rglob("*.py")
        sources.update(path for path in found if _DEFINES_HELPERS.search(path.read_bytes()))
    digest = hashlib.sha256(f"{module} {numba.config.BOUNDSCHECK}".encode())
    for source in sorted(sources):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first run, once."""

    said = False

    def on_start(self, started: Any) -> None:
        ours = hasattr(started.data["dispatcher"], "is_rummy_kernel")
        if ours and not self.said and multiprocessing.parent_process() is None:
            self.said = True
            print("rummy500: compiling for first use; later starts are quick", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
