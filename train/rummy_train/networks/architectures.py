"""The networks: observations in, a score for each action and a value out."""

import inspect

from torch import Tensor, nn

from rummy_env import InputError
from rummy_env.errors import describe_failure, quoted
from rummy_env.sim import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.networks.cards import CardNetwork, NeighbourNetwork
from rummy_train.networks.endgame import EndgameNetwork
from rummy_train.networks.layers import input_scales, linear
from rummy_train.networks.tempo import ShortDeckNetwork, TempoNetwork
from rummy_train.own_code import OwnCode, load_code


class Mlp(nn.Module):
    """The plain baseline. It has to learn each card's part in the game separately."""

    scales: Tensor

    def __init__(self, settings: NetworkSettings, encoding: Encoding) -> None:
        super().__init__()
        self.register_buffer("scales", input_scales(encoding.layout), False)
        self.body = nn.Sequential()
        for inputs in [encoding.size] + [settings.width] * (settings.layers - 1):
            self.body.extend([linear(inputs, settings.width), nn.ReLU()])
        self.scores = linear(settings.width, encoding.actions, 0.01)
        self.value = linear(settings.width, 1, 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.body(observations.float() * self.scales)
        return self.scores(hidden), self.value(hidden)


BUILT_IN = {
    "mlp": Mlp,
    "cards": CardNetwork,
    "neighbours": NeighbourNetwork,
    "tempo": TempoNetwork,
    "endgame": EndgameNetwork,
    "short_deck": ShortDeckNetwork,
}


def build_network(settings: NetworkSettings | OwnCode, encoding: Encoding) -> nn.Module:
    if isinstance(settings, NetworkSettings):
        return BUILT_IN[settings.kind](settings, encoding)
    network = load_code(settings.kind)
    if not isinstance(network, nn.Module):
        source = getattr(inspect.getmodule(network), "__file__", None) or ""
        try:
            network = network(encoding.size, encoding.actions, **settings.arguments)
        except Exception as error:
            raise InputError(
                "it is built as Net(inputs, actions, **others), from the section's other keys, "
                f"but that raised {describe_failure(error, source)}"
            ) from None
    if not isinstance(network, nn.Module) or not list(network.parameters()):
        raise InputError(f"it must be a torch.nn.Module with weights, not {quoted(network)}")
    return network
