"""The worked cases of the rules, played on the engine."""

import json

import pytest

from paths import DATA
from rummy_env import Game, IllegalMove

FILES = ("rule-cases.json", "more-rule-cases.json", "new-rule-cases.json")
CASES = [case for file in FILES for case in json.loads((DATA / file).read_text(encoding="utf-8"))]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case):
    game = Game.from_position(case["position"], case["rules"])
    for move in case["moves"]:
        game.play(move)

    expect, position = dict(case["expect"]), game.position()
    for move in expect.pop("allowed", []):
        game.copy().play(move)
    for move in expect.pop("refused", []):
        with pytest.raises(IllegalMove):
            game.play(move)
        assert game.position() == position
    found = position | {
        "legal": sorted(map(str, game.legal_moves())),
        "deal_scores": game.deal_scores[-1] if game.deal_scores else None,
        "over": game.over,
        "winner": game.winner,
    }
    if "legal" in expect:
        expect["legal"] = sorted(expect["legal"])
    assert {key: found[key] for key in expect} == expect
