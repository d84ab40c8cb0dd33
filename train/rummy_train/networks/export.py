"""Between torch networks and agent files."""

import contextlib
import dataclasses
import importlib
import importlib.metadata
import io
import json
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from rummy_agents.networks import ModelCard, Neural, Payoff
from rummy_env import Batch, InputError, Rules, RulesLike
from rummy_env.compiled import Array
from rummy_env.errors import describe_failure
from rummy_env.formats import agent_files
from rummy_env.inputs import PathLike, error_context, write_atomically
from rummy_train.config import NetworkSettings, TrainConfig
from rummy_train.config.section_settings import grows_into
from rummy_train.failures import first_line
from rummy_train.networks.architectures import build_network
from rummy_train.networks.cards import CardNetwork
from rummy_train.networks.copying import copy_of
from rummy_train.networks.endgame import EndgameNetwork


def _examples(card: ModelCard, size: int = 5) -> Array:
    """Observations from a few turns into some games."""
    games, encoding = Batch(card.rules[0], size, seed=0), card.encoding
    step = games.reset()
    for _ in range(2 * size):
        step = games.step(step.action_mask.argmax(axis=1))
    observations, _ = encoding.fit(*games.views().encode(card.observation, encoding.extended))
    return np.ascontiguousarray(observations)


def _frozen(network: nn.Module) -> nn.Module:
    return copy_of(network).cpu().eval()


def _operators() -> Any:
    return importlib.import_module("onnxscript").opset18  # slow, and only tracing needs it


def _index_select(source: Any, dim: int, index: Any) -> Any:
    """ONNX Runtime's `Gather` is made for whole rows, and is slow at picking single numbers."""
    op = _operators()
    gather = op.GatherElements if len(source.shape) == 1 else op.Gather
    return gather(source, op.Reshape(index, [-1]), axis=dim)


def _index_add(target: Any, dim: int, index: Any, source: Any, alpha: float = 1) -> Any:
    """Adds whole rows. The exporter's own way spells out an index for each entry, and is slow."""
    op, order = _operators(), list(range(len(target.shape)))
    order[0], order[dim] = order[dim], order[0]
    source = source if alpha == 1 else op.Mul(source, op.CastLike(alpha, source))
    target, source = (op.Transpose(one, perm=order) for one in (target, source))
    places = op.Reshape(op.Cast(index, to=onnx.TensorProto.INT64), [-1, 1])
    return op.Transpose(op.ScatterND(target, places, source, reduction="add"), perm=order)


def trace(network: nn.Module, card: ModelCard) -> Any:
    """The ONNX model of a module from observations to scores and a value."""
    for name in ("torch.onnx", "torch.export", "torch._dynamo", "torch.fx"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    hushed = contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO())
    with warnings.catch_warnings(action="ignore"), hushed[0], hushed[1]:
        program = torch.onnx.export(
            _frozen(network),
            (torch.from_numpy(_examples(card, 3)),),
            input_names=["observation"],
            output_names=["scores", "value"],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            external_data=False,
            optimize=False,  # it would fold weights together; ONNX Runtime optimises on loading
            verbose=False,
            custom_translation_table={
                torch.ops.aten.index_add.default: _index_add,
                torch.ops.aten.index_select.default: _index_select,
            },
        )
    assert program is not None
    model = program.model_proto
    del model.graph.output[2:]  # any further outputs are only for training
    return model


def _exporter_works() -> bool:
    """Whether it can export the default network. If not, a user's network is not to blame."""
    config = TrainConfig()
    card = config.model_card
    try:
        Neural(card.embed_in(trace(build_network(config.network, card.encoding), card)))
    except Exception:
        return False
    return True


def _broken_exporter(reason: str) -> InputError:
    versions = (f"{name} {importlib.metadata.version(name)}" for name in ("torch", "onnxscript"))
    return InputError(
        f"the installed {' and '.join(versions)} cannot export even a built-in network to ONNX "
        f"({reason}). Run: pip install --upgrade onnxscript onnx"
    )


class Exporter:
    """Makes agent files of a network as it learns. Tracing takes seconds, so it is done once.

    A network that has the wrong shape, or cannot be exported, is refused at once.
    """

    def __init__(self, network: nn.Module, card: ModelCard) -> None:
        self._card = card
        self._traced = self._trace(network)

    def _trace(self, network: nn.Module) -> Any:
        expected = _outputs(network, self._card)
        try:
            model = trace(network, self._card)
            Neural(data := self._card.embed_in(model))
        except Exception as error:  # the exporter wraps the cause in pages of advice
            while error.__cause__ is not None:
                error = error.__cause__  # type: ignore[assignment]
            reason = first_line(error, 300)
            if self._card.network or not _exporter_works():
                raise _broken_exporter(reason) from None
            raise InputError(
                f"it cannot be exported to ONNX ({reason}). `forward` must not branch on values or "
                "leave torch, and must use x.shape[0] for len(x)"
            ) from None
        if not _gives(Neural(data), expected):
            raise InputError("its ONNX model gives other scores: is it random even in eval mode?")
        return model

    def export(self, network: nn.Module, training: dict[str, Any] | None = None) -> bytes:
        """The agent file of the network as it is now, or of a copy of it."""
        weights = network.state_dict()
        for tensor in self._traced.graph.initializer:
            if tensor.name in weights:
                values = weights[tensor.name].cpu().numpy()
                tensor.CopyFrom(numpy_helper.from_array(values, tensor.name))
        card = dataclasses.replace(self._card, training=training)
        model = card.embed_in(self._traced)
        if not plays_as(network, Neural(model)):
            self._traced = self._trace(network)
            return card.embed_in(self._traced)
        return model


