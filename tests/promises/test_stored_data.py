"""Stored data keeps opening, as the game that it was: a sample of each released version."""

import csv
import json
import shutil
import sys
from collections import Counter

import pytest
import torch

import rummy_agents
from paths import DATA
from rummy_agents.arena import (
    ForfeitWarning,
    extend_tournament,
    stored_records,
    stored_reports,
    tournament,
)
from rummy_app.table.match_folder import MatchFolder
from rummy_app.table.roster import Roster
from rummy_app.table.saved_match import SavedMatch
from rummy_env import Game, IllegalMove, Record, Rules, read_records
from rummy_train import SelfPlayGames, SelfPlayPPO, TrainConfig, train

RUNS = ["run-v1", "run-v2", "run-v3", "release-0.1.0/run"]
STORES = ["tournament-v1", "tournament-v2", "tournament-v3"]
PUBLISHED = ["release-0.1.0/round-robin", "release-0.1.0/budget", "standings-v2"]


@pytest.mark.parametrize("file", ["record-v1.jsonl", "release-0.1.0/records.jsonl"])
def test_records(file):
    records = list(read_records(DATA / file))
    assert [record.to_json() for record in records] == (DATA / file).read_text().splitlines()
    assert all(record.rules.take_back for record in records)


def test_the_sample_could_not_be_played_under_the_new_rule():
    record = next(read_records(DATA / "release-0.1.0/records.jsonl"))
    with pytest.raises(IllegalMove, match="is owed"):
        Record.of_moves(Rules(), record.seed, record.moves).game()


@pytest.mark.parametrize("take_back", [False, True])
def test_new_records_keep_their_rule(take_back):
    record = Record.of(Game(Rules(take_back=take_back), seed=0))
    assert Record.from_json(record.to_json()).rules.take_back == take_back


def test_a_saved_match_goes_on(tmp_path):
    folder = MatchFolder(shutil.copytree(DATA / "release-0.1.0/games", tmp_path / "games"))
    (name,) = folder
    SavedMatch(folder[name], Roster(), folder.path_of(name)).play(["take 1"])
    assert len(folder[name].moves) == 81 and folder[name].game().view(0).barred


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("file", [*(f"{run}/best.onnx" for run in RUNS), "cards-v1.onnx"])
@pytest.mark.parametrize("take_back", [False, True])
def test_agent_files_play_both_games_without_a_warning(file, take_back):
    agent = rummy_agents.load(DATA / file)
    trained = agent.card.rules[0]
    view = Game(trained.changed(take_back=take_back), seed=0).view(0)
    assert trained.take_back and agent.choose(view) in view.legal_moves()


@pytest.mark.parametrize(("file", "temperature"), [("cards-v1.onnx", 0), ("agent-v2.onnx", 1)])
def test_agent_files_keep_their_temperature(file, temperature):
    agent = rummy_agents.load(DATA / file)
    view = Game(agent.card.rules[0], seed=0).view(0)
    assert agent.temperature == temperature and agent.choose(view) in view.legal_moves()


@pytest.mark.parametrize("sample", RUNS)
def test_runs_resume(tmp_path, sample, runs_are_quick, matches_are_short):
    run = shutil.copytree(DATA / sample, tmp_path / "run")
    assert train(out=run, resume=True, quiet=True, steps=1280).steps == 1280
    config = TrainConfig.load(run / "config.toml")
    assert config.ppo.optimizer == ("adam" if sample == "run-v1" else "soap")
    assert all(rules.take_back for rules in config.all_rules)


