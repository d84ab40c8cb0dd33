"""How the project uses numba: `kernel` for what Python calls, `helper` for what kernels call."""

import functools
import hashlib
import inspect
import multiprocessing
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# Python allocates and compiled code only computes, so reference counting can be left out.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_ENGINE = Path(__file__).parent


def helper(function: F) -> F:
    """Compile `function` into the kernels that call it. From Python it stays plain Python."""
    return register_jitable(**_OPTIONS)(function)


def inline(function: F) -> F:
    """A `helper` so small or so hot that it must never cost a call."""
    return register_jitable(forceinline=True, **_OPTIONS)(function)


def kernel(function: F) -> F:
    """Compile `function` on first use, cache it on disk, and run it without the GIL."""
    # Numba only notices edits to the function's own file; this name makes it notice all of them.
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    try:
        compiled = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no writable cache folder
        compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled.is_rummy_kernel = True
    return compiled


@functools.cache
def _fingerprint(folder: Path) -> str:
    """A hash of all that compiled code in `folder` can depend on."""
    digest = hashlib.sha256(b"checked" if numba.config.BOUNDSCHECK else b"")
    for source in sorted({*_ENGINE.glob("*.py"), *folder.glob("*.py")}):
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
