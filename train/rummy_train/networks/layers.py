"""What the built-in networks share: the scale of their inputs, and how their weights begin."""

import numpy as np
import torch
from torch import Tensor, nn

# A usual size for each field that counts more than a few, to bring all inputs near 1.
_USUAL = {
    **dict.fromkeys(("points", "pile_depth", "twin_depth", "pile_size"), 10),
    **dict.fromkeys(("hand_size", "cards_left", "take_cards_left", "fewest_rival_cards"), 8),
    **dict.fromkeys(("table_points", "leftover", "take_points", "take_leftover"), 30),
    **dict.fromkeys(("own_need", "rival_need", "lead"), 50),
    **dict.fromkeys(("turns", "deals", "total", "melded"), 10),
    "stock_size": 20,
    "turns_left": 127,
    "players": 4,
    **dict.fromkeys(("joker_depths", "partner_cards", "idle_turns", "idle_turns_left"), 10),
    **dict.fromkeys(("jokers", "jokers_unseen", "jokers_tabled", "partner"), 2),
    **dict.fromkeys(("ace_points", "going_out_bonus"), 25),
}


def input_scales(layout: dict[str, slice]) -> Tensor:
    sizes = [place.stop - place.start for place in layout.values()]
    usual = [_USUAL.get(name.rstrip("_0123456789"), 1) for name in layout]
    return 1 / torch.tensor(np.repeat(usual, sizes), dtype=torch.float32)


def linear(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias)
    nn.init.orthogonal_(layer.weight, gain)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer
