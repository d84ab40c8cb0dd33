"""A data set gives what replaying each record gives, shuffled."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from paths import DATA
from playing import VARIED_RULES, walk
from rummy_env import Dataset, Game, InputError, Record, Rules, read_records, write_records
from rummy_env.datasets import batches

SHORT = Rules(target=60, max_turns=12, max_deals=3)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def recorded(rules=SHORT, seeds=range(12), moves=150):
    for seed in seeds:
        *_, game = walk(rules, seed, moves)
        names = [f"seat {seat}" for seat in range(rules.players)]
        write_records("games.jsonl", [Record.of(game, names)])
    return "games.jsonl"


def one_by_one(path, gamma=1.0, **settings):
    columns = []
    for game, record in enumerate(read_records(path)):
        rows, to_come, returns = record.to_arrays(**settings), 0, []
        for step, seat in reversed(list(enumerate(rows["seat"]))):
            to_come = rows["rewards"][step] + (0 if rows["done"][step] else to_come)
            returns.append(to_come[seat])
            to_come[seat] *= gamma if rows["action_mask"][step].sum() > 1 else 1
        columns.append(rows | {"return": returns[::-1], "game": [game] * len(returns)})
    return joined(columns)


def joined(parts):
    parts = list(parts)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def as_multiset(rows):
    columns = rows["game"], rows["action"], rows["observation"], rows["return"]
    return sorted(
        b"".join(np.asarray(cell).tobytes() for cell in row) for row in zip(*columns, strict=True)
    )


def assert_same(dataset, expected, kept=slice(None)):
    for name, column in dataset.take(range(len(dataset))).items():
        assert np.allclose(column, expected[name][kept], atol=1e-6), name


@pytest.mark.parametrize("rules", VARIED_RULES, ids=str)
def test_rows_are_those_of_each_record(rules):
    settings = {"episode": "deal", "reward": "dense", "observation": "history", "gamma": 0.9}
    path = recorded(rules, range(3), moves=300)
    assert_same(Dataset(path, **settings), one_by_one(path, **settings))


def test_positions_other_rules_and_moves_typed_by_hand_share_a_file():
    game = Game.from_position({"hands": ["7C 7D 7H 2S", 5], "phase": "play"}, SHORT, seed=1)
    for move in ("meld 7C 7D 7H", "discard 2S"):
        game.play(move)
    write_records(recorded(), [Record.of(game), Record.of(Game(SHORT, seed=2))])
    path = Path(recorded(SHORT.changed(target=30), range(20, 23)))
    path.write_bytes(
        path.read_text()
        .replace('"draw"', '"Draw"', 1)
        .replace("\n", "\r\n\r\n")
        .encode("utf-8-sig")
    )
    expected = one_by_one(path)
    assert_same(Dataset(path), expected)
    assert np.any(expected["return"])


def test_old_records_open():
    assert_same(Dataset(DATA / "record-v1.jsonl"), one_by_one(DATA / "record-v1.jsonl"))


def test_forced_moves_and_other_agents_can_be_left_out():
    expected = one_by_one(path := recorded(SHORT.changed(free_top_card=False)))
    has_choice = expected["action_mask"].sum(axis=1) > 1
    assert not has_choice.all()
    dataset = Dataset(path, agents="seat 1", skip_forced=True)
    assert_same(dataset, expected, has_choice & (expected["seat"] == 1))


def test_batches_give_every_row_once_from_the_whole_file(monkeypatch):
    monkeypatch.setattr(batches, "_CHUNK", 200)
    dataset = pickle.loads(pickle.dumps(Dataset(recorded())))
    shuffled = dataset.batches(64, seed=0)
    first, *others, _ = parts = list(shuffled)
    assert len(parts) == len(shuffled) and all(len(part["game"]) == 64 for part in others)
    assert as_multiset(joined(parts)) == as_multiset(dataset.take(range(len(dataset))))
    assert len(set(first["game"])) >= 9
    assert next(shuffled)["action"].tolist() == first["action"].tolist()
    assert next(dataset.batches(64, seed=1))["action"].tolist() != first["action"].tolist()


def test_a_split_keeps_games_with_the_same_cards_together():
    dataset = Dataset(recorded(seeds=[*range(8), *range(8)], moves=20))
    rest, held_out = dataset.split(0.25)
    assert len(held_out.games) == 4 and len(rest) + len(held_out) == len(dataset)
    assert not set(rest.games % 8) & set(held_out.games % 8)
    assert set(joined(held_out.batches(7))["game"]) == set(held_out.games)


@pytest.mark.filterwarnings("ignore:.*(fork|DataLoader will create)")
def test_torch_s_workers_share_the_rows(monkeypatch):
    data = pytest.importorskip("torch.utils.data")
    monkeypatch.setattr(batches, "_CHUNK", 200)
    dataset = Dataset(recorded())
    everything = as_multiset(dataset.take(range(len(dataset))))
    by_batch = data.DataLoader(dataset.batches(50), batch_size=None, num_workers=2)
    by_row = data.DataLoader(dataset, batch_size=500, shuffle=True, num_workers=2)
    assert as_multiset(joined(by_batch)) == everything == as_multiset(joined(by_row))


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda game: game["deals"][0]["moves"].insert(1, "draw"), "line 2: deal 1: move 2"),
        (lambda game: game["deals"][0]["moves"].insert(0, "fly"), "line 2: deal 1: move 1"),
        (lambda game: game.update(totals=[1, 999]), "line 2: the record has totals"),
        (lambda game: game.update(deals=7), "line 2: deals must be a list"),
        (lambda game: game.update(seed=-1), "line 2: seed"),
    ],
)
def test_a_fault_is_named_with_its_line(damage, reason):
    games = list(map(json.loads, Path(recorded(seeds=range(3))).read_text().splitlines()))
    damage(games[1])
    Path("games.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    with pytest.raises(InputError, match=reason):
        Dataset("games.jsonl")


def test_refusals():
    with pytest.raises(InputError, match="seat 1"):
        Dataset(recorded(seeds=[0]), agents=["seat 2"])
    with pytest.raises(InputError, match="separate files"):
        Dataset(recorded(Rules(players=3), [0]))
    Path("empty.jsonl").touch()
    with pytest.raises(InputError, match="no game"):
        Dataset("empty.jsonl")
