"""What is handed in is entered or listed, runs in its own folder, and is known by all its files."""

import copy
import csv
import json
import pickle
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from entries import FIRST, PROGRAM, SHORT
from rummy_agents import load
from rummy_agents.arena import (
    benchmark,
    check,
    extend_tournament,
    head_to_head,
    match,
    run_tournament,
    tournament,
)
from rummy_agents.arena.play.entrants import Entrant
from rummy_agents.loading import archives
from rummy_agents.loading.entry_files import files_of, with_its_files
from rummy_agents.loading.names import resolve
from rummy_env import Game, InputError, Rules

pytestmark = [
    pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning"),
    pytest.mark.usefixtures("rummy"),
]
QUICK = {"rules": SHORT, "matches": 2}
WEIGHTED = "def choose(view):\n    return view.legal_moves()[int(open('w.json').read())]\n"
VIEW = Game(seed=0).view(0)


def write(files, folder="class"):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(text.encode())


def write_zip(path, files):
    Path(path).parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as zipped:
        for name, text in files.items():
            zipped.writestr(name, text)


def test_every_item_is_entered_or_listed_everywhere(rummy):
    write(
        {
            "ada/project/bot.py": FIRST,
            "bea/bot.py": "def play(view):\n    return view.legal_moves()[0]",
            "bea/test_bot.py": "import bot",
            "ada/project/train.py": "raise SystemExit",
            "cat/essay.pdf": "",
            "dan.py": "def choose(view): raise KeyError",
            "max.tar.gz": "",
            "ned.py.txt": FIRST,
            "torn.zip": "PK",
        }
    )
    write_zip("class/zoe.zip", {"zoe/bot.py": WEIGHTED, "zoe/w.json": "0", "__MACOSX/a.py": ""})
    flags = "--rules", SHORT, "--matches", 2, "--retire-after", 2, "--workers", 1, "--out", "out"
    out = rummy("tournament", "class", *flags)[1]
    with Path("out/ratings.csv").open() as file:
        rows = {row["agent"]: row for row in csv.DictReader(file)}
    assert {name: row["status"] for name, row in rows.items()} == {
        **dict.fromkeys(["ada", "bea", "zoe.zip"], "rated"),
        **dict.fromkeys(["cat", "max.tar.gz", "ned.py.txt", "torn.zip"], "left out"),
        "dan.py": "retired",
    }
    assert "rename it ned.py" in rows["ned.py.txt"]["reason"] and rows["zoe.zip"]["forfeits"] == "0"
    for text in (out, Path("out/report.html").read_text(), Path("out/results.json").read_text()):
        assert all(name in text and row["reason"] in text for name, row in rows.items())
    assert rummy("tournament", "out", "--workers", 1)[1] == out


@pytest.mark.filterwarnings("ignore:.*is left out")
def test_each_item_is_one_entrant_or_is_left_out_with_its_candidates():
    write({"ada/example.py": FIRST, "ada/solution/bot.py": FIRST, "monday/bob/bot.py": FIRST})
    write({"cat/player.py": FIRST, "dee/bot.py": FIRST, "dee/train.py": "raise SystemExit"})
    write_zip("class/monday/ada.zip", {"bot.py": FIRST})
    write_zip("class/eve.zip", {"eve/bot.py": FIRST, "eve/helper.py": ""})
    result = tournament(["class"], "out", **QUICK)
    assert {one.name for one in result.agents} == {"cat", "dee", "eve.zip"}
    ada, monday = (one.reason for one in result.left_out)
    assert "example.py, solution/bot.py" in ada and "ada.zip, bob/bot.py" in monday

    Path("class/cat/player.py").rename("class/cat/final.py")
    for again in (extend_tournament("out"), run_tournament(["class"], "out")):
        assert {one.name for one in again.agents} == {"cat", "dee", "eve.zip"}
        assert again.report == Path("out/report.html")
    assert len(extend_tournament("out", ["class/ada/solution/bot.py"]).agents) == 4


def test_folders_of_one_name_are_contests_of_their_own():
    write({"ada.py": FIRST, "bob.py": FIRST}, "week1/entries")
    write({"ada.py": FIRST, "bob.py": FIRST, "cat.py": FIRST}, "week2/entries")
    first, second, again = (run_tournament([f"week{n}/entries"], **QUICK) for n in (1, 2, 1))
    assert (first.folder.name, second.folder.name) == ("entries", "week2-entries")
    assert again == first and len(second.agents) == 3
    with pytest.warns(UserWarning, match="a contest of another folder"):
        assert len(run_tournament(["week2/entries"], first.folder).agents) == 3
    assert len(json.loads((first.folder / "results.json").read_text())["agents"]) == 2


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_damaged_zip_is_refused(method):
    with zipfile.ZipFile("ada.zip", "w", method) as zipped:
        zipped.writestr("bot.py", FIRST * 50)
    data = Path("ada.zip").read_bytes()
    Path("ada.zip").write_bytes(data[:46] + b"\xff" * 20 + data[66:])
    with pytest.raises(InputError, match="cannot be unpacked"):
        load("ada.zip")


