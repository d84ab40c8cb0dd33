"""The bots and the arena with partners."""

import json

import pytest

import rummy_agents
from rummy_agents.arena import cross_play, match, tournament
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
        match(["greedy"] * 3, rules=PARTNERS + ",players=4")


def test_four_names_are_the_four_seats(tmp_path):
    seats = {"a": "expert", "b": "greedy", "c": "random", "d": "expert:style=quick"}
    result = match(seats, matches=8, rules=PARTNERS, record=tmp_path / "games")
    games = [("".join(record.agents), record.game()) for record in read_records(tmp_path / "games")]
    assert [agents for agents, _ in games] == ["abcd", "dabc", "cdab", "bcda"] * 2
    deals = sum(len(game.played_deals) for _, game in games)
    for score in result.agents:
        seated = [(agents.index(score.name), game) for agents, game in games]
        assert score.wins == sum(seat in game.winners for seat, game in seated)
        lead = sum(game.totals[seat] - game.totals[seat - 1] for seat, game in seated)
        assert score.points_per_deal == pytest.approx(lead / deals)
    assert match(seats, matches=1, rules=PARTNERS + ",players=8,max_deals=1").rules.sides == 4


def test_a_forfeit_is_one_seat_s_and_loses_its_side_the_match():
    with pytest.warns(UserWarning, match="forfeited 4"):
        result = match(
            ["greedy", "greedy", "greedy", lambda view: 1 / 0], matches=4, rules=PARTNERS
        )
    assert [(one.wins, one.forfeits) for one in result.agents] == [(4, 0), (0, 0), (4, 0), (0, 4)]


def test_cross_play_shows_a_convention_that_strangers_lack():
    sessions, expert = {}, rummy_agents.load("expert")

    def clubbable(club):
        """It plays well only beside a member of its own club."""

        def choose(view):
            clubs = sessions.setdefault(view.match_id, set())
            clubs.add(club)
            return expert.choose(view) if len(clubs) == 1 else view.legal_moves()[-1]

        return choose

    rules = "classic:partners=true,target=50,max_deals=3"
    result = cross_play(
        {"a": clubbable("a"), "b": clubbable("b")}, "greedy", matches=40, rules=rules
    )
    (alone_a, mixed), (mirrored, alone_b) = ([one.win_rate for one in row] for row in result.matrix)
    assert mixed == mirrored and result.gap == pytest.approx(min(alone_a, alone_b) - mixed)
    assert 0 < result.gap_ci[0] < result.gap < result.gap_ci[1]


def test_unequal_strength_is_no_gap():
    result = cross_play(["expert", "random"], matches=60, rules="classic:partners=true,target=200")
    assert result.matrix[0][0].win_rate > 0.3 and result.gap_ci[0] <= result.gap == 0


def test_the_cross_play_command(rummy, refused):
    command = ("cross-play", "expert", "random", "--matches", 4, "--workers", 1)
    assert "with a stranger" in rummy(*command, "--rules", PARTNERS)[1]
    table = json.loads(rummy(*command, "--rules", PARTNERS, "--json")[1])
    assert table["matrix"][1][0]["name"] == "random with expert" and table["against"] == "expert"
    assert "rules with partners" in refused(*command, "--rules", "classic")
    assert "2 to 32 agents" in refused("cross-play", "expert")


def test_a_tournament_of_partnerships_counts_endings(tmp_path):
    result = tournament(
        ["expert", "greedy", "random"], tmp_path, matches=4, rules=PARTNERS, players=4
    )
    assert result.matches == 12 and result.agents[-1].name == "random"
    assert json.loads((tmp_path / "results.json").read_text())["endings"]["out"] > 0
    assert "How deals went" in (tmp_path / "report.html").read_text()
