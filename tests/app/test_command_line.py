"""What every command shares: help, usage errors, defaults and completion."""

import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rummy_train
from paths import ROOT
from rummy_agents import arena, review
from rummy_app.cli import app

TRAINING = "out minutes seed device start-from set processes"
ARENA = "workers seconds-per-move json"
FLAGS = {
    "play": "rules terminal seed out port no-browser",
    "replay": "save game forfeits seat deal gif web agent port no-browser",
    "advise": "rules moves samples adviser seed json hand others pile meld known thrown melded "
    "totals phase owed barred discarder",
    "review": "seat game games worst workers adviser seed json",
    "match": f"matches rules seed until-decided decide-by record seconds-per-match memory {ARENA}",
    "tournament": "add drop out replace matches budget rules players seed against-field ray "
    f"seconds-per-match memory retire-after {ARENA}",
    "cross-play": f"against matches rules seed {ARENA}",
    "benchmark": f"budget no-exact quick verify {ARENA}",
    "check": "rules seconds-per-move json memory",
    "train": f"resume {TRAINING}",
    "compare": "out axis matches json",
    "info": "json",
    "puzzles": "count seed kind out agent seconds-per-move json",
    "exploit": f"rules approximate json search-matches {TRAINING}",
    "convert": "out rules vec-normalize allow-pickle",
}
HEAVY = {"numpy", "numba", "torch", "gymnasium", "pydantic", "rummy_env"}


def imported_by(code):
    command = [sys.executable, "-c", f"import sys\n{code}\nprint(*sys.modules)"]
    output = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    return set(output.splitlines()[-1].split())


@pytest.mark.parametrize("command", FLAGS)
def test_a_command_keeps_its_flags_and_explains_each(rummy, command):
    status, out, _ = rummy(command, "--help")
    listed = re.findall(r"^\W --([a-z-]+)", out, re.MULTILINE)
    assert (status, sorted(listed)) == (0, sorted(FLAGS[command].split()))
    arguments = app[command].assemble_argument_collection(parse_docstring=True)
    assert all(one.parameter.help for one in arguments if one.show)


def test_the_manual_shows_the_help_of_every_command():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    sections = re.findall(r"^## rummy (\S+)$.*?commands: \[(\S+)\]", page, re.M | re.S)
    commands = [name for name in app if not name.startswith("-")]
    assert sorted(sections) == sorted((name, name) for name in commands)


def test_without_a_command_the_commands_are_listed(rummy):
    status, out, _ = rummy()
    assert status == 0 and set(FLAGS) <= set(out.split())
    assert re.fullmatch(r"rummy500 \d\S+\n", rummy("--version")[1])


def test_help_and_usage_errors_import_nothing_heavy():
    lines = [["--help"], ["--version"], ["mtch"], *([command, "--help"] for command in FLAGS)]
    loaded = imported_by(f"from rummy_app.cli import main\nfor line in {lines}: main(line)")
    assert "cyclopts" in loaded and not HEAVY & loaded


def test_a_match_of_scripted_bots_imports_only_what_it_needs():
    line = ["match", "greedy", "random", "--matches", "2", "--workers", "1"]
    loaded = imported_by(f"from rummy_app.cli import main\nassert main({line}) == 0")
    assert not {"torch", "onnxruntime", "matplotlib", "PIL"} & loaded


@pytest.mark.parametrize(
    ("command", "function", "names"),
    [
        ("match", "match", "rules seed seconds_per_move memory"),
        ("benchmark", "benchmark", "seconds_per_move"),
        ("check", "check", "rules seconds_per_move memory"),
        ("advise", "advise", "adviser moves samples seed"),
        ("review", "review_each", "adviser seed"),
        ("review", "Reviews", "worst"),
        ("compare", "compare", "matches"),
        ("exploit", "exploitability", "search_matches"),
        ("convert", "convert", "rules"),
    ],
)
def test_the_defaults_are_the_library_s(command, function, names):
    """A command must repeat them, since its help may not import the library."""
    home = next(module for module in (arena, review, rummy_train) if hasattr(module, function))
    theirs = inspect.signature(getattr(home, function)).parameters
    ours = inspect.signature(app[command].default_command).parameters
    for name in names.split():
        assert ours[name].default == theirs[name].default, name


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("mtch", 'Did you mean "match"?'),
        ("match", "AGENTS"),
        ("match a b --matchs 2", "Did you mean --matches?"),
        ("match a b --mat 2", "--mat"),
        ("match a b --matches", "--matches"),
        ("match a b --matches 2.5", "--matches: '2.5' is not a whole number"),
        ("train --processes two", "--processes must be a whole number or auto, not 'two'"),
        ("match a b --seconds-per-move soon", "soon"),
        ("match a b --no-json", "--no-json"),
        ("check a b", "Unexpected arguments: b"),
        ("check a [bold]b\x1b[31m\nc", r"[bold]b\x1b[31m\nc"),
    ],
)
def test_a_usage_error_is_one_line(refused, line, reason):
    message = refused(*line.split(" "))
    assert reason in message and re.fullmatch(r"(rummy.*): error: .* \(see \1 --help\)", message)


def test_values_arrive_as_they_were_typed():
    line = "tournament ./a/ [1] --add b c --add d --workers 1 --workers auto --out 007"
    assert app.parse_args(line)[1].arguments == {
        "agents": ["./a/", "[1]"],
        "add": ("b", "c", "d"),
        "workers": "auto",
        "out": "007",
    }


def test_a_missing_extra_is_named(refused, monkeypatch):
    monkeypatch.delitem(sys.modules, "rummy_app.web.server")
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[web]"' in refused("play", "greedy")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_the_shell_completes_commands_flags_and_files(rummy, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert rummy("--install-completion", "--shell", "bash", "--output", "rummy.bash")[0] == 0
    assert "rummy.bash" in Path(".bashrc").read_text()
    Path("my_bot.py").touch()

    def completed(line):
        words = f"COMP_WORDS=({line}); COMP_CWORD={line.count(' ')}"
        script = f'source rummy.bash; {words}; _rummy; echo "${{COMPREPLY[@]}}"'
        return subprocess.check_output(["bash", "-c", script], text=True).strip()

    assert completed("rummy tour") == "tournament"
    assert completed("rummy match --until") == "--until-decided"
    assert completed("rummy match greedy my_") == "my_bot.py"


def test_set_takes_several_settings():
    _, bound, _ = app.parse_args(["train", "--set", "seed=1", "steps=2", "--set", "threads=1"])
    assert "('seed=1', 'steps=2', 'threads=1')" in repr(bound)
