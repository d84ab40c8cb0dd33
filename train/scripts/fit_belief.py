"""Fit the shipped belief to the hands that agents hide, and judge it on fresh games.

python train/scripts/fit_belief.py OUT.json [--positions N]
"""

import dataclasses
import json
from collections.abc import Iterator
from pathlib import Path

import cyclopts
import numpy as np
import torch

import rummy_agents
from rummy_agents import Belief
from rummy_env import Batch, Views
from rummy_env.compiled import Array

TABLES = [
    *[("classic", "champion")] * 4,
    ("classic", "expert"),
    ("classic:players=4", "champion"),
    ("classic:decks=2", "champion"),
    ("family", "champion"),
    ("pagat", "champion"),
    ("pagat:players=4", "expert"),
]
GAMES, UNITS, MOVES_BETWEEN, WARM_UP = 256, 32, 2, 60
FITTING_SEED, JUDGING_SEED = 1_000_000, 2_000_000


def positions(rules: str, name: str, seed: int) -> Iterator[tuple[Views, Array]]:
    """The movers' views in an agent's games with itself, and the cards hidden from them."""
    batch, agent, moves = Batch(rules, GAMES, seed), rummy_agents.load(name), WARM_UP
    batch.reset()
    while True:
        for _ in range(moves):
            batch.step(agent.act(batch.views()))
        views, moves = batch.views(), MOVES_BETWEEN
        hands = np.stack([batch.views(seat).hand for seat in range(batch.rules.players)], axis=1)
        yield views, (hands - views.known) * (views.hidden_sizes > 0)[..., None]


def loss(belief: Belief, views: Views, hidden: Array, chance: np.random.Generator) -> torch.Tensor:
    """Show some of one seat's hidden cards. How unlikely does the belief find the others?"""
    rows, players = np.arange(len(views)), views.rules.players
    seats = (views.seat + chance.integers(1, players, len(views))) % players
    shown = chance.binomial(hidden[rows, seats], chance.random((len(views), 1)))
    table, hand = Belief.features(views, seats, shown)
    wanted, unseen = torch.tensor(hidden[rows, seats] - shown), torch.tensor(views.unseen - shown)
    units = torch.tensor(table) @ belief.from_table + torch.tensor(hand) @ belief.from_hand
    scores = (units + belief.bias).relu() @ belief.to_score
    scores = scores[:, : unseen.shape[1]] + (unseen + 1e-30).log()  # some rules have no joker
    shares = wanted / wanted.sum(1, keepdim=True).clamp(min=1)
    return -(scores.log_softmax(1) * shares).sum(1).mean()


def fit(count: int) -> Belief:
    torch.manual_seed(0)
    torch.set_num_threads(1)  # its steps are too small to share
    chance = np.random.default_rng(0)
    sources = [positions(*table, FITTING_SEED + at * GAMES) for at, table in enumerate(TABLES)]
    lessons = [next(one) for _ in range(-(-count // (GAMES * len(TABLES)))) for one in sources]
    views, _ = lessons[0]
    table, hand = Belief.features(views, views.seat)
    shapes = (table.shape[-1], UNITS), (hand.shape[-1], UNITS), (UNITS,), (UNITS,)
    weights = [torch.nn.Parameter(0.2 * torch.randn(shape)) for shape in shapes]
    order = chance.permutation(np.tile(np.arange(len(lessons)), 6))
    optimizer = torch.optim.Adam(weights)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, len(order), pct_start=0.1)
    for at in order:
        optimizer.zero_grad()
        loss(Belief(*weights), *lessons[at], chance).backward()  # type: ignore[arg-type]
        optimizer.step()
        schedule.step()
    return Belief(*(one.detach().numpy() for one in weights))


def judge(belief: Belief, count: int) -> None:
    uniform = dataclasses.replace(belief, to_score=0 * belief.to_score)
    for rules, name in dict.fromkeys([*TABLES, ("classic", "greedy")]):
        source = positions(rules, name, JUDGING_SEED)
        found = [next(source) for _ in range(-(-count // GAMES))]
        gains = [belief.log_likelihood(*one) - uniform.log_likelihood(*one) for one in found]
        by_game = np.mean(gains, axis=0)  # the games are independent; their positions are not
        gain, error = by_game.mean(), 1.96 * by_game.std() / GAMES**0.5
        print(f"{name}, {rules}: {gain:+.2f} ± {error:.2f} nats, {np.exp(gain):.1f} times uniform")


def main(out: Path, positions: int = 100_000) -> None:
    fitted = fit(positions)
    plain = {f.name: getattr(fitted, f.name) for f in dataclasses.fields(fitted)}
    text = json.dumps({name: one.astype(float).round(4).tolist() for name, one in plain.items()})
    out.write_text(text + "\n", encoding="utf-8")
    judge(fitted, positions // 30)


if __name__ == "__main__":
    cyclopts.run(main)
