"""Puzzles are proved, and marked by playing them."""

import json
from pathlib import Path

import pytest

from brute_force import best_by_brute_force
from paths import DATA
from rummy_agents import TextAgent
from rummy_agents.arena import benchmark, mark_puzzles
from rummy_agents.text import make_puzzles, puzzle_reward, read_moves, read_puzzles
from rummy_env import InputError

# The ace counts 15 in the set, and 1 below the run.
ACES = {
    "rules": "classic",
    "position": {
        **{"hands": ["AC 9H KD KS", "JD"], "melds": ["AD AH AS", "2C 3C 4C"], "phase": "play"},
        **{"stock": "", "rest": "pile"},
    },
    "best": 15,
}


@pytest.fixture(scope="module")
def puzzles():
    return list(make_puzzles(120, seed=3))


def reward(answer, puzzle=ACES):
    return puzzle_reward(
        completions=[answer], prompts=["?"], **{k: [v] for k, v in puzzle.items()}
    )[0]


def solution_of(puzzle):
    return "Move: " + ", ".join(puzzle["solution"])


def test_the_referee_confirms_the_best(puzzles):
    assert [best_by_brute_force(one) for one in puzzles[:12]] == [
        one["best"] for one in puzzles[:12]
    ]


def test_solutions_earn_1_and_echoes_nothing(puzzles):
    assert {reward(solution_of(one), one) for one in puzzles} == {1}
    assert {reward(one["prompt"], one) for one in puzzles} == {0}


def test_a_seed_repeats_and_no_two_share_a_puzzle(puzzles):
    assert list(make_puzzles(4, seed=3)) == puzzles[:4]
    prompts = [one["prompt"] for one in (*puzzles, *make_puzzles(20, seed=4))]
    assert len(set(prompts)) == 140


@pytest.mark.parametrize(
    ("answer", "paid"),
    [
        ("Move: layoff AC set, discard 9H", 1),
        ("<think>Move: discard AC</think>**Moves:**\n1. lay off AC set\n2. discard KS", 1),
        ([{"role": "assistant", "content": "Move: layoff AC set then discard KD."}], 1),
        (
            [
                {
                    "role": "assistant",
                    "content": [{"text": '{"moves": ["layoff AC set", "discard KD"]}'}],
                }
            ],
            1,
        ),
        ("Move: layoff AC low, discard 9H", 0.5 / 2.4),
        ("Move: discard 9H", 0.5 / 2.5),
        ("Move: layoff AC set", 0),
        ("Move: layoff AC set, discard 9H, discard KD", 0),
        ("Move: layoff 9H set, discard KD", 0),
        ("Move: discard 9H\nMove: layoff AC set, discard 9H", 0),
        ("Move: layoff AC set, discard 9H\nMove: discard KD", 0),
        ("Move: layoff AC set, discard 9H or discard AC", 0),
        ("", 0),
        ([], 0),
    ],
)
def test_rewards(answer, paid):
    assert reward(answer) == pytest.approx(paid)


def test_a_reward_without_its_columns_says_so():
    with pytest.raises(InputError, match="rules, position and best"):
        puzzle_reward(["Move: draw"], best=[1])


def test_long_rambles_are_read():
    assert read_moves("Move: " + "1. , " * 9000) == [] == read_moves("meld 7C " * 9000)


def test_weaker_agents_fail_the_harder_puzzles_more(puzzles):
    assert all(marks.solved < 0.2 for marks in mark_puzzles("random", puzzles).kinds.values())
    for marks in mark_puzzles("greedy", puzzles).difficulties.values():
        shares = [one.solved for one in marks.values()]
        assert shares == sorted(shares, reverse=True) and shares[0] > shares[-1]


def test_a_text_agent_is_given_the_prompts_in_batches(puzzles):
    known, sizes = {one["prompt"]: solution_of(one) for one in puzzles[::2]}, []

    def model(prompts):
        sizes.append(len(prompts))
        return [known.get(prompt, "No idea.") for prompt in prompts]

    kinds = mark_puzzles(TextAgent(model, batch_size=16), puzzles).kinds
    assert (kinds["last-turn"].solved, kinds["open-ending"].legal) == (1, 0)
    assert sum(sizes) == 120 and 1 < max(sizes) <= 16


def test_the_command_makes_and_marks_and_loses_no_file(rummy, refused):
    assert rummy("puzzles", "--count", 6, "--kind", "last-turn", "--out", "p.jsonl")[0] == 0
    assert "exists already" in refused("puzzles", "--out", "p.jsonl")
    assert "--agent" in refused("puzzles", "p.jsonl")
    Path("saved.jsonl").write_bytes(
        Path("p.jsonl").read_text().replace("\n", "\r\n\r\n").encode("utf-8-sig")
    )
    Path("bot.py").write_text("def choose(view): return 1 / 0")
    for agent, legal in (("expert", 1), ("bot.py", 0)):
        marks = json.loads(rummy("puzzles", "saved.jsonl", "--agent", agent, "--json")[1])
        assert marks["kinds"]["last-turn"]["legal"] == legal
    Path("p.jsonl").write_text(Path("p.jsonl").read_text().replace('"best"', '"bets"'))
    assert "line 1: best is missing" in refused("puzzles", "p.jsonl", "--agent", "expert")


def test_the_stored_sample_is_marked():
    assert {reward(solution_of(one), one) for one in read_puzzles(DATA / "puzzles-v1.jsonl")} == {1}


def test_a_scorecard_has_the_last_turns():
    card = benchmark("greedy", quick=True, exact=False)
    assert 0.5 < card.last_turn.solved < 1 and "Last turns played best, of 200" in str(card)
