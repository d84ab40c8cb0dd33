"""The equilibrium of a cross-table, and mixtures as agents."""

import json
import pickle
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rummy_agents
from paths import DATA
from rummy_agents import Mixture, exact
from rummy_agents.arena import Meeting, equilibrium, match, stored_records, tournament
from rummy_agents.arena.statistics.meta_game import solve_tournament
from rummy_agents.bots.champion import WEIGHTS
from rummy_env import InputError

RING = np.array([[0.5, 0.1, 0.9], [0.9, 0.5, 0.1], [0.1, 0.9, 0.5]])
SHORT = "classic:target=100"


def with_copies(table, agents):
    return np.asarray(table)[np.ix_(agents, agents)]


@pytest.mark.parametrize(
    ("table", "weights"),
    [
        (RING, [1 / 3] * 3),
        ([[0.5, 0.4, 0.9], [0.6, 0.5, 0.51], [0.1, 0.49, 0.5]], [0, 1, 0]),
        (with_copies(RING, [0, 1, 2, 2]), [1 / 3, 1 / 3, 1 / 6, 1 / 6]),
        ([[0.5, 0.4, 0.7], [0.6, 0.5, 0.2], [0.3, 0.8, 0.5]], [3 / 6, 2 / 6, 1 / 6]),
        # The first two are level, but the third punishes more than a quarter of the second.
        ([[None, 0.5, 0.6], [0.5, None, 0.2], [0.4, 0.8, None]], [3 / 4, 1 / 4, 0]),
        (np.full((4, 4), 0.5), [1 / 4] * 4),
        ([[0.5]], [1]),
    ],
)
def test_made_up_tables(table, weights):
    assert equilibrium(table) == pytest.approx(weights, abs=1e-6)


@given(st.integers(2, 12), st.integers(0, 2**32), st.sampled_from([2, 10, 1000]))
def test_nobody_beats_an_equilibrium_and_copies_share_their_weight(size, seed, matches):
    upper = np.triu(np.random.default_rng(seed).integers(matches + 1, size=(size, size)), 1)
    table = upper / matches + np.tril(1 - upper.T / matches, -1) + np.eye(size) / 2
    table = with_copies(table, [*range(size), 0])
    weights = equilibrium(table)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    assert (table @ weights).max() < 0.5 + 1e-6
    assert weights[0] == pytest.approx(weights[-1], abs=1e-6)


@pytest.mark.parametrize("table", [[], [[0.5, 0.5]], [[0, 2], [0, 0]], [[0, None], [1, 0]], "x"])
def test_other_tables_are_refused(table):
    with pytest.raises(InputError, match="must be square"):
        equilibrium(table)


def test_the_intervals_hold_the_truth_and_narrow_with_more_blocks():
    widths = []
    for blocks in (30, 3000):
        meetings, generator = [], np.random.default_rng(1)
        for pair in ((0, 1), (0, 2), (1, 2)):
            won = generator.binomial(2, RING[pair], blocks)
            meetings.append(Meeting(pair, np.column_stack([won, 2 - won])))
        low, high = solve_tournament(meetings, np.zeros(3), False).weight_intervals.T
        assert (low < 1 / 3).all() and (high > 1 / 3).all()
        widths.append((high - low).mean())
    assert 5 < widths[0] / widths[1] < 20


def test_a_tournament_publishes_its_equilibrium_which_is_an_agent(rummy):
    agents = {"strong": "expert", "greedy": "greedy", "random": "random"}
    tournament(agents, "out", matches=60, rules=SHORT)
    table = json.loads(Path("out/results.json").read_text())
    assert table["nash"] == {"strong": 1, "greedy": 0, "random": 0}
    assert list(table["against_nash"].values())[1:] == [row[0] for row in table["cross_table"][1:]]
    low, high = table["against_nash_ci"]["greedy"]
    assert low < table["against_nash"]["greedy"] < high and table["nash_ci"]["random"] == [0, 0]
    assert "Wins against the equilibrium" in Path("out/report.html").read_text()

    named, plain = (match([one, "greedy"], matches=20) for one in ("nash:out", "expert"))
    assert named.agents[0].points_per_deal == plain.agents[0].points_per_deal


def test_larger_tables_have_no_equilibrium(refused):
    assert tournament(["greedy", "random"], "out", matches=3, players=3, rules=SHORT).nash is None
    assert "no equilibrium" in refused("match", "nash:out", "greedy")
    assert "not a tournament" in refused("match", "nash:nowhere", "greedy")


def test_pairs_that_never_met_go_by_their_ratings():
    result = tournament(["greedy", "expert", "random"], matches=60, against_field=True, rules=SHORT)
    assert result.nash["expert"] == 1 and result.against_nash["random"] < 0.2


