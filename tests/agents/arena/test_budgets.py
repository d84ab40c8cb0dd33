"""A budget of matches, in place of a round robin."""

import numpy as np
import pytest

from entries import SHORT, bot
from rummy_agents.arena import extend_tournament, stored_records, tournament
from rummy_agents.arena.play.jobs import Job
from rummy_agents.arena.scheduling import schedule
from simulations import field_on_a_budget
from standings import without_times

pytestmark = pytest.mark.filterwarnings("ignore::rummy_agents.arena.ForfeitWarning")
FIELD = {f"{name} {copy}": name for name in ("expert", "greedy", "random") for copy in "ab"}


def test_a_budget_is_spent_on_close_rivals_and_resumes_alike(tmp_path, monkeypatch):
    settings = {"budget": 300, "rules": "classic:target=150"}
    whole = tournament(FIELD, **settings)
    assert whole.matches == 300 and [one.name[:-2] for one in whole.agents[-2:]] == ["random"] * 2
    kinds = [{one.name[:-2] for one in table.agents} for table in whole.tables]
    assert 2 * kinds.count({"expert", "random"}) < kinds.count({"expert", "greedy"})

    run, left = Job.run, iter(range(60))
    monkeypatch.setattr(Job, "run", lambda job: [next(left), run(job)][1])
    with pytest.raises(RuntimeError):
        tournament(FIELD, tmp_path, **settings)
    monkeypatch.undo()
    assert without_times(tournament(FIELD, tmp_path, **settings)) == without_times(whole)
    seeds = [record.seed for _, record in stored_records(tmp_path)]
    assert len(seeds) == 2 * len(set(seeds)) == 300

    grown = extend_tournament(tmp_path, ["expert:style=quick"])
    assert grown.matches == 350 and grown.tables[: len(whole.tables)] == whole.tables
    assert next(one for one in grown.agents if "quick" in one.name).matches >= 30


def test_a_budget_at_larger_tables_is_refunded_what_a_retired_bot_played(rummy):
    agents = {"crash": bot("os._exit(1)")} | FIELD
    result = tournament(agents, budget=90, players=3, rules=SHORT, retire_after=4)
    assert result.matches == 90 and [one.name for one in result.retired] == ["crash"]
    assert all(one.matches for one in result.agents)


def test_a_field_beyond_a_round_robin_gets_a_budget(monkeypatch):
    monkeypatch.setattr(schedule, "MAX_LINEUPS", 14)
    result = tournament(FIELD, matches=2, rules=SHORT)
    assert result.matches == result.budget == 28


def test_a_budget_does_not_talk_a_level_field_into_differences():
    rng = np.random.default_rng(0)
    low, high = np.hstack([field_on_a_budget(rng, np.zeros(8), 140)[1] for _ in range(40)])
    assert np.mean((low <= 0) & (high >= 0)) >= 0.93
