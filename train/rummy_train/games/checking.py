"""Trying a GPU's games against the CPU's, since we cannot have seen every GPU and driver."""

from collections.abc import Callable

import torch

from rummy_env import InputError
from rummy_train.games.self_play import SelfPlayGames

_GAMES, _STEPS = 256, 200


def check_games(build: Callable[[int, torch.device], SelfPlayGames], device: torch.device) -> None:
    """Raise an error unless the games that `build(size, device)` gives go as on the CPU."""
    usual, tried = build(_GAMES, torch.device("cpu")), build(_GAMES, device)
    for step in range(_STEPS):
        expected, found = _play_at_random(usual), _play_at_random(tried)
        for name, column in expected.items():
            # Only the chances of winning may differ, in their last digits.
            if column.shape != found[name].shape or not column.allclose(found[name], 0, 1e-5):
                raise InputError(f"the GPU's {name} differ from the CPU's after {step} steps")
    tried.stepper.check_alarms()


def _play_at_random(games: SelfPlayGames) -> dict[str, torch.Tensor]:
    moves = games.look(games.size)
    scores = torch.zeros(moves["masks"].shape, device=games.device)
    moves["actions"] = games.sample(moves["games"], scores, moves["masks"])
    rewards, endings = games.step(moves["games"], moves["actions"])
    played = {name: column[moves["moved"]].cpu() for name, column in moves.items()}
    return played | {"rewards": rewards.cpu(), "endings": endings.cpu()}
