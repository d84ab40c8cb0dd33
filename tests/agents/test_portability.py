"""What differs on Windows, in a form that runs on any system."""

import errno
import io
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from entries import PROGRAM, SHORT
from rummy_agents import load
from rummy_agents.arena import match
from rummy_agents.loading.programs import command_for
from rummy_agents.sandbox import child
from rummy_agents.sandbox.lines import RelayedLines
from rummy_app.cli import main
from rummy_env import Game
from rummy_env.inputs import files

pytestmark = pytest.mark.usefixtures("rummy")
VIEW = Game(seed=0).view(0)


def test_a_result_can_be_printed_in_a_windows_code_page():
    text = str(match(["greedy", "random"], matches=2, rules=SHORT))
    assert b"-" * 20 in text.encode("cp1252")


def test_piped_output_loses_no_letter(monkeypatch):
    Path("李.py").write_text(PROGRAM)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe := io.BytesIO(), "cp1252"))
    main(["match", "李.py", "greedy", "--matches", "2", "--rules", SHORT, "--workers", "1"])
    assert "李.py" in pipe.getvalue().decode()


def test_a_closed_pipe_is_no_error_in_windows_s_words(monkeypatch):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    with Path("output").open("w") as file:
        monkeypatch.setattr(sys, "stdout", pipe := ClosedPipe())
        pipe.fileno = file.fileno
        assert main(["match", "greedy", "random", "--matches", "2", "--workers", "1"]) == 0


def test_another_invalid_argument_is_still_an_error(rummy, monkeypatch):
    def run(*arguments, **settings):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("rummy_agents.arena.match", run)
    status, _, errors = rummy("match", "greedy", "random")
    assert status == 2 and "Invalid argument" in errors


@pytest.mark.parametrize(
    ("line", "interpreter"),
    [
        ("#!/usr/bin/env node", ["node"]),
        ("#!/usr/bin/env -S node --no-warnings", ["node", "--no-warnings"]),
        ("#! /usr/bin/perl -w", ["perl", "-w"]),
        ("#!C:\\tools\\node.exe", ["C:\\tools\\node.exe"]),
    ],
)
def test_windows_finds_a_script_s_interpreter_by_its_name(monkeypatch, line, interpreter):
    Path("bot").write_text(f"{line}\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        command = command_for(Path("bot"))
    assert command == (*interpreter, "./bot")


def test_a_program_is_started_by_its_full_path(monkeypatch):
    """Windows looks for a relative one in the caller's folder, whatever `cwd` is."""
    Path("ada").mkdir()
    Path("ada/bot.exe").touch(0o700)
    commands = []

    def popen(command, **options):
        commands.append(command)
        raise KeyboardInterrupt

    monkeypatch.setattr(subprocess, "Popen", popen)
    with pytest.raises(KeyboardInterrupt):
        load("ada/bot.exe").choose(VIEW)
    assert commands[0][-1] == str(Path("ada/bot.exe").absolute())


def test_a_program_may_print_after_its_input_ends(monkeypatch):
    monkeypatch.setattr(child, "Lines", RelayedLines)
    Path("bot.py").write_text(f"{PROGRAM}print('bye')\nopen('bot.log', 'w').close()")
    (bot := load("bot.py")).choose(VIEW)
    bot.close()
    assert Path("bot.log").exists()


@pytest.fixture
def refusals(monkeypatch):
    """Each item of this list makes one replacement of a file fail, as when it is held open."""
    left, replace = [], os.replace

    def refusing(source, target):
        if left:
            raise PermissionError(errno.EACCES, left.pop(), source, None, target)
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    return left


def test_a_file_that_is_held_for_a_moment_is_replaced(tmp_path, refusals):
    refusals += ["Access is denied"] * 3
    files.write_atomically(tmp_path / "best.onnx", b"new")
    assert (tmp_path / "best.onnx").read_bytes() == b"new"


def test_a_file_that_stays_held_is_waited_for_only_once(tmp_path, refusals, monkeypatch):
    monkeypatch.setattr(files, "_SECONDS_HELD", 0.2)
    (path := tmp_path / "ratings.csv").write_bytes(b"old")
    refusals += ["Access is denied"] * 1000
    with pytest.raises(PermissionError, match=r"denied: '[^']*ratings\.csv'$"):
        files.write_atomically(path, b"new")
    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(time, "sleep", lambda _: pytest.fail("it waited again"))
        files.write_atomically(path, b"new")
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]

    refusals.clear()
    files.write_atomically(path, b"new")
    refusals.append("Access is denied")
    files.write_atomically(path, b"newer")  # once it has been let go, it is waited for again
    assert path.read_bytes() == b"newer"
