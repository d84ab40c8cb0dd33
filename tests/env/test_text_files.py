"""Settings files are read as they were meant, or refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rummy_env import InputError, Rules
from rummy_env.inputs.files import read_toml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_quoted_text_is_never_rewritten(tmp_path, encoding):
    text = "out\xa0=\xa0\"runs/é\xa0b\" # it's\r\nname\xa0= 'x\xa0y'\r"
    (tmp_path / "a.toml").write_bytes(text.encode(encoding))
    assert read_toml(tmp_path / "a.toml") == {"out": "runs/é\xa0b", "name": "x\xa0y"}


@pytest.mark.parametrize("stray", [b"\xe9", b"\x92", b"\xff", b"\x81"])
@pytest.mark.parametrize("padding", [0, 40])
def test_a_stray_byte_never_garbles_a_value(tmp_path, stray, padding):
    text = 'start_from = "runs/é"\n' + "minutes = 3  # of training\n".replace("m", "#m") * padding
    (tmp_path / "a.toml").write_bytes(b"\n\n# caf" + stray + b"\n" + text.encode())
    with pytest.raises(InputError, match="line 3 is not UTF-8 text: save it as UTF-8"):
        read_toml(tmp_path / "a.toml")


@pytest.mark.parametrize("comment", ["# →", "# é", "#\u200b", "# 🂡"])
def test_a_short_file_with_one_unusual_sign(tmp_path, comment):
    (tmp_path / "a.toml").write_bytes(comment.encode())
    assert read_toml(tmp_path / "a.toml") == {}


def test_any_path_like_names_a_file(tmp_path):
    class Place:
        def __fspath__(self):
            return str(tmp_path / "a.toml")

    (tmp_path / "a.toml").write_text("target = 50")
    assert Rules.load(Place()).target == 50


@given(st.text(st.characters(categories=["L", "N", "P", "S"], exclude_characters="'"), max_size=30))
def test_utf_8_is_always_read_as_such(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    path.write_bytes(f"name = '{text}'".encode())
    assert read_toml(path) == {"name": text}
