"""Every config's errors are one line that names the key and the fix."""

from typing import Literal

import numpy as np
import pydantic
import pytest

from rummy_env import InputError
from rummy_env.settings import Settings


class Section(Settings):
    games: int = pydantic.Field(8, ge=1, le=5000)
    rate: float = pydantic.Field(0.1, ge=0, le=1)
    kind: Literal["soap", "adam"] = "soap"
    names: tuple[str, ...] = ()
    quiet: bool = False


class Config(Settings):
    title: str
    section: Section = Section()


def test_values_are_taken_as_people_and_numpy_give_them():
    given = {"Games": np.int64(4), "rate": 1, "KIND": " Adam", "names": [" expert "]}
    expected = Section(games=4, rate=1.0, kind="adam", names=("expert",))
    assert Config(title="a", section=given).section == expected


@pytest.mark.parametrize(
    ("section", "reason"),
    [
        ({"games": 0}, "section: games must be a whole number from 1 to 5,000, not 0"),
        ({"games": True}, "section: games must be a whole number"),
        ({"games": "8"}, "section: games must be a whole number"),
        ({"rate": float("nan")}, "section: rate must be a number from 0 to 1, not nan"),
        ({"kind": "sgd"}, "section: kind must be one of soap, adam"),
        ({"names": "expert"}, "section: names must be a list"),
        ({"names": [3]}, "section: each of names must be text"),
        ({"quiet": "yes"}, "section: quiet must be true or false"),
        ({"gams": 4}, "did you mean 'games'"),
        ({"games": 4, "GAMES": 5}, "given twice"),
        ("\n\x1b", "section must be a table"),
    ],
)
def test_a_bad_value_is_named_in_one_line(section, reason):
    with pytest.raises(InputError, match=reason) as caught:
        Config(title="a", section=section)
    assert str(caught.value).isprintable()


def test_a_missing_key_is_named():
    with pytest.raises(InputError, match="title is missing"):
        Config()


def test_a_changed_copy_is_checked_again():
    assert Section(games=4).changed(quiet=True) == Section(games=4, quiet=True)
    with pytest.raises(InputError, match="games"):
        Section().changed(games=0)
