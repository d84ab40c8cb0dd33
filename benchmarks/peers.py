"""Random play in other card-game environments, with the observation and the mask built each time.

Each function sets a game up, and returns another that plays a little and counts the decisions.
"""

import random
from collections.abc import Callable
from typing import Any

Workload = Callable[[], int]


def openspiel_gin(in_place: bool = False) -> Workload:
    """As its `rl_environment` observes; or `in_place`, into one numpy buffer that is reused."""
    import pyspiel
    from open_spiel.python.observation import make_observation

    game, rng = pyspiel.load_game("gin_rummy"), random.Random(0)
    buffer = make_observation(game)

    def play() -> int:
        state, decisions = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():  # dealing takes time but is no decision, as with ours
                if in_place:
                    buffer.set_from(state, state.current_player())
                else:
                    state.observation_tensor()
                state.legal_actions_mask()
                decisions += 1
            state.apply_action(rng.choice(state.legal_actions()))
        return decisions

    return play


def rlcard_gin() -> Workload:
    import rlcard

    env, rng = rlcard.make("gin-rummy", {"seed": 0}), random.Random(0)

    def play() -> int:
        (state, _), decisions = env.reset(), 0
        while not env.is_over():
            state, _ = env.step(rng.choice(list(state["legal_actions"])))
            decisions += 1
        return decisions

    return play


def agent_iter_loop(env: Any) -> Workload:
    """PettingZoo's usual loop, for its hold'em and for ours."""
    rng = random.Random(0)
    env.reset(seed=0)

    def play() -> int:
        env.reset()
        decisions = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(rng.choice(observation["action_mask"].nonzero()[0]))
                decisions += 1
        return decisions

    return play


def pettingzoo_holdem() -> Workload:
    import pettingzoo

    return agent_iter_loop(pettingzoo.make("aec", "classic/texas_holdem-v4"))
