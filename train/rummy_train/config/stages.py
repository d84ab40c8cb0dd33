"""Settings that change in the course of a run: by its stages, or when it is resumed."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rummy_env import InputError
from rummy_env.errors import quoted
from rummy_env.inputs import integer, known_keys, real
from rummy_train.config.section_settings import MAX_STEPS

MAX_STAGES = 16
BUDGET = ("minutes", "steps")
MACHINE = ("device", "threads", "precision")
_BEGINNINGS = ("after_minutes", "after_steps")
# The checkpoint's weights and the agent files depend on all the other settings.
_CHANGEABLE = (
    *("opponents", "partners", "halfway_steps", "env.games"),
    *("learner", "ppo", "evaluation", "league"),
)
_FIXED = ("learner.kind", "ppo.optimizer", "ppo.critic")
CODE = ("env.shaping", "network.kind", "learner.kind")  # each may be the user's own
_FILES = ("start_from", *CODE)
_SECTIONS = ("env", "network", "learner", "ppo", "evaluation", "league")

Stage = dict[str, Any]


def may_change(key: str) -> bool:
    """Whether the setting of this dotted key can change once a run has begun."""
    section, _, _ = key.partition(".")
    return key not in _FIXED and (key in _CHANGEABLE or section in _CHANGEABLE)


def dotted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """With each key of a section on its own, as in `ppo.entropy`."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        if name in _SECTIONS and isinstance(value, Mapping):
            flat |= {f"{name}.{key}": one for key, one in value.items()}
        else:
            flat[name] = value
    return flat


def differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """The keys whose values differ."""
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def fixed_differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    """The differences that a run which has begun cannot take. A file of its own may have moved."""
    return [
        key
        for key in differences(before, after)
        if not (may_change(key) or key in (*BUDGET, *MACHINE, "stages"))
        and not (key in _FILES and Path(before[key]).name == Path(after[key]).name)
    ]


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `dotted`."""
    settings: dict[str, Any] = {}
    for key, value in flat.items():
        section, dot, name = key.partition(".")
        settings[section] = settings.get(section, {}) | {name: value} if dot else value
    return settings


def checked_stages(stages: Any) -> tuple[Stage, ...]:
    """Only when each begins is checked here. Its changes are checked as a config."""
    is_list = isinstance(stages, list | tuple) and len(stages) <= MAX_STAGES
    if not is_list or not all(isinstance(stage, Mapping) for stage in stages):
        raise InputError(
            f"stages must be up to {MAX_STAGES} tables, each under [[stages]], not {quoted(stages)}"
        )
    checked = tuple(map(_checked_stage, stages))
    for beginning in _BEGINNINGS:
        moments = [stage[beginning] for stage in checked if beginning in stage]
        if moments != sorted(set(moments)):
            raise InputError(f"{beginning} counts from the run's start, so it must rise")
    return checked


def _checked_stage(stage: Mapping[str, Any]) -> Stage:
    names = dict.fromkeys(key.partition(".")[0] for key in _CHANGEABLE)
    stage = known_keys("setting of a stage", stage, [*_BEGINNINGS, *names])
    if len(stage.keys() & _BEGINNINGS) != 1:
        raise InputError("give each stage either after_minutes or after_steps, at which it begins")
    if "after_steps" in stage:
        integer("after_steps", stage["after_steps"], 1, MAX_STEPS)
    else:
        real("after_minutes", stage["after_minutes"], 0.001, 100_000)
    return stage


def changes_of(stage: Stage) -> dict[str, Any]:
    return {key: value for key, value in stage.items() if key not in _BEGINNINGS}


def has_begun(stage: Stage, steps: float, seconds: float) -> bool:
    if "after_steps" in stage:
        return steps >= stage["after_steps"]
    return seconds >= 60 * stage["after_minutes"]
