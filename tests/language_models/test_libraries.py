"""The puzzles in Inspect, TRL and datasets, for a moment each: `make test-language-models`."""

import os
import runpy

os.environ |= {"HF_HUB_DISABLE_TELEMETRY": "1", "WANDB_MODE": "disabled"}

import datasets
import inspect_ai
import pytest
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from paths import ROOT
from rummy_agents import text
from rummy_agents.text import make_puzzles, puzzle_reward, write_puzzles
from rummy_agents.text.inspect_task import rummy_puzzles

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def puzzles(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    write_puzzles("p.jsonl", rows := list(make_puzzles(8)))
    return rows


def solution_of(puzzle):
    return "Move: " + ", ".join(puzzle["solution"])


def test_the_file_loads_as_it_is(puzzles):
    loaded = datasets.load_dataset("json", data_files="p.jsonl", split="train")
    assert list(loaded) == puzzles
    assert puzzle_reward(list(map(solution_of, puzzles)), **loaded[:]) == [1] * 8


def test_inspect_marks_a_model_by_kind(puzzles):
    known = {one["prompt"]: solution_of(one) for one in puzzles if one["kind"] == "last-turn"}

    def reply(messages, *_):
        output = ModelOutput.from_content("mockllm", known.get(messages[-1].text, "Move: draw"))
        return output.model_copy(update={"usage": ModelUsage()})  # or it fetches a tokenizer

    model = get_model("mockllm/model", custom_outputs=reply)
    (log,) = inspect_ai.eval(rummy_puzzles(count=8), model, display="none")
    metrics = log.results.scores[0].metrics
    assert (metrics["last-turn"].value, metrics["open-ending"].value) == (1, 0)


def test_the_grpo_script_takes_a_step(puzzles, monkeypatch, tmp_path):
    marked = []

    def noting(completions, **columns):
        marked.extend(rewards := puzzle_reward(completions, **columns))
        return rewards

    monkeypatch.setattr(text, "puzzle_reward", noting)
    flags = f"p.jsonl --model {MODEL} --steps 1 --group 2 --tokens 8 --out model"
    monkeypatch.setattr("sys.argv", ["", *flags.split()])
    script = ROOT / "train/scripts/trl_grpo.py"
    assert runpy.run_path(str(script))["trainer"].state.global_step == 1
    assert len(marked) == 2 and (tmp_path / "model/model.safetensors").exists()
    assert len(script.read_text().splitlines()) < 50
