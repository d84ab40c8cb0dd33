"""Language models in the arena: what they are taken to say, failing services, and many calls."""

import itertools
import json
import threading
from pathlib import Path

import pytest

from rummy_agents import TextAgent
from rummy_agents.arena import match, stored_records, tournament
from rummy_agents.text import agent as text_agent
from rummy_env import Game, InputError, Move, Views, read_records

QUICK = {"rules": "classic:hand_size=5,target=40,max_deals=1", "matches": 8}
MODEL = """
def model(prompt):
    return "Move: " + prompt.split("Your legal moves: ")[1].splitlines()[0].split(", ")[0]
"""


def model(prompt):
    return "Move: " + prompt.split("Your legal moves: ")[1].splitlines()[0].split(", ")[0]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(text_agent, "_FIRST_WAIT", 0)


@pytest.mark.parametrize(
    "answer",
    [
        "I could draw, but that is a waste.\nMove: take the top card",
        "Move: take the 7H rather than draw",
        "Move: draw\nNo, wait.\nMove: grab the pile",
        "I could draw, but I prefer to take the top card.",
        "I could draw, but that is a waste. I'll grab the top card.",
        "I will draw. No, take 1 is better.",
        "Don't draw.",
        "Options:\ndraw\ntake 1",
        "Move: draw the top card of the discard pile",
        "Move: draw or take 1",
        "<think>I will draw",
        "[THINK]\nMove: take 1\nNo, too risky",
        "Move: draw\nNo, too risky",
        "<musing>\nMove: draw\nToo slow</musing>",
        "<|a|>Move: draw\nOn the other hand take 1 gains<|b|>",
        "Move: draw\nNext turn I will take 1",
        "Hmm. Move: take 1\nAlternative move: draw",
    ],
)
def test_a_stated_move_that_cannot_be_read_is_asked_for_again(answer):
    answers = iter([answer, "Move: I will take 1"])
    agent = TextAgent(lambda prompt: next(answers))
    assert agent.choose(Game(seed=0).view(0)) == Move("take 1") and agent.illegal_answers == 1


@pytest.mark.parametrize(
    "answer",
    [
        "I choose take 1, because it is better than a draw.",
        "Move: take 1\nReason for this move: draw would be a waste",
        '{"move": "take 1", "why": "a draw is weak"}',
        "<think>Move: draw</think>Move: take 1\nThat keeps my options open.</s>",
        "Opponent's last move: discard 7H. So I will take 1.",
        "Options:\ndraw\npass\nI will take 1.",
        "Let me think.\ntake 1",
    ],
)
def test_a_move_that_is_only_mentioned_is_not_played(answer):
    assert TextAgent(lambda prompt: answer, retries=0).choose(Game(seed=0).view(0)).depth == 1


@pytest.mark.parametrize(
    "answer",
    [
        "[THINK]\nMove: take 1\nNo, too risky[/THINK]Move: draw",
        "<thinking>\nMove: take 1\nNo, too risky</thinking>\nI will draw.",
        '{"thought":"x","move":"draw"}',
        "Move: \\boxed{draw}",
        "So the answer is $\\boxed{\\text{draw}}$.",
        "<answer>draw</answer>",
        "Move: take 1\nNo, too risky.\nI will draw.",
        "Move: [draw]",
    ],
)
def test_the_end_of_an_answer_settles_it(answer):
    assert TextAgent(lambda prompt: answer, retries=0).choose(Game(seed=0).view(0)) == Move("draw")


def test_a_function_that_gives_no_text_is_not_the_model_s_fault():
    async def later(prompt):
        return "Move: draw"

    with pytest.raises(InputError, match="not an async one"):
        TextAgent(later)
    for reply in (lambda prompt: {"content": "draw"}, lambda prompt: later(prompt)):
        with pytest.raises(InputError, match="not the answer's text"):
            match([agent := TextAgent(reply), "greedy"], **QUICK)
        assert not agent.illegal_answers


def test_the_prompt_offers_no_move_to_copy():
    def parrot(prompt):
        return prompt.splitlines()[-1]

    with pytest.raises(InputError, match="names no move"):
        TextAgent(parrot).choose(
            Game.from_position({"hands": ["9D 2C", 5], "phase": "play"}).view(0)
        )


