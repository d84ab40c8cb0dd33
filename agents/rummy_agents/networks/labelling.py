"""Making an agent file of anyone's ONNX model."""

from pathlib import Path

from rummy_agents.networks.model_card import MAX_MODEL_BYTES, ModelCard, labelled
from rummy_agents.networks.neural import Neural
from rummy_agents.networks.payoff import Payoff
from rummy_env import OBSERVATIONS, InputError, Rules
from rummy_env.game.rules import RulesLike
from rummy_env.inputs.files import PathLike, error_context, read_bytes, write_atomically
from rummy_env.inputs.validate import choice


def write_agent_file(
    model: PathLike,
    out: PathLike,
    rules: RulesLike = "classic",
    observation: str = "standard",
    payoff: Payoff | None = None,
) -> None:
    """Label any ONNX model as an agent, after checking that it can play. Needs `onnx`.

    The model takes a batch of observations (int8 or float32), and may take the masks as a second
    input. Its first output scores each action; a second, if any, is a value estimate. Search needs
    to know what that estimates: the `payoff`, by default that of `rummy train`.
    """
    import onnx
    from google.protobuf.message import DecodeError

    observation = choice("observation", observation, OBSERVATIONS)
    card = ModelCard((Rules.load(rules),), observation, payoff=payoff)
    with error_context(model):
        try:
            data = labelled(onnx.load_from_string(read_bytes(model, MAX_MODEL_BYTES)), card)
        except DecodeError:
            raise InputError("not an ONNX model") from None
        Neural(data)
    with error_context(out):
        write_atomically(Path(out), data)
