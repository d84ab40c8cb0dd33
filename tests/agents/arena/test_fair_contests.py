"""By default a contest leaks no card, keeps its settings, and counts only what was played."""

import shutil
from pathlib import Path

import pytest

from entries import FIRST, SHORT
from rummy_agents import load
from rummy_agents.arena import extend_tournament, match, stored_records, tournament
from rummy_agents.arena.play.jobs import Job

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
QUICK = ("--rules", SHORT, "--matches", 2, "--workers", 1)


def first_move(view):
    return view.legal_moves()[0]


def broken(view):
    raise RuntimeError("no move")


def write_class(*names):
    Path("class").mkdir(exist_ok=True)
    for name in names:
        Path("class", name).write_text(FIRST)


def seeds_in(folder):
    return [record.seed for _, record in stored_records(folder)]


@pytest.mark.parametrize("agent", ["class/ada.py", first_move])
def test_with_anyone_s_code_the_deals_are_secret_and_never_shared(rummy, agent):
    write_class("ada.py")
    for out in "ab":
        assert tournament([agent, "greedy", "random"], out, matches=4, rules=SHORT).seed == "secret"
    assert len({*seeds_in("a"), *seeds_in("b")}) == 24


def test_a_chosen_seed_repeats_in_any_folder_and_still_shares_no_cards(rummy):
    write_class("ada.py", "bob.py")
    shutil.copytree("class", "copy")
    for folder in ("class", "copy"):
        tournament([folder, "greedy"], f"out-{folder}", matches=2, rules=SHORT, seed=3)
    assert seeds_in("out-class") == seeds_in("out-copy") and len(set(seeds_in("out-class"))) == 6


def test_without_code_blocks_stay_but_each_table_has_its_own(tmp_path):
    result = tournament([load("expert"), "greedy", "random"], tmp_path, matches=4, rules=SHORT)
    assert result.seed == 0 and len(seeds_in(tmp_path)) == 2 * len(set(seeds_in(tmp_path))) == 12


def test_a_latecomer_with_code_gets_secret_deals_and_nothing_is_replayed(tmp_path, played):
    for out in (tmp_path / "a", tmp_path / "b"):
        tournament(["greedy", "random"], out, matches=2, rules=SHORT)
        assert extend_tournament(out, [first_move]).seed == "secret"
    assert len(played) == 6 and len({*seeds_in(tmp_path / "a"), *seeds_in(tmp_path / "b")}) == 9


def test_a_contest_run_again_keeps_its_settings(rummy, played):
    write_class("ada.py", "bob.py")
    first = rummy("tournament", "class", *QUICK, "--seed", "secret", "--seconds-per-move", 7)[1]
    for folder in ("class", "tournaments/class"):
        assert rummy("tournament", folder, "--workers", 1)[1] == first
    assert len(played) == 1


def test_naming_its_folder_resumes_a_tournament_that_was_killed(rummy, monkeypatch):
    write_class("ada.py", "bob.py", "cat.py")
    jobs, run = [], Job.run

    def interrupted(job):
        jobs.append(job)
        if len(jobs) == 2:
            raise KeyboardInterrupt
        return run(job)

    monkeypatch.setattr(Job, "run", interrupted)
    assert rummy("tournament", "class", *QUICK)[0] == 130
    status, out, _ = rummy("tournament", "tournaments/class", "--workers", 1)
    assert status == 0 and "6 matches" in out and "target=40" in out and len(jobs) == 4


@pytest.mark.parametrize("change", [("--rules", "family:target=40"), ("--seed", 5)])
def test_other_rules_or_deals_replace_the_reports_only_when_asked(rummy, change):
    arguments = ("tournament", "greedy", "random", "--out", "out", "--workers", 1)
    rummy(*arguments, "--rules", SHORT, "--matches", 2)
    before = Path("out/results.json").read_text()
    assert "--replace" in rummy(*arguments, *change)[2]
    rummy(*arguments)
    assert Path("out/results.json").read_text() == before
    rummy(*arguments, *change, "--replace")
    assert Path("out/results.json").read_text() != before


def test_the_default_folder_passes_no_settings_on(rummy):
    rummy("tournament", "greedy", "random", *QUICK)
    out = rummy("tournament", "greedy", "random", "--workers", 1)[1]
    assert out.startswith("200 matches (classic, 2 players; seed 0)")


def test_under_other_limits_the_deals_are_new(rummy):
    write_class("ada.py", "bob.py")
    for seconds in (10, 20):
        tournament(["class"], "out", matches=2, rules=SHORT, seconds_per_move=seconds)
    assert len(set(seeds_in("out"))) == 4


class Counting:
    moves = index = 0

    def choose(self, view):
        self.moves += 1
        return view.legal_moves()[self.index]


def test_an_object_is_new_when_you_change_it_and_not_when_it_plays(tmp_path, played):
    bot = Counting()
    for bot.index, tables in ((0, 1), (0, 1), (-1, 2)):
        tournament([bot, "greedy"], tmp_path, matches=2, rules=SHORT)
        assert len(played) == tables


def test_a_forfeit_among_three_is_nobody_s_win():
    result = match([broken, "greedy", "random"], matches=6, rules=SHORT)
    assert [agent.wins for agent in result.agents] == [0, 0, 0] and not result.truncated
    assert result.agents[0].win_rate_ci[1] < 1 and result.agents[1].win_rate_ci == (0, 1)


@pytest.mark.parametrize("retire_after", [0, 5])
def test_a_broken_bot_does_not_move_the_others_ratings(retire_after):
    agents, settings = ["expert", "greedy", "random"], {"players": 3, "matches": 240}
    usual = {one.name: one.rating for one in tournament(agents, **settings).agents}
    result = tournament([broken, *agents], retire_after=retire_after, **settings)
    ratings = {one.name: one.rating for one in result.agents}
    assert bool(result.retired) == bool(retire_after) and ratings["random"] < -400
    assert ratings["expert"] == pytest.approx(usual["expert"], abs=120)
    assert ratings.get("broken", -9999) < ratings["random"]


def test_one_worker_plays_the_object_itself(tmp_path):
    bot = Counting()
    with (tmp_path / "log").open("w") as bot.log:  # which cannot be pickled
        assert not match([bot, "greedy"], matches=2, rules=SHORT).forfeits and bot.moves
        with pytest.raises(ValueError, match="use one worker"):
            match([bot, "greedy"], matches=2, workers=2)
