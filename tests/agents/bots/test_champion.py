"""The shipped networks."""

import pytest

import rummy_agents
from paths import DATA
from playing import walk
from rummy_agents.arena import match
from rummy_agents.bots.champion import LEVELS, WEIGHTS
from rummy_agents.networks import UnfamiliarRulesWarning
from rummy_env import Game, InputError, Rules, Views


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rules", ["classic", "family", "classic:players=5", "pagat:players=3"])
def test_champion_picks_a_network_that_beats_expert(rules):
    players = Rules.load(rules).players
    result = match(["champion"] + ["expert"] * (players - 1), matches=40, rules=rules)
    assert result.agents[0].win_rate_ci[0] > 1 / players


@pytest.mark.filterwarnings("ignore:.*take_back=true")
@pytest.mark.parametrize(
    ("rules", "stem"),
    [
        ("classic:target=100", "champion-classic"),
        ("classic:take_back=true", "champion-classic"),
        ("classic:decks=2", "champion-any"),
        ("classic:jokers=1", "champion-any"),
        ("pagat:players=4", "champion-any"),
        ("pagat:target=100", "champion-pagat-and-partners"),
        ("pagat:players=4,partners=true", "champion-pagat-and-partners"),
        ("classic:players=4,partners=true", "champion-pagat-and-partners"),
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
    with pytest.warns(UnfamiliarRulesWarning, match="take_back=true:"):
        agent.check_rules(Rules(take_back=True))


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


def test_an_older_network_plays_later_rules_unless_they_have_jokers():
    older, rules = DATA / "cards-v1.onnx", Rules.preset("pagat", jokers=0, target=100)
    with pytest.warns(UnfamiliarRulesWarning):
        result = match([older, "random"], matches=4, rules=rules)
    assert result.matches == 4 and not result.forfeits
    with pytest.raises(InputError, match="for jokers"):
        match([older, "random"], rules="pagat")


@pytest.mark.parametrize("option", ["redeals", "version"])
def test_a_retired_option_is_refused(option):
    with pytest.raises(InputError, match=option):
        rummy_agents.load(f"champion:{option}=1")
