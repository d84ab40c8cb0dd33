"""Agent files: one ONNX model that says which encoding and rules it was made for."""

import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rummy_agents.networks.payoff import Payoff
from rummy_env import ENCODING_VERSION, OBSERVATIONS, InputError, Rules
from rummy_env.errors import printable, quoted
from rummy_env.formats import stored_options, stored_rules
from rummy_env.inputs import boolean, check_format, choice, parse_json, settings_from
from rummy_env.sim import Encoding

FORMAT, VERSION = "rummy500-agent", 1
METADATA_KEY = "rummy500"
MAX_MODEL_BYTES = 256 << 20


@dataclass(frozen=True)
class ModelCard:
    """What an agent file says of itself."""

    rules: tuple[Rules, ...]  # those that it was trained under
    observation: str
    any_players: bool = False  # it reads only the start of an observation, which all tables share
    network: dict[str, Any] | None = None  # enough for `rummy train` to carry on from it
    payoff: Payoff | None = None  # what its value estimates, if it says

    @property
    def encoding(self) -> Encoding:
        """What the model reads and scores: enough for any of its rules."""
        return encoding_for(self.rules, self.observation, self.any_players)

    def to_json(self) -> str:
        header = {"format": FORMAT, "version": VERSION, "encoding": ENCODING_VERSION}
        plain = {
            "rules": list(map(stored_options, self.rules)),
            "payoff": self.payoff and vars(self.payoff),
        }
        return json.dumps(header | vars(self) | plain)

    @classmethod
    def from_json(cls, text: str | None) -> "ModelCard":
        if text is None:
            raise InputError(
                "this ONNX model is not an agent file: label it with rummy_agents.write_agent_file"
            )
        stored = parse_json(text)
        check_format(stored, FORMAT, VERSION)
        if stored.get("encoding") != ENCODING_VERSION:
            raise InputError(
                f"made for encoding version {quoted(stored.get('encoding'))}, but this release "
                f"has version {ENCODING_VERSION}: use the release that made it, or train again"
            )
        rules = stored.get("rules")
        if not (isinstance(rules, list) and rules and all(isinstance(r, dict) for r in rules)):
            raise InputError(f"its rules must be a list of objects, not {quoted(rules)}")
        return cls(
            tuple(map(stored_rules, rules)),
            choice("observation", stored.get("observation"), OBSERVATIONS),
            boolean("any_players", stored.get("any_players")),
            stored.get("network"),
            settings_from(Payoff, stored["payoff"]) if stored.get("payoff") else None,
        )


def encoding_for(rules: Sequence[Rules], observation: str, any_players: bool) -> Encoding:
    players, extended = 2 if any_players else rules[0].players, any(r.extended for r in rules)
    return Encoding(observation, players, extended, max(r.num_actions for r in rules))


def open_session(model: bytes) -> Any:
    """An ONNX Runtime session on one thread, which reads no other file and reports to nobody."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    with tempfile.TemporaryDirectory() as empty:
        options.add_session_config_entry(
            "session.model_external_initializers_file_folder_path", empty
        )
        try:
            return onnxruntime.InferenceSession(
                model, options, providers=["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # its errors share no narrower base class
            raise InputError(
                "not a whole ONNX model in one file: copy or export it again "
                f"({printable(error)[:160]})"
            ) from None


def labelled(model: Any, card: ModelCard) -> bytes:
    """The bytes of an `onnx.ModelProto`, with the card and without the exporter's local paths."""
    for part in (model, model.graph, *model.graph.node, *model.graph.value_info):
        part.ClearField("doc_string")
        part.ClearField("metadata_props")
    model.metadata_props.add(key=METADATA_KEY, value=card.to_json())
    return model.SerializeToString()