def plays_as(network: nn.Module, agent: Neural) -> bool:
    """Whether a network with the agent's weights plays as it does. A user's may keep more state."""
    return bool(agent.card.network) or _gives(agent, _outputs(network, agent.card))


def _outputs(network: nn.Module, card: ModelCard) -> list[Array]:
    examples, encoding = torch.from_numpy(_examples(card)), card.encoding
    needs = (
        f"from [batch, {encoding.size}] int8 observations, `forward` must give scores [batch, "
        f"{encoding.actions}] and values [batch, 1]"
    )
    try:
        with torch.no_grad():
            outputs = _frozen(network)(examples)
    except Exception as error:
        raise InputError(f"{needs}, but it raised {describe_failure(error, '')}") from None
    parts = outputs[:2] if isinstance(outputs, tuple | list) else [outputs]
    size, shapes = len(examples), [list(getattr(part, "shape", ())) for part in parts]
    if shapes != [[size, encoding.actions], [size, 1]]:
        raise InputError(
            f"{needs}, but for a batch of {size} it gave {' and '.join(map(str, shapes))}"
        )
    return [part.numpy() for part in parts]


def _gives(agent: Neural, expected: list[Array]) -> bool:
    found = agent.run(_examples(agent.card))
    return all(np.allclose(a, b, 0.01, 0.01) for a, b in zip(found, expected, strict=True))


def export_agent(
    network: nn.Module,
    out: PathLike,
    rules: RulesLike = "classic",
    observation: str = "meld_aware",
    payoff: Payoff | None = None,
    temperature: float = 0.0,
) -> None:
    """Write an agent file of a network that was trained on these rules and observations.

    Args:
        network: A module from `int8` observations to a score for each action and a value.
        payoff: What its value estimates, as for `rummy_agents.write_agent_file`.
        temperature: At 0 the agent plays its highest score. At 1 it samples from their softmax, as
            a mixed policy must.
    """
    card = ModelCard((Rules.load(rules),), observation, payoff=payoff, temperature=temperature)
    export_to(out, network, card)


def export_to(out: PathLike, network: nn.Module, card: ModelCard, source: Any = "network") -> None:
    """Errors in the network begin with its `source`."""
    with error_context(source):
        model = Exporter(network, card).export(network)
    with error_context(out):
        write_atomically(Path(out), model)


def load_weights(network: nn.Module, card: ModelCard, agent: Neural) -> bool:
    """Give `network` the weights in an agent file that `Exporter` made, if they fit.

    They also fit a card network that adds to the file's: jokers, say, or the parts of `tempo`.
    """
    if isinstance(network, CardNetwork | EndgameNetwork) and grows_into(agent.card, card):
        settings = NetworkSettings(**agent.card.network or {})
        parent: Any = build_network(settings, agent.card.encoding)
        if fits := _copy_weights(parent, agent):
            network.inherit(parent)
        return fits
    return agent.card.encoding == card.encoding and _copy_weights(network, agent)


def module_of(agent: Neural) -> nn.Module | None:
    """The built-in network that plays as an agent file does, if there is one."""
    notes = {one.key: one.value for one in onnx.load_from_string(agent.model).metadata_props}
    # A file of version 1 may hold a rule of play that today's networks lack.
    if not agent.card.network or json.loads(notes[agent_files.METADATA_KEY])["version"] < 2:
        return None
    with torch.random.fork_rng(devices=[]), contextlib.suppress(InputError):
        network = build_network(NetworkSettings(**agent.card.network), agent.card.encoding)
        return network if _copy_weights(network, agent) else None
    return None


def _copy_weights(network: nn.Module, agent: Neural) -> bool:
    tensors = onnx.load_from_string(agent.model).graph.initializer
    stored = {tensor.name: torch.tensor(numpy_helper.to_array(tensor)) for tensor in tensors}
    own = network.state_dict()
    fitting = {n: stored[n] for n in own if n in stored and stored[n].shape == own[n].shape}
    fits = all(name in fitting for name, _ in network.named_parameters())
    if not fits and fitting and not agent.card.network:  # a file omits tied and unused weights
        trial = copy_of(network)
        trial.load_state_dict(fitting, strict=False)
        fits = plays_as(trial, agent)
    if fits:
        network.load_state_dict(fitting, strict=False)
    return fits
