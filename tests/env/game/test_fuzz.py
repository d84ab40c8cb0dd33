"""Whatever the readers are given, they succeed or raise their documented error."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from lockstep import check_round_trip
from playing import VARIED_RULES, played
from rummy_env import Game, IllegalMove, InputError, Move, Record, Rules, read_records
from rummy_env.game.cards import DECK
from rummy_env.game.notation import MOVES
from rummy_env.game.positions import POSITION_KEYS
from rummy_env.game.rules import OPTIONS

WORDS = [*DECK[::3], "draw", "take", "meld", "layoff", "set", "high", "discard", "10♠", "²", "0"]
TEXT = st.text(max_size=12) | st.lists(st.sampled_from(WORDS), max_size=5).map(" ".join)
PHASES = st.sampled_from(["draw", "play", "call", "over", "pile"])
ATOMS = st.none() | st.booleans() | st.integers() | st.integers(0, 3) | st.floats() | TEXT | PHASES
JSON = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner), max_leaves=6
)
RECORD = Record.of(played(Rules(hand_size=3, max_turns=3, max_deals=2), 0)).to_json()


def unless_refused(read, value, refusal=InputError):
    try:
        return read(value)
    except refusal:
        return None


@settings(max_examples=400)
@given(JSON | st.sampled_from(MOVES).map(str).map(str.swapcase))
def test_moves(value):
    if (move := unless_refused(Move, value, IllegalMove)) is not None:
        assert Move(str(move)) == move


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(["preset", *OPTIONS]), JSON, max_size=2))
def test_rules(options):
    if rules := unless_refused(Rules.load, options):
        assert Rules.load(rules.to_dict()) == rules and Game(rules, seed=0).legal_moves()


@settings(max_examples=500)
@given(
    st.sampled_from(VARIED_RULES),
    st.integers(0, 12),
    st.dictionaries(st.sampled_from(POSITION_KEYS), ATOMS | JSON, min_size=1, max_size=2),
)
def test_positions(rules, moves, changes):
    try:
        game = Game.from_position(played(rules, 0, moves).position() | changes, rules)
    except InputError as error:
        assert "\n" not in str(error)
        return
    check_round_trip(game)
    for _ in range(6):
        if not game.over:
            game.play(game.legal_moves()[0])


@settings(max_examples=400)
@given(st.data())
def test_records_with_one_value_changed(data):
    parent = stored = json.loads(RECORD)
    while True:
        key = data.draw(
            st.sampled_from(list(parent if isinstance(parent, dict) else range(len(parent))))
        )
        if not isinstance(parent[key], dict | list) or data.draw(st.booleans()):
            break
        parent = parent[key]
    parent[key] = data.draw(JSON)
    if record := unless_refused(Record.from_json, json.dumps(stored)):
        assert record.game().totals == stored["totals"]
        assert Record.from_json(record.to_json()) == record


@settings(max_examples=200)
@given(st.integers(0, len(RECORD)), st.integers(0, 9), st.binary(max_size=6))
def test_damaged_record_files(tmp_path_factory, place, length, junk):
    path = tmp_path_factory.getbasetemp() / "damaged.jsonl"
    path.write_bytes(RECORD[:place].encode() + junk + RECORD[place + length :].encode() + b"\n")
    try:
        assert len(list(read_records(path))) <= 1
    except InputError as error:
        assert "damaged.jsonl" in str(error)
