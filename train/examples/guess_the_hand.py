"""PPO that also learns to guess the next seat's hand. See guess_the_hand.toml."""

from torch import Tensor, nn

from rummy_train import PPO
from rummy_train.networks import CardNetwork


class Net(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.cards, self.guess = CardNetwork(), nn.Linear(64, 52)
        self.belief = nn.Sequential(nn.Linear(inputs, 64), nn.LayerNorm(64), nn.ReLU())

    def forward(self, observations: Tensor) -> tuple[Tensor, ...]:
        belief = self.belief(observations.float().clamp(-2, 2))
        return *self.cards(observations, belief / 10), self.guess(belief)


class GuessingPPO(PPO):
    def losses(self, batch: dict[str, Tensor], outputs: tuple[Tensor, ...]) -> dict[str, Tensor]:
        losses, held = super().losses(batch, outputs), batch["hidden_cards"][:, 1, :52] > 0
        guess = nn.BCEWithLogitsLoss(reduction="none")(outputs[2], held.float()).mean(dim=1)
        return losses | {"loss": losses["loss"] + guess, "guess": guess}
