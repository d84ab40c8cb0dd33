"""A bot in a process of its own: its limits, its pipe, and what becomes of it when it fails."""

import contextlib
import os
import pickle
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from entries import PROGRAM, bot, write_entries
from rummy_agents import load
from rummy_agents.arena import match
from rummy_agents.sandbox import launcher, supervised
from rummy_agents.sandbox.lines import Lines, RelayedLines
from rummy_env import Game, InputError, Rules

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
VIEW = Game(seed=0).view(0)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("body", "limits", "reason"),
    [
        (
            "time.sleep(0.1)",
            {"seconds_per_match": 0.25},
            "took more than 0.25 seconds in one match",
        ),
        ("while True: print('x' * 999)", {}, "printed more than 1 MB in one move"),
        pytest.param(
            "kept.append(bytes(300 << 20))",
            {"memory": 200},
            "raised MemoryError",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces it"),
        ),
    ],
)
def test_limits(capfd, breakdowns, body, limits, reason):
    name = bot(f"{body}\n    return view.legal_moves()[0]")
    result = match([name, "random"], matches=2, **limits)
    assert [forfeit.reason[: len(reason)] for forfeit in result.forfeits] == [reason] * 2
    assert breakdowns == [True, True]
    assert len(capfd.readouterr().err) < 40_000


@pytest.mark.parametrize("lines", [Lines, RelayedLines], ids=lambda kind: kind.__name__)
def test_a_program_that_stops_reading_cannot_block_its_caller(lines):
    code = "import time; print(input(), flush=True); time.sleep(600)"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-S", "-c", code], **pipes)
    try:
        with contextlib.closing(lines(process.stdin, process.stdout)) as talk:
            assert talk.exchange(b"draw\n", 600, 99).strip() == b"draw"
            with pytest.raises(TimeoutError):
                talk.exchange(bytes(1 << 20), 0.05, 99)
    finally:
        process.kill()
        process.wait()


def test_bots_also_run_where_processes_cannot_be_forked(monkeypatch, tmp_path):
    monkeypatch.setattr(launcher, "FORKS", False)
    Path("sitecustomize.py").write_text("print('a line as Python starts', end=' ', flush=True)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    write_entries(".", "stateful.py")
    with closing(load("stateful.py", sandboxed=True)) as agent:
        agent.check_rules(Rules())
        assert agent.choose(VIEW) in VIEW.legal_moves()


def test_a_bot_can_neither_read_nor_spoil_its_pipe():
    name = bot("os.write(1, b'draw\\n')\n    return 'take 1' if os.read(0, 9) == b'' else 'draw'")
    with closing(load(name, sandboxed=True)) as agent:
        assert [str(agent.choose(VIEW)) for _ in range(2)] == ["take 1"] * 2


@pytest.mark.parametrize(
    ("failure", "reason"),
    [("os._exit(1)", "ended its process"), ("1 / 0", "raised Zero"), ("'pass'", "illegal move")],
)
def test_a_sandboxed_bot_fails_with_the_reason_and_can_be_asked_again(failure, reason):
    name = bot(f"return 'draw' if os.path.exists('mended') else {failure}")
    with closing(load(name, sandboxed=True)) as agent:
        with pytest.raises(InputError, match=f"bot.py: {reason}"):
            agent.choose(VIEW)
        Path("mended").touch()
        assert str(agent.choose(VIEW)) == "draw"


def test_a_bot_that_does_not_load_again_forfeits(breakdowns):
    source = "import os\nassert not os.path.exists('crashed')\n"
    Path("bot.py").write_text(f"{source}def choose(view): open('crashed', 'w'); os._exit(1)")
    reasons = [one.reason for one in match(["bot.py", "greedy"], matches=2).forfeits]
    assert reasons[0] == "ended its process" and reasons[1].startswith("did not load again")
    assert breakdowns == [True, True]


def test_a_copy_of_a_program_gets_a_process_of_its_own():
    Path("bot.py").write_text(PROGRAM)
    with closing(load("bot.py")) as program:
        move = program.choose(VIEW)
        with closing(pickle.loads(pickle.dumps(program))) as copy:
            assert copy.choose(VIEW) == move
        assert program.choose(VIEW) == move


@pytest.mark.skipif(sys.platform == "win32", reason="uses a POSIX shell")
def test_a_supervised_process_ends_with_its_block_and_so_does_what_it_started():
    with supervised(["sh", "-c", "sleep 600 & echo $!; wait"], stdout=subprocess.PIPE) as shell:
        sleep = psutil.Process(int(shell.stdout.readline()))
    assert shell.returncode is not None
    with contextlib.suppress(psutil.NoSuchProcess):  # or it is a zombie that nobody reaps
        deadline = time.monotonic() + 120
        while sleep.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.01)
