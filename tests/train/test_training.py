"""Training learns, repeats exactly, and survives being stopped."""

import csv
import dataclasses
import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper
from PIL import Image
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import SubprocVecEnv
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rummy_agents
from paths import DATA, ROOT
from playing import played, some_legal
from rummy_agents.arena import match
from rummy_agents.arena.statistics.scores import AgentScore
from rummy_agents.bots.champion import VERSIONS, WEIGHTS
from rummy_env import Game, InputError, Rules, Views
from rummy_env.inputs.files import CONFIGS
from rummy_train import RummyVecEnv, TrainConfig, train
from rummy_train.config import NetworkSettings
from rummy_train.league.ladder import Ladder, is_significantly_ahead
from rummy_train.networks.architectures import build_network
from rummy_train.networks.export import load_weights
from tiny_run import TINY

ID = "rummy_env:Rummy500-v1"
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
        network(torch.tensor(observations)), agent._run(observations, masks), strict=True
    ):
        np.testing.assert_allclose(ours.detach(), theirs, atol=1e-4)
    graph = onnx.shape_inference.infer_shapes(onnx.load_from_string(agent.model)).graph
    narrow = {v.name for v in graph.value_info if v.type.tensor_type.elem_type == INT8}
    used = {node.op_type for node in graph.node if narrow & set(node.input)}
    # ONNX Runtime 1.20, the oldest that we allow, can move int8 about but not compute in it.
    assert used and not used & {"Add", "Mul", "Min", "Max", "Clip", "Greater", "NonZero"}
    assert b"site-packages" not in agent.model and str(ROOT).encode() not in agent.model


@pytest.mark.parametrize(("rules", "joker"), [("classic", ""), ("pagat", " JK")])
@pytest.mark.parametrize("kind", ["cards", "neighbours", "tempo"])
def test_the_card_networks_treat_suits_alike(kind, rules, joker):
    torch.manual_seed(0)
    network, outputs = (
        build_network(NetworkSettings(kind), TrainConfig(rules=rules).model_card.encoding),
        [],
    )
    for suits in ("CDHS", "SHCD", "DCHS"):
        hands = ["7{0} 7{1} 9{2} T{2}".format(*suits) + joker, "K{3} A{3} 9{0}".format(*suits)]
        position = {"hands": hands, "known": ["", hands[1]], "pile": f"7{suits[3]} 8{suits[2]}"}
        view = Game.from_position(position, rules).view(0)
        scores, value = network(torch.tensor(view.observation("meld_aware"))[None])
        outputs.append(torch.cat([scores[0].sort().values, value[0]]))
    torch.testing.assert_close(outputs[1:], [outputs[0]] * 2)


@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    "path", [*sorted(WEIGHTS.glob("*.onnx")), DATA / "cards-v1.onnx"], ids=lambda p: p.stem
)
def test_stored_agent_files_compute_what_today_s_networks_do(path, precision):
    agent = rummy_agents.load(path)
    rules = agent.card.rules[-1]
    network = build_network(NetworkSettings(**agent.card.network), agent.card.encoding)
    assert load_weights(network, agent.card, agent)
    games = [played(rules, seed, moves=seed * 3) for seed in range(20)]
    observations, masks = Views.of([g.view(g.to_move) for g in games]).encode("meld_aware")
    with torch.no_grad(), torch.autocast("cpu", enabled=precision == torch.bfloat16):
        outputs = network(torch.tensor(observations))
    for ours, theirs in zip(outputs, agent._run(observations, masks), strict=True):
        tolerance = 8 * torch.finfo(precision).eps * np.abs(theirs).max() + 1e-4
        np.testing.assert_allclose(ours.float(), theirs, atol=tolerance)


