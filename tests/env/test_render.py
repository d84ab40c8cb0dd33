"""Renderings show the right cards and keep their shape."""

import io

import numpy as np
import pytest
from PIL import Image

import rummy_env
from playing import played
from rummy_env import Game, Rules

POSITION = {
    "hands": ["7C TD", "KC 4S 9H"],
    "known": ["", "KC"],
    "pile": "5D",
    "melds": ["4H 5H 6H"],
}


def test_text_from_a_seat_and_with_all_hands():
    game = Game.from_position(POSITION)
    assert "7C TD" in str(game.view(0)) and "KC ## ##" in str(game.view(0))
    assert all(part in str(game) for part in ("KC 9H 4S", "[4H 5H 6H]", "5D (top)"))
    assert "\x1b[31mT♦" in game.render("ansi")


@pytest.mark.parametrize(("seat", "hidden"), [(None, 2), (1, 2), ("all", 0)])
def test_render_seat(seat, hidden, capsys):
    env = rummy_env.env(render_mode="human", render_seat=seat)
    env.reset(options={"position": POSITION})
    out = capsys.readouterr().out
    assert out.count("##") == hidden and ("7C TD" in out) == (seat != 1)


@pytest.mark.parametrize("players", [2, 5, 8])
def test_crowded_tables_keep_their_shape(players):
    rules = Rules(players=players, decks=2, hand_size=3)
    crowded = Game.from_position(
        {"hands": [f"{n + 2}S" for n in range(players)], "stock": "9H", "rest": "pile"}, rules
    )
    frames = [game.render("rgb_array") for game in (crowded, played(rules, 0, 150), Game(rules, 0))]
    assert {(frame.shape, frame.dtype) for frame in frames} == {
        (frames[0].shape, np.dtype("uint8"))
    }
    assert not np.array_equal(frames[0], frames[1])
    assert max(map(len, str(crowded).splitlines())) <= 80


def test_a_notebook_gets_a_picture():
    game = Game(seed=0)
    assert np.array_equal(Image.open(io.BytesIO(game._repr_png_())), game.render("rgb_array"))
