"""The bots and the arena with partners."""

import json

import pytest

import rummy_agents
from rummy_agents.arena import match, tournament
from rummy_env import Game, InputError, read_records

PARTNERS = "pagat:partners=true,target=150"


def test_expert_does_not_go_out_when_its_partner_s_hand_would_lose_the_match():
    moves = []
    for partner in (1, 12):
        position = {"hands": ["7H 3H", 1, partner, 1], "melds": ["4H 5H 6H"], "phase": "play"}
        position |= {"totals": [490, 480] * 2, "melded": [20, 20] * 2}
        game = Game.from_position(position, "pagat:partners=true,players=4")
        moves.append(rummy_agents.load("expert").choose(game.view(0)).kind)
    assert moves == ["layoff", "discard"]


def test_an_agent_plays_both_seats_of_a_side(tmp_path):
    result = match(["expert", "random"], matches=8, rules=PARTNERS, record=tmp_path / "games")
    games = [(record.agents, record.game()) for record in read_records(tmp_path / "games")]
    assert {agents for agents, _ in games} == {("expert", "random") * 2, ("random", "expert") * 2}
    assert result.agents[0].wins == sum(agents[game.winner] == "expert" for agents, game in games)
    leads = [game.totals[a.index("expert")] - game.totals[a.index("random")] for a, game in games]
    deals = [deal.ending for _, game in games for deal in game.played_deals]
    assert result.agents[0].points_per_deal == pytest.approx(sum(leads) / len(deals))
    assert result.endings == {ending: deals.count(ending) for ending in result.endings}
    with pytest.raises(InputError, match="each a whole partnership"):
        match(["greedy"] * 4, rules=PARTNERS + ",players=4")


def test_a_tournament_of_partnerships_counts_endings(tmp_path):
    result = tournament(
        ["expert", "greedy", "random"], tmp_path, matches=4, rules=PARTNERS, players=4
    )
    assert result.matches == 12 and result.agents[-1].name == "random"
    assert json.loads((tmp_path / "results.json").read_text())["endings"]["out"] > 0
    assert "How deals went" in (tmp_path / "report.html").read_text()