def test_a_run_writes_its_folder_and_repeats_exactly(rummy, refused, tiny):
    status, out, _ = rummy("train", tiny, "--out", "one", "--seed", 3)
    assert status == 0 and "95% interval" in out
    assert TrainConfig.load("one/config.toml") == TrainConfig.load(tiny, seed=3)
    assert len(list(csv.DictReader(Path("one/progress.csv").read_text().splitlines()))) == 8
    assert Image.open("one/learning-curve.png").format == "PNG" and Path("one/league.png").exists()
    board = EventAccumulator("one/tensorboard").Reload()
    assert [len(board.Scalars(tag)) for tag in ("train/value_loss", "win_rate/random")] == [8, 4]
    assert len(list(Path("one/checkpoints").glob("*.onnx"))) == 2  # of four snapshots
    assert "a run is there already" in refused("train", tiny, "--out", "one")
    assert "another seed" in refused("train", "--out", "one", "--resume", "--seed", 4)
    assert "another seed" in refused("train", "--resume", "one", "--seed", 4)
    assert "one: it is a folder" in refused("train", "one")

    rummy("train", tiny, "--out", "two", "--seed", 3)
    last = "checkpoints/step-0000001024.onnx"
    assert Path("one", last).read_bytes() == Path("two", last).read_bytes()
    assert rummy("tournament", "one/checkpoints", "--matches", 2, "--workers", 1)[0] == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_resume_after_a_stop(tiny, tmp_path, stop):
    tiny.write_text(
        TINY.replace("steps = 1024", "steps = 32_768").replace("shots = 4", "shots = 32")
    )
    command = [sys.executable, "-m", "rummy_app", "train", tiny, "--out", tmp_path / "run"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        while run.poll() is None and not (tmp_path / "run/best.onnx").exists():
            time.sleep(0.02)
        run.send_signal(stop)
        out, error = run.communicate()
    assert "Traceback" not in error
    assert (run.returncode, "--resume" in out) == (
        (130, True) if stop == signal.SIGINT else (-9, False)
    )

    before = torch.load(tmp_path / "run/checkpoints/state.pt")
    result = train(out=tmp_path / "run", resume=True, quiet=True, steps=before["steps"] + 256)
    after = torch.load(tmp_path / "run/checkpoints/state.pt")
    assert result.finished and set(before["ladder"]["steps"]) < set(after["ladder"]["steps"])
    updates = [state["optimizer"]["param_groups"][0]["step"] for state in (before, after)]
    assert updates[1] == updates[0] + 4
    logged = [
        int(row.split(",")[0]) for row in (tmp_path / "run/progress.csv").read_text().split()[1:]
    ]
    assert logged == list(range(128, result.steps + 1, 128))


def test_a_run_keeps_its_optimizer(tmp_path):
    config = shutil.copytree(DATA / "run-v2", tmp_path / "run") / "config.toml"
    config.write_text(config.read_text().replace("soap", "adam"))
    with pytest.raises(InputError, match=r"optimizer in config\.toml has been changed"):
        train(out=config.parent, resume=True, quiet=True)


def test_a_stored_run_can_start_an_exploiter(rummy):
    shutil.copytree(DATA / "run-v1", "run")
    Path("short.toml").write_text("target = 30")
    arguments = ("greedy", "--start-from", "run", "--minutes", 0.001, "--rules", "short.toml")
    status, out, _ = rummy("exploit", *arguments, "--search-matches", 2)
    assert status == 0 and all(word in out for word in ("lower bound", " trained ", " search "))
    assert len(list(Path().glob("runs/*/checkpoints/step-0000000000.onnx"))) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("minuts = 3", "unknown setting 'minuts': did you mean 'minutes'"),
        ("[ppo]\nlearning_rate = nan", "ppo: learning_rate must be a number"),
        ("env = 3", "env: expected a table"),
        ("[env]\ngames = 100000000", "games must be a whole number from 1 to 65,536"),
        ("[env]\ngames = 33", "multiple of ppo.minibatch"),
        ("[rules]\nplayers = 9", "rules: players must be"),
        ("opponents = { greedy = 0 }", "a share above 0"),
        ("opponents = { gredy = 1 }", "opponents: unknown agent 'gredy'"),
        ('device = "tpu"', "device 'tpu' is not available"),
    ],
)
def test_bad_configs_fail_before_anything_is_written(refused, text, message):
    Path("bad.toml").write_text(text)
    assert message in refused("train", "bad.toml")
    assert os.listdir() == ["bad.toml"]  # noqa: PTH208


def as_today(rules):
    """The shipped networks were trained in the presets of 0.1.0."""
    rules = dataclasses.replace(rules, take_back=False)
    house = Rules.load("house", rules.players)
    return house if rules == dataclasses.replace(house, max_turns=200) else rules


