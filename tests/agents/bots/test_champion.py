"""The shipped networks."""

import hashlib

import pytest

import rummy_agents
from paths import DATA
from playing import walk
from rummy_agents.arena import match
from rummy_agents.bots.champion import LEVELS, WEIGHTS
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_env import Game, InputError, Move, Rules, Views


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", ["classic", "family", "classic:players=5", "pagat:players=3"])
def test_champion_picks_a_network_that_beats_expert(rules):
    players = Rules.load(rules).players
    result = match(["champion"] + ["expert"] * (players - 1), matches=40, rules=rules)
    assert result.agents[0].win_rate_ci[0] > 1 / players


@pytest.mark.parametrize(
    ("rules", "stem"),
    [
        ("classic:target=100", "champion-2"),
        ("classic:decks=2", "champion-2-table"),
        ("classic:jokers=1", "champion-2-pagat"),
        ("pagat:target=100", "champion-2-pagat-duel"),
        ("pagat:players=4", "champion-2-pagat"),
        ("pagat:players=4,partners=true", "champion-2-pagat-partners"),
        ("classic:players=4,partners=true", "champion-2-pagat"),
    ],
)
def test_the_rules_choose_the_network(rules, stem):
    network = rummy_agents.load("champion").network_for(Rules.load(rules))
    assert network.model == (WEIGHTS / f"{stem}.onnx").read_bytes()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["champion", *LEVELS])
def test_only_rules_beyond_the_trained_range_are_warned_of(name):
    agent = rummy_agents.load(name)
    agent.check_rules(Rules(players=6, jokers=3, partners=True, ace_high=False, target=5000))
    with pytest.warns(UnfamiliarRulesWarning, match="hand_size=3, opening_points=90:"):
        agent.check_rules(Rules(hand_size=3, opening_points=90))


def test_the_first_champion_stays():
    first = rummy_agents.load("champion:version=1")
    hashes = [hashlib.sha256(first.network_for(Rules(players=n)).model).hexdigest() for n in (2, 3)]
    assert [one[:12] for one in hashes] == ["0aefc3d6cab0", "233c57765cfc"]
    assert first.network_for(Rules()).card.payoff.win_weight == 2
    with pytest.warns(UnfamiliarRulesWarning, match="ace_high=false"):
        first.check_rules(Rules(ace_high=False))
    with pytest.raises(InputError, match="version must be a whole number from 1 to 2"):
        rummy_agents.load("champion:version=3")


def test_every_network_is_under_four_megabytes():
    assert 0 < max(file.stat().st_size for file in WEIGHTS.iterdir()) < 4_000_000


def test_champion_minds_the_match_score():
    positions = [game.position() for game in walk(Rules(), 1, moves=60) if game.to_move == 0]
    level, ahead = (
        Views.of([Game.from_position(one | {"totals": totals}).view(0) for one in positions])
        for totals in ([0, 0], [480, 300])
    )
    champion = rummy_agents.load("champion")
    assert (champion.act(level) != champion.act(ahead)).any()


def test_the_seat_that_would_lose_a_long_wait_gives_way():
    position = {"hands": ["7C 7D KS QS 2H", 5], "pile": "7H"}
    views = [Game.from_position(position | {"turns": turns}).view(0) for turns in (150, 151)]
    chances = rummy_agents.load("champion").assess(views).probabilities[:, Move("take 1")]
    assert chances[0] < 1e-6 and chances[1] > 0.01  # turn 199 is the last


def test_older_networks_play_later_rules_unless_they_have_jokers():
    rules = Rules.preset("pagat", jokers=0, target=100)
    with pytest.warns(UnfamiliarRulesWarning):
        assert match(["champion:version=1", "random"], matches=4, rules=rules).agents[0].wins == 4
    for agent in ("champion:version=1", DATA / "cards-v1.onnx"):
        with pytest.raises(InputError, match="for jokers"):
            match([agent, "random"], rules="pagat")


def test_a_retired_option_is_refused():
    with pytest.raises(InputError, match="redeals"):
        rummy_agents.load("champion:redeals=8")
