"""A short run learns, and its snapshots are judged on evidence."""

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper

import rummy_agents
from paths import ROOT
from playing import played
from rummy_agents.arena import AgentScore
from rummy_env import Views
from rummy_train import TrainConfig, train
from rummy_train.league.judging import Admission, is_significantly_ahead
from rummy_train.league.population import Population
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import load_weights

INT8 = onnx.TensorProto.INT8


LEARNS = """
steps = 40_000
threads = 1
rules = { preset = "family", players = 4, target = 200 }
more_rules = ["classic"]
opponents = { greedy = 1 }
env = { games = 128 }
network = { width = 16 }
ppo = { minibatch = 256, rollout_steps = 8, learning_rate = 0.006 }
evaluation = { baselines = ["random"], snapshots = 1, matches = 4, final_matches = 100 }
"""


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learnt")
    (folder / "config.toml").write_text(LEARNS)
    return train(folder / "config.toml", folder / "run", quiet=True)


def test_a_short_run_learns_four_player_family(learnt):
    assert learnt.scores["random"].win_rate > 0.75  # par is 0.25


def test_the_agent_file_computes_what_the_network_does(learnt):
    agent, config = (
        rummy_agents.load(learnt.folder),
        TrainConfig.load(learnt.folder / "config.toml"),
    )
    network = build_network(config.network, agent.card.encoding)
    assert load_weights(network, agent.card, agent)
    views = Views.of([played(config.rules, seed, moves=seed * 3).view(0) for seed in range(20)])
    observations, masks = views.encode("meld_aware")
    for ours, theirs in zip(
        network(torch.tensor(observations)),
        agent.run(*agent.card.encoding.fit(observations, masks)),
        strict=True,
    ):
        np.testing.assert_allclose(ours.detach(), theirs, atol=1e-4)
    graph = onnx.shape_inference.infer_shapes(onnx.load_from_string(agent.model)).graph
    narrow = {v.name for v in graph.value_info if v.type.tensor_type.elem_type == INT8}
    used = {node.op_type for node in graph.node if narrow & set(node.input)}
    # ONNX Runtime 1.20, the oldest that we allow, can move int8 about but not compute in it.
    assert used and not used & {"Add", "Mul", "Min", "Max", "Clip", "Greater", "NonZero"}
    assert b"site-packages" not in agent.model and str(ROOT).encode() not in agent.model


@pytest.mark.parametrize(
    ("players", "win_rate", "least_wins", "least_points", "ahead"),
    [
        (2, 0.6, 0.51, -1, True),
        (2, 0.6, 0.5, 0, False),
        (2, 0.5, 0.4, 1, True),
        (2, 0.49, 0.4, 1, False),
        (2, 0.6, 0.4, None, False),
        (4, 0.3, 0.26, None, True),
        (4, 0.25, 0.2, 1, True),
    ],
)
def test_what_counts_as_ahead(players, win_rate, least_wins, least_points, ahead):
    points = None if least_points is None else (least_points, 20)
    score = AgentScore("new", 0, win_rate, (least_wins, 0.9), 10, points, 0)
    assert is_significantly_ahead(score, players) == ahead


def strong_and_weak(learnt):
    """The run's best agent file, and one that prefers the opposite moves."""
    strong = (learnt.folder / "best.onnx").read_bytes()
    weak = onnx.load_from_string(strong)
    for tensor in weak.graph.initializer:
        if tensor.name.endswith("_scores.weight"):
            tensor.CopyFrom(numpy_helper.from_array(-numpy_helper.to_array(tensor), tensor.name))
    return strong, weak.SerializeToString()


def test_the_best_changes_on_evidence_and_only_then(learnt):
    strong, weak = strong_and_weak(learnt)
    config, ladder = TrainConfig.load(learnt.folder / "config.toml"), Population()
    config = config.changed(evaluation={"final_matches": 40})
    for steps, model in enumerate([weak, strong, strong]):
        Admission(ladder, config.judging, steps, 0).of_snapshot(model, {}, is_last=True)
    assert ladder.steps[ladder.best] == 1 and len(ladder.pool) == 3


def test_a_best_response_is_judged_against_its_target_alone(learnt):
    strong, weak = strong_and_weak(learnt)
    config, ladder = TrainConfig.load(learnt.folder / "config.toml"), Population()
    config = config.changed(opponents={"random": 1})
    for steps, model in enumerate([weak, strong, weak]):
        Admission(ladder, config.judging, steps, 0).of_snapshot(
            model, {"random": "random"}, is_last=False
        )
    assert ladder.steps[ladder.best] == 1  # in four matches, so not for being significantly ahead
