"""Self-play PPO in one file, straight on `Batch`. Copy it, and change anything.

python train/examples/self_play_ppo.py --minutes 5 --out self_play.onnx
rummy match self_play.onnx greedy
"""

import time

import cyclopts
import numpy as np
import torch
from torch import Tensor, nn

from rummy_env import Batch
from rummy_train import export_agent, seat_advantages
from rummy_train.networks import CardNetwork

STEPS, MINIBATCH = 48, 512
LEARNING_RATE, CLIP, ENTROPY, VALUE_WEIGHT = 2e-3, 0.2, 0.03, 0.5


def assess(network: nn.Module, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
    """The log-probability of each action, and the values."""
    scores, values = network(observations)
    return scores.masked_fill(masks == 0, -1e8).log_softmax(dim=1), values[:, 0]


@torch.no_grad()
def play(network: nn.Module, batch: Batch) -> list[Tensor]:
    """Let the network play every seat for a while. Return the moves to learn from."""
    step, rows = batch.observe(), []
    for _ in range(STEPS):
        observations, masks = torch.from_numpy(step.observation), torch.from_numpy(step.action_mask)
        log_probabilities, values = assess(network, observations, masks)
        actions = torch.multinomial(log_probabilities.exp(), 1)
        seats, step = step.to_move, batch.step(actions[:, 0].numpy())
        move = observations, masks, actions, log_probabilities.gather(1, actions), values
        rows.append((*move, seats, step.rewards, step.terminated | step.truncated))
    *made, estimates, seats, rewards, dones = (
        np.stack(column) for column in zip(*rows, strict=True)
    )
    # Each seat is paid for its own moves, also with what happens while the other moves.
    advantages, settled = seat_advantages(seats, estimates, rewards, dones)
    return [torch.from_numpy(one[settled]) for one in (*made, advantages, advantages + estimates)]


def learn(network: nn.Module, optimizer: torch.optim.Optimizer, moves: list[Tensor]) -> None:
    for rows in torch.randperm(len(moves[0])).tensor_split(len(moves[0]) // MINIBATCH + 1):
        observations, masks, actions, before, advantages, returns = (one[rows] for one in moves)
        log_probabilities, values = assess(network, observations, masks)
        ratio = (log_probabilities.gather(1, actions) - before).exp()[:, 0]
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
        entropy = -(log_probabilities.exp() * log_probabilities).sum(dim=1)
        loss = -gain - ENTROPY * entropy + VALUE_WEIGHT * (values - returns) ** 2
        optimizer.zero_grad()
        loss.mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimizer.step()


def main(minutes: float = 5, games: int = 256, seed: int = 0, out: str = "self_play.onnx") -> None:
    torch.manual_seed(seed)
    network = CardNetwork()
    optimizer = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5)
    batch = Batch("classic", games, seed, episode="deal", reward="dense", observation="meld_aware")
    batch.reset()
    began, progress, decisions = time.perf_counter(), 0.0, 0
    while progress < 1:
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        learn(network, optimizer, play(network, batch))
        decisions += STEPS * batch.size
        progress = (time.perf_counter() - began) / (60 * minutes)
        print(f"\r{min(progress, 1):.0%}: {decisions:,} decisions", end="", flush=True)
    export_agent(network, out, "classic", "meld_aware")
    print(f"\nWrote {out}")


if __name__ == "__main__":
    cyclopts.run(main)
