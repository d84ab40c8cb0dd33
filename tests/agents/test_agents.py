"""What every agent can do, the example bots, and the names that lead to agents."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import rummy_agents
from paths import ROOT
from playing import played
from rummy_agents.arena import match, tournament
from rummy_agents.bots import BUILT_IN
from rummy_env import Batch, Game, InputError, Move, Rules, Views
from rummy_env.agent import Adapter

EXAMPLES = ROOT / "agents/examples"


def test_an_agent_gets_the_method_that_it_did_not_write():
    class Chooser(rummy_agents.Agent):
        def choose(self, view):
            return "draw"

    class Actor(rummy_agents.Agent):
        def act(self, views):
            return views.action_masks().argmax(axis=1)

    batch = Batch(size=2, seed=0)
    batch.reset()
    assert Chooser().act(batch.views()).tolist() == [0, 0]
    assert Actor().choose(batch.views()[0]) == Move("draw")
    with pytest.raises(InputError, match="seat 1 is not to move"):
        rummy_agents.load("greedy").choose(Game(seed=0).view(1))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("exprt", "did you mean 'expert'"),
        ("expert:stile=quick", "did you mean 'style'"),
        ("search:samples=nan", "samples must be a whole number from 1 to 1,000,000"),
        ("greedy:depth=2", "takes no parameters"),
        ("missing.onnx", "missing.onnx: No such file"),
        ("~nobody-at-all/run", "unknown agent"),
        (".", "has no best.onnx"),
        ("bot.py", "holds no bot"),
        ("bot.py:Bott", "did you mean 'Bot'"),
        ("bot.py:Bot", r"needs choose\(view\)"),
        ("broken.py:Bot", r"ZeroDivisionError.*\(line 2\)"),
    ],
)
def test_bad_names(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bot.py").write_text("class Bot: pass", encoding="utf-8-sig")
    Path("broken.py").write_text("\n1 / 0")
    with pytest.raises(InputError, match=message):
        rummy_agents.load(name)


def test_the_method_that_a_bot_wrote_is_the_one_that_is_called(tmp_path):
    (tmp_path / "bots.py").write_text(
        "from rummy_agents.bots.greedy import Greedy\n"
        "class Heir(Greedy):\n    def choose(self, view): return 'take 1'\n"
        "class Plain:\n    def choose(self, view): return self.act(view, 1)\n"
        "    def act(self, view, depth): return depth\n"
    )
    views = Views.of([Game.from_position({"hands": ["2C", "3C"], "pile": "KH"}).view(0)])
    for name in ("Heir", "Plain"):
        agent = rummy_agents.load(f"{tmp_path}/bots.py:{name}")
        assert (
            agent.act(views).tolist()
            == Adapter(agent.bot).ask(views, np.zeros(1, "u8")).tolist()
            == [1]
        )


def test_each_bot_gets_its_own_neighbours(tmp_path):
    for move in ("draw", "pass"):
        (tmp_path / move / "parts").mkdir(parents=True)
        (tmp_path / move / "parts/rummy_idea.py").write_text(f"MOVE = '{move}'")
        source = "from parts.rummy_idea import MOVE\nclass Bot:\n    def choose(s, v): return MOVE"
        (tmp_path / move / "bot.py").write_text(source)
        agent = rummy_agents.load(f"{tmp_path / move}/bot.py:Bot")
        assert agent.choose(Game(seed=0).view(0)) == Move(move)


class Trap:
    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.mark.parametrize("file", ["model.zip", "model.pkl", "model.onnx"])
def test_no_name_unpickles(file, refused):
    Path(file).write_bytes(pickle.dumps(Trap()))
    assert file in refused("match", file, "random")
    assert "--allow-pickle" in refused("convert", file)
    assert not Path("sprung").exists()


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
