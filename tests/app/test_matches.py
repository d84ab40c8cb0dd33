"""The server's matches: what a page sees of them, and how they are saved."""

import json
import re

import pytest

from rummy_app.web import playing

LAST_CARD = {"hands": ["2C", "AS"], "melded": [20, 82], "phase": "play"}


@pytest.mark.parametrize(
    ("rules", "players", "partners", "deals"), [("house", 3, False, 2), ("pagat", 4, True, 1)]
)
def test_the_page_gets_only_public_cards_and_the_match_is_recorded(
    table, rules, players, partners, deals
):
    state = table.deal(rules, ["greedy"] * (players - 1), partners=partners)
    assert ("in partnerships" in state["rules"]) == partners
    while len(state["sheet"]) < deals:
        state = table.send(move=state["legal"][0]) if state["legal"] else table.send("advance")
        view = table.saved_game.view(0)
        public = {*view.hand, *view.pile}
        public |= {card for cards in (*view.melds, *view.known) for card in cards}
        page = json.dumps({key: value for key, value in state.items() if key != "log"})
        assert set(re.findall(r"(?<!=)\b(?:[2-9TJQKA][CDHS]|JK(?!=))\b", page)) <= public
        assert "seed" not in page
        assert all(not entry["cards"] for entry in state["log"] if entry["kind"] == "draw")
    assert [deal["scores"] for deal in state["sheet"]] == table.saved_game.deal_scores


def test_stale_doubled_and_illegal_moves_do_no_harm(table):
    dealt = table.deal()
    assert "a turn starts with a draw" in table.send(move="pass")["error"]
    assert table.send("advance") == dealt
    drawn = table.send(move="draw")
    assert (table.send(move="draw", turn=0)["state"], table.status) == (drawn, 409)
    for junk in ({"cards": ["7H"], "onto": 3}, {"cards": [1]}, {"move": "x" * 3000}, {}):
        table.send(**junk)
        assert table.status == 422
    table.send(move=drawn["legal"][-1])
    assert "not your turn" in table.send(move="draw")["error"]
    assert "not your turn" in table.get(f"matches/{table.name}/hint", agent="greedy")["error"]


def test_open_matches_are_limited_and_nothing_is_lost(start_table, monkeypatch):
    monkeypatch.setattr(playing, "MAX_OPEN", 2)
    table = start_table()
    table.deal()
    begun = table.send(move="draw")
    untouched = [table.deal() for _ in range(3)]
    for server in (table, start_table()):
        for match in (begun, untouched[0]):
            assert server.get(f"matches/{match['name']}") == match
    # Only a match that has been closed notices that its file is gone.
    for path in table.folder.iterdir():
        path.unlink()
    assert table.get(f"matches/{begun['name']}") == begun
    assert "no such match" in table.get(f"matches/{untouched[1]['name']}")["error"]


def test_a_failing_bot_does_not_end_the_match(start_table, tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def choose(self, view): return 1 / 0")
    named = [f"{tmp_path}/bot.py:Bot"]
    table = start_table(named=named)
    table.deal(opponents=named)
    table.send(move=table.send(move="draw")["legal"][-1])
    state = table.send("advance")
    assert state["turn"] == 3 and "greedy moved for it" in state["notice"]


def test_a_move_that_cannot_be_saved_is_not_played(table):
    before = table.open(LAST_CARD)
    obstacle = table.folder / f".{table.name}.jsonl.partial"
    obstacle.mkdir()
    assert "nothing was played" in table.send(move="discard 2C")["error"]
    assert table.get(f"matches/{table.name}") == before
    obstacle.rmdir()
    assert table.send(move="discard 2C")["turn"] == 1


def test_saved_matches_are_listed_and_only_finished_ones_replayed(table):
    assert table.get("matches") == {"matches": []}
    table.open(LAST_CARD | {"totals": [490, 0]})
    (table.folder / f"{table.name[:-1]}0.jsonl").write_text("damaged\n")
    game = f"games/{table.name}"
    for path in ("", "/0", "/0/advice?agent=greedy", "/deals/1"):
        assert "still being played" in table.get(game + path)["error"]
    assert "still being played" in table.post(f"{game}/review", agent="greedy")["error"]
    table.send(move="discard 2C")
    (listed,) = table.get("matches")["matches"]
    assert (listed["name"], listed["totals"], listed["winners"]) == (table.name, [510, 67], [0])
    assert table.get(game)["points"] == [[510, 510], [82, 67]]
    assert table.get(game)["advisers"]["default"] == "champion"


def test_a_match_against_an_absent_agent_says_how_to_go_on(table):
    assert "run rummy play runs/mine" in table.open(LAST_CARD, opponent="runs/mine")["error"]


def test_a_second_server_on_one_folder_loses_no_move(start_table):
    first, second = start_table(), start_table()
    first.open({"hands": ["2C 9D KS", 5], "pile": "4H"})
    second.state = second.get(f"matches/{first.name}")
    first.send(move="draw")
    first.send(move="discard KS")
    refusal = second.send(move="take 1")
    assert second.status == 409 and refusal["state"]["turn"] == len(first.saved_game.moves) == 2