def test_a_zip_from_macos_keeps_its_names_and_its_links():
    def zipped(path, target):
        link = zipfile.ZipInfo("w.json")
        link.external_attr = 0o120777 << 16
        write_zip(path, {"bot.py": WEIGHTED, "donnXXes.txt": "-1", link: target})
        Path(path).write_bytes(Path(path).read_bytes().replace(b"nnXX", "nné".encode()))
        return path

    assert load(zipped("class/ada.zip", "données.txt")).choose(VIEW) == VIEW.legal_moves()[-1]
    with pytest.raises(InputError, match="a link that leads outside"):
        load(zipped("class/bob.zip", "../elsewhere"))


@pytest.mark.parametrize(
    "play",
    [
        lambda bot: match([bot, "greedy"], matches=6, rules=SHORT),
        lambda bot: benchmark(bot, budget=6),
        lambda bot: head_to_head(bot, "greedy", Rules.load(SHORT), 0, 6),
    ],
)
def test_a_user_s_bot_never_meets_a_deal_from_the_other_seat(play):
    upcards = {}

    def remember(view):
        if view.history and view.history[0].move.kind == "draw" and view.pile:
            upcards.setdefault(view.match_id, (view.seat, view.pile[0]))
        return view.legal_moves()[0]

    play(remember)
    first, second = ({card for seat, card in upcards.values() if seat == at} for at in (0, 1))
    assert first and second and not second <= first


@pytest.mark.parametrize("name", ["../escape.py", "/escape.py", "..\\escape.py", "C:\\escape.py"])
def test_a_zip_may_not_reach_outside(name):
    write_zip("class/ada.zip", {"bot.py": FIRST, name: ""})
    with pytest.raises(InputError, match="leads outside"):
        load("class/ada.zip")


def test_a_zip_has_a_limit(monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1 << 20)
    write_zip("class/ada.zip", {"bot.py": FIRST, "zeros": "0" * (1 << 20)})
    with pytest.raises(InputError, match="over the limit of 1 MB"):
        load("class/ada.zip")


def test_a_change_to_any_of_an_entry_s_files_replays_its_tables_alone(played):
    write({"old.txt": "from a check at home"})
    logging = f"for name in ('new.txt', 'old.txt'): open(name, 'a').write('loaded')\n{FIRST}"
    write({"ada/src/bot.py": FIRST, "ada/w.json": "0", "bob.py": logging, "cat.py": FIRST})
    write_zip("class/dee.zip", {"bot.py": WEIGHTED, "w.json": "0"})

    def replayed():
        del played[:]
        tournament(["class"], "out", **QUICK)
        return set.intersection(*played) if played else None

    assert replayed() == set() and replayed() is None
    write({"ada/w.json": "-1"})
    assert replayed() == {"ada"}
    write_zip("class/dee.zip", {"bot.py": WEIGHTED, "w.json": "-1"})
    assert replayed() == {"dee.zip"}
    write({"eve/bot.py": FIRST, "eve/essay.pdf": "", "broken.py": "("})
    assert replayed() == {"eve"}
    write({"new.txt": "no longer what the bot wrote"})
    assert replayed() == set() and all(table & {"bob.py", "cat.py"} for table in played)


@pytest.mark.parametrize(
    ("entry", "text", "read"),
    [
        ("bot.js", 'require("./helper")', {"helper.js", "deep.js"}),
        ("bot.exec", "docker run -w lib -v ./lib:/bot:ro node", {"lib/x.js"}),
        ("bot.exec", "docker run --mount type=bind,source=lib,target=/bot node", {"lib/x.js"}),
        ("bot.exec", "node lib/x.js", {"lib/x.js"}),
    ],
)
def test_helpers_and_mounts_count_but_other_entries_do_not(entry, text, read):
    others = {"helper.js": "require('./deep.js')", "deep.js": "", "lib/x.js": "", "rival.js": ""}
    write({entry: text, "w.json": "", "run.log": "", **others})
    folder = Path("class").absolute()
    found = {file.relative_to(folder).as_posix() for file in files_of(resolve(folder / entry))}
    assert found - {entry} == {"w.json", *read}


def test_one_student_can_be_replaced(rummy, played):
    write({"ada/bot.py": FIRST, "bob.py": FIRST, "cat.py": FIRST})
    write_zip("late/ada.zip", {"bot.py": FIRST})
    tournament(["class"], "out", **QUICK)
    del played[:]
    rummy("tournament", "out", "--drop", "ada", "--add", "late/ada.zip", "--workers", 1)
    names = {one["name"] for one in json.loads(Path("out/results.json").read_text())["agents"]}
    assert names == {"late/ada.zip", "bob.py", "cat.py"} and len(played) == 2
    out = rummy("tournament", "class", "--out", "out", "--workers", 1)[1]
    assert "late/ada.zip" in out and "ada: the organiser" in out and len(played) == 2
    assert (
        len(extend_tournament("out", {"bob.py": "greedy"}, drop=["bob.py"]).agents) == 3
        and len(played) == 4
    )
    assert len(extend_tournament("out", ["class/ada/bot.py"]).agents) == 4
    assert "did you mean 'cat.py'" in rummy("tournament", "out", "--drop", "cta.py")[2]


