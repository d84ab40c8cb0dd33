"""Decks with fewer ranks or suits, as users meet them."""

import pytest

import rummy_agents
from playing import played
from rummy_agents.arena import match
from rummy_agents.text import explain_rules
from rummy_env import Game, InputError, Record, Rules, observation_layout

MINI = "AC 2C 3C AD 2D 3D AH 2H 3H"


def test_only_the_deck_s_cards_are_dealt_or_unseen():
    view = Game("mini", seed=0).view(0)
    assert " ".join(view.rules.pack) == MINI
    assert sorted([*view.hand, *view.pile, *view.unseen]) == sorted(MINI.split())
    assert view.stock_size == 4


def test_a_card_that_does_not_exist_is_no_open_end():
    rules = Rules.preset("mini", ranks=5)
    position = {"hands": ["AD", "AH"], "melds": ["2C 2D 2H", "3C 4C 5C"]}
    ends = Game.from_position(position, rules).view(0).open_ends
    assert ends == {"set": (), "high": (), "low": ("2C",)}


@pytest.mark.parametrize("key", ["pile", "stock", "thrown", "passed", "melds"])
def test_a_position_may_name_no_other_card(key):
    value = {"thrown": ["4C", ""], "passed": ["", "AS"], "melds": ["2C 3C 4C"]}.get(key, "4C")
    with pytest.raises(InputError, match="is not in this deck"):
        Game.from_position({"hands": ["AD", "AH"], key: value}, "mini")


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("mini:decks=2", "a single one without jokers"),
        ("pagat:ranks=7", "set decks=1, jokers=0"),
        ("classic:ranks=5", "use at most 9, or more ranks or suits"),
        ("mini:players=6", "use fewer players"),
        ("mini:ranks=2", "from 3 to 13"),
    ],
)
def test_rules_that_are_refused(rules, reason):
    with pytest.raises(InputError, match=reason):
        Rules.load(rules)


def test_shapes_are_those_of_the_full_game():
    assert observation_layout("mini") == observation_layout("classic")
    assert Rules.preset("mini").num_actions == 416


def test_rules_are_named_and_explained():
    assert str(Rules.preset("mini", ranks=5, suits=2)) == "mini, 2 players, ranks=5, suits=2"
    assert "ace to 3 of clubs, diamonds and hearts" in str(explain_rules(Rules.preset("mini")))


def test_a_record_keeps_its_deck():
    record = Record.of(played(Rules.preset("mini"), 0))
    assert Record.from_json(record.to_json()) == record


@pytest.mark.filterwarnings("ignore:.*other rules")
@pytest.mark.parametrize(
    "name", ["greedy", "expert", "search:samples=8", "champion", "champion:search=4"]
)
def test_any_agent_can_sit_down(name):
    result = match([rummy_agents.load(name), "random"], rules="mini:max_deals=3", matches=4)
    assert not any(agent.forfeits for agent in result.agents)
