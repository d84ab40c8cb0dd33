"""Reviews of records."""

import dataclasses
import json
from types import SimpleNamespace

import numpy as np
import pytest

from playing import played
from rummy_agents import load
from rummy_agents.review import read_games, review, review_each, review_games, view_of
from rummy_agents.review.adviser import Adviser
from rummy_env import Game, InputError, Record, Rules, write_records

CHAMPION = load("champion")


def record_of(position, *moves):
    game = Game.from_position(position)
    for move in moves:
        game.play(move)
    return Record.of(game, ["north", "south"])


@pytest.fixture(scope="module")
def blundered():
    """North could go out, and throws the king that South is known to want."""
    hands = ["KC KD 4H", "QS JS 2D 9C 9H TD AC AH"]
    position = {"hands": hands, "known": ["", "QS JS"], "pile": "3C", "stock": "KS 5C"}
    return record_of(position, "draw", "discard KS", "take 1", "meld JS QS KS")


@pytest.fixture(scope="module")
def long_record():
    return Record.of(played(Rules(players=3, hand_size=4, max_turns=9, max_deals=2), seed=4))


def test_a_blunder_is_found_and_explained(blundered):
    found = review(blundered, CHAMPION)
    worst = found.mistakes[0]
    assert (worst.index, worst.deal, worst.number, worst.seat) == (1, 1, 2, 0)
    assert [*map(str, (worst.best, *worst.then))] == ["meld KC KD KS", "discard 4H"]
    assert worst.cost > 50 and 0 < worst.error < 10 and worst.value == worst.lead > 50
    assert found.seats[0].by_kind["discard"].loss_per_decision == worst.cost
    assert found.seats[0].loss_per_decision == pytest.approx(worst.cost / 2, abs=5)
    assert "north in seat 0: discard KS cost" in str(found) and "KC KD 4H KS" in str(found)
    assert "2D" not in str(found)
    plain = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert view_of(plain["mistakes"][0]["position"]) == worst.view


def test_a_decision_is_priced_without_hindsight(blundered):
    position = blundered.position | {
        "hands": ["KC KD 4H", "QS JS 2C 3D 4S 5H 6C 7D"],
        "stock": "KS",
    }
    other = record_of(position, *blundered.moves[:2])
    assert review(other, CHAMPION).decisions == review(blundered, CHAMPION, seat=0).decisions


def test_noise_is_not_called_a_mistake(monkeypatch):
    """Where all moves are worth the same, the luckiest of many would look far better."""

    def noise(self, views, moves, samples, rounds, streams):
        generators = map(np.random.default_rng, streams)
        leads = [g.normal(0, 40, (len(m), samples)) for g, m in zip(generators, moves, strict=True)]
        return SimpleNamespace(points_with_match=np.vstack(leads))

    monkeypatch.setattr(Adviser, "try_moves", noise)
    found = review(Record.of(played(Rules(), seed=1, moves=200)), "greedy")
    assert len(found.mistakes) <= 0.02 * len(found.decisions)
    assert np.mean([one.cost for one in found.decisions]) < 3


@pytest.mark.parametrize(
    ("adviser", "gain", "least", "most"),
    [("champion", 8, 3, 6), ("champion", 80, 70, 79), ("greedy", 8, 8, 8)],
)
def test_only_gains_that_rest_on_values_are_discounted(
    monkeypatch, blundered, adviser, gain, least, most
):
    def others_gain(self, views, moves, samples, rounds, streams):
        leads = [[0] + [gain] * (len(tried) - 1) for tried in moves]
        return SimpleNamespace(points_with_match=np.hstack(leads)[:, None].repeat(samples, 1))

    monkeypatch.setattr(Adviser, "try_moves", others_gain)
    _, blunder = review(blundered, adviser, seat=0).decisions
    assert least <= blunder.cost <= most


