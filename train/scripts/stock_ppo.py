"""Stock MaskablePPO against the baselines, on the Gymnasium view.

python train/scripts/stock_ppo.py [--steps 200000] [--out stock_ppo.zip]
rummy convert stock_ppo.zip --allow-pickle && rummy match stock_ppo.onnx random
"""

from typing import Any

import cyclopts
import gymnasium
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv


def games_against(opponents: list[str], reward: str) -> VecEnv:
    settings: dict[str, Any] = {"episode": "deal", "seat": "rotate", "observation": "meld_aware"}
    envs = [
        gymnasium.make("rummy_env:Rummy500-v1", opponents=name, reward=reward, **settings)
        for name in opponents
    ]
    return DummyVecEnv([lambda env=env: Monitor(env) for env in envs])  # type: ignore[misc]


def main(steps: int = 200_000, deals: int = 400, out: str = "stock_ppo.zip") -> None:
    """Train for `steps` decisions, and then play `deals` against each baseline."""
    games = games_against(["random", "greedy"] * 16, reward="dense")
    model = MaskablePPO(
        "MlpPolicy",
        games,
        n_steps=64,
        batch_size=256,
        n_epochs=2,
        gamma=1.0,  # a discount would tax long melds, which take several moves
        gae_lambda=0.85,
        ent_coef=0.01,
        learning_rate=1e-3,
        seed=0,
    )
    model.learn(steps)
    model.save(out)

    for opponent in ("random", "greedy"):
        games = games_against([opponent] * 8, reward="points")
        games.seed(1_000_000)
        # The plain evaluate_policy of stable_baselines3 would ignore the masks.
        lead, _ = evaluate_policy(model, games, deals)
        print(f"against {opponent}: {100 * lead:+.0f} points a deal")


if __name__ == "__main__":
    cyclopts.run(main)
