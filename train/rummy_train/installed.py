"""Telling installed libraries from a user's own code."""

import site
import sys
from pathlib import Path

import numpy

from rummy_agents import OUR_PACKAGES

# Libraries also lie beside numpy where they were installed to a folder of the user's choice.
_BESIDE_NUMPY = str(Path(numpy.__file__).parents[1])
_FOLDERS = (*site.getsitepackages(), site.getusersitepackages(), _BESIDE_NUMPY)


def is_installed(module: str | None) -> bool:
    """Whether another process could import the module of that name, from any folder."""
    if module is None:  # as for some functions that are written in C
        return True
    package = module.partition(".")[0]
    if package in sys.stdlib_module_names or package in OUR_PACKAGES:
        return True
    if package == "__main__" or module not in sys.modules:
        return False
    for name in (module, package):
        if file := getattr(sys.modules.get(name), "__dict__", {}).get("__file__"):
            return any(Path(file).is_relative_to(folder) for folder in _FOLDERS)
    return True  # built in, or only a namespace
