"""Driving the PettingZoo environment: a policy on observations against an agent on views.

python train/scripts/aec_loop.py
"""

import numpy as np

import rummy_agents
import rummy_env


def main() -> None:
    env = rummy_env.env("classic", episode="match", reward="points")
    env.reset(seed=1)
    generator, greedy = np.random.default_rng(1), rummy_agents.load("greedy")
    returns = dict.fromkeys(env.possible_agents, 0.0)

    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        returns[agent] += reward
        if terminated or truncated:
            action = None
        elif agent == "player_0":  # your policy goes here
            action = generator.choice(np.flatnonzero(observation["action_mask"]))
        else:
            action = greedy.choose(env.game.view(1))
        env.step(action)

    print(env.game)
    for agent, total in returns.items():
        print(f"{agent}: return {total:+.2f}")


if __name__ == "__main__":
    main()
