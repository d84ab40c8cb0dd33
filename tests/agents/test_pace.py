"""The game cannot be stalled, and results would show it if it could."""

import json
from pathlib import Path

import pytest

from rummy_agents import TextAgent
from rummy_agents.arena import match
from rummy_agents.text import explain_rules
from rummy_env import Game, IllegalMove, Move, Rules, read_records

PRESETS = ["classic", "family", "pagat", "house"]
TAKE_THE_TOP = Move("take 1")


def staller(view, prefers_known):
    """Takes the top card whenever that is free, and tables only when it must."""
    legal = view.legal_moves()
    if view.phase != "play":
        is_free = view.rules.take_back or (
            view.pile[-1:] and view.pile[-1] not in view.thrown[view.seat]
        )
        if view.phase == "draw" and view.rules.free_top_card and is_free and TAKE_THE_TOP in legal:
            return TAKE_THE_TOP
        return next(move for move in legal if move.kind in ("draw", "pass"))
    discards = [move for move in legal if move.kind == "discard"]
    # Either pass the same few cards round, or keep finding one that is free to the next seat.
    rival = (view.seat + 1) % view.rules.players
    liked = set(
        view.known[view.seat] if prefers_known else set(view.hand) - set(view.thrown[rival])
    )
    return max(discards, key=lambda move: move.cards[0] in liked, default=legal[0])


def cycler(view):
    return staller(view, prefers_known=True)


def feeder(view):
    return staller(view, prefers_known=False)


def capped_share(result):
    return result.endings["turn_cap"] / sum(result.endings.values())


@pytest.mark.parametrize("preset", PRESETS)
def test_champions_keep_the_game_moving(preset):
    result = match(["champion"] * 2, rules=preset, matches=20, seed=1)
    assert result.pace.turns_per_deal < 50 and result.pace.idle_share < 0.3
    assert preset == "house" or not capped_share(result)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("agents", [(cycler, cycler), (cycler, feeder), (feeder, feeder)])
def test_bots_that_stall_on_purpose_cannot(preset, agents):
    result = match(agents, rules=f"{preset}:max_deals=2", matches=6)
    assert not result.forfeits
    turns = result.pace.turns_per_deal
    assert turns < 90 and turns * result.pace.idle_share < 60
    assert preset == "house" or not capped_share(result)


def test_the_pace_shows_a_game_that_is_stalled():
    result = match([cycler, feeder], rules="classic:take_back=true,max_deals=1", matches=2)
    assert (result.pace.turns_per_deal, result.pace.idle_share) == (200, 1)
    assert "200.0 turns a deal, of which 100.0% were idle" in str(result)


@pytest.mark.parametrize("rules", ["classic:stalemate_turns=999", "pagat"])
def test_the_pace_counts_what_the_engine_calls_idle(tmp_path, rules):
    file = tmp_path / "games.jsonl"
    pace = match(["expert", "random"], rules=rules, matches=4, record=file).pace
    turns = idle_turns = deals = 0
    for record in read_records(file):
        game = record.start()
        for move in record.moves:
            turns += move.kind in ("draw", "take")
            idle_turns += move.kind == "discard" and game.view(0).idle_turns > 0
            game.play(move)
        deals += len(game.deal_scores)
    assert (pace.turns_per_deal, pace.idle_share) == (turns / deals, idle_turns / turns)


def test_a_tournament_s_reports_give_the_pace(rummy):
    out = rummy("tournament", "greedy", "random", "--matches", 4, "--workers", 1, "--out", "t")[1]
    pace = json.loads(Path("t/results.json").read_text())["pace"]
    figure = f"{pace['turns_per_deal']:.1f} turns a deal"
    assert figure in out and figure in Path("t/report.html").read_text()


@pytest.mark.parametrize("take_back", [False, True])
def test_the_rule_is_told_only_where_it_holds(take_back):
    position = {"hands": ["2C 9S 5D", 4], "pile": "7H", "thrown": ["7H", ""]}
    game = Game.from_position(position, Rules(take_back=take_back))
    prompt, book = TextAgent(str).prompt(game.view(0)), str(explain_rules(game.rules))
    assert ("never free" in prompt) == ("never free" in book) == (not take_back)
    if not take_back:
        with pytest.raises(IllegalMove, match="you have discarded 7H in this deal, so it is not"):
            game.play("take 1")
