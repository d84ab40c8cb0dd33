"""The rules in words, which the browser table and a language model's prompt share."""

import pytest

from playing import VARIED_RULES
from rummy_agents.text import TextAgent, explain_rules
from rummy_env import Game, Rules


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_the_prompt_has_every_sentence_of_the_rules(rules):
    prompt = TextAgent(str).prompt(Game(rules, seed=0).view(0))
    assert all(line in prompt for lines in explain_rules(rules).values() for line in lines)
    assert f"{rules.players} players" in prompt and ("JK=7H" in prompt) == (rules.jokers > 0)


@pytest.mark.parametrize("option", [name for name in vars(Rules()) if name != "players"])
def test_every_option_changes_the_words(option):
    rules = Rules(players=4)
    value = getattr(rules, option)
    others = {"pip_points": "five", "ranks": 12, "suits": 3}
    other = not value if isinstance(value, bool) else others.get(option) or value + 1
    assert explain_rules(Rules(players=4, **{option: other})) != explain_rules(rules)
