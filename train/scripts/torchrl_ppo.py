"""TorchRL's PPO loss in self-play, with one network for both seats of the AEC environment.

python train/scripts/torchrl_ppo.py [--steps 20000]
"""

import statistics

import cyclopts
import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

import rummy_env
from rummy_train.networks import CardNetwork

DEALS_AN_UPDATE = 8


def play_deal(env: PettingZooWrapper, actor: ProbabilisticActor) -> TensorDict:
    """Each mover's decision, with what its seat went on to gain in the deal."""
    state, decisions, seats, rewards = env.reset(), [], [], []
    while not state["done"].item():
        seat = env.possible_agents.index(env.agent_selection)
        seen = state["player"][seat : seat + 1]  # TorchRL observes every seat at every step
        inputs = {"seen": seen["observation", "observation"], "mask": seen["action_mask"]}
        decisions.append(actor(TensorDict(inputs, [1])))
        state["player", "action"] = decisions[-1]["action"].expand(2)  # only the mover's is played
        state = env.step(state)["next"]
        seats.append(seat)
        rewards.append(state["player", "reward"][:, 0])
    deal = TensorDict.cat(decisions)
    to_come = torch.stack(rewards).flip(0).cumsum(0).flip(0)
    deal["value_target"] = to_come.gather(1, torch.tensor(seats)[:, None])
    deal["advantage"] = deal["value_target"] - deal["state_value"]
    return deal


def main(steps: int = 20_000) -> None:
    torch.manual_seed(0)
    game = rummy_env.env(episode="deal", reward="dense", observation="meld_aware")
    env = PettingZooWrapper(game, use_mask=True, group_map={"player": game.possible_agents}, seed=0)

    network = TensorDictModule(CardNetwork(), ["seen"], ["logits", "state_value"])
    actor = ProbabilisticActor(
        network, ["logits", "mask"], distribution_class=MaskedCategorical, return_log_prob=True
    )
    losses = ClipPPOLoss(actor, network, normalize_advantage=True, functional=False)
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)

    done = 0
    while done < steps:
        deals, scores = [], []
        for _ in range(DEALS_AN_UPDATE):
            with torch.no_grad():
                deals.append(play_deal(env, actor))
            scores += game.game.totals
        batch = TensorDict.cat(deals)
        for rows in torch.randperm(len(batch)).chunk(4):
            parts = losses(batch[rows])
            optimizer.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimizer.step()
        done += len(batch)
        print(f"{done:,} decisions: a seat scores {statistics.mean(scores):+.0f} points a deal")


if __name__ == "__main__":
    cyclopts.run(main)
