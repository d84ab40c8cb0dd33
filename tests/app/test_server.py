"""The server works whatever the names and the system."""

import mimetypes
import socket

import uvicorn
from fastapi import APIRouter
from fastapi.testclient import TestClient

from rummy_app.table.roster import Roster
from rummy_app.web.playing import Lobby
from rummy_app.web.replaying import replay_routes
from rummy_app.web.server import build_app, serve
from rummy_env import Game, Record

BOT = "class Bot:\n    def choose(self, view): return view.legal_moves()[0]"


def client_of(routes):
    return TestClient(build_app(routes, "play.html", 8500), "http://127.0.0.1:8500")


def test_a_replay_shows_names_that_are_not_utf_8(tmp_path):
    (path := tmp_path / "caf\udce9.py").write_text(BOT)
    record = Record.of(Game(seed=1), ["caf\udce9", "café"])
    client = client_of(replay_routes({1: record}, Roster([f"{path}:Bot"]), None))
    listed, seats = client.get("/api/games").json(), client.get("/api/games/1/0").json()["seats"]
    assert listed["games"][0]["names"] == [seat["name"] for seat in seats] == [r"caf\udce9", "café"]
    advice = client.get("/api/games/1/0/advice", params={"agent": listed["agents"][0]})
    assert advice.json()["move"] == "draw"


def test_files_whose_names_are_not_utf_8_can_be_played(tmp_path):
    (path := tmp_path / "caf\udce9.py").write_text(BOT)
    (rules := tmp_path / "caf\udce9.toml").write_text("target = 77")
    bots = [f"{path}:Bot"]
    client = client_of(Lobby(Roster(bots), str(rules), bots, tmp_path, seed=1).routes())
    options = client.get("/api/options").json()
    wanted = {"rules": options["rules"][0], "opponents": options["opponents"]}
    state = client.post("/api/matches", json=wanted).json()
    assert "target=77" in state["rules"] and state["seats"][1]["name"].endswith(r"caf\udce9.py:Bot")
    match = f"/api/matches/{state['name']}"
    hint = client.get(f"{match}/hint", params={"agent": options["agents"][0]})
    assert hint.json()["move"] == "draw"
    assert client.post(f"{match}/advance", json={"turn": 9}).json()["state"] == state
    assert "unknown agent" in client.get(f"{match}/hint?agent=0").json()["error"]


def test_scripts_keep_their_type_whatever_the_system_says():
    mimetypes.add_type("text/plain", ".js")
    response = client_of(APIRouter()).get("/static/play.js")
    assert response.headers["content-type"].startswith("text/javascript")


def test_answers_are_sent_without_delay(monkeypatch):
    no_delay = []

    def accept_one(_, listeners):
        with socket.create_connection(listeners[0].getsockname()), listeners[0].accept()[0] as end:
            no_delay.append(bool(end.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)))

    monkeypatch.setattr(uvicorn.Server, "run", accept_one)
    serve(APIRouter(), "play.html", 0, open_browser=False)
    assert no_delay == [True]
