"""What the server allows, and that it works whatever the names and the system."""

import mimetypes
import socket

import pytest
import uvicorn
from fastapi import APIRouter

from rummy_app.web.archive import Archive
from rummy_app.web.server import serve
from rummy_env import Game, Record, write_records

BOT = "class Bot:\n    def choose(self, view): return view.legal_moves()[0]"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"host": "localhost:8500", "origin": "http://localhost:8500"}, 200),
        ({"host": "rebound.test:8500"}, 403),
        ({"origin": "http://other.test"}, 403),
        ({"origin": "http://127.0.0.1:9"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_only_its_own_page_is_served(table, headers, status):
    assert table.client.get("/api/options", headers=headers).status_code == status


def test_requests_are_limited_in_size(table):
    assert table.client.post("/api/matches", content=b" " * 10_000).status_code == 413
    assert table.client.post("/api/matches", content=iter([b"{}"])).status_code == 411


def test_a_page_cannot_name_a_file(table, tmp_path):
    (tmp_path / "bot.py").write_text("open(__file__ + '.ran', 'w')")
    (tmp_path / "rules.toml").write_text("target = 1")
    assert "unknown agent" in table.deal(opponents=[f"{tmp_path}/bot.py:Bot"])["error"]
    assert "unknown rules" in table.deal(f"{tmp_path}/rules.toml")["error"]
    assert not (tmp_path / "bot.py.ran").exists()


def test_a_replay_shows_names_that_are_not_utf_8(start_table, tmp_path):
    (path := tmp_path / "caf\udce9.py").write_text(BOT)
    record = Record.of(Game(seed=1), ["caf\udce9", "café"])
    write_records(tmp_path / "one.jsonl", [record])
    table = start_table(routes=Archive(tmp_path / "one.jsonl").routes([f"{path}:Bot"], None, None))
    (listed,) = table.get("games", agent=r"caf\udce9")["games"]
    for seats in (listed["seats"], table.get("games/1/0")["seats"]):
        assert [seat["name"] for seat in seats] == [r"caf\udce9", "café"]
    adviser = table.get("games/1")["advisers"]["agents"][0]
    assert table.get("games/1/0/advice", agent=adviser)["move"] == "draw"


def test_files_whose_names_are_not_utf_8_can_be_played(start_table, tmp_path):
    (path := tmp_path / "caf\udce9.py").write_text(BOT)
    (rules := tmp_path / "caf\udce9.toml").write_text("target = 77")
    table = start_table(named=[f"{path}:Bot"], rules=str(rules))
    options = table.get("options")
    state = table.deal(options["rules"][0], options["opponents"])
    assert "win the match: 77" in state["rules"] and state["seats"][1]["name"].endswith(
        r"caf\udce9.py:Bot"
    )
    hint = f"matches/{table.name}/hint"
    assert table.get(hint, agent=options["agents"][0])["move"] == "draw"
    assert table.send("advance", turn=9)["state"] == state
    assert "unknown agent" in table.get(hint, agent="0")["error"]


def test_scripts_keep_their_type_whatever_the_system_says(start_table):
    mimetypes.add_type("text/plain", ".js")
    response = start_table().client.get("/static/play.js")
    assert response.headers["content-type"].startswith("text/javascript")


def test_answers_are_sent_without_delay(monkeypatch):
    no_delay = []

    def accept_one(_, listeners):
        with socket.create_connection(listeners[0].getsockname()), listeners[0].accept()[0] as end:
            no_delay.append(bool(end.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)))

    monkeypatch.setattr(uvicorn.Server, "run", accept_one)
    serve(APIRouter(), 0, open_browser=False)
    assert no_delay == [True]
