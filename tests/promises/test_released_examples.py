"""The examples in the docs of 0.2.0 still work, after the changelog's steps."""

import re
import shlex

import pytest

from paths import DATA
from rummy_app.cli import app

PAGES = sorted((DATA / "examples-0.2.0").glob("*.txt"))
PROGRAMS = [page for page in PAGES if "```python" in page.read_text("utf-8")]
COMMANDS = [
    command.replace("$seed", "1")
    for page in PAGES
    for command in re.findall(r"^ *rummy (.*?) *(?:#.*)?$", page.read_text("utf-8"), re.M)
]


@pytest.mark.parametrize("page", PROGRAMS, ids=lambda page: page.stem)
def test_the_python_examples_run(page, run_examples):
    run_examples(page)


@pytest.mark.parametrize("command", sorted(set(COMMANDS)))
def test_the_commands_are_understood(command):
    """They are only parsed, since several train for minutes or wait for a browser."""
    arguments = shlex.split(command)
    function, _, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
    assert function.__module__ == f"rummy_app.commands.{arguments[0].replace('-', '_')}"
