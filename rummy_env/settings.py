"""The base of every config, on pydantic, with errors in one line. Importing it loads pydantic."""

import typing
from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pydantic

from rummy_env.errors import InputError, quoted
from rummy_env.inputs.validate import choice, known_keys, out_of_range

__all__ = ["Settings"]

_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text in quotes",
    "tuple_type": "a list",
    "list_type": "a list",
    "dict_type": "a table",
    "model_type": "a table of settings",
}


class Settings(pydantic.BaseModel):
    """Frozen, checked settings. A bad one raises an `InputError` that names the key and the fix.

    Keys and `Literal` choices may be in any letter case. Give a number both of its bounds, as in
    `Field(16, ge=1, le=4096)`. A validator of your own should raise `InputError`.
    """

    model_config = pydantic.ConfigDict(
        frozen=True,
        strict=True,
        str_strip_whitespace=True,
        arbitrary_types_allowed=True,
        defer_build=True,
    )

    def __init__(self, /, **values: Any) -> None:
        fields = type(self).model_fields
        values = known_keys("setting", values, fields)
        plain = {key: _plain(key, value, fields[key].annotation) for key, value in values.items()}
        try:
            super().__init__(**plain)
        except pydantic.ValidationError as errors:
            raise _in_one_line(errors.errors()[0], fields) from None

    def changed(self, **changes: Any) -> Self:
        """A copy with other values, checked again."""
        given = {name: getattr(self, name) for name in self.model_fields_set}
        return type(self)(**given | changes)


def _plain(key: str, value: Any, annotation: Any) -> Any:
    """A value as TOML or numpy gives it, in the form that strict checking takes."""
    kind = typing.get_origin(annotation)
    if kind is Literal:
        return choice(key, value, typing.get_args(annotation))
    if kind is tuple and isinstance(value, list):
        return tuple(value)
    return value.item() if isinstance(value, np.generic) else value


def _in_one_line(error: Mapping[str, Any], fields: Mapping[str, Any]) -> InputError:
    key = str(error["loc"][0]) if error["loc"] else ""
    if error["type"] == "value_error":  # from a validator, or from the settings of a section
        reason = str(error["ctx"]["error"])
        is_named = not key or reason.startswith((f"{key} ", f"{key}:"))
        return InputError(reason if is_named else f"{key}: {reason}")
    if error["type"] == "missing":
        return InputError(f"{key} is missing: give it a value")
    rules = fields[key].metadata
    bounds = [getattr(rule, end) for end in ("ge", "le") for rule in rules if hasattr(rule, end)]
    if len(bounds) == 2:
        is_whole = int in (fields[key].annotation, *typing.get_args(fields[key].annotation))
        return out_of_range(key, error["input"], bounds[0], bounds[1], is_whole)
    if error["type"] in _EXPECTED:
        subject = key if len(error["loc"]) == 1 else f"each of {key}"
        expected = _EXPECTED[error["type"]]
        return InputError(f"{subject} must be {expected}, not {quoted(error['input'])}")
    return InputError(f"{key} cannot be {quoted(error['input'])}: {error['msg'].lower()}")
