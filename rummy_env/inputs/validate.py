"""Checking values and settings: one wording for arguments, rules and every kind of config."""

import dataclasses
import numbers
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import numpy as np

from rummy_env.errors import InputError, quoted, unknown

T = TypeVar("T")
MAX_SEED = 2**64 - 1
MAX_TEXT = 2000  # characters in the text of a move, or of some cards


def integer(name: str, value: Any, low: int, high: int) -> int:
    """A whole number within bounds, as an `int`; else InputError, which calls it `name`."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        number = int(value)
        if low <= number <= high:
            return number
    raise out_of_range(name, value, low, high, is_whole=True)


def real(name: str, value: Any, low: float, high: float) -> float:
    """A number within bounds, as a `float`; else InputError."""
    is_number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
    if is_number and low <= value <= high:  # false for NaN
        return float(value)
    raise out_of_range(name, value, low, high, is_whole=False)


def out_of_range(name: str, value: Any, low: float, high: float, is_whole: bool) -> InputError:
    expected = f"a number from {low:g} to {high:g}"
    if is_whole:
        expected = f"a whole number from {low:,} to {high:,}"
    return InputError(f"{name} must be {expected}, not {quoted(value)}")


def boolean(name: str, value: Any) -> bool:
    """True or false; else InputError."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise InputError(f"{name} must be true or false, not {quoted(value)}")


def choice(name: str, value: Any, choices: Sequence[str]) -> str:
    """One of some words, in lower case; else InputError."""
    if isinstance(value, str) and value.strip().lower() in choices:
        return value.strip().lower()
    raise InputError(f"{name} must be one of {', '.join(choices)}, not {quoted(value)}")


def checked_seed(seed: Any) -> int:
    """A number from 0 to 2**64 - 1. None gives a fresh one, which no global generator affects."""
    return secrets.randbits(63) if seed is None else integer("seed", seed, 0, MAX_SEED)


def setting(default: T, check: Callable[..., Any], **limits: Any) -> T:
    """A dataclass field for `check_settings`, in types that must be quick to import and build.

    `check`, such as `integer`, is called as `check(name, value, **limits)`.
    """
    metadata = {"check": partial(check, **limits)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)  # type: ignore[return-value]
    return dataclasses.field(default=default, metadata=metadata)


def check_settings(settings: Any) -> None:
    """In a frozen dataclass's `__post_init__`, check each `setting`, and keep its plain form."""
    for field in dataclasses.fields(settings):
        if "check" in field.metadata:
            value = field.metadata["check"](field.name, getattr(settings, field.name))
            object.__setattr__(settings, field.name, value)


def known_keys(what: str, table: Any, keys: Iterable[str]) -> dict[str, Any]:
    """A table with its keys in lower case. An unknown or repeated `what` raises InputError."""
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table of {what}s, not {quoted(table)}")
    keys, found = list(keys), {}
    for key, value in table.items():
        plain = key.strip().lower().replace("-", "_") if isinstance(key, str) else key
        if plain not in keys:
            raise unknown(what, key, keys)
        if plain in found:
            raise InputError(f"{what} {plain} is given twice: keep one")
        found[plain] = value
    return found


def settings_from(kind: type[T], table: Any) -> T:
    """A dataclass of settings from a table in a config file."""
    names = [field.name for field in dataclasses.fields(kind)]  # type: ignore[arg-type]
    return kind(**known_keys("setting", table, names))
