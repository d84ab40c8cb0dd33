"""Users' searches and compiled bots, assessments, and results that print."""

import numpy as np
import pytest

import rummy_agents
from paths import ROOT
from playing import played
from rummy_agents import move_values
from rummy_agents.arena import match, tournament
from rummy_agents.loading.names import BUILT_IN
from rummy_env import Game, InputError, Rules, Views

EXAMPLES = ROOT / "agents/examples"


def test_move_values_are_leads_in_points():
    position = {"hands": ["QC QD QH", "2S 3D"], "known": ["", "2S 3D"], "phase": "play"}
    view = Game.from_position(position).view(0)
    values = move_values(view, "greedy", samples=16)
    out, *others = sorted(values)
    assert (str(out.move), out.value, out.error) == ("meld QC QD QH", 35, 0)
    assert {one.move for one in values} == set(view.legal_moves())
    assert all(one.error > 0 for one in others) and values == move_values(view, "greedy", 16)
    assert [one.value for one in values] == sorted((one.value for one in values), reverse=True)
    assert "meld QC QD QH    +35.0" in str(values)
    with pytest.raises(InputError, match="not to move"):
        move_values(Game.from_position(position).view(1), "greedy")


@pytest.mark.parametrize("bot", ["monte_carlo.py:MonteCarlo:samples=4", "compiled_bot.py:Quick"])
def test_the_examples_beat_random(bot):
    result = match([f"{EXAMPLES}/{bot}", "random"], matches=6, rules="classic:target=150")
    assert result.forfeits == [] and result.agents[0].points_per_deal > 0


@pytest.mark.parametrize("name", ["champion", "greedy", f"{EXAMPLES}/my_bot.py:MyBot"])
def test_every_agent_assesses(name):
    agent, views = rummy_agents.load(name), Views.of([Game(seed=s).view(0) for s in range(3)])
    probabilities, values = agent.assess(list(views))
    np.testing.assert_allclose((probabilities * views.action_masks()).sum(axis=1), 1, rtol=1e-5)
    assert np.array_equal(probabilities.argmax(axis=1), agent.act(views))
    assert values.shape == (3,) if name == "champion" else values is None


def test_results_print_as_tables_in_which_names_stay_text():
    agents = {"<b>[red]\x1b": "greedy", "random": "random"}
    for result in (match(agents, matches=4), tournament(agents, matches=4)):
        assert "<b>[red]\\x1b" in str(result) and "95% interval" in str(result)
        assert "&lt;b&gt;" in result._repr_html_() and "<b>" not in result._repr_html_()


@pytest.mark.parametrize("name", [*BUILT_IN, f"{EXAMPLES}/my_bot.py:MyBot"])
def test_no_views_and_finished_games(name):
    agent, game = rummy_agents.load(name), played(Rules(target=1), 0)
    finished = Views.of([game.view(game.to_move)])
    assert agent.act(finished[:0]).shape == (0,)
    assert agent.assess(finished[:0]).probabilities.shape == (0, 416)
    for method in (agent.act, agent.assess):
        with pytest.raises(InputError, match="the match is over"):
            method(finished)
