"""Tune PPO's learning rate and entropy with Optuna, and stop the trials that fall behind.

Needs `pip install optuna`. Run: python train/scripts/optuna_sweep.py --trials 12 --steps 2000000
"""

import argparse
from pathlib import Path

import optuna
from stable_baselines3.common.callbacks import BaseCallback

from rummy_train import SelfPlayPPO, train

RIVAL = "greedy"


class Pruning(BaseCallback):
    """Tells the trial of the newest snapshot's wins, and stops the run if it is to be pruned."""

    model: SelfPlayPPO

    def __init__(self, trial: optuna.Trial, snapshots: int, steps: int) -> None:
        super().__init__()
        self.trial, self.steps_apart, self.reported = trial, steps / snapshots, 0

    def _on_rollout_start(self) -> None:
        snapshots = int(self.model.num_timesteps / self.steps_apart)
        if snapshots > self.reported:
            self.reported = snapshots
            self.trial.report(self.model.win_rates[RIVAL], snapshots)
            self.trial.set_user_attr("pruned", bool(self.trial.should_prune()))

    def _on_step(self) -> bool:
        return not self.trial.user_attrs.get("pruned")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="default")
    parser.add_argument("--trials", type=int, default=12)
    parser.add_argument("--steps", type=int, default=2_000_000)
    parser.add_argument("--out", type=Path, default=Path("runs/sweep"))
    given = parser.parse_args()

    def objective(trial: optuna.Trial) -> float:
        ppo = {
            "learning_rate": trial.suggest_float("learning_rate", 1e-4, 3e-2, log=True),
            "entropy": trial.suggest_float("entropy", 1e-3, 0.2, log=True),
        }
        result = train(
            given.config,
            given.out / str(trial.number),
            steps=given.steps,
            seed=trial.number,
            ppo=ppo,
            evaluation={"baselines": [RIVAL], "snapshots": 4},
            callback=Pruning(trial, 4, given.steps),
            quiet=True,
        )
        if trial.user_attrs.get("pruned"):
            raise optuna.TrialPruned
        if not result.finished:
            raise KeyboardInterrupt
        return result.scores[RIVAL].win_rate

    sampler = optuna.samplers.TPESampler(seed=0)
    pruner = optuna.pruners.MedianPruner(n_startup_trials=2)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=pruner)
    study.optimize(objective, given.trials)
    print(f"Best: {study.best_params}, with {study.best_value:.1%} against {RIVAL}")


if __name__ == "__main__":
    main()
