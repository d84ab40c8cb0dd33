"""A small transformer over the deal's latest moves, beside the per-card network.

rummy train train/examples/history_transformer.toml
"""

import torch
from torch import Tensor, nn

from rummy_train.networks import CardNetwork

HISTORY = 64 * 4  # the last entries of the `history` observation: 64 tokens of four columns
COLUMN_SIZES = (10, 8, 53)  # the move, who made it, and its card


class Net(nn.Module):
    def __init__(self, inputs: int, actions: int, width: int = 16, moves: int = 8) -> None:
        super().__init__()
        self.moves = moves
        self.columns = nn.ModuleList(nn.Embedding(size, width) for size in COLUMN_SIZES)
        self.ages = nn.Parameter(0.1 * torch.randn(moves, width))
        self.encoder = nn.TransformerEncoderLayer(
            width, 2, 2 * width, 0.0, batch_first=True, norm_first=True
        )
        self.cards = CardNetwork()  # it reads the start of the observation, which is `meld_aware`
        self.to_context = nn.Linear(width, self.cards.situation.out_features)
        nn.init.zeros_(self.to_context.weight)  # so that the history begins by doing no harm

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        tokens = observations[:, -HISTORY:].reshape(-1, 64, 4)[:, : self.moves].long()
        moves = self.ages + sum(embed(tokens[..., n]) for n, embed in enumerate(self.columns))
        return self.cards(observations, self.to_context(self.encoder(moves).mean(dim=1)))
