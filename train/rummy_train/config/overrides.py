"""`--set key=value`."""

import contextlib
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

from rummy_env import InputError, Rules
from rummy_env.errors import quoted
from rummy_env.inputs import error_context
from rummy_train.config.train_config import TrainConfig


def with_overrides(
    changes: Mapping[str, Any], overrides: Iterable[str], config: TrainConfig
) -> dict[str, Any]:
    """Keywords for `config.changed`. A dotted key changes one entry, even of `rules`."""
    changes = {name: value for name, value in changes.items() if value is not None}
    entries: dict[str, dict[str, Any]] = {}
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise InputError(
                f"--set takes key=value, as in ppo.entropy=0.01, not {quoted(override)}"
            )
        name, dot, entry = key.strip().partition(".")
        name = name.lower().replace("-", "_")
        if dot:
            entries.setdefault(name, {})[entry] = _value(text)
        else:
            changes[name] = _value(text)
    for name, given in entries.items():
        if name == "rules":
            with error_context(name):
                changes[name] = Rules.load(changes.get(name, config.rules)).changed(**given)
        else:
            whole = (
                getattr(config, name) if name in ("opponents", "partners", "rule_ranges") else {}
            )
            earlier = changes.get(name, whole)
            changes[name] = earlier | given if isinstance(earlier, dict) else given
    return changes


def _value(text: str) -> Any:
    """As TOML would read it; text needs no quotes."""
    for spelling in (text, text.lower()):
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"value = {spelling}")["value"]
    return text.strip()
