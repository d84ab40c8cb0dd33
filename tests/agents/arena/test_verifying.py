"""A scorecard passes only if it is this agent's, and holds."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from paths import DATA
from rummy_agents import load
from rummy_agents.arena import benchmark, benchmark_rating, verify, verifying
from simulations import honest_checks


@pytest.fixture(autouse=True)
def the_secret_is_seeded(monkeypatch):
    monkeypatch.setattr(verifying.secrets, "randbits", lambda bits: 1)


def failed(agent, card):
    return [check.what for check in verify(agent, card).checks if not check.agrees]


def test_an_honest_card_passes_and_another_agent_s_does_not(rummy):
    text = rummy("benchmark", "expert", "--budget", 40, "--json")[1]
    Path("card.json").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))  # as PowerShell
    status, out, _ = rummy("benchmark", "expert", "--verify", "card.json")
    assert status == 0 and "on fresh deals: the rating" in out and "Verified" in out
    status, out, _ = rummy("benchmark", "expert:style=quick", "--verify", "card.json", "--json")
    assert status == 1 and not json.loads(out)["checks"][0]["agrees"]


def test_the_stored_sample_verifies():
    assert verify("greedy", DATA / "scorecard-v1.json").ok


def test_a_raised_figure_fails():
    card = benchmark("greedy", budget=200).to_dict()
    assert failed("greedy", card | {"rating": card["rating"] + 5}) == [
        "the rating, from its own wins"
    ]
    assert failed("greedy", card | {"seed": 1}) == ["the seed"]

    card["against"]["greedy"]["wins"] += 6
    blocks = {rung: count // 2 for rung, count in card["matches"].items()}
    wins = {rung: np.full(n, card["against"][rung]["wins"] / n) for rung, n in blocks.items()}
    card["rating"], card["rating_ci"] = benchmark_rating(wins)
    assert "played again: the rating" in failed("greedy", card)


class Memoriser:
    """Plays well only in positions that it has learnt."""

    def __init__(self):
        self.learnt, self.is_learning = set(), True

    def act(self, views):
        keys = [row.tobytes() for row in views.encode()[0]]
        if self.is_learning:
            self.learnt.update(keys)
        knows = [key in self.learnt for key in keys]
        return np.where(knows, load("expert").act(views), load("greedy").act(views))


def test_a_bot_that_has_memorised_the_public_deals_fails():
    bot = Memoriser()
    benchmark(bot, budget=100)
    bot.is_learning = False
    assert failed(bot, benchmark(bot, budget=100)) == ["on fresh deals: the rating"]


def with_dice(view, greedy=load("greedy")):  # noqa: B008
    return random.choice(view.legal_moves()) if random.random() < 0.02 else greedy.choose(view)


def test_an_agent_with_dice_of_its_own_passes():
    random.seed(0)
    card = benchmark(with_dice, budget=8)
    assert not failed(with_dice, card)


@pytest.mark.parametrize("truth", [-300, 600])
def test_honest_agents_pass_in_simulation(truth):
    assert honest_checks(truth, matches=60, trials=100) >= 0.99


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"suite_version": 6}', "too old"),
        ("[]", "rummy500-scorecard"),
        ('{"format": "rummy500-scorecard", "version": 1}', "not a whole scorecard"),
    ],
)
def test_what_is_no_scorecard_is_refused(refused, text, reason):
    Path("card.json").write_text(text)
    assert reason in refused("benchmark", "greedy", "--verify", "card.json")