def test_a_name_never_runs_an_entrant_outside_its_sandbox(refused):
    Path("bot.py").write_text("import rummy_agents\nbot = rummy_agents.load('expert')")
    tournament(["bot.py:bot", "random"], "out", matches=4, rules=SHORT, seed=0)
    assert "outside its sandbox" in refused("match", "nash:out", "greedy")


def test_a_run_s_population_plays_under_the_run_s_rules(rummy):
    run = shutil.copytree(DATA / "run-v4", Path("run"))
    first, *others = sorted(run.glob("checkpoints/*.onnx"))
    command = ("tournament", "run", "--matches", 2, "--workers", 1, "--json")
    table = json.loads(rummy(*command, "--add", "greedy")[1])
    assert set(table["nash"]) == {"greedy", first.stem, *(file.stem for file in others)}
    assert table["rules"] == rummy_agents.load(run).card.rules[0].to_dict()

    first.rename(first.with_stem("step-later"))  # the population has moved on
    assert rummy(*command)[0] == 0
    published = json.loads(Path("run/tournament/results.json").read_text())
    assert set(published["nash"]) == table["nash"].keys() - {first.stem} | {"step-later"}


def test_one_member_plays_each_whole_match():
    seen = defaultdict(set)

    def member(name):
        return lambda view: seen[view.match_id].add(name) or view.legal_moves()[0]

    mixture = Mixture({member("often"): 3, member("seldom"): 1, member("never"): 0})
    match([mixture, "greedy"], matches=200, rules="classic:max_turns=4,max_deals=2")
    drawn = Counter(" and ".join(names) for names in seen.values())
    assert drawn.keys() == {"often", "seldom"} and 30 < drawn["seldom"] < 70


def test_a_mixture_plays_alike_in_any_batch_and_as_a_copy(tmp_path):
    mixture = Mixture({"expert": 0.5, "random": 0.5})
    games = []
    for agent, matches in ((mixture, 8), (pickle.loads(pickle.dumps(mixture)), 24)):
        file = tmp_path / f"{matches}.jsonl"
        match([agent, "greedy"], matches=matches, rules=SHORT, record=file)
        games.append(file.read_text().splitlines()[:8])
    assert games[0] == games[1]


def test_a_member_with_its_own_code_makes_the_deals_secret(tmp_path):
    for number, member in enumerate(["expert", lambda view: view.legal_moves()[0]]):
        field, folder = [Mixture({member: 1}), "greedy"], tmp_path / str(number)
        result = tournament(field, folder, matches=2, rules="classic:max_deals=1")
        seeds = {record.seed for _, record in stored_records(folder)}
        assert (result.seed, len(seeds)) == [(0, 1), ("secret", 2)][number]


def test_a_mixture_is_measured_as_a_whole():
    rules, members = "mini:ranks=7,suits=1", ("greedy", "expert", "random")
    alone = [exact.exploitability(member, rules).exploitability for member in members]
    mixed = exact.exploitability(Mixture(dict.fromkeys(members, 1)), rules).exploitability
    assert mixed < np.mean(alone) - 1e-3  # no one reply is the best to all three
    nearly = exact.exploitability(Mixture({"greedy": 1e-6, "random": 1}), rules).exploitability
    assert nearly == pytest.approx(alone[2], abs=1e-3)


@pytest.mark.parametrize("members", [{}, {"greedy": 0}, {"greedy": -1}, ["greedy"], {"nobody": 1}])
def test_bad_mixtures_are_refused(members):
    with pytest.raises(InputError):
        Mixture(members)


@pytest.mark.parametrize("apart", [1e-12, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5])
def test_near_copies_are_solved(apart):
    for seed in range(25):
        rng = np.random.default_rng(seed)
        kinds = rng.integers(4, size=7)
        leads = np.triu(rng.uniform(-0.4, 0.4, (4, 4)), 1)
        noise = np.triu(rng.uniform(-apart, apart, (7, 7)), 1)
        table = 0.5 + (leads - leads.T)[np.ix_(kinds, kinds)] + noise - noise.T
        weights = equilibrium(table)
        assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
        assert (table @ weights).max() < 0.5 + 1e-4


def test_an_equilibrium_plays_the_files_that_were_rated(rummy):
    shutil.copy(WEIGHTS / "champion-classic.onnx", "mine.onnx")
    tournament(
        ["mine.onnx:temperature=0.0", "random"], "out", matches=20, rules="classic:max_deals=9"
    )
    rated = match(["nash:out", "greedy"], matches=2).agents[0].points_per_deal
    shutil.copy(WEIGHTS / "champion-any.onnx", "mine.onnx")
    assert match(["nash:out", "greedy"], matches=2).agents[0].points_per_deal == rated
    Path("mine.onnx").unlink()
    assert match(["nash:out", "greedy"], matches=2).agents[0].points_per_deal == rated
