"""`rummy play` and `rummy replay`: every flag acts, or draws a warning."""

import io
import re

import pytest
from PIL import Image

from playing import played
from rummy_app.web import server
from rummy_env import Game, Record, Rules, read_records, write_records


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The pages that have been served, in a folder that holds games.jsonl."""
    write_records(tmp_path / "games.jsonl", [Record.of(played(Rules(), 1, moves=2))] * 2)
    pages = []
    monkeypatch.setattr(server, "serve", lambda routes, *_, **__: pages.append(routes))
    return pages


@pytest.mark.parametrize(
    ("command", "ignored"),
    [
        ("replay games.jsonl --seat 0 --deal 1", ""),
        ("replay games.jsonl --agent greedy --port 0 --no-browser", "--agent --port --no-browser"),
        ("replay games.jsonl --save out.jsonl --seat 0 --deal 1", "--deal --seat"),
        ("replay games.jsonl --save out.jsonl --gif out.gif --seat 0 --deal 1", ""),
        ("replay games.jsonl --web --agent greedy --port 0 --seat 0 --deal 1", ""),
        ("play greedy --terminal --port 0 --no-browser", "--port --no-browser"),
        ("play greedy --port 0 --no-browser", ""),
    ],
)
def test_flags_that_do_nothing_draw_a_warning(rummy, served, monkeypatch, command, ignored):
    monkeypatch.setattr("sys.stdin", io.StringIO("quit\n"))
    status, _, error = rummy(*command.split())
    assert (status, re.findall(r"warning: (\S+) is ignored", error)) == (0, ignored.split())


def test_a_replay_gives_every_output_that_is_asked_for(rummy, served):
    flags = ("--save", "out.jsonl", "--gif", "out.gif", "--web", "--agent", "greedy")
    assert rummy("replay", "games.jsonl", *flags)[0] == 0
    assert list(read_records("out.jsonl")) == list(read_records("games.jsonl"))
    with Image.open("out.gif") as gif:
        assert (gif.n_frames, len(served)) == (3, 1)


def test_a_late_game_is_found_without_replaying_the_earlier_ones(rummy, served, monkeypatch):
    replayed, from_json = [], Record.from_json
    monkeypatch.setattr(Record, "from_json", lambda line: replayed.append(line) or from_json(line))
    assert rummy("replay", "games.jsonl", "--game", 2)[1].startswith("Game 2")
    assert len(replayed) == 1


def test_replaying_the_folder_that_play_wrote(rummy, refused, tmp_path):
    (tmp_path / "games").mkdir()
    assert "holds no games" in refused("replay", "games")
    for name in "ab":
        write_records(f"games/{name}.jsonl", [Record.of(Game(seed=1), [name * 5, "other"])])
    out = rummy("replay", "games", "--game", 2)[1]
    assert out.startswith("Game 2") and "bbbbb" in out and "aaaaa" not in out
    assert "there is no deal 3" in refused("replay", "games", "--web", "--deal", 3)


def test_the_default_agent_can_play_jokers_and_partners(rummy, served, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("draw\n"))
    assert rummy("play", "--terminal", "--rules", "pagat:partners=true", "--seed", 1)[0] == 0
    assert rummy("replay", "games", "--web")[0] == 0
