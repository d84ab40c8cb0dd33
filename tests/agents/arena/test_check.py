"""`rummy check`."""

import json
import re

import pytest

from entries import bot, write_entries
from rummy_agents.arena import check
from rummy_env import Game, InputError


def test_check_passes_a_sound_bot_in_every_kind_of_position(rummy):
    write_entries(".", "stateful.py")
    status, out, _ = rummy("check", "stateful.py", "--json")
    result = json.loads(out)
    tried = {one["situation"] for one in result["trials"] if one["passed"] == one["tried"] > 0}
    assert tried >= {"an owed card", "a barred card", "a call", "an empty pile", "ordinary play"}
    assert status == 0 and result["ok"] and 0 < result["ms_per_move"] <= result["slowest_ms"]


def test_check_shows_the_first_fault(rummy):
    name = bot("view.pile[-1]\n    return view.legal_moves()[0]")
    status, out, _ = rummy("check", name)
    assert status == 1 and re.search(r"an empty pile +0 of", out) and "pile   empty" in out
    assert 'bot.py", line 4, in choose\n    view.pile[-1]' in out and "agent.py" not in out
    position = json.loads(out.partition("For Game.from_position: ")[2].splitlines()[0])
    assert not Game.from_position(position).view(0).pile


def test_check_of_bots_that_hang_or_do_not_load(rummy):
    write_entries(".", "loop.py", "syntax.py")
    result = check("loop.py", seconds_per_move=0.2)
    assert result.fault.reason == "took more than 0.2 seconds" and len(result.trials) == 1
    assert rummy("check", "syntax.py")[:2] == (1, f"{check('syntax.py')}\n")
    with pytest.raises(InputError, match="No such file"):
        check("missing.py")