def test_shipped_configs():
    configs = {path.stem: TrainConfig.load(path) for path in (CONFIGS / "train").glob("*.toml")}
    assert configs["default"] == TrainConfig() and configs["mlp"].network.kind == "mlp"
    for name in (*VERSIONS[1].stems, *VERSIONS[2].stems):
        card = rummy_agents.load(WEIGHTS / f"{name}.onnx").card
        rules = tuple(map(as_today, card.rules))
        assert (rules, card.network) == (configs[name].all_rules, vars(configs[name].network))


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
    models = {"weak": weak, "strong": strong, "its twin": strong}
    config, ladder = TrainConfig.load(learnt.folder / "config.toml"), Ladder()
    for steps, name in enumerate(models):
        ladder.admit(name, steps, models, {}, config, last=True)
    assert ladder.best == "strong" and ladder.pool == list(models)


def test_a_best_response_is_judged_against_its_target_alone(learnt):
    strong, weak = strong_and_weak(learnt)
    models = {"weak": weak, "strong": strong, "weak again": weak}
    config, ladder = TrainConfig.load(learnt.folder / "config.toml"), Ladder()
    config = config.changed(opponents={"random": 1})
    for steps, name in enumerate(("weak", "strong", "weak again")):
        ladder.admit(name, steps, models, {"random": rummy_agents.load("random")}, config, False)
    assert ladder.best == "strong"  # in four matches, so not for being significantly ahead


def test_the_vec_env_agrees_with_gymnasium_and_reuses_no_buffer():
    rules = Rules(hand_size=4, max_deals=1)
    ours = RummyVecEnv("random", rules, 3, seed=5, reward="win", observation="standard", seat=0)
    theirs = gymnasium.make_vec(ID, 3, rules=rules, opponents="random")
    observations, cut_off = ours.reset(), 0
    theirs.reset(seed=5)
    for count in range(100):
        previous, kept = observations, observations.copy()
        actions = np.array(some_legal(ours.env_method("action_masks"), count))
        observations, _, dones, infos = ours.step(actions)
        expected, _, _, truncated, info = theirs.step(actions)
        assert np.array_equal(observations, expected) and np.array_equal(dones, truncated)
        assert np.array_equal(previous, kept)
        for row in np.flatnonzero(dones):
            assert np.array_equal(infos[row]["terminal_observation"], info["final_obs"][row])
            cut_off += infos[row]["TimeLimit.truncated"]
    assert cut_off


def test_stock_maskable_ppo_trains_on_the_vec_env():
    games = RummyVecEnv(["greedy", rummy_agents.load("random")], "pagat:players=3", 4, seed=0)
    model = MaskablePPO("MlpPolicy", games, n_steps=8, batch_size=32, n_epochs=1, seed=0)
    with warnings.catch_warnings(action="error"):  # an illegal action would warn
        assert model.learn(64).num_timesteps == 64


@pytest.mark.filterwarnings("ignore:an illegal action")
def test_sb3_accepts_the_gymnasium_view():
    check_env(gymnasium.make(ID))


def test_subprocess_workers_under_spawn():
    envs = SubprocVecEnv([lambda: gymnasium.make(ID)], start_method="spawn")
    envs.seed(2)
    envs.reset()
    single = gymnasium.make(ID)
    single.reset(seed=2)
    assert np.array_equal(envs.step([0])[0][0], single.step(0)[0])
    assert np.array_equal(envs.env_method("action_masks")[0], single.action_masks())
    envs.close()


def test_the_stock_script_s_model_converts_to_an_agent(rummy, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--steps", "1", "--deals", "8"])
    runpy.run_path(str(ROOT / "train/scripts/stock_ppo.py"), run_name="__main__")
    assert "against greedy" in capsys.readouterr().out
    assert rummy("convert", "stock_ppo.zip", "--allow-pickle")[0] == 0
    model, agent = MaskablePPO.load("stock_ppo.zip"), rummy_agents.load("stock_ppo.onnx")
    games = [played(Rules(), seed, moves=seed) for seed in range(20)]
    views = Views.of([game.view(game.to_move) for game in games])
    observations, masks = views.encode("meld_aware")
    expected, _ = model.predict(observations, action_masks=masks, deterministic=True)
    assert np.array_equal(agent.act(views), expected)
    with pytest.raises(InputError, match="made for 2 players"):
        match([agent, "random", "random"])