def test_a_likely_move_must_cost_more_to_be_a_mistake(blundered):
    mistake = dataclasses.replace(review(blundered, "greedy").mistakes[0], cost=20, error=2)
    assert mistake.is_mistake and not dataclasses.replace(mistake, was_likely=True).is_mistake
    assert not dataclasses.replace(mistake, error=9).is_mistake


def test_every_decision_has_its_place(long_record):
    told = []
    found = review(long_record, "expert", progress=lambda *counts: told.append(counts))
    game, deals, unforced = long_record.start(), long_record.game().played_deals, {}
    for index, move in enumerate(long_record.moves):
        if len(game.legal_moves()) > 1:
            unforced[index] = game.view(game.to_move)
        game.play(move)
    assert {one.index: one.view for one in found.decisions} == unforced
    assert {one.deal for one in found.decisions} == {1, 2}
    for one in found.decisions:
        event = deals[one.deal - 1].history[one.number - 1]
        assert (event.seat, event.move) == (one.seat, one.played)
        assert one.best in one.view.legal_moves() and (one.cost > 0) == (one.best != one.played)
        totals = one.view.totals
        assert one.lead - one.value == pytest.approx((3 * totals[one.seat] - sum(totals)) / 2)
    assert told == sorted(told) and (told[0], told[-1]) == (
        (0, len(unforced)),
        (len(unforced),) * 2,
    )


def test_threads_change_no_result_and_progress_can_stop_them():
    game = played(Rules(), seed=2, moves=0)
    for _ in range(24):
        game.play(CHAMPION.choose(game.view(game.to_move)))
    record = Record.of(game)
    assert review(record, CHAMPION, workers=1) == review(record, CHAMPION, workers=2)
    with pytest.raises(ZeroDivisionError):
        review(record, CHAMPION, progress=lambda done, _: done and 1 / 0)


def test_many_games_are_summed_by_name(blundered, long_record, tmp_path):
    records, told = [blundered, Record.of(Game(seed=0)), blundered, long_record], []
    write_records(tmp_path / "games.jsonl", records)
    found = review_games(tmp_path, "greedy", progress=lambda *counts: told.append(counts))
    assert found == review_games(records, "greedy") and list(found.games) == [1, 2, 3, 4]
    north = next(loss for loss in found.agents if loss.agent == "north")
    assert (north.decisions, north.points) == (4, 2 * found.games[1].seats[0].points)
    assert told == sorted(told) and told[-1] == (sum(len(record.moves) for record in records),) * 2
    assert found.games[2].seats[0].loss_per_decision == 0


def test_each_review_comes_as_soon_as_it_is_ready(blundered):
    told = []
    reviews = review_each(
        {7: blundered, 9: blundered}, "greedy", progress=lambda *n: told.append(n)
    )
    assert next(reviews) == (7, review(blundered, "greedy")) and told[-1] == (4, 8)


def test_games_are_read_by_number_or_evenly_spaced_across_files(tmp_path):
    write_records(tmp_path / "a.jsonl", [Record.of(Game(seed=seed)) for seed in (1, 2, 3, 4)])
    write_records(tmp_path / "b.jsonl", [Record.of(Game(seed=seed)) for seed in (5, 6)])

    def seeds(**which):
        return {number: record.seed for number, record in read_games(tmp_path, **which)}

    assert seeds() == seeds(most=6) == {number: number for number in range(1, 7)}
    assert seeds(most=3) == {1: 1, 3: 3, 5: 5} and seeds(number=6) == {6: 6}
    with pytest.raises(InputError, match="fewer than 7 games"):
        read_games(tmp_path, 7)
    with pytest.raises(InputError, match="most must be"):
        read_games(tmp_path, most=0)


def test_refusals_come_before_any_work(blundered, long_record):
    def never(*_):
        raise AssertionError

    with pytest.raises(InputError, match="seat must be"):
        review_games([long_record, blundered], "greedy", seat=2, progress=never)
    with pytest.raises(InputError, match=r"Record\.of"):
        review(blundered.game(), "greedy")
