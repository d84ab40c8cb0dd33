"""Between torch networks and agent files."""

import contextlib
import copy
import io
import logging
import warnings
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from rummy_agents.networks.model_card import ModelCard, labelled
from rummy_agents.networks.neural import Neural
from rummy_env import Batch, InputError
from rummy_train.config import TrainConfig
from rummy_train.networks.architectures import Network


def trace(network: nn.Module, card: ModelCard) -> Any:
    """The ONNX model of a module from observations to scores and a value."""
    games = Batch(card.rules[0], 3, seed=0)
    games.reset()
    example = games.views().encode(card.observation, card.encoding.extended)[0]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            (torch.from_numpy(np.ascontiguousarray(example[:, : card.encoding.size])),),
            input_names=["observation"],
            output_names=["scores", "value"],
            dynamic_shapes=({0: torch.export.Dim("batch")},),
            external_data=False,
            optimize=False,  # it would fold weights together; ONNX Runtime optimises on loading
            verbose=False,
        )
    assert program is not None
    return program.model_proto


class Exporter:
    """Makes agent files of a network as it learns. Tracing takes seconds, so it is done once."""

    def __init__(self, network: Network, config: TrainConfig) -> None:
        self._network = network
        self._card = config.model_card
        self._model = trace(network, self._card)

    def export(self) -> bytes:
        """The agent file of the network as it is now."""
        stored = {tensor.name: tensor for tensor in self._model.graph.initializer}
        for name, weights in self._network.named_parameters():
            stored[name].CopyFrom(numpy_helper.from_array(weights.detach().cpu().numpy(), name))
        return labelled(self._model, self._card)


def load_weights(network: Network, agent: Neural) -> None:
    """Give `network` the weights in an agent file that `Exporter` made."""
    stored = {
        tensor.name: tensor for tensor in onnx.load_from_string(agent.model).graph.initializer
    }
    wanted = {name: tuple(weights.shape) for name, weights in network.named_parameters()}
    if any(name not in stored or tuple(stored[name].dims) != wanted[name] for name in wanted):
        raise InputError("its network does not fit these rules and this observation")
    network.load_state_dict({n: torch.tensor(numpy_helper.to_array(stored[n])) for n in wanted})
