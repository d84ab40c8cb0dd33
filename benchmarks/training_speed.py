"""`rummy train` beside stock MaskablePPO over DummyVecEnv: same network, settings and opponent."""

import csv
import statistics
import tempfile
import time
from pathlib import Path

import gymnasium
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import DummyVecEnv

from rummy_env import NUM_ACTIONS
from rummy_train import TrainConfig, train
from rummy_train.config import EvaluationSettings, PpoSettings
from rummy_train.interop.sb3 import sb3_arguments
from rummy_train.networks.architectures import build_network

ROUNDS, STEPS = 3, 8 * 8192
CONFIG = TrainConfig(
    steps=STEPS,
    opponents={"greedy": 1},
    ppo=PpoSettings(optimizer="adam"),  # as the stock learner has
    evaluation=EvaluationSettings(baselines=("random",), snapshots=1, matches=2, final_matches=2),
)


class ScoresAndValue(BaseFeaturesExtractor):
    def __init__(self, space: gymnasium.Space) -> None:
        super().__init__(space, NUM_ACTIONS + 1)
        self.network = build_network(CONFIG.network, CONFIG.model_card.encoding)

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return torch.cat(self.network(observations), 1)


class StockPolicy(MaskableActorCriticPolicy):
    """The stock policy and distribution, with our network's outputs in place of its two heads."""

    def __init__(self, *spaces_and_schedule: object) -> None:
        settings = {"net_arch": [], "ortho_init": False, "features_extractor_class": ScoresAndValue}
        super().__init__(*spaces_and_schedule, **settings)
        del self.action_net, self.value_net
        self.action_net = lambda outputs: outputs[:, :NUM_ACTIONS]
        self.value_net = lambda outputs: outputs[:, NUM_ACTIONS:]


def stock_rate() -> float:
    settings = {
        "reward": "dense",
        "observation": "meld_aware",
        "seat": "rotate",
        "on_illegal": "raise",
    }
    envs = DummyVecEnv(
        [lambda: gymnasium.make("rummy_env:Rummy500-v1", dtype="int8", **settings)]
        * CONFIG.env.games
    )
    model = MaskablePPO(StockPolicy, envs, device="cpu", seed=0, **sb3_arguments(CONFIG.ppo))
    model.learn(0)  # resets the games, which our figure leaves out too
    began = time.perf_counter()
    model.learn(STEPS, reset_num_timesteps=False)
    return STEPS / (time.perf_counter() - began)


def our_rate_and_share() -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        train(CONFIG, folder, quiet=True, device="cpu")
        *_, last = csv.DictReader(Path(folder, "progress.csv").read_text().splitlines())
    return STEPS / float(last["seconds"]), float(last["env_seconds"]) / float(last["seconds"])


if __name__ == "__main__":
    rounds = [(*our_rate_and_share(), stock_rate()) for _ in range(ROUNDS)]
    ours, share, stock = map(statistics.median, zip(*rounds, strict=True))
    print(f"rummy train: {ours:,.0f} learner decisions a second, {share:.0%} of it in the games")
    print(f"stock MaskablePPO: {stock:,.0f}; ours is {ours / stock:.1f} times that")
    print("each round (ours, stock):", [(round(a), round(b)) for a, _, b in rounds])
