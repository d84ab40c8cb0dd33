"""Rules drawn from ranges, so that one network learns many tables."""

import dataclasses
import random
from collections.abc import Mapping, Sequence
from typing import Any

from rummy_env import OPTIONS, InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import integer, known_keys

_CHECKS = {field.name: field.metadata["check"] for field in dataclasses.fields(Rules)}
_TRIES = 200  # for each set of rules, since some combinations of options are refused


def checked_ranges(value: Any) -> dict[str, Any]:
    ranges = known_keys("option", value, OPTIONS)
    for option, given in ranges.items():
        choices = _choices(option, given)
        for one in (choices[0], choices[-1]) if isinstance(choices, range) else choices:
            _CHECKS[option](option, one)
    return ranges


def _choices(option: str, given: Any) -> Sequence[Any]:
    if isinstance(given, Mapping) and set(given) == {"low", "high"}:
        low = integer(f"{option}.low", given["low"], 0, 10_000)
        return range(low, integer(f"{option}.high", given["high"], low, 10_000) + 1)
    if isinstance(given, list | tuple) and given:
        return given
    raise InputError(
        f"{option} must be a list of values, or like {{ low = 2, high = 4 }}, not {quoted(given)}"
    )


def draw_rules(base: Rules, ranges: Mapping[str, Any], count: int, seed: int) -> tuple[Rules, ...]:
    """Up to `count` different rules. Each value of each range is as likely as the others."""
    generator, drawn = random.Random(seed), list[Rules]()
    choices = {option: _choices(option, given) for option, given in ranges.items()}
    for _ in range(count if ranges else 0):
        for tries_left in reversed(range(_TRIES)):
            options = {option: generator.choice(values) for option, values in choices.items()}
            try:
                drawn.append(base.changed(**options))
                break
            except InputError as error:
                if not tries_left:
                    raise InputError(f"rule_ranges: {error}") from None
    return tuple(dict.fromkeys(drawn))
