"""Exact best responses and equilibria, against known values and a brute force."""

import functools
import itertools
import pickle
import random
from collections import defaultdict

import numpy as np
import pytest

import rummy_agents
from rummy_agents import exact
from rummy_agents.arena import match
from rummy_env import Game, InputError, Rules, Views

pytestmark = pytest.mark.filterwarnings("ignore:.*other rules")
SMALL = Rules.preset("mini", ranks=7, suits=1)  # seven cards, so that both seats draw


def test_the_known_values_of_mini():
    found = exact.exploitability("random", "mini")
    assert found.best_responses == pytest.approx((13.592369, 15.954061), abs=1e-5)
    assert found.exploitability == pytest.approx(14.773215, abs=1e-5)
    solved = exact.solve("mini", iterations=64)
    assert -0.774 < solved.value < -0.760 and 0 < solved.exploitability < 0.03
    assert exact.exploitability(solved).exploitability == pytest.approx(solved.exploitability)


def brute_force(agent, rules, seat):
    """The best response over whole games, in every order of the cards, with perfect recall."""
    size = rules.hand_size

    @functools.cache
    def chances(view, history):
        probabilities = agent.action_probabilities(Views.of([view]))
        if probabilities is None:
            return {agent.choose(view): 1}
        return {move: probabilities[0, move] for move in view.legal_moves()}

    def after(game, move):
        game = game.copy()
        game.play(move)
        return game

    def value(games):
        """Of weighted games that the seat could not tell apart until their last move."""
        total, seen = 0, defaultdict(list)
        for game, weight in games:
            if game.deal_scores:
                total += weight * (game.deal_scores[0][seat] - game.deal_scores[0][1 - seat])
            else:
                seen[game.view(seat), game.view(seat).history].append((game, weight))
        for (view, history), alike in seen.items():
            if view.to_move == seat:
                options = ([(after(g, move), w) for g, w in alike] for move in view.legal_moves())
                total += max(map(value, options))
                continue
            replies = []
            for game, weight in alike:
                for move, chance in chances(game.view(1 - seat), history).items():
                    replies.append((after(game, move), weight * chance))
            total += value(replies)
        return total

    deals = []
    for cards in itertools.permutations(rules.pack):
        hands = [list(cards[:size]), list(cards[size : 2 * size])]
        if hands == list(map(sorted, hands)):
            position = {"hands": hands, "pile": cards[2 * size], "stock": cards[2 * size + 1 :]}
            deals.append(Game.from_position(position, rules))
    return value([(game, 1 / len(deals)) for game in deals])


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("random", SMALL),
        ("expert", SMALL.changed(free_top_card=True, max_turns=3, rummy_call=True)),
        ("level1:temperature=2", Rules.preset("mini", suits=2, free_top_card=True, max_turns=2)),
    ],
    ids=str,
)
def test_best_responses_equal_a_brute_force(name, rules):
    agent = rummy_agents.load(name)
    expected = [brute_force(agent, rules, seat) for seat in (0, 1)]
    assert exact.exploitability(agent, rules).best_responses == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", ["level1", "level1:temperature=3", "solution"])
def test_agents_play_with_the_probabilities_that_they_state(name):
    agent = exact.solve(SMALL, 1) if name == "solution" else rummy_agents.load(name)
    game = Game(SMALL, seed=1)
    game.play("draw")
    views = Views.of([game.view(0)] * 4000)
    shares = np.bincount(agent.act(views), minlength=416) / 4000
    assert shares == pytest.approx(agent.action_probabilities(views)[0], abs=0.03)


def test_a_function_is_measured_by_its_answers():
    expert = rummy_agents.load("expert")
    by_answers = exact.exploitability(lambda view: expert.choose(view), SMALL)
    assert by_answers.best_responses == exact.exploitability(expert, SMALL).best_responses


class Remembers:
    one_per_game = True

    def choose(self, view):
        return view.legal_moves()[0]


class Counts:
    moves = 0

    def choose(self, view):
        self.moves += 1
        return view.legal_moves()[self.moves % len(view.legal_moves())]


class Boasts:
    """It says that it plays the first legal move, and plays the last."""

    def choose(self, view):
        return view.legal_moves()[-1]

    def action_probabilities(self, views):
        return np.eye(416)[views.action_masks().argmax(axis=1)]


def tosses(view, lots=random.Random(0)):  # noqa: B008
    return lots.choice(view.legal_moves()) if lots.random() < 0.05 else view.legal_moves()[0]


@pytest.mark.parametrize(
    ("agent", "reason"),
    [
        (Remembers(), "keeps state"),
        (Counts(), "two answers"),
        (tosses, "draws its own lots"),
        ("search:samples=2", "draws its own lots"),
        (Boasts(), "gives no probability"),
        (rummy_agents.TextAgent(lambda prompt: "draw"), "language model"),
    ],
)
def test_an_agent_whose_chances_are_unknown_is_refused(agent, reason):
    with pytest.raises(exact.UnknownChances, match=reason):
        exact.exploitability(agent, SMALL)


def test_an_illegal_answer_is_refused_with_its_reason():
    with pytest.raises(InputError, match="moved illegally"):
        exact.exploitability(lambda view: "pass", SMALL)


def test_a_solution_plays_whole_matches_and_loses_no_points_to_anyone():
    solved = pickle.loads(pickle.dumps(exact.solve(SMALL, iterations=100)))
    assert solved.exploitability < 0.01 < exact.solve(SMALL, iterations=1).exploitability
    ours, _ = match([solved, "random"], rules=SMALL.changed(target=20), matches=200).agents
    assert ours.points_per_deal > 0 and not ours.forfeits


def test_a_solution_refuses_another_game_and_a_deal_with_no_history():
    solved = exact.solve(SMALL, iterations=1)
    with pytest.raises(InputError, match="another game"):
        solved.check_rules(Rules())
    game = Game.from_position({"hands": ["AC 2C 7C", "4C 5C"], "phase": "play"}, SMALL)
    with pytest.raises(InputError, match="from its start"):
        solved.choose(game.view(0))


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ("classic", "too large"),
        ("mini:ranks=13,suits=2", "too large"),
        ("mini:players=3", "two players"),
        ("mini:refill_stock=true", "refill_stock=false"),
    ],
)
def test_games_that_cannot_be_walked_are_refused(rules, reason):
    with pytest.raises(exact.Unsolvable, match=reason):
        exact.solve(rules)