def test_an_outage_keeps_the_calls_that_were_made(rummy):
    calls = iter(range(60))
    agent = TextAgent(lambda prompt: [next(calls), model(prompt)][1], service_retries=0)
    with pytest.raises(InputError, match="its service failed"):
        tournament([agent, "greedy"], "out", **QUICK)
    assert len(Path("out/transcripts.jsonl").read_text().splitlines()) == 60
    assert all(record.game().over for _, record in stored_records("out"))


def test_a_service_that_sometimes_fails_costs_no_match():
    calls = itertools.count(1)

    def flaky(prompt):
        if next(calls) % 10 == 0:
            raise ConnectionError
        return model(prompt)

    agent = TextAgent(flaky)
    result = match([agent, "greedy"], **QUICK)
    assert not result.forfeits and agent.answers > 20 and not agent.illegal_answers


def test_a_service_that_is_down_stops_play_and_stores_no_loss(tmp_path):
    def down(prompt):
        raise ConnectionError("refused")

    with pytest.raises(InputError, match=r"mine: its service failed 5 times.*refused"):
        tournament({"mine": TextAgent(down), "greedy": "greedy"}, tmp_path, **QUICK)
    assert not list(stored_records(tmp_path))


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
def test_in_a_contest_such_an_entry_is_left_out_and_retries_are_off_the_clock(rummy):
    Path("class").mkdir()
    header = f"from rummy_agents import TextAgent\n{MODEL}\nfailures = [1, 2]\n"
    flaky = "lambda prompt: 1 / 0 if failures and failures.pop() else model(prompt)"
    Path("class/flaky.py").write_text(f"{header}bot = TextAgent({flaky})")
    Path("class/down.py").write_text(f"{header}bot = TextAgent(int, service_retries=0)")
    result = tournament(["class", "greedy"], "out", seconds_per_move=0.5, **QUICK)
    assert [one.name for one in result.left_out] == ["down.py"] and not result.forfeits
    assert result.illegal_answers == {"flaky.py": 0} and Path("out/transcripts.jsonl").exists()


def test_calls_run_side_by_side():
    all_eight = threading.Barrier(8, timeout=20)

    def together(prompt):
        all_eight.wait()
        return model(prompt)

    agent = TextAgent(together, concurrency=8, service_retries=0)
    assert len(agent.act(Views.of([Game(seed=seed).view(0) for seed in range(16)]))) == 16


@pytest.mark.parametrize("as_file", [False, True])
def test_the_arena_fills_an_agent_s_threads(rummy, as_file):
    source = f"""
import itertools, threading
from rummy_agents import TextAgent
{MODEL}
all_eight, calls = threading.Barrier(8, timeout=5), itertools.count()

def together(prompt):
    if CHECKED in prompt:
        return model(prompt)
    if next(calls) < 8:
        all_eight.wait()
    return model(prompt)

bot = TextAgent(together, concurrency=8, service_retries=0)
"""
    checked = " ".join(Game("classic:hand_size=5", seed=0).view(0).hand)  # its first question
    Path("bot.py").write_text(source := source.replace("CHECKED", repr(checked)))
    exec(source, names := {})
    assert not match(["greedy", "bot.py" if as_file else names["bot"]], **QUICK).forfeits


def test_transcripts_lie_beside_the_records(rummy):
    agent = TextAgent(lambda prompt: model(prompt) if "refused" in prompt else "Hmm.")
    match({"mine": agent, "greedy": "greedy"}, record="games/a.jsonl", **QUICK)
    lines = list(map(json.loads, Path("games/a.transcripts.jsonl").read_text().splitlines()))
    assert len(lines) == agent.answers and "Your hand" in lines[0]["prompt"]
    assert (lines[0]["answer"], lines[0]["move"], lines[1]["move"]) == ("Hmm.", None, "draw")
    records = {(record.seed, record.agents) for record in read_records("games/a.jsonl")}
    assert {(line["seed"], tuple(line["agents"])) for line in lines} == records
    assert rummy("replay", "games")[0] == 0