def test_latecomers_with_one_file_name_all_play_and_a_drop_lasts(rummy):
    write({"ada.py": FIRST, "bob.py": FIRST})
    write({"cat/bot.py": FIRST, "dee/bot.py": FIRST}, "late")
    flags = "--rules", SHORT, "--matches", 2, "--workers", 1
    rummy("tournament", "class", "greedy", "--drop", "bob.py", *flags)
    for folder in ("late/cat", "late/dee"):
        out = rummy("tournament", "tournaments/class", "--add", folder, *flags)[1]
    assert "12 matches" in out and "late/cat/bot.py" in out and "late/dee/bot.py" in out
    assert "bob.py: the organiser" in rummy("tournament", "class", "greedy", "--replace", *flags)[1]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize("start", ["", "#!/bin/sh\r\n"])
def test_a_shell_script_with_windows_line_endings(start):
    script = f'{start}cd "$(dirname "$0")"\r\n"{sys.executable}" -u bot.py\r\n'
    write({"run.sh": script, "bot.py": PROGRAM, "run.exec": "sh run.sh"})
    assert not match(["class/run.sh", "greedy"], **QUICK).forfeits
    with pytest.raises(InputError, match="Windows line endings"):
        load("class/run.exec")


def test_a_bot_runs_in_its_own_folder_wherever_it_is_named():
    write({"ada/bot.py": WEIGHTED, "ada/w.json": "-1"})
    here = Path.cwd()
    assert not match(["class/ada/bot.py", "greedy"], **QUICK).forfeits
    assert load("class/ada/bot.py").choose(VIEW) == VIEW.legal_moves()[-1] and Path.cwd() == here


def test_a_file_among_its_parameters_is_found_from_where_it_was_named():
    write({"bot.py": "def choose(view, file):\n    return open(file).read()"})
    Path("move.txt").write_text("draw")
    assert str(load("class/bot.py:file=move.txt").choose(VIEW)) == "draw"


def test_its_data_travels_to_a_machine_that_shares_no_disk():
    write({"ada/bot.py": WEIGHTED, "ada/w.json": "-1"})
    recipe = with_its_files(Entrant.of("class/ada/bot.py").recipe)
    shutil.rmtree("class")
    assert recipe.build().choose(VIEW) == VIEW.legal_moves()[-1]


@pytest.mark.parametrize("how", ["import helper", "helper = __import__('hel' + 'per')"])
def test_helpers_of_one_name_stay_apart(how):
    source = f"def choose(view):\n    {how}\n    return helper.MOVE"
    write({"a/bot.py": source, "a/helper.py": "MOVE = 'draw'"})
    write({"b/bot.py": source, "b/helper.py": "MOVE = 'take 1'"})
    bots = [load("class/a/bot.py"), load("class/b/bot.py")]
    bots += [copy.deepcopy(bots[0]), pickle.loads(pickle.dumps(bots[1]))]
    assert [str(bot.choose(VIEW)) for bot in bots * 2] == ["draw", "take 1"] * 4
    with pytest.raises(ImportError):
        import helper  # noqa: F401


def test_the_caller_s_module_is_not_the_bot_s(monkeypatch):
    write(
        {"bot.py": "import helper\ndef choose(view): return helper.MOVE", "helper.py": "MOVE = 0"}
    )
    monkeypatch.setitem(sys.modules, "helper", json)
    assert load("class/bot.py").choose(VIEW) == 0 and sys.modules["helper"] is json


def test_compiling_is_not_on_a_bot_s_clock():
    slow_to_compile = """
import time
from numba.extending import overload
from rummy_env.compiled import kernel

def zero(): ...

@overload(zero)
def _zero():
    time.sleep(1)
    return lambda: 0

@kernel
def first():
    return zero()

def choose(view):
    return view.legal_moves()[first()]
"""
    write({"bot.py": slow_to_compile})
    limits = {"seconds_per_move": 0.5, "seconds_per_match": 0.9}
    assert not match(["class/bot.py", "greedy"], **QUICK, **limits).forfeits
    assert check("class/bot.py", rules=f"{SHORT},rummy_call=true", seconds_per_move=0.5).ok


@pytest.mark.parametrize(
    "source",
    [
        f"log = open('bot.log', 'a')\n{PROGRAM}log.write('done')",
        f"log = open('bot.log', 'a')\nlog.write('done')\n{FIRST}",
        f"import atexit\natexit.register(lambda: open('bot.log', 'a').write('done'))\n{FIRST}",
    ],
    ids=["a program", "an open file", "at exit"],
)
def test_a_bot_gets_to_write_its_log(source):
    write({"bot.py": source})
    match(["class/bot.py", "greedy"], **QUICK)
    assert Path("class/bot.log").read_text() == "done" * 2  # when it is checked, and when it plays
