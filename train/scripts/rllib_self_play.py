"""Masked PPO self-play with RLlib: one policy in every seat, sampled by remote env runners.

python train/scripts/rllib_self_play.py [--minutes 3] [--runners 1] [--address HOST:PORT]
rummy match rllib.onnx random
"""

import argparse
import contextlib
import time

from rummy_train.private_ray import private_ray_environment


def learn(arguments: argparse.Namespace) -> None:
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec

    from rummy_train.rllib import MaskedCardModule, RummyMultiAgentEnv, export_module

    algorithm = (
        PPOConfig()
        .environment(
            RummyMultiAgentEnv,
            env_config={"episode": "deal", "reward": "dense"},
            disable_env_checking=True,  # the check plays unmasked actions
        )
        .env_runners(
            num_env_runners=arguments.runners,
            num_envs_per_env_runner=32,
            batch_mode="complete_episodes",
            sample_timeout_s=600,  # a first run compiles
        )
        .multi_agent(policies={"player"}, policy_mapping_fn=lambda *_, **__: "player")
        .rl_module(rl_module_spec=RLModuleSpec(MaskedCardModule))
        .training(
            train_batch_size_per_learner=4096,
            minibatch_size=256,
            num_epochs=2,
            lr=2e-3,
            gamma=1.0,
            lambda_=0.85,
            entropy_coeff=0.02,
            vf_loss_coeff=0.5,
            use_kl_loss=False,
            grad_clip=0.5,
        )
        .debugging(seed=0, log_level="ERROR")
        .build_algo()
    )
    began, steps = time.monotonic(), 0
    while time.monotonic() - began < 60 * arguments.minutes and steps < arguments.steps:
        steps = algorithm.train()["num_env_steps_sampled_lifetime"]
        print(f"{time.monotonic() - began:4.0f} s  {steps:,.0f} decisions", flush=True)
    export_module(algorithm.get_module("player"), arguments.out)
    algorithm.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--steps", type=int, default=10**12, help="stop sooner, at these decisions")
    parser.add_argument("--runners", type=int, default=1)
    parser.add_argument("--address", help="a Ray cluster; by default, a private one starts here")
    parser.add_argument("--out", default="rllib.onnx")
    arguments = parser.parse_args()
    with contextlib.nullcontext() if arguments.address else private_ray_environment():
        import ray

        ray.init(arguments.address or "local", include_dashboard=False, logging_level="ERROR")
        try:
            learn(arguments)
        finally:
            ray.shutdown()


if __name__ == "__main__":
    main()
