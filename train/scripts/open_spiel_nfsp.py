"""Train OpenSpiel's neural fictitious self-play (NFSP) on `mini`, and play it against `random`.

python train/scripts/open_spiel_nfsp.py [--quick]
"""

import argparse
import contextlib

import pyspiel
from open_spiel.python import rl_agent_policy, rl_environment
from open_spiel.python.pytorch import nfsp

from rummy_agents import arena
from rummy_env.open_spiel import as_agent

RULES = "mini"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="run for a moment only")
    deals, batch_size, matches = (60, 8, 2) if parser.parse_args().quick else (20_000, 128, 100)

    game = pyspiel.load_game("rummy500", {"rules": RULES})
    env = rl_environment.Environment(game)
    env.seed(0)
    learners = [
        nfsp.NFSP(
            player,
            game.information_state_tensor_size(),
            game.num_distinct_actions(),
            hidden_layers_sizes=[128],
            reservoir_buffer_capacity=deals,
            replay_buffer_capacity=deals,
            anticipatory_param=0.2,
            batch_size=batch_size,
            min_buffer_size_to_learn=batch_size,
            optimizer_str="adam",
            rl_learning_rate=0.001,
            sl_learning_rate=0.001,
            epsilon_decay_duration=deals,
            seed=player,
        )
        for player in range(game.num_players())
    ]

    for _ in range(deals):
        step = env.reset()
        while not step.last():
            step = env.step([learners[step.current_player()].step(step).action])
        for learner in learners:
            learner.step(step)
    print("Last supervised losses:", *(f"{learner.loss[0]:.3f}" for learner in learners))

    policy = rl_agent_policy.JointRLAgentPolicy(game, dict(enumerate(learners)), False)
    with contextlib.ExitStack() as modes:
        for learner in learners:  # the average policy is the one that approaches an equilibrium
            modes.enter_context(learner.temp_mode_as(nfsp.MODE.AVERAGE_POLICY))
        agents = [as_agent(policy, name="nfsp"), "random"]
        print(arena.match(agents, rules=f"{RULES}:max_deals=10", matches=matches))


if __name__ == "__main__":
    main()
