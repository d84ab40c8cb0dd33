"""Matches, contests and checks, with every kind of entry."""

import csv
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from entries import ENTRIES, write_entries
from rummy_agents.arena import match

pytestmark = pytest.mark.usefixtures("rummy")
SHORT = "classic:hand_size=5,target=40,max_deals=2"
WEIGHTED = "def choose(view):\n    return view.legal_moves()[int(open('w.json').read())]\n"
PROGRAM = (
    "import json, sys\nfor line in sys.stdin:\n    print(json.loads(line)['legal_moves'][0])\n"
)


def test_workers_change_no_result():
    alone, shared = (
        match(["level1", "greedy"], matches=300, rules=SHORT, workers=workers) for workers in (1, 2)
    )
    assert alone.agents == shared.agents


def test_a_contest_of_every_kind_of_entry(rummy):
    write_entries("the class", "crash.py", "loop.py")
    Path("the class/Åsa").mkdir()
    Path("the class/Åsa/bot.py").write_text(WEIGHTED)
    Path("the class/Åsa/w.json").write_text("0")
    Path("the class/bob.js").write_text(f"#!/usr/bin/env node\n{ENTRIES['program.js']}")
    with zipfile.ZipFile("the class/cat.zip", "w") as zipped:
        zipped.writestr("cat/bot.py", WEIGHTED)
        zipped.writestr("cat/w.json", "-1")

    flags = "--rules", SHORT, "--matches", 2, "--retire-after", 2, "--seconds-per-move", 5
    status, _, errors = rummy("tournament", "the class", *flags, "--workers", 1, "--out", "out")
    assert status == 0, errors
    with Path("out/ratings.csv").open(encoding="utf-8") as file:
        rows = {row["agent"]: (row["forfeits"], row["reason"]) for row in csv.DictReader(file)}
    assert rows == {
        **dict.fromkeys(["Åsa/bot.py", "bob.js", "cat.zip"], ("0", "")),
        "crash.py": ("2", "ended its process"),
        "loop.py": ("2", "took more than 5 seconds"),
    }


def test_check_tells_a_sound_bot_from_a_crashing_one(rummy):
    write_entries("class", "ada.py", "crash.py")
    assert rummy("check", Path("class/ada.py").absolute())[0] == 0
    status, out, _ = rummy("check", "class\\crash.py")
    assert status == 1 and "ended its process" in out


def test_an_executable_starts_in_another_folder():
    venv.create("ada")  # for a small executable
    Path("ada/Scripts", Path(sys.executable).name).rename("ada/Scripts/bot.exe")
    Path("ada/Scripts/play.py").write_text(PROGRAM)
    Path("ada/Scripts/bot.exec").write_text("./bot.exe -u play.py")
    assert not match(["ada/Scripts/bot.exec", "greedy"], matches=2, rules=SHORT).forfeits


@pytest.mark.parametrize(
    "source",
    [
        f"log = open('bot.log', 'a')\n{PROGRAM}print('bye')\nlog.write('done')",
        "log = open('bot.log', 'a')\nlog.write('done')\n" + ENTRIES["function.py"],
    ],
    ids=["a program", "a Python bot"],
)
def test_a_bot_gets_to_write_its_log(source):
    Path("ada").mkdir()
    Path("ada/bot.py").write_text(source)
    match(["ada/bot.py", "greedy"], matches=2, rules=SHORT)
    assert Path("ada/bot.log").read_text() == "done" * 2  # when it is checked, and when it plays
