"""Seeded matches and environments give what they gave in 0.1.0, after the changelog's steps."""

import hashlib
import json
import warnings

import gymnasium
import numpy as np
import pytest

import rummy_env
from paths import DATA
from playing import some_legal
from rummy_agents.arena import match, tournament

STORED = DATA / "seeded-results.json"
CLASSIC = {"take_back": True}
HOUSE = CLASSIC | {"preset": "family", "rummy_call": True, "refill_stock": True, "target": 150}
SHORT = CLASSIC | {"players": 3, "hand_size": 4, "rummy_call": True, "target": 60, "max_deals": 3}


def scores(*agents, **settings):
    with warnings.catch_warnings(action="ignore"):
        result = match(agents, **{"rules": CLASSIC} | settings)
    return [[agent.wins, round(agent.points_per_deal, 9)] for agent in result.agents]


def styles():
    """Stored anew in 0.2.0, which gave each table deals of its own."""
    result = tournament(["expert", "greedy", "random"], matches=12, rules=SHORT)
    return [[round(one.rating, 2), *list(vars(one.style).values())[:4]] for one in result.agents]


def digest(steps):
    return hashlib.sha256(b"".join(np.asarray(a).tobytes() for s in steps for a in s)).hexdigest()


def batch_steps(**settings):
    batch = rummy_env.Batch(SHORT, 6, seed=list(range(7, 13)), **settings)
    step = batch.reset()
    for count in range(400):
        step = batch.step(some_legal(step.action_mask, count))
        yield [*step, *batch.final_observations().values()]


def vector_steps(**settings):
    settings |= {"dtype": "int8", "autoreset_mode": "SameStep"}
    envs = gymnasium.make_vec("rummy_env:Rummy500-v1", 5, rules=SHORT, seat="rotate", **settings)
    envs.reset(seed=7)
    for count in range(300):
        *step, info = envs.step(np.array(some_legal(envs.action_masks(), count)))
        finals = [one for one in info.get("final_obs", []) if one is not None]
        yield [*step, info["seat"], info["action_mask"], *finals]


RESULTS = {
    "greedy and random": lambda: scores("greedy", "random", matches=40),
    "expert and greedy": lambda: scores("expert", "greedy", matches=200, seed=5),
    "styles at two decks": lambda: scores(
        *(f"expert:style={style}" for style in ("quick", "hungry", "cautious")),
        matches=60,
        rules=HOUSE | {"decks": 2},
    ),
    "search in suite 1": lambda: scores("greedy", "search", matches=2, seed=5_000_000_001),
    "search under house rules": lambda: scores(
        "search:samples=40", "expert", "random", matches=6, rules=HOUSE
    ),
    "a tournament": styles,
    "batch": lambda: digest(batch_steps(reward="dense", observation="meld_aware")),
    "batch of deals": lambda: digest(batch_steps(episode="deal", threads=2)),
    "vector": lambda: digest(vector_steps(opponents=["random", "expert"], reward="points")),
    "vector of deals": lambda: digest(vector_steps(episode="deal", reward="dense")),
}


@pytest.mark.parametrize("name", RESULTS)
def test_result(name):
    assert RESULTS[name]() == json.loads(STORED.read_text())[name]


if __name__ == "__main__":
    lines = (f"{json.dumps(name)}: {json.dumps(result())}" for name, result in RESULTS.items())
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
