"""Run folders, of any version: their marker, their settings and their checkpoints."""

from typing import Any

from rummy_env.engine.layout import ENCODING_VERSION
from rummy_env.errors import InputError
from rummy_env.formats.rules import stored_rules
from rummy_env.inputs.files import check_format, error_context

FORMAT, VERSION = "rummy500-run", 5
MARKER = {"format": FORMAT, "version": VERSION, "encoding": ENCODING_VERSION}  # in run.json
BEST_AGENT = "best.onnx"

# The settings that came after version 1, each with the value that runs had until then. A config
# that does not name one means this value, whatever the default is today.
_WHEN_UNNAMED: dict[str, Any] = {
    "halfway_steps": 0,
    "precision": "auto",
    "imitation": 0.3,
    "weight_averaging": 0.0,
    "temperature": 0.0,
    "rule_ranges": {},
    "drawn_rules": 100,
    "partners": {"self": 1},
    "learner": "ppo",
    "env": {"shaping": ""},
    "ppo": {
        "optimizer": "adam",
        "look_ahead": 0.0,
        "final_rate": 0.02,
        "final_entropy": 1.0,
        "kl": 0.0,
        "critic": "observation",
    },
    "league": {"snapshot_every": 0, "matchmaking": "uniform", "exploit_every": 0},
    "stages": [],
}

# Up to version 3, these names meant other networks.
_RETRAINED = ("champion", "level1", "level2", "level3", "level4", "level5")


def check_marker(marker: Any) -> None:
    """Refuse a run that this release cannot open, by the contents of its `run.json`."""
    check_format(marker, FORMAT, VERSION)
    if marker.get("encoding") != ENCODING_VERSION:
        raise InputError("made for another encoding version: use the release that made it")


def stored_settings(table: dict[str, Any]) -> dict[str, Any]:
    """A run's `config.toml`, as `TrainConfig` takes it. A value of a wrong type stays as it is."""
    settings = _WHEN_UNNAMED | table
    for section in ("env", "ppo"):
        if isinstance(settings[section], dict):
            settings[section] = _WHEN_UNNAMED[section] | settings[section]
    if isinstance(settings["env"], dict):
        settings["env"].pop("patience", None)  # of version 3: it ended idle training deals early
    with error_context("rules"):
        if "rules" in settings:
            settings["rules"] = _rules(settings["rules"])
        if isinstance(settings.get("more_rules"), list):
            settings["more_rules"] = list(map(_rules, settings["more_rules"]))
    return settings


def lacking_settings(keys: list[str], table: dict[str, Any]) -> list[str]:
    """The keys, such as `ppo.entropy`, that a run's flattened `config.toml` has lost."""
    has_had_all = "halfway_steps" in table  # it stands near the top, and came with the newest
    return [key for key in (keys if has_had_all else ["evaluation.baselines"]) if key not in table]


def stored_checkpoint(state: dict[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    """A `state.pt` of any version, as this one would have written it.

    `settings` are the run's at that time, under keys such as `ppo.entropy`.
    """
    unnamed = {"env_seconds": 0.0, "imitates": False, "unwritten_progress": [], "started_from": ""}
    state = {**unnamed, **state}
    if "optimizer" in state:  # up to version 4, which had the same settings on any device
        state["learner"] = state.pop("optimizer")
        state |= {"judging_seconds": 0.0, "last_judging": 0.0, "is_on_gpu": False}
    if "schedule" in state:
        state["settings"].pop("env.patience", None)
        return state
    _rename_retrained(state["ladder"])
    # The schedules and the end of imitation followed from the share of the budget that was spent.
    steps, seconds = state["steps"], state["seconds"]
    spent = steps / settings["steps"] if settings["steps"] else seconds / (60 * settings["minutes"])
    schedule, imitated, share = min(spent, 1), None, settings["imitation"]
    if state["imitates"] and share < schedule:
        imitated = round(steps * share / spent), seconds * share / spent
        schedule = (schedule - share) / (1 - share)
    elif state["imitates"]:
        schedule /= share
    return state | {"schedule": schedule, "imitated": imitated, "settings": settings, "changes": []}


def _rename_retrained(ladder: Any) -> None:
    """Or else one rating would be fitted to the results of two networks."""
    for result in ladder["results"]:
        if result["opponent"].partition(":")[0].lower() in _RETRAINED:
            result["opponent"] += " of 0.1.0"


def _rules(value: Any) -> Any:
    return stored_rules(value) if isinstance(value, dict) else value
