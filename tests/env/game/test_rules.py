"""Options, presets and rules files."""

import dataclasses

import pytest

import referee
from rummy_env import InputError, Rules
from rummy_env.inputs.files import CONFIGS


@pytest.mark.parametrize("preset", ["classic", "family"])
@pytest.mark.parametrize("players", range(2, 9))
def test_presets_match_the_referee(preset, players):
    assert Rules.preset(preset, players=players).to_dict() == referee.options(
        preset, players=players
    )


def test_rules_are_frozen_values():
    assert len({Rules(), Rules.preset("Classic"), Rules.load({"players": 2})}) == 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        Rules().target = 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"players": 9}, "players must be a whole number from 2 to 8"),
        ({"players": True}, "players must be"),
        ({"target": float("nan")}, "target must be .* 1 to 10,000"),
        ({"target": 10**5000}, "target must be"),
        ({"boathouse": 1}, "boathouse must be true or false"),
        ({"pip_points": 5}, "pip_points must be one of face, five"),
        ({"players": 3, "hand_size": 17}, "at most 16, or decks=2"),
        ({"boat_house": True}, "did you mean 'boathouse'"),
        ({"preset": "famly"}, "did you mean 'family'"),
    ],
)
def test_bad_rules_say_what_is_allowed(options, message):
    with pytest.raises(InputError, match=message):
        Rules.load(options)


def test_the_largest_deal_leaves_one_card_in_the_stock():
    assert Rules(players=5, hand_size=10).hand_size == 10
    with pytest.raises(InputError):
        Rules(players=3, hand_size=17)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "rules.toml"
    path.write_bytes('# règles\r\n\r\nPreset = "Family"\r\nRummy-Call = true\r\n'.encode(encoding))
    assert Rules.load(path) == Rules.preset("family", rummy_call=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("target = 0", "target must be"),
        ("preset = family", "not valid TOML.*line 1"),
        ("target = 1\nTarget = 2", "given twice"),
        ("\n", "is empty"),
        ("#" * (2 << 20), "limit of 1 MB"),
    ],
    ids=["range", "syntax", "repeat", "empty", "size"],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "house.toml").write_text(text)
    with pytest.raises(InputError, match=f"house.toml: .*{message}"):
        Rules.load(tmp_path / "house.toml")


def test_shipped_rules_load_by_name():
    assert Rules.load("house", players=6).decks == 2
    for preset in ("classic", "family"):
        assert Rules.load(CONFIGS / f"rules/{preset}.toml") == Rules.preset(preset)
