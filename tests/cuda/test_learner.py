"""The learner as a GPU runs it: on all rows, reading nothing back, compiled and replayed."""

import copy
import warnings
from contextlib import contextmanager
from functools import partial

import pytest
import torch

import stand_in_gpu
from rummy_env import Rules
from rummy_env.sim.gpu import GpuStepper
from rummy_train import PPO, SelfPlayGames, TrainConfig, train
from rummy_train.config import NetworkSettings, PpoSettings
from rummy_train.device import graphs, rows
from rummy_train.games import self_play
from rummy_train.learn.choices import LegalChoices
from rummy_train.networks.architectures import build_network
from rummy_train.networks.critic import TrueStateCritic

SETTINGS = PpoSettings(rollout_steps=8, minibatch=64, critic="true_state", kl=0.1)
OPPONENTS = {"self": 2, "expert": 1, "level1": 1}


def some_moves(rules):
    games = SelfPlayGames(rules, 24, any_players=True)
    for _ in range(30):
        moves = games.look(24)
        moves["actions"] = games.sample(moves["games"], moves["masks"], moves["masks"])
        games.step(moves["games"], moves["actions"])
    return games.encoding, moves


@pytest.mark.parametrize("rules", ["classic", "pagat:players=4"])
@pytest.mark.parametrize("kind", ["cards", "neighbours", "tempo", "endgame", "short_deck"])
def test_masked_and_sparse_rows_give_the_same_outputs_and_gradients(monkeypatch, kind, rules):
    torch.manual_seed(0)
    encoding, moves = some_moves(rules)
    network, critic = build_network(NetworkSettings(kind=kind), encoding), TrueStateCritic(encoding)
    weights, found = [*network.parameters(), *critic.parameters()], []
    for weight in weights:  # or some would be too small to tell
        torch.nn.init.normal_(weight, std=0.1)
    for keeps_all in (False, True):
        monkeypatch.setattr(rows, "keeps_all_rows", lambda _, keeps_all=keeps_all: keeps_all)
        scores, values = network(moves["observations"])
        choices = LegalChoices(scores, moves["masks"])
        parts = [scores, values, critic(moves["observations"], moves["hidden_cards"], values)]
        parts += [choices.probabilities(), choices.entropy()]
        outputs = torch.column_stack([*parts, choices.log_probability(moves["actions"])])
        found.append((outputs, torch.autograd.grad(outputs.square().mean(), weights)))
    torch.testing.assert_close(*found, rtol=1e-4, atol=1e-5)


def new_learner(device="cpu", settings=SETTINGS, network=None):
    torch.manual_seed(0)
    rules = Rules(target=50, max_turns=12)
    games = SelfPlayGames(rules, 16, OPPONENTS, any_players=True, device=device)
    network = network or build_network(NetworkSettings(width=8), games.encoding)
    return PPO(network.to(device), games, settings, "float32")


@pytest.mark.parametrize("optimizer", ["soap", "adam"])
def test_a_rollout_and_an_update_read_nothing_back(monkeypatch, optimizer):
    """Tensors on `meta` have no values, so anything that asks for one raises."""

    @contextmanager
    def without_copying(stepper, changes=False):
        yield stepper._host

    stand_in_gpu.install(monkeypatch.setattr, launch=lambda *_: None)
    with monkeypatch.context() as setting_up:
        setting_up.setattr(self_play, "checked_device", torch.device)
        setting_up.setattr(GpuStepper, "on_host", without_copying)
        setting_up.setattr(SelfPlayGames, "ask", lambda *_: self_play.DecisionPoints(*[None] * 4))
        learner = new_learner("meta", SETTINGS.changed(optimizer=optimizer))
    learner.model.optimizer.param_groups[0] |= {"precondition_frequency": 2, "fused": False}
    assert learner.games.stays_on_device
    for _ in range(2):
        decisions, figures = learner.roll_out(), learner.learn(0.01, 0.05, 0.2)
    assert decisions.is_meta and figures["loss"].is_meta
    with pytest.raises(RuntimeError, match="meta"):
        learner.collect()  # which reads its count back at the end


def trained(learner, updates=6):
    history = []
    for update in range(updates):
        history.append((learner.collect(), learner.update(update / updates)))
        if update == 3:  # as at a checkpoint of several processes
            learner.load_state_dict(copy.deepcopy(learner.state_dict()))
    return history, learner.model.modules.state_dict()


def test_replayed_graphs_learn_as_python_does(stand_in, all_rows, monkeypatch):
    expected = trained(new_learner())
    replays = stand_in_gpu.install_graphs(monkeypatch.setattr)
    torch.testing.assert_close(trained(new_learner()), expected)
    assert len(set(replays)) == 4  # the rollout, the gradient, and SOAP before and after loading


def test_the_network_and_the_loss_compile_whole(stand_in, all_rows, monkeypatch):
    expected = trained(new_learner(), 2)
    stand_in_gpu.install_graphs(monkeypatch.setattr)
    whole = partial(stand_in_gpu.COMPILE, backend="aot_eager", fullgraph=True)
    monkeypatch.setattr(torch, "compile", whole)
    monkeypatch.setattr(graphs, "_WARM_UPS", 100)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "part of the training")
        torch.testing.assert_close(trained(new_learner(), 2), expected, rtol=0.01, atol=0.01)


class Reading(torch.nn.Module):
    """It reads a value back, which no graph can hold."""

    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(TrainConfig().model_card.encoding.size, 417)

    def forward(self, observations):
        outputs = self.layer(observations.float() / max(observations.max().item(), 1))
        return outputs[:, 1:], outputs[:, :1]


def test_a_network_that_cannot_be_compiled_or_captured_still_trains(
    stand_in, all_rows, monkeypatch
):
    torch.manual_seed(0)
    expected = trained(new_learner(network=Reading()))
    stand_in_gpu.install_graphs(monkeypatch.setattr)

    def broken(function, **_):
        return lambda *_: 1 / 0

    monkeypatch.setattr(torch, "compile", broken)
    torch.manual_seed(0)
    with pytest.warns(UserWarning) as warned:
        torch.testing.assert_close(trained(new_learner(network=Reading())), expected)
    assert {str(one.message).split()[6] for one in warned} == {"torch.compile", "CUDA"}


@pytest.mark.filterwarnings("error:part of the training")
def test_a_whole_run_learns_on_the_gpu_s_path(stand_in, all_rows, monkeypatch, tmp_path):
    stand_in_gpu.install_graphs(monkeypatch.setattr)
    monkeypatch.setattr(rows, "keeps_all_rows", lambda _: not torch.onnx.is_in_onnx_export())
    result = train(
        out=tmp_path / "run",
        quiet=True,
        steps=40_000,
        precision="float32",
        rules={"target": 200},
        opponents={"greedy": 2, "pool": 1},
        env={"games": 128},
        network={"width": 16},
        ppo={"minibatch": 256, "rollout_steps": 8},
        evaluation={"baselines": ["random"], "snapshots": 2, "matches": 4, "final_matches": 100},
    )
    assert result.scores["random"].win_rate > 0.9
