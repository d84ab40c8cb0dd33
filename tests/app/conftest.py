"""The table without a browser: its server, called in this process, and its terminal."""

import io

import pytest
from fastapi.testclient import TestClient

from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_app.table.terminal import play_in_terminal
from rummy_app.web.playing import Lobby
from rummy_app.web.server import build_app
from rummy_env import Game, Record, read_records, write_records


def record_of(position, rules, opponent="greedy"):
    game = Game.from_position(position, rules)
    return Record.of(game, ["you"] + [opponent] * (game.rules.players - 1))


class Table:
    """A page's side of a server. It follows one match, whose last `state` it keeps."""

    def __init__(self, folder, named=(), rules="classic", routes=None):
        self.folder = folder
        lobby = Lobby(Roster(named), rules, named or ["greedy"], folder, seed=1)
        self.app = build_app(routes or lobby.routes(), 8500)
        self.client = TestClient(self.app, "http://127.0.0.1:8500")
        self.name, self.state = "20260101-120000-0123456789ab", None

    def get(self, path, **params):
        return self.client.get(f"/api/{path}", params=params or None).json()

    def post(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        self.status = response.status_code
        return response.json()

    def _follow(self, answer):
        if "error" not in answer:
            self.name, self.state = answer["name"], answer
        return answer

    def deal(self, rules="classic", opponents=("greedy",), **more):
        return self._follow(self.post("matches", rules=rules, opponents=opponents, **more))

    def open(self, position, rules="classic", opponent="greedy"):
        write_records(self.folder / f"{self.name}.jsonl", [record_of(position, rules, opponent)])
        return self._follow(self.get(f"matches/{self.name}"))

    def send(self, route="move", **body):
        body = {"turn": self.state["turn"]} | body
        return self._follow(self.post(f"matches/{self.name}/{route}", **body))

    @property
    def saved_game(self):
        return next(read_records(self.folder / f"{self.name}.jsonl")).game()


@pytest.fixture
def start_table(tmp_path):
    return lambda **settings: Table(tmp_path / "games", **settings)


@pytest.fixture
def table(start_table):
    return start_table()


@pytest.fixture
def terminal(tmp_path, monkeypatch, capsys):
    """Types lines in a position, and gives what was printed."""

    def type_at(position, lines, rules="pagat"):
        monkeypatch.setattr("sys.stdin", io.StringIO(lines))
        roster = Roster()
        play_in_terminal(SavedMatch(record_of(position, rules), roster, tmp_path / "g"), roster)
        return capsys.readouterr().out

    return type_at
