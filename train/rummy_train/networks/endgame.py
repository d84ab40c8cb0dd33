"""Two networks in one: the second takes over near the end of the stock."""

from torch import Tensor, nn

from rummy_agents.search import ENDING_STOCK
from rummy_env.sim import Encoding
from rummy_train.config import NetworkSettings
from rummy_train.device.rows import either
from rummy_train.networks.cards import CardNetwork
from rummy_train.networks.tempo import ShortDeckNetwork, TempoNetwork


class _Ending(ShortDeckNetwork):
    """By now the unseen cards are few, and most of them are in the rivals' hands."""

    USUAL_CARDS = TempoNetwork.USUAL_CARDS  # or it would not begin by playing as its parent does


class EndgameNetwork(nn.Module):
    def __init__(self, settings: NetworkSettings, encoding: Encoding) -> None:
        super().__init__()
        self._stock_size = encoding.layout["stock_size"].start
        self.early = TempoNetwork(settings, encoding)
        self.ending = _Ending(settings, encoding)

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        is_ending = observations[:, self._stock_size].int() <= ENDING_STOCK
        return either(is_ending, self.ending, self.early, observations)

    def freeze_early(self, is_frozen: bool) -> None:
        """Steps large enough to teach endings would spoil a trained network's early play."""
        self.early.requires_grad_(not is_frozen)
        self.early.zero_grad()  # an optimiser skips only the weights that have no gradient

    def inherit(self, parent: "CardNetwork | EndgameNetwork") -> None:
        self.early.inherit(parent.early if isinstance(parent, EndgameNetwork) else parent)
        self.ending.inherit(parent.ending if isinstance(parent, EndgameNetwork) else parent)
