"""A network as it learns: with its optimiser, its precision and any critic."""

from typing import Any

import torch
from torch import Tensor, nn

from rummy_train.device import precision
from rummy_train.learn.soap import Soap


class Model:
    """Imitation and PPO share one, so that PPO takes over what the optimiser has learnt."""

    def __init__(
        self, network: nn.Module, critic: nn.Module | None, optimizer: str, wanted_precision: str
    ) -> None:
        self.network, self.critic, self._precision = network, critic, wanted_precision
        self.modules = nn.ModuleList([network, critic] if critic else [network])
        self._has_statistics = bool(network.state_dict().keys() & dict(network.named_buffers()))
        weights = self.modules.parameters()
        self.optimizer: torch.optim.Optimizer = (
            torch.optim.Adam(weights, eps=1e-5, fused=True)
            if optimizer == "adam"
            else Soap(weights, 0.0)
        )
        self.to(next(network.parameters()).device)

    def to(self, device: torch.device) -> None:
        self.modules.to(device)
        self.device, is_built_in = device, precision.has_bfloat16(device)
        self._in_bfloat16 = (
            is_built_in if self._precision == "auto" else self._precision != "float32"
        )

    def use_playing_mode(self) -> None:
        """PPO compares a move's chances as it plays and as it learns, so both need one mode."""
        self.modules.eval()
        for layer in self.modules.modules():
            if isinstance(layer, nn.RNNBase):  # cuDNN gives their gradients only in training mode
                layer.train().dropout = 0.0

    @torch.no_grad()
    def refresh_statistics(self, observations: Tensor) -> None:
        """Let layers such as batch norm and spectral norm keep up, which takes training mode."""
        if self._has_statistics:
            self.network.train()
            self.outputs(observations)
            self.use_playing_mode()

    def outputs(self, observations: Tensor) -> tuple[Tensor, ...]:
        """The scores, the values, and whatever else the network gives."""
        return tuple(precision.run(self.network, self._in_bfloat16, observations))

    def true_values(self, moves: dict[str, Tensor], own_values: Tensor) -> Tensor:
        """The critic's values, which see the hidden cards. Without one, the network's own."""
        if not self.critic:
            return own_values
        inputs = moves["observations"], moves["hidden_cards"], own_values
        return precision.run(self.critic, self._in_bfloat16, *inputs)

    def state_dict(self) -> dict[str, Any]:
        """All but the network."""
        critic = {"critic": self.critic.state_dict()} if self.critic else {}
        return self.optimizer.state_dict() | critic

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.optimizer.load_state_dict(state)
        if self.critic and "critic" in state:  # imitation did not always keep it
            self.critic.load_state_dict(state["critic"])