@pytest.mark.filterwarnings("ignore:.*take_back=true")
def test_a_resumed_run_does_not_rate_two_networks_of_one_name_as_one(
    tmp_path, runs_are_quick, matches_are_short
):
    run = shutil.copytree(DATA / "run-v3", tmp_path / "run")
    config, state = run / "config.toml", torch.load(run / "checkpoints/state.pt")
    config.write_text(config.read_text().replace('"random",', '"level1",'))
    for row in state["ladder"]["results"]:
        row["opponent"] = row["opponent"].replace("random", "level1")
    torch.save(state, run / "checkpoints/state.pt")

    for steps in (1280, 1536):
        train(out=run, resume=True, quiet=True, steps=steps)
    with (run / "evaluations.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["opponent"].startswith("level1")]
    met = {(row["opponent"], int(row["steps"]) > 1024) for row in rows}
    assert met == {("level1 of 0.1.0", False), ("level1", True)}


@pytest.mark.parametrize("sample", STORES)
def test_a_tournament_goes_on_without_replaying_a_game(tmp_path, sample, played):
    folder = shutil.copytree(DATA / sample, tmp_path / "old")
    before = list(stored_records(folder))
    assert [record.game().over for _, record in before] == [True, True]
    result = tournament(["greedy", "random"], folder, matches=2)
    assert not played and result.rules.take_back and result.agents[0].win_rate == 1
    endings = Counter(deal.ending for _, record in before for deal in record.game().played_deals)
    assert Counter(result.endings) == endings and list(stored_records(folder)) == before


@pytest.mark.parametrize("sample", PUBLISHED)
def test_a_published_tournament_resumes_to_the_same_table(tmp_path, sample, played):
    folder = shutil.copytree(DATA / sample, tmp_path / "old")
    old = json.loads((folder / "results.json").read_text())
    new = extend_tournament(folder)
    assert not played and new.seed == old["seed"] and new.report.parent == folder
    assert [one.rating for one in new.agents] == pytest.approx([a["rating"] for a in old["agents"]])


@pytest.mark.parametrize("sample", [*STORES, PUBLISHED[0]])
def test_a_latecomer_plays_only_its_tables_and_on_the_same_deals(tmp_path, sample, played):
    folder = shutil.copytree(DATA / sample, tmp_path / "old")
    extend_tournament(folder, ["expert:style=quick"], matches=2)
    assert played and all("expert:style=quick" in table for table in played)
    assert len({(record.seed, record.rules) for _, record in stored_records(folder)}) == 1


def test_a_latecomer_to_a_budget_keeps_the_matches_played(tmp_path):
    folder = shutil.copytree(DATA / PUBLISHED[1], tmp_path / "old")
    result = extend_tournament(folder, ["expert:style=quick"])
    assert result.matches == len(list(stored_records(folder))) == 16


@pytest.mark.filterwarnings("ignore:.*take_back=true", "ignore:.*stays as it is")
def test_a_tournament_of_earlier_champions_opens_and_replays(tmp_path, rummy):
    folder = shutil.copytree(DATA / "release-0.1.0/champions", tmp_path / "old")
    published = (folder / "results.json").read_text()
    (report,) = stored_reports(folder)
    names = ["champion", "champion:version=1", "level1", "greedy"]
    assert [agent.name for agent in report.result.agents] == names
    records = [record for _, record in stored_records(folder)]
    assert len(records) == 12 and all(record.game().over for record in records)
    assert rummy("replay", folder, "--game", 1)[0] == 0

    with pytest.warns(ForfeitWarning, match="champion:version=1 is left out"):
        extend_tournament(folder)
    assert (folder / "results.json").read_text() == published
    assert [record for _, record in stored_records(folder)][:12] == records


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="SB3 pickles schedules as bytecode")
def test_a_zip_that_a_run_of_version_4_saved_predicts_and_learns_on():
    rules = Rules(target=50, max_deals=2)
    games = SelfPlayGames(rules, 8, any_players=True)
    model, points = SelfPlayPPO.load(DATA / "sb3-of-run-v4.zip", games), games.ask(8)
    actions, _ = model.predict(points.observations, action_masks=points.masks)
    assert points.masks[range(8), actions].all()
    before = model.num_timesteps
    assert model.learn(64, reset_num_timesteps=False).num_timesteps == before + 64


@pytest.mark.parametrize("sample", ["run-v4", "run-v4-all-settings", "run-v5"])
def test_a_later_run_resumes(tmp_path, sample, runs_are_quick):
    run = shutil.copytree(DATA / sample, tmp_path / "run")
    assert train(out=run, resume=True, quiet=True, steps=1280).steps == 1280
    assert not TrainConfig.load(run / "config.toml").rules.take_back


@pytest.mark.parametrize("sample", ["tournament-v4", "tournament-v5"])
def test_a_later_tournament_resumes(tmp_path, sample, played):
    result = extend_tournament(shutil.copytree(DATA / sample, tmp_path / "old"))
    assert not played and result.matches == 6 and not result.rules.take_back


def test_a_table_with_a_bound_opens():
    (report,) = stored_reports(DATA / "standings-v2")
    assert report.result.agents[1].rating_ci[0] == -float("inf")
