"""What a network's value estimates, which a search must know to add rewards to it."""

from dataclasses import dataclass

from rummy_env import EPISODES, REWARDS
from rummy_env.inputs import check_settings, choice, real, setting


@dataclass(frozen=True)
class Payoff:
    """The rewards still to come in the episode. The defaults are those of `rummy train`.

    With a `win_weight`, a deal also pays that much for the change in `match_values`.
    """

    episode: str = setting("deal", choice, choices=EPISODES)
    reward: str = setting("dense", choice, choices=REWARDS)
    win_weight: float = setting(1.0, real, low=0, high=100)

    def __post_init__(self) -> None:
        check_settings(self)

    @classmethod
    def of_training(cls, episode: str, reward: str, win_weight: float) -> "Payoff":
        """A `win_weight` makes each deal of a match an episode."""
        return cls("deal" if win_weight else episode, reward, win_weight)
