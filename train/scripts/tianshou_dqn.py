"""Tianshou's DQN against a random player, on the AEC environment.

python train/scripts/tianshou_dqn.py [--steps 20000]
"""

import cyclopts
import torch
from tianshou.algorithm import DQN, MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.algorithm.random import MARLRandomDiscreteMaskedOffPolicyAlgorithm
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import rummy_env

GAMES = 10


def make_env() -> PettingZooEnv:
    """The wrapper hands `action_mask` on as `mask`, which Tianshou's Q-learning honours."""
    return PettingZooEnv(rummy_env.env(episode="deal", reward="dense", observation="meld_aware"))


def main(steps: int = 20_000) -> None:
    torch.manual_seed(0)
    env, games = make_env(), DummyVectorEnv([make_env] * GAMES)
    games.seed(0)

    shape = env.observation_space["observation"].shape
    network = Net(state_shape=shape, action_shape=rummy_env.NUM_ACTIONS, hidden_sizes=[128])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.1)
    learner = DQN(policy=policy, optim=AdamOptimizerFactory(lr=3e-4), target_update_freq=100)
    rival = MARLRandomDiscreteMaskedOffPolicyAlgorithm(env.action_space)
    both = MultiAgentOffPolicyAlgorithm(algorithms=[learner, rival], env=env)

    collector = Collector(both, games, VectorReplayBuffer(20_000, GAMES), exploration_noise=True)
    both.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=100,
            update_step_num_gradient_steps_per_sample=0.05,
            batch_size=64,
            show_progress=False,
        )
    )
    returns = Collector(both, games).collect(n_episode=20, reset_before_collect=True).returns
    print(f"against random: {100 * returns[:, 0].mean():+.0f} points a deal")


if __name__ == "__main__":
    cyclopts.run(main)
