"""Networks with dropout, statistics, tied weights or a memory of their last pass."""

import pytest
import torch
from torch import nn

import rummy_agents
from rummy_env import NUM_ACTIONS, Game, InputError, Views
from rummy_train import PPO, SelfPlayGames, TrainConfig, export_agent, train

INPUTS = len(Game(seed=0).view(0).observation())


class Odd(nn.Module):
    def __init__(self, middle, inputs=INPUTS):
        super().__init__()
        self.first, self.head = nn.Linear(inputs, 8), nn.Linear(8, NUM_ACTIONS + 1)
        self.middle, self.unused = middle, nn.Linear(2, 2)

    def forward(self, observations):
        self.last = self.middle(self.first(observations.float() / 4))
        outputs = self.head(self.last)
        return outputs[:, 1:], outputs[:, :1]


def tied():
    one, other = nn.Linear(8, 8), nn.Linear(8, 8)
    other.weight = one.weight
    return nn.Sequential(one, nn.Tanh(), other)


@pytest.mark.parametrize("layer", [nn.Dropout(0.5), nn.BatchNorm1d(8)], ids=str)
def test_ppo_learns_in_the_mode_in_which_it_plays(layer):
    games = SelfPlayGames("classic", 16, observation="standard")
    settings = TrainConfig().ppo.model_copy(update={"rollout_steps": 8, "minibatch": 64})
    learner = PPO(Odd(layer), games, settings, "float32")
    learner.collect()
    assert learner.learn(rate=0, entropy_weight=0, clip_range=0.001)["clip_fraction"] == 0
    assert all(statistic.any() for statistic in layer.buffers())  # which have kept up


def test_a_network_that_keeps_its_results_makes_snapshots(tiny):
    network = Odd(nn.utils.spectral_norm(nn.Linear(8, 8)))
    assert train(tiny, "run", quiet=True, network=network).finished


@pytest.mark.filterwarnings("ignore:no snapshot beat")
def test_tied_and_unused_weights_do_not_stop_a_run_from_starting_with_the_rest(tiny):
    export_agent(source := Odd(tied()), "start.onnx", observation="standard")
    network, frozen = Odd(tied()), {"learning_rate": 1e-7}
    train(tiny, "run", quiet=True, network=network, start_from="start.onnx", ppo=frozen, steps=128)
    assert torch.allclose(network.middle[2].weight, source.middle[0].weight, atol=1e-4)


def test_a_mixed_policy_is_exported_as_one(tiny):
    views = Views.of([Game(seed=0).view(0)])
    export_agent(Odd(nn.Tanh()), "mixed.onnx", observation="standard", temperature=1)
    rummy_agents.write_agent_file("mixed.onnx", "warm.onnx", temperature=2)
    mixed, warm = (rummy_agents.load(name) for name in ("mixed.onnx", "warm.onnx"))
    assert 1 > mixed.action_probabilities(views).max() > warm.action_probabilities(views).max()
    with pytest.raises(InputError, match="temperature"):
        rummy_agents.write_agent_file("mixed.onnx", "cold.onnx", temperature=-1)
