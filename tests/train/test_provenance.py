"""An agent file says how it was made, and nothing of its owner's machine."""

import hashlib
import json
import shutil
from pathlib import Path

import torch

from paths import DATA
from rummy_agents import agent_hash, agent_info
from rummy_train import train

OWN_CODE = """
from torch import nn
from secret_helper import WIDTH

class SecretNet(nn.Linear):
    def __init__(self, *given, depth, note):
        super().__init__(818, WIDTH)

    def forward(self, observations):
        out = super().forward(observations.float())
        return out[:, 1:], out[:, :1]

def secret_bonus(before, actions, after):
    return 0 * actions
"""


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def test_info_tells_how_a_run_s_agent_was_made_and_what_it_began_from(tiny, rummy):
    first = train(tiny, "first", quiet=True, seed=5, ppo={"entropy": 0.02})
    info = json.loads(rummy("info", "first", "--json")[1])
    made = info["training"]
    assert info["sha256"] == sha256("first/best.onnx") and made["started_from"] is None
    assert (made["seed"], made["decisions"], made["device"]) == (5, first.best_steps, "cpu")
    assert made["config"]["ppo"]["entropy"] == 0.02
    assert made["versions"]["torch"] == torch.__version__
    assert "seed: 5" in rummy("info", "first")[1]

    train(tiny, "second", quiet=True, start_from="first")
    train(tiny, "first", quiet=True, resume=True, steps=2048)  # which may change its best agent
    train(out="second", quiet=True, resume=True, steps=1280, ppo={"entropy": 0.3})
    made = agent_info("second/checkpoints/step-0000001280.onnx").training
    assert made["started_from"] == info["sha256"]
    assert {"decisions": 1024, "setting": "ppo.entropy", "old": 0.05, "new": 0.3} in made["changes"]


def test_the_file_keeps_no_name_of_its_owner_s_and_the_folder_keeps_the_source(tiny):
    Path("secret_code.py").write_text(OWN_CODE)
    Path("secret_helper.py").write_text("WIDTH = 417")
    Path("secret_bot.py").write_text("def choose(view): return view.legal_moves()[0]")
    settings = {
        "network": {"kind": "secret_code.py:SecretNet", "depth": 3, "note": "secret/data"},
        "shaping": "secret_code.py:secret_bonus",
        "start_from": "secret_bot.py",
        "evaluation": {"baselines": ["secret_bot.py", "greedy"]},
        "stages": [{"after_steps": 512, "opponents": {"secret_bot.py:choose": 1}}],
    }
    train(tiny, "secret_run", quiet=True, **settings)
    for file in Path("secret_run").rglob("*.onnx"):
        assert b"secret" not in file.read_bytes().lower()
        assert Path.cwd().name.encode() not in file.read_bytes()
    config = agent_info("secret_run").training["config"]
    assert config["evaluation"]["baselines"] == [sha256("secret_bot.py"), "greedy"]
    assert config["network"]["depth"] == 3
    assert config["stages"][0]["opponents"] == {agent_hash("secret_bot.py:choose"): 1}

    Path("secret_helper.py").write_text("WIDTH = 417  # edited")
    train(out="secret_run", resume=True, quiet=True, steps=1152)
    kept = [file.read_bytes() for file in Path("secret_run/source").iterdir()]
    assert len(kept) == 4 and b"WIDTH = 417" in kept
    assert all(file.read_bytes() in kept for file in Path().glob("*.py"))


def test_the_file_that_defines_an_object_is_kept(tiny):
    train(tiny, "run", quiet=True, steps=128, opponents=[lambda view: view.legal_moves()[0]])
    assert Path("run/source/test_provenance.py").read_bytes() == Path(__file__).read_bytes()


def test_older_files_say_that_nothing_was_recorded(rummy):
    assert "training: not recorded" in rummy("info", DATA / "agent-v2.onnx")[1]
    assert agent_info(DATA / "agent-v3.onnx").training["decisions"] > 0


def test_a_hash_follows_the_files_and_not_their_place(tiny):
    Path("a").mkdir()
    Path("a/bot.py").write_text("import helper\ndef choose(view, weights=''): pass")
    for name in ("helper.py", "w.json", "bot.js"):
        Path("a", name).write_text("1")
    shutil.copytree("a", "b")
    Path("b/scorecard.json").write_text("{}")

    def hashes(folder):
        names = "bot.py", f"bot.py:weights={folder}/w.json", "bot.js"
        return [agent_hash(Path.cwd().as_posix() + f"/{folder}/{name}") for name in names]

    assert hashes("a") == hashes("b")
    for changed, count in (("w.json", 1), ("helper.py", 2), ("bot.js", 3)):
        Path("b", changed).write_text("2")
        assert len(set(hashes("b")) - set(hashes("a"))) == count
