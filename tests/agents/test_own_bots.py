"""Whatever people bring is an agent: functions, files, bots with state, programs and text."""

import gc
import json
import os
import pickle
import shlex
import shutil
import sys
import weakref
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from entries import ENTRIES, EXAMPLES
from playing import VARIED_RULES, walk
from rummy_agents import TextAgent, agent_contents, kind_of, load, load_code
from rummy_agents.arena import match
from rummy_agents.text import read_moves
from rummy_app.table.roster import Roster
from rummy_env import Batch, Game, IllegalMove, InputError, Move, Rules
from rummy_env.agent import Adapter

SHORT = Rules(hand_size=5, target=40, max_deals=2, max_turns=16)
VIEW = Game.from_position({"hands": ["7C 7D 2H", 5], "pile": "KS 7H 3D"}).view(0)
PROGRAM = """
import json, sys, time
fault = sys.argv[1:]
with open("asked.jsonl", "a", buffering=1) as log:
    for line in sys.stdin:
        view = json.loads(log.write(line) and line)
        if fault == ["hang"] and view["seat"]:
            time.sleep(600)
        if fault == ["exit"] and view["seat"]:
            sys.exit("oops")
        if fault == ["flood"] and view["seat"]:
            while True:
                print("x" * 999, file=sys.stderr)
        if fault == ["chat"] and view["seat"]:
            print("thinking...")
        is_illegal = fault == ["illegal"] and view["seat"]
        print("pass" if is_illegal else view["legal_moves"][0], flush=True)
"""


def first(view):
    return view.legal_moves()[0]


class Loyal:
    """Fails unless it sees one seat of one match, in order."""

    one_per_game = True
    made = weakref.WeakSet()  # noqa: RUF012

    def __init__(self):
        self.seen = None

    def choose(self, view):
        Loyal.made.add(self)
        now = view.seat, view.deals, view.history
        if self.seen is None:
            assert view.deals == 0 and all(event.seat != view.seat for event in view.history)
        else:
            assert now[0] == self.seen[0] and now[1] >= self.seen[1]
            assert now[1] > self.seen[1] or now[2][: len(self.seen[2])] == self.seen[2] != now[2]
        self.seen = now
        return first(view)


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("my program.py").write_text(PROGRAM)
    return f"exec:{shlex.quote(sys.executable)} -S 'my program.py'"


def play_gym(opponent):
    envs = gymnasium.make_vec("rummy_env:Rummy500-v1", 3, rules=SHORT, opponents=opponent)
    envs.reset(seed=0)
    assert sum(envs.step(envs.action_masks().argmax(axis=1))[2].sum() for _ in range(200)) > 3


@pytest.mark.parametrize("bot", [first, Loyal, Loyal()], ids=["function", "class", "object"])
def test_functions_and_bots_with_state_play_anywhere(bot):
    result = match([bot, bot], matches=4, rules=SHORT.changed(players=4, partners=True))
    assert not result.forfeits and result.agents[0].name in ("first", "Loyal")
    play_gym(bot)


def test_load_makes_an_agent_of_a_name_a_function_or_an_object(tmp_path):
    (tmp_path / "bot.py").write_text("def choose(view): return 'draw'")
    for given in (tmp_path / "bot.py", lambda view: "draw", Loyal, load(first)):
        assert load(given).choose(VIEW) == Move("draw") and list(load(given).act([VIEW])) == [0]
    with pytest.raises(InputError, match="is no agent"):
        load(7)


def test_a_file_s_code_and_contents_can_be_had_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "width_of_mine.py").write_text("WIDTH = 3")
    (tmp_path / "net.py").write_text(
        "import width_of_mine\ndef width(): return width_of_mine.WIDTH"
    )
    assert load_code(name := f"{tmp_path}/net.py:width")() == 3 and kind_of(name) == "python"
    assert list(agent_contents(name)[1]) == ["width_of_mine.py"] and not agent_contents("greedy")
    with pytest.raises(InputError, match="did you mean 'width'"):
        load_code(f"{tmp_path}/net.py:widht")
    with pytest.raises(InputError, match="greedy: name a Python file"):
        load_code("greedy")


