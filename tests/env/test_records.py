"""Writing, reading and showing records."""

import gymnasium
import numpy as np
import pytest
from PIL import Image

import rummy_env
from playing import VARIED_RULES, played, some_legal
from rummy_env import Game, InputError, Record, Rules, read_records, write_records
from rummy_env.inputs.files import write_atomically

SHORT = Rules(hand_size=4, target=40, max_turns=12, max_deals=3)


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "games.jsonl"
    write_records(path, [Record.of(played(SHORT, seed), ["ann", "bob"]) for seed in range(3)])
    return path


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_round_trip_from_a_seed_and_from_a_position(rules):
    game = played(rules, 1, moves=200)
    resumed = Game.from_position(played(rules, 2, moves=9).position(), rules, seed=5)
    while not resumed.deal_scores:
        resumed.play(resumed.legal_moves()[-1])
    for one in (game, resumed):
        assert Record.from_json(Record.of(one).to_json()).game().position() == one.position()


def test_every_environment_records(tmp_path):
    env = rummy_env.env(SHORT, record=tmp_path / "aec")
    env.reset(seed=4)
    for count, _ in enumerate(env.agent_iter()):
        mask = env.last()[0]["action_mask"]
        env.step(some_legal([mask], count)[0] if mask.any() else None)
    assert [r.game().position() for r in read_records(tmp_path / "aec")] == [env.game.position()]

    batch, endings = rummy_env.Batch(SHORT, 3, seed=0, record=tmp_path / "batch"), 0
    step = batch.reset()
    for count in range(300):
        step = batch.step(some_legal(step.action_mask, count))
        endings += (step.terminated | step.truncated).sum()
    assert [r.game().over for r in read_records(tmp_path / "batch")] == [True] * endings != []

    vector = gymnasium.make_vec(
        "rummy_env:Rummy500-v1", 2, rules=SHORT, seat=1, record=tmp_path / "vector"
    )
    vector.reset(seed=0, options={"position": {"hands": ["2C 9D", "3C 8D"]}})
    for count in range(100):
        vector.step(some_legal(vector.action_masks(), count))
    records = list(read_records(tmp_path / "vector"))
    assert all(r.game().over and r.agents == ("greedy", "learner") for r in records)
    assert sum(r.position is not None for r in records) == 2 < len(records)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"moves": ["', '"moves": ["pass", "', r"deal 1: move 1 \('pass'\): a turn starts"),
        ('"scores": [', '"scores": [1', "deal 1: the record has scores"),
        ('"totals": [', '"totals": [0, ', "the record has totals"),
        ('"version": 1', '"version": 2', "format version 2 .* upgrade"),
        ('"target": 40', '"target": NaN', "target must be"),
        ('"seed"', '"sead"', "did you mean 'seed'"),
        ('"winner"', "winner", "not valid JSON"),
    ],
)
def test_the_first_fault_is_named(file, old, new, message):
    lines = file.read_text().replace("[-", "[ -").splitlines()
    lines[1] = lines[1].replace(old, new.replace("[1", "[1, "), 1)
    file.write_text("\n".join(lines) + "\n")
    with pytest.raises(InputError, match=f"games.jsonl: line 2: .*{message}"):
        list(read_records(file))


@pytest.mark.parametrize("kept", [5, -40])
def test_a_cut_off_file_gives_its_whole_games_and_can_be_added_to(file, kept):
    records = list(read_records(file))
    env = rummy_env.env(record=file)
    file.write_bytes(cut := file.read_bytes()[:kept])
    whole = records[: cut.count(b"\n")]
    with pytest.warns(UserWarning, match="is cut off"):
        assert list(read_records(file)) == whole
    env._writer.write(records[0])
    write_records(file, records[1:])
    with pytest.warns(UserWarning, match="is cut off"):
        assert list(read_records(file)) == whole + records
    assert file.read_bytes().startswith(cut)


def test_a_full_disk_is_reported_and_leaves_the_file_whole(file):
    resource, before = pytest.importorskip("resource"), file.read_bytes()
    record, limits = next(read_records(file)), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 50, limits[1]))
    try:
        with pytest.raises(InputError, match=r"games\.jsonl: File too large: a game could not"):
            write_records(file, [record])
        with pytest.raises(OSError, match=r"games\.jsonl'"):
            write_atomically(file, before * 2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_bytes() == before and list(file.parent.iterdir()) == [file]


def test_bytes_that_are_no_text_are_refused_and_skipped_games_are_not_replayed(file):
    file.write_bytes(file.read_bytes().replace(b'"moves": ["', b'"moves": ["pass", "', 1))
    assert len(list(read_records(file, skip=1))) == 2
    file.write_bytes(file.read_bytes()[:-1].replace(b"ann", b"\xe9nn"))
    with pytest.raises(InputError, match="line 1 is not UTF-8"):
        list(read_records(file))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_people_save_them(file, encoding):
    records = list(read_records(file))
    file.write_bytes(file.read_text().strip().replace("\n", "\r\n\r\n").encode(encoding))
    assert list(read_records(file)) == records


def test_other_files_are_never_written_to(tmp_path):
    (tmp_path / "notes.txt").write_text("mine\n")
    with pytest.raises(InputError, match="something other than records"):
        rummy_env.env(record=tmp_path / "notes.txt")


def test_arrays_match_the_environment():
    record = Record.of(played(SHORT, 1))
    arrays, env = record.to_arrays(reward="dense"), rummy_env.env(SHORT, reward="dense")
    env.reset(seed=1)
    for row, action in enumerate(arrays["action"]):
        assert env.agent_selection == f"player_{arrays['seat'][row]}"
        assert all(np.array_equal(arrays[key][row], seen) for key, seen in env.last()[0].items())
        env.step(action)
        assert arrays["rewards"][row].tolist() == list(env.rewards.values())
    assert arrays["done"].nonzero()[0].tolist() == [len(record.moves) - 1]


def test_replay_command(rummy, refused, file):
    status, out, _ = rummy("replay", file)
    assert status == 0 and out.count("Game ") == 3 and "Scores: ann" in out and "##" not in out
    assert "## ## ## ##" in rummy("replay", file, "--game", 2, "--seat", 0)[1]
    assert rummy("replay", file, "--gif", "game.gif")[0] == 0
    assert Image.open("game.gif").n_frames == len(next(read_records(file)).moves) + 1
    assert "fewer than 4 games" in refused("replay", file, "--game", 4)
    assert "no deal 9" in refused("replay", file, "--deal", 9)
    assert "No such file" in refused("replay", "missing.jsonl")


def test_names_stay_text(rummy, tmp_path):
    write_records("odd.jsonl", [Record.of(played(SHORT, 0), ["\x1b[2J\nx", "[red]é"])])
    out = rummy("replay", "odd.jsonl")[1]
    assert "\x1b" not in out and r"\x1b[2J\nx" in out and "[red]é" in out
