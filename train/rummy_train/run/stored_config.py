"""A run's config.toml, of any version, as the settings that the run had."""

from typing import Any

from rummy_env.formats import stored_rules
from rummy_env.inputs import error_context

# The settings that came after version 1, each with the value that runs had until then. A config
# that does not name one means this value, whatever the default is today.
_WHEN_UNNAMED: dict[str, Any] = {
    "precision": "auto",
    "imitation": 0.3,
    "rule_ranges": {},
    "drawn_rules": 100,
    "env": {"shaping": ""},
    "ppo": {"optimizer": "adam", "look_ahead": 0.0},
}


def stored_settings(table: dict[str, Any]) -> dict[str, Any]:
    """What `TrainConfig` takes. Anything of the wrong type is left for it to refuse."""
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


def _rules(value: Any) -> Any:
    return stored_rules(value) if isinstance(value, dict) else value
