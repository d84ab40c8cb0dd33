"""OpenSpiel's own algorithms agree with `rummy_agents.exact`, and the scripts run."""

import runpy

import pyspiel
import pytest
from open_spiel.python.algorithms import exploitability
from open_spiel.python.policy import UniformRandomPolicy

import rummy_agents
from paths import ROOT
from rummy_agents import exact
from rummy_env.open_spiel import as_policy, load_game

SIX_CARDS = "mini:suits=2"
# That deal ends with its first turn. In this one the second seat has a turn too.
TWO_TURNS = "mini:suits=2,free_top_card=true,max_turns=2"


@pytest.mark.parametrize(
    ("rules", "name"), [(SIX_CARDS, "random"), (SIX_CARDS, "expert"), (TWO_TURNS, "expert")]
)
def test_nash_conv_is_twice_our_exploitability(rules, name):
    game, agent = load_game(rules), rummy_agents.load(name)
    nash_conv = exploitability.nash_conv(game, as_policy(agent, game))
    assert nash_conv > 0
    assert nash_conv == pytest.approx(2 * exact.exploitability(agent, rules).exploitability)


def test_uniform_play_is_our_random():
    game = load_game(SIX_CARDS)
    nash_conv = exploitability.nash_conv(game, UniformRandomPolicy(game))
    assert nash_conv == pytest.approx(2 * exact.exploitability("random", SIX_CARDS).exploitability)


def test_cfr_reaches_our_value():
    game = load_game(SIX_CARDS)
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(12):
        solver.evaluate_and_update_policy()
    policy = solver.tabular_average_policy()
    value, _ = pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)
    gap = pyspiel.nash_conv(game, policy)
    assert gap < 0.1
    assert value == pytest.approx(exact.solve(SIX_CARDS, progress=False).value, abs=gap + 1e-4)


@pytest.mark.parametrize("name", ["cfr", "ismcts", "nfsp"])
def test_the_scripts_run(name, monkeypatch, capsys):
    script = str(ROOT / f"train/scripts/open_spiel_{name}.py")
    monkeypatch.setattr("sys.argv", [script, "--quick"])
    runpy.run_path(script, run_name="__main__")
    output = capsys.readouterr().out
    assert f" {name} " in output
    assert "forfeit" not in output
