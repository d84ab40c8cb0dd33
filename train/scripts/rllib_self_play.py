"""Masked PPO self-play with RLlib: one policy in every seat, sampled by remote env runners.

python train/scripts/rllib_self_play.py [--minutes 3] [--runners 1] [--address HOST:PORT]
rummy match rllib.onnx random
"""

import contextlib
import time

import cyclopts

from rummy_train.interop.private_ray import private_ray_environment


def learn(minutes: float, most_steps: int, runners: int, out: str) -> None:
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module.rl_module import RLModuleSpec

    from rummy_train.interop.rllib import MaskedCardModule, RummyMultiAgentEnv, export_module

    algorithm = (
        PPOConfig()
        .environment(
            RummyMultiAgentEnv,
            env_config={"episode": "deal", "reward": "dense"},
            disable_env_checking=True,  # the check plays unmasked actions
        )
        .env_runners(
            num_env_runners=runners,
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
    while time.monotonic() - began < 60 * minutes and steps < most_steps:
        steps = algorithm.train()["num_env_steps_sampled_lifetime"]
        print(f"{time.monotonic() - began:4.0f} s  {steps:,.0f} decisions", flush=True)
    export_module(algorithm.get_module("player"), out)
    algorithm.stop()


def main(
    minutes: float = 3,
    steps: int = 10**12,
    runners: int = 1,
    address: str = "",
    out: str = "rllib.onnx",
) -> None:
    """Train until `minutes` or `steps` are spent. Without an `address`, a private Ray starts."""
    with contextlib.nullcontext() if address else private_ray_environment():
        import ray

        ray.init(address or "local", include_dashboard=False, logging_level="ERROR")
        try:
            learn(minutes, steps, runners, out)
        finally:
            ray.shutdown()


if __name__ == "__main__":
    cyclopts.run(main)
