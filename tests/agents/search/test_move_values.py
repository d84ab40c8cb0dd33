"""`move_values`, and a network's values in points."""

import numpy as np
import pytest

from rummy_agents import Belief, load, move_values
from rummy_agents.search import Worlds, after_rounds, evaluate_moves, match_values
from rummy_agents.search.points import expected_leads
from rummy_env import Batch, Game, IllegalMove, InputError, Views

CHAMPION = load("champion")
GOING_OUT = {"hands": ["QC QD QH", "2S 3D"], "known": ["", "2S 3D"], "phase": "play"}


def test_move_values_are_leads_in_points():
    view = Game.from_position(GOING_OUT).view(0)
    values = move_values(view, "greedy", samples=16)
    out, *others = sorted(values)
    assert (str(out.move), out.value, out.error) == ("meld QC QD QH", 35, 0)
    assert {one.move for one in values} == set(view.legal_moves())
    assert all(one.error > 0 for one in others) and values == move_values(view, "greedy", 16)
    assert [one.value for one in values] == sorted((one.value for one in values), reverse=True)
    assert "meld QC QD QH    +35.0" in str(values)
    with pytest.raises(InputError, match="not to move"):
        move_values(Game.from_position(GOING_OUT).view(1), "greedy")


def test_whole_playouts_are_those_of_the_public_batch():
    view, agent = Game("family:players=4,partners=true", seed=2).view(0), load("random")
    (found,) = move_values(view, agent, samples=8, seed=5, moves=["draw"])
    hidden = Belief.shipped().sample([view], 8, [5])
    points = Batch.from_views([view], 8, [5], hidden).play_out(agent, first=["draw"] * 8)
    assert found.value == pytest.approx((points[:, 0] - points[:, 1]).mean())


def test_chosen_moves_meet_the_same_re_deals_as_all():
    view = Game(seed=1).view(0)
    (alone,) = move_values(view, CHAMPION, 8, moves=["take 1"], rounds=1)
    (among,) = (one for one in move_values(view, CHAMPION, 8, rounds=1) if one.move == alone.move)
    assert alone == pytest.approx(among, abs=0.01)
    with pytest.raises(IllegalMove):
        move_values(view, "greedy", moves=["take 2"])
    with pytest.raises(InputError, match="at least one move"):
        move_values(view, "greedy", moves=[])


@pytest.mark.parametrize(
    ("totals", "low", "high"), [([0, 0], 35, 35), ([480, 490], 60, 120), ([400, 510], -150, 30)]
)
def test_going_out_is_plain_points_and_deciding_the_match_is_worth_more(totals, low, high):
    view = Game.from_position(GOING_OUT | {"totals": totals}).view(0)
    (found,) = move_values(view, CHAMPION, 4, moves=["meld QC QD QH"], rounds=1)
    assert found.value == 35 and found.error == pytest.approx(0)
    worlds = Worlds.sample([view], 4)
    outcomes = evaluate_moves(worlds, [0], [found.move], CHAMPION, after_rounds(1))
    assert low <= outcomes.points_with_match.mean() <= high


@pytest.mark.parametrize(
    ("rules", "totals", "melded", "scores", "lead"),
    [
        ("classic", [120, 300], [40, 10], [75, -25], 100),
        ("classic:players=3", [0, 50, 90], [0, 30, 0], [-20, 40, 10], -45),
        ("classic:players=4,partners=true", [9, 70] * 2, [5, 20, 15, 0], [35, 5] * 2, 30),
    ],
)
def test_a_value_turns_back_into_the_points_that_would_earn_it(rules, totals, melded, scores, lead):
    def view(**position):
        return Game.from_position(position | {"hands": [3] * len(totals)}, rules).view(0)

    now, later = view(totals=totals, melded=melded), view(totals=np.add(totals, scores).tolist())
    records = Views.of([now, later]).records
    chances = match_values(records, now.rules)[:, 0]
    tabled = {2: 30, 3: -15, 4: 0}[len(totals)]  # the lead on the table, which has been paid for
    value = (lead - tabled) / 100 + 2 * (chances[1] - chances[0])
    found = expected_leads(records[:1], np.array([value]), now.rules, 2)
    assert found == pytest.approx([lead], abs=0.01)


def test_a_round_agrees_with_playing_the_deal_out():
    position = {"hands": ["7C 7D 7H 9S TS 2D", 6], "pile": "KD", "melded": [90, 20], "stock": "2C"}
    position |= {"melds": ["AC AD AH", "KC KH KS", "3H 4H 5H 6H", "QC QD QH", "JC JD JH"]}
    view = Game.from_position(position).view(0)
    short, whole = (move_values(view, CHAMPION, 48, moves=["draw"], rounds=r)[0] for r in (1, None))
    assert short.value == pytest.approx(whole.value, abs=25) and short.error < whole.error
