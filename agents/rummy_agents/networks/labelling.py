"""Making an agent file of anyone's ONNX model."""

from pathlib import Path
from typing import Any

from rummy_agents.networks.model_card import MAX_MODEL_BYTES, ModelCard, Payoff
from rummy_agents.networks.neural import Neural
from rummy_env import OBSERVATIONS, InputError, Rules, RulesLike
from rummy_env.errors import quoted
from rummy_env.inputs import PathLike, choice, error_context, read_bytes, write_atomically

_TOO_LARGE = f"with its weights it is over the limit of {MAX_MODEL_BYTES >> 20} MB"


def write_agent_file(
    model: PathLike,
    out: PathLike,
    rules: RulesLike = "classic",
    observation: str = "standard",
    payoff: Payoff | None = None,
    temperature: float = 0.0,
) -> None:
    """Label any ONNX model as an agent, after checking that it can play. This needs `onnx`.

    The model takes a batch of observations (int8 or float32), and may take the masks as a second
    input. Its first output scores each action, and a second, if any, is a value estimate.

    Args:
        model: The model's file. Weights that it keeps in a file beside it, as torch's export does
            by default, go into the agent file too.
        rules: The rules that the model was trained under.
        observation: The kind of observation that it reads.
        payoff: What its value estimates, which a search needs to know. The default is that of
            `rummy train`.
        temperature: At 0 the agent plays its highest score. At 1 it samples from their softmax, as
            a mixed policy must.
    """
    import onnx
    from google.protobuf.message import DecodeError

    observation = choice("observation", observation, OBSERVATIONS)
    card = ModelCard((Rules.load(rules),), observation, payoff=payoff, temperature=temperature)
    with error_context(model):
        try:
            parsed = onnx.load_from_string(read_bytes(model, MAX_MODEL_BYTES))
        except DecodeError:
            raise InputError("not an ONNX model") from None
        _take_in_weights(parsed, Path(model).parent)
        data = card.embed_in(parsed)
        if len(data) > MAX_MODEL_BYTES:
            raise InputError(_TOO_LARGE)
        Neural(data)
    with error_context(out):
        write_atomically(Path(out), data)


def _take_in_weights(model: Any, folder: Path) -> None:
    """onnx's own loader has no limit on size, and its older versions follow links out."""
    room = MAX_MODEL_BYTES
    for tensor in model.graph.initializer:
        if tensor.data_location != tensor.EXTERNAL:
            continue
        place = {entry.key: entry.value for entry in tensor.external_data}
        file = _file_in(folder, place.get("location", ""))
        offset, length = _span_in(file, place)
        room -= length
        if room < 0:
            raise InputError(_TOO_LARGE)
        with file.open("rb") as weights:
            weights.seek(offset)
            tensor.raw_data = weights.read(length)
        tensor.ClearField("external_data")
        tensor.ClearField("data_location")


def _file_in(folder: Path, name: str) -> Path:
    file = folder / name
    if not file.is_file() or file.resolve().parent != folder.resolve():
        raise InputError(
            f"its weights are in {quoted(name)}, which must be a file in the model's own folder: "
            "copy it there, or export with external_data=False"
        )
    return file


def _span_in(file: Path, place: dict[str, str]) -> tuple[int, int]:
    """The offset and the length of one tensor's bytes."""
    size = file.stat().st_size
    damaged = InputError(f"{quoted(file.name)} does not hold all its weights: export it again")
    try:
        offset = int(place.get("offset", 0))
        length = int(place.get("length", size - offset))
    except ValueError:
        raise damaged from None
    if not 0 <= offset <= offset + length <= size:
        raise damaged
    return offset, length
