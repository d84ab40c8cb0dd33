"""`rummy advise`."""

import json
import re
import shlex
from pathlib import Path

import pytest

QUICK = ("--samples", 4, "--json")
POSITION = {
    "hands": ["7C 7D KS", 5, 6],
    "pile": "2S 9H",
    "melds": ["4S 5S 6S", "QC QD QH"],
    "known": ["", "AH", ""],
    "melded": [15, 30, 0],
    "totals": [-20, 100, 40],
    "phase": "play",
    "barred": "KS",
}
FLAGS = (
    "--hand 7c 7d K♠ --others 5 6 --pile '2S, 9H' --meld 4S 5S 6S --meld QC QD QH --known AH "
    "--melded 15 30 0 --totals -20 100 40 --barred KS"
)


def test_files_flags_and_json_give_the_same_advice(rummy):
    Path("p.json").write_text(json.dumps(POSITION, indent=1), "utf-16", newline="\r\n")
    Path("p.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in POSITION.items()))
    Path("old.json").write_text(json.dumps(POSITION | {"hands": ["2C KS", 5, 6], "pile": ""}))
    status, out, _ = rummy("advise", "p.json", *QUICK)
    moves = json.loads(out)["moves"]
    assert status == 0 and {one["move"] for one in moves} == {"discard 7C", "discard 7D"}
    assert moves[0]["value"] >= moves[1]["value"] and moves[0]["error"] > 0
    changed = shlex.split("old.json --hand 7C 7D KS --pile 2S 9H")
    for same in (["p.toml"], [json.dumps(POSITION)], shlex.split(FLAGS), changed):
        assert rummy("advise", *same, *QUICK)[1] == out


def test_advice_shows_the_table_and_the_turn(rummy):
    flags = "--hand KC KD 4H --others 9 --pile 2S KH --rules pagat --adviser expert --samples 8"
    out = rummy("advise", *flags.split())[1]
    assert "2S KH (top)" in out and "take 1, meld KC KD KH, discard 4H" in out


def test_advice_minds_what_you_have_thrown(rummy):
    def moves(*more):
        flags = ["--hand", "2C", "9S", "5D", "--others", "4", "--pile", "7H", "--adviser", "expert"]
        out = rummy("advise", *flags, *more, *QUICK)[1]
        return {one["move"] for one in json.loads(out)["moves"]}

    assert moves("--thrown", "KD", "7H") == {"draw"}
    assert moves() == moves("--thrown", "-", "--thrown", "7H") == {"draw", "take 1"}


def test_points_stay_points_when_the_match_is_at_stake(rummy):
    flags = (
        "--hand 7S 2D --others 2 --meld 4S 5S 6S --meld QC QD QH --meld 8C 9C TC JC --phase play "
        "--melded 52 30 --totals 470 440 --samples 64 --json"
    )
    best, *others = json.loads(rummy("advise", *flags.split())[1])["moves"]
    assert best["move"] == "layoff 7S high" and 29 < best["value"] <= 59
    assert best["win_chance"] == 1 and others[-1]["win_chance"] < 1


def test_a_seat_without_known_cards_is_a_dash(rummy):
    flags = "--hand 7C 2D --others 3 3 --known - --known AH KD --adviser greedy --samples 2"
    lines = rummy("advise", *flags.split())[1].splitlines()
    assert [re.search(r"seat \d", line)[0] for line in lines if "AH" in line] == ["seat 2"]


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ("", "--hand and --others"),
        ("--hand 7C", "--hand and --others"),
        ("missing.json", "missing.json: No such file"),
        ("broken.json", "broken.json: not valid JSON"),
        ("twice.json", "twice.json: "),
        ("--hand 7X --others 9", "'7X' is not a card"),
        ("--hand 7C --others 9.5", "'9.5' is not a whole number"),
        ("--hand 7C --others 9 --pile 7C", "7C is named 2 times"),
        ("--hand 7C --others 9 --samples 1", "samples must be"),
        ("""'{"hands": [9, "7C"], "to_move": 1}' --hand 2C""", "are for seat 0"),
        ("--hand 7C --others 9 --meld 4S 5S 6S", "whose are the melds?"),
    ],
)
def test_refusals(refused, flags, reason):
    Path("broken.json").write_text("{}\n{}")
    Path("twice.json").write_text('{"hands": ["7C 7C", 9]}')
    assert reason in refused("advise", *shlex.split(flags))
