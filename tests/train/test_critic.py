"""A critic that sees the hidden cards helps to train, and never reaches the agent."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import rummy_agents
from rummy_env import Game, Views
from rummy_train import SelfPlayGames, SelfPlayPPO, train
from rummy_train.networks.critic import TrueStateCritic

CRITIC = {"critic": "true_state"}


class Own(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.layer = nn.Linear(inputs, actions + 1)

    def forward(self, observations):
        outputs = self.layer(observations.float() / 10)
        return outputs[:, 1:], outputs[:, :1]


def test_the_agent_file_has_its_own_value_and_nothing_of_the_critic(tiny):
    train(tiny, "run", quiet=True, ppo=CRITIC, steps=256)
    first = torch.load("run/checkpoints/state.pt")
    train(out="run", resume=True, quiet=True, steps=384, ppo={"learning_rate": 1e-8})
    torch.testing.assert_close(
        torch.load("run/checkpoints/state.pt")["learner"]["critic"], first["learner"]["critic"]
    )
    graph = onnx.load("run/best.onnx").graph
    assert [one.name for one in graph.input] == ["observation"]
    assert not {one.name for one in graph.initializer} & first["learner"]["critic"].keys()

    agent = rummy_agents.load(Path("run"))
    view = Game(agent.card.rules[0], seed=0).view(0)
    found = agent.assess(Views.of([Game.from_view(view, seed).view(0) for seed in range(4)]))
    assert np.ptp(found.values) < 1e-6 and np.ptp(found.probabilities, axis=0).max() < 1e-6


def test_hidden_cards_change_the_values_and_never_the_moves(tmp_path):
    """Two learners that differ only in their critics, before any update."""
    collected = []
    for critic in ("observation", "true_state"):
        torch.manual_seed(0)
        games = SelfPlayGames(["classic", "pagat"], 8)
        network = Own(games.encoding.size, games.encoding.actions)
        ppo = SelfPlayPPO(network, games, critic=critic, seed=0, n_steps=4, device="cpu")
        collected.append(steps := [])
        ppo.learn(32, lambda names, _, steps=steps: steps.append(names.copy()) or True)
    for plain, seeing in zip(*collected, strict=True):
        assert np.array_equal(plain["actions"], seeing["actions"])
        assert not np.array_equal(plain["values"], seeing["values"])
    ppo.save(tmp_path / "model.zip")
    SelfPlayPPO.load(tmp_path / "model.zip", games, "cpu").learn(32)


@pytest.mark.parametrize("fact", ["the next seat's aces", "an ace on top of the stock"])
def test_the_critic_learns_what_only_the_hidden_cards_tell(fact):
    torch.manual_seed(0)
    games = SelfPlayGames("classic", 768)
    observations = torch.as_tensor(games.ask(768).observations)
    hidden = torch.as_tensor(games.hidden_cards())
    aces = hidden[:, 1, :52:13] if "seat" in fact else hidden[:, 8, :52:13] == 1
    truth, own = aces.sum(1, keepdim=True).float(), torch.zeros(768, 1)
    critic = TrueStateCritic(games.encoding)
    optimizer = torch.optim.Adam(critic.parameters(), 0.01)
    for _ in range(150):
        rows = torch.randint(640, [64])
        optimizer.zero_grad()
        values = critic(observations[rows], hidden[rows], own[rows])
        nn.functional.mse_loss(values, truth[rows]).backward()
        optimizer.step()
    unseen = critic(observations[640:], hidden[640:], own[640:])
    assert nn.functional.mse_loss(unseen, truth[640:]) < truth.var() / 2


@pytest.mark.parametrize(
    "rules", ["classic:partners=true,players=4", "classic:partners=true,players=6"]
)
def test_the_critic_tells_a_partner_s_hand_from_a_rival_s(rules):
    games = SelfPlayGames(rules, 8)
    observations = torch.as_tensor(games.ask(8).observations)
    hidden, partner = torch.as_tensor(games.hidden_cards()), games.players // 2
    swapped = hidden.clone()
    swapped[:, [partner, partner + 1]] = hidden[:, [partner + 1, partner]]
    critic, own = TrueStateCritic(games.encoding), torch.zeros(8, 1)
    assert (critic(observations, hidden, own) != critic(observations, swapped, own)).all()