def test_an_instance_lasts_as_long_as_its_match():
    agent, batch = Adapter(Loyal), Batch(SHORT, size=2, seed=0)
    batch.reset()
    Loyal.made.clear()
    assert sum(batch.step(agent.act(batch.views())).terminated.sum() for _ in range(400)) > 2
    for game in (Game(SHORT, seed=0), Game(SHORT, seed=0)):
        while not game.over:
            game.play(agent.choose(game.view(game.to_move)))
    del batch
    gc.collect()
    assert len(Loyal.made) == 2  # of the last game, which is still there
    assert pickle.loads(pickle.dumps(agent)).choose(VIEW) == first(VIEW)


def test_a_table_keeps_the_state_of_each_of_its_matches(tmp_path):
    (path := tmp_path / "bot.py").write_text(
        "class Bot:\n    one_per_game = True\n    asked = -1\n"
        "    def choose(self, view):\n        self.asked += 1\n"
        "        return view.legal_moves()[self.asked]"
    )
    roster, name = Roster([str(path)]), str(path)
    one, other = (Game.from_view(VIEW, 0) for _ in range(2))
    moves = [roster.move(name, one.view(0))]
    roster.check(name, Rules())  # as when a second match opens
    moves += [roster.move(name, game.view(0)) for game in (other, one)]
    assert list(map(str, moves)) == ["draw", "draw", "take 1"]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("def helper(x): pass\nclass Bot:\n  def choose(self, v): return 'take 2'", ""),
        ("class A:\n  def choose(s, v): return s.m\nclass B(A): m = 'take 2'", ""),
        ("def other(view): pass\ndef choose(view): return 'take 2'", ""),
        ("def n(v): return 2\ndef play(v): return n(v)\ndef main(argv): play(1)", ""),
        ("import rummy_agents\nG = rummy_agents.load('greedy')\ndef f(v): return G.choose(v)", ""),
        ("from rummy_agents import TextAgent\ndef m(p): return 'take 2'\nbot = TextAgent(m)", ""),
        ("def a(view): pass\ndef b(view, depth=1): return depth", ":b:depth=2"),
        ("def b(view, depth=1): return depth", ":depth=2"),
        ("class B:\n  one_per_game = 1\n  def __init__(s, n): s.choose = lambda v: n", ":B:n=2"),
    ],
)
def test_the_bot_in_a_file_is_found(tmp_path, source, name):
    (tmp_path / "bot.py").write_text(source, "utf-8-sig", newline="\r\n")
    assert load(f"{tmp_path}/bot.py{name}").choose(VIEW) == Move("take 2")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("two.py", r"several bots \(a, b\): name one, as in two.py:a"),
        ("two.py:a:depth=2", "unexpected keyword argument 'depth'"),
        ("exec:", "give a command"),
        ("exec:node 'bot.js", "no closing quotation"),
        ("exec:no-such-program --x:y=1", "'no-such-program' is not a program that can be run"),
        ("exec:./two.py", "not a program that can be run"),
        ("notes.txt", "put the command that runs it in notes.exec"),
        ("missing.js", "No such file"),
    ],
)
def test_bad_names(name, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.py").write_text("def a(view): pass\ndef b(view): pass")
    Path("notes.txt").write_text("hello")
    with pytest.raises(InputError, match=message):
        load(name)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_a_program_s_line_is_the_view_as_a_dict(rules):
    for game in walk(rules, 0, moves=40):
        view = game.view(game.to_move)
        assert json.loads(view.to_json(game=7)) == view.to_dict() | {"game": 7}


def test_a_program_plays_as_its_twin_in_python_and_can_tell_its_games_apart(program):
    result = match([program, "greedy"], matches=4, rules=SHORT)
    twin = match({program: first, "greedy": "greedy"}, matches=4, rules=SHORT)
    assert result == twin
    _, *asked = map(json.loads, Path("asked.jsonl").read_text().splitlines())  # one is the check
    assert {view["protocol"] for view in asked} == {1}
    assert (
        len({view["game"] for view in asked}) == len({(v["game"], v["seat"]) for v in asked}) == 4
    )
    play_gym(program)
    assert Roster([program]).move(program, VIEW) == first(VIEW)


@pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("hang", "took more than 1 seconds"),
        ("exit", "ended its process"),
        ("flood", "printed more than 1 MB"),
        ("chat", "answered 'thinking...', which is no move"),
        ("illegal", "illegal move: a turn starts with a draw"),
    ],
)
def test_a_faulty_program_forfeits_only_the_match_that_it_fails_in(
    program, breakdowns, fault, reason
):
    result = match([f"{program} {fault}", "greedy"], matches=2, rules=SHORT, seconds_per_move=1)
    (forfeit,) = result.forfeits
    assert forfeit.reason.startswith(reason) and forfeit.position["to_move"] == 1
    assert breakdowns == [fault != "illegal"]


