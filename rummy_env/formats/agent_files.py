"""The card of an agent file: JSON in the metadata of an ONNX model."""

import json
from typing import Any

from rummy_env.engine.layout import ENCODING_VERSION, OBSERVATIONS
from rummy_env.errors import InputError, quoted
from rummy_env.formats.rules import stored_options, stored_rules
from rummy_env.inputs import boolean, check_format, choice, known_keys, parse_json, real

FORMAT, VERSION = "rummy500-agent", 3
METADATA_KEY = "rummy500"
MAX_TEMPERATURE = 100
# What a value is taken to estimate, where the card does not say.
UNSTATED_PAYOFF: dict[str, Any] = {"episode": "deal", "reward": "dense", "win_weight": 1.0}


def write_card(fields: dict[str, Any]) -> str:
    """The text for a model's metadata, from the fields that `read_card` gives."""
    header = {"format": FORMAT, "version": VERSION, "encoding": ENCODING_VERSION}
    return json.dumps(header | fields | {"rules": list(map(stored_options, fields["rules"]))})


def read_card(text: str) -> dict[str, Any]:
    """The fields of a card of any release, with its rules as `Rules`."""
    stored = parse_json(text)
    check_format(stored, FORMAT, VERSION)
    if stored.get("encoding") != ENCODING_VERSION:
        raise InputError(
            f"made for encoding version {quoted(stored.get('encoding'))}, but this release "
            f"has version {ENCODING_VERSION}: use the release that made it, or train again"
        )
    rules, payoff = stored.get("rules"), stored.get("payoff")
    if not (isinstance(rules, list) and rules and all(isinstance(one, dict) for one in rules)):
        raise InputError(f"its rules must be a list of objects, not {quoted(rules)}")
    if not isinstance(stored.get("training"), dict | None):
        raise InputError(f"its training must be an object, not {quoted(stored['training'])}")
    if payoff:
        payoff = UNSTATED_PAYOFF | known_keys("setting", payoff, UNSTATED_PAYOFF)
    return {
        "rules": tuple(map(stored_rules, rules)),
        "observation": choice("observation", stored.get("observation"), OBSERVATIONS),
        "any_players": boolean("any_players", stored.get("any_players")),
        "network": stored.get("network"),
        "payoff": payoff,
        # Version 1 has none, and played its favourite move.
        "temperature": real("temperature", stored.get("temperature", 0), 0, MAX_TEMPERATURE),
        "training": stored.get("training"),  # since version 3
    }