def test_a_program_that_cannot_start_is_an_error_and_one_that_fails_later_names_itself(program):
    game = Game(seed=0)
    while not game.to_move:
        game.play(first(game.view(0)))
    with pytest.raises(InputError, match="exit: ended its process"):
        load(f"{program} exit").choose(game.view(1))
    Path("my program.py").write_text("import json, no_such_library")
    with pytest.raises(InputError, match=r"before its first move \(ModuleNotFoundError: No mod"):
        match([program, "greedy"])


def test_a_command_file_runs_in_its_own_folder(program, tmp_path, monkeypatch):
    text = f"# Ada's bot\n\n{program[5:]} \\\n  unused\n"
    Path("ada.EXEC").write_text(text, "utf-16", newline="\r\n")
    monkeypatch.chdir("/")
    assert load(tmp_path / "ada.EXEC").choose(VIEW) == first(VIEW)


def test_the_javascript_example_plays_as_the_python_one():
    if not shutil.which("node") and os.getenv("RUMMY_REQUIRE_NODE") != "1":
        pytest.skip("node is not installed")
    names = f"exec:node {shlex.quote(str(EXAMPLES / 'bot.js'))}", EXAMPLES / "bot.js"
    for name, rules in zip(names, ("classic", "pagat"), strict=True):
        result = match([name, "random"], matches=4, rules=f"{rules}:target=150")
        assert not result.forfeits
    js, python = load(names[0]), load(EXAMPLES / "my_bot.py")
    views = [game.view(game.to_move) for game in walk(Rules(), 0, moves=60)]
    assert np.mean(js.act(views) == python.act(views)) > 0.9


@pytest.mark.parametrize(
    ("answer", "move"),
    [
        ("I could draw, but I will take 2.", "take 2"),
        ("Move: take 2, since a draw is weak", "take 2"),
        ("**Final answer:** `discard 10♥`\nGood luck!", "discard TH"),
        ("take 1\nThat beats the stock.", "take 1"),
        ("Let me meld the 7c, 7d and 7s!", "meld 7C 7D 7S"),
        ("I discard my Queen of Spades, to discard as little as I can", "discard QS"),
        ('{"move": "lay off JK = 8H high"}', "layoff JK=8H high"),
        ("<think>Move: draw</think>DISCARD AS", "discard AS"),
    ],
)
def test_a_move_is_found_in_a_chatty_answer(answer, move):
    assert list(map(Move, read_moves(answer))) == [Move(move)]
    assert read_moves("My drawback is a passive mistake 2 times over") == []


def test_a_text_agent_retries_with_the_engine_s_reason_and_counts():
    prompts, answers = [], iter(["Hmm.", "Move: take 3", "take 2", "", "pass", "pass"])
    agent = TextAgent(lambda prompt: prompts.append(prompt) or next(answers), legal_moves=False)
    assert agent.choose(VIEW) == Move("take 2") and agent.illegal_rate == 2 / 3
    assert "Your hand: 7C 7D 2H" in prompts[0] and "KS 7H 3D" in prompts[0]
    assert "legal moves" not in prompts[0] and "names no move" in prompts[1]
    assert "KS would be owed, and it cannot be melded" in prompts[2]
    with pytest.raises(IllegalMove, match="no legal move in 3 answers; the last: a turn starts"):
        agent.choose(VIEW)


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_every_listed_move_is_understood_and_the_prompt_hides_what_the_seat_cannot_see(rules):
    agent = TextAgent(str)
    for game in walk(rules, 0, moves=40):
        view = game.view(game.to_move)
        assert agent.prompt(view) == agent.prompt(Game.from_view(view, 1).view(view.seat))
        for move in view.legal_moves():
            assert str(move) in agent.prompt(view) and read_moves(f"So: {move}.") == [str(move)]


def test_the_arena_reports_a_text_agent_s_rate():
    exec(ENTRIES["chatty.py"].replace("random.random() < 0.1", "True"), names := {})
    result = match([names["bot"], "greedy"], matches=2, rules=SHORT)
    assert result.illegal_answers == {"TextAgent": 0.5} and not result.forfeits
    assert "TextAgent named no legal move in 50.0% of its answers" in str(result)
