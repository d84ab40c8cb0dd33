"""Agent files: any ONNX model can enter, and what cannot work is refused."""

import copy
import json
import warnings

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import rummy_agents
from rummy_agents.arena import match
from rummy_agents.networks import ModelCard, Payoff, UnfamiliarRulesWarning, labelling
from rummy_env import NUM_ACTIONS, Game, InputError, Rules, Views, observation_layout

WIDTH = len(Game(seed=0).view(0).observation())


def save_model(path, width=WIDTH, outputs=NUM_ACTIONS, batch="batch"):
    """A linear model that prefers later actions."""
    graph = helper.make_graph(
        [helper.make_node("Gemm", ["x", "w", "b"], ["y"])],
        "linear",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, [batch, width])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, [batch, outputs])],
        [
            numpy_helper.from_array(np.zeros((width, outputs), np.float32), "w"),
            numpy_helper.from_array(np.arange(outputs, dtype=np.float32), "b"),
        ],
    )
    onnx.save(
        helper.make_model(graph, opset_imports=[helper.make_opsetid("", 18)], ir_version=9), path
    )
    return path


@pytest.fixture
def file(tmp_path):
    rummy_agents.write_agent_file(save_model(tmp_path / "plain.onnx"), tmp_path / "agent.onnx")
    return tmp_path / "agent.onnx"


def test_any_model_plays_once_labelled(file):
    view = Game(seed=0).view(0)
    assert copy.deepcopy(rummy_agents.load(file)).choose(view) == view.legal_moves()[-1]
    with pytest.raises(InputError, match=r"plain\.onnx: .*write_agent_file"):
        rummy_agents.load(file.with_name("plain.onnx"))


def test_agents_of_one_file_keep_their_own_settings(file):
    views = Views.of([Game(seed=0).view(0)] * 50)
    plain, sampling = rummy_agents.load(file), rummy_agents.load(f"{file}:temperature=1")
    assert plain.act(views).all() and not sampling.act(views).all()
    for agent in (plain, sampling):
        with pytest.warns(UnfamiliarRulesWarning):
            agent.check_rules(Rules.load("family"))


def test_a_temperature_samples_from_the_softmax(file):
    view = Game(seed=0).view(0)
    assert view.legal_moves() == [0, 1]
    takes = rummy_agents.load(f"{file}:temperature=1").act(Views.of([view] * 4000)).mean()
    assert takes == pytest.approx(np.e / (1 + np.e), abs=0.02)


@pytest.mark.parametrize("shape", [{"width": 10}, {"outputs": 5}, {"batch": 1}], ids=str)
def test_a_model_of_the_wrong_shape_is_refused(tmp_path, shape):
    with pytest.raises(InputError, match=rf"takes \[batch, {WIDTH}\]"):
        rummy_agents.write_agent_file(save_model(tmp_path / "m.onnx", **shape), tmp_path / "a.onnx")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "format version 4"),
        ({"encoding": 0}, "encoding version 0"),
        ({"rules": "/etc/passwd"}, "rules must be a list"),
        ({"observation": 3}, "observation must be"),
        ({"payoff": {"rewards": "win"}}, "did you mean 'reward'"),
    ],
)
def test_other_versions_are_refused(file, change, message):
    model = onnx.load(file)
    model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | change)
    onnx.save(model, file)
    with pytest.raises(InputError, match=f"agent.onnx: .*{message}"):
        rummy_agents.load(file)


def test_a_card_is_stored_whole():
    card = ModelCard((Rules(), Rules(players=3)), "history", True, {"width": 8}, Payoff("match"))
    assert ModelCard.from_json(card.to_json()) == card


@pytest.mark.parametrize("kept", [0, 1000])
def test_a_corrupt_file_is_refused(file, kept, refused):
    file.write_bytes(file.read_bytes()[:kept])
    assert "not a whole ONNX model" in refused("match", file, "random")


def test_a_model_cannot_read_other_files(file, monkeypatch):
    monkeypatch.chdir(file.parent)
    onnx.save(onnx.load(file), file, save_as_external_data=True, location="weights.bin")
    with pytest.raises(InputError, match="in one file"):
        rummy_agents.load(file)


@pytest.fixture
def in_two_files(tmp_path):
    """A model whose weights lie beside it, as torch's export leaves them by default."""
    (tmp_path / "export").mkdir()
    path = save_model(tmp_path / "export/m.onnx")
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="m.onnx.data")
    return path


def test_weights_beside_a_model_go_into_the_agent_file(in_two_files, tmp_path):
    rummy_agents.write_agent_file(in_two_files, tmp_path / "agent.onnx")
    in_two_files.with_name("m.onnx.data").unlink()
    view = Game(seed=0).view(0)
    assert rummy_agents.load(tmp_path / "agent.onnx").choose(view) == view.legal_moves()[-1]


@pytest.mark.parametrize("location", ["m.onnx.data", "../moved", "{folder}/moved", "link"])
def test_weights_from_anywhere_else_are_refused(in_two_files, tmp_path, location):
    moved = in_two_files.with_name("m.onnx.data").rename(tmp_path / "moved")
    if location == "link":
        in_two_files.with_name("link").symlink_to(moved)
    model = onnx.load(in_two_files, load_external_data=False)
    for tensor in model.graph.initializer:
        tensor.external_data[0].value = location.format(folder=tmp_path)
    in_two_files.write_bytes(model.SerializeToString())
    with pytest.raises(InputError, match="must be a file in the model's own folder"):
        rummy_agents.write_agent_file(in_two_files, tmp_path / "agent.onnx")


def test_weights_that_are_too_large_or_cut_short_are_refused(in_two_files, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(InputError, match="over the limit"):
        patch.setattr(labelling, "MAX_MODEL_BYTES", 1 << 20)
        rummy_agents.write_agent_file(in_two_files, tmp_path / "agent.onnx")
    in_two_files.with_name("m.onnx.data").write_bytes(b"short")
    with pytest.raises(InputError, match="does not hold all its weights"):
        rummy_agents.write_agent_file(in_two_files, tmp_path / "agent.onnx")


def test_other_rules_warn_and_other_tables_are_refused(file):
    agent = rummy_agents.load(file)
    with pytest.warns(UnfamiliarRulesWarning):
        agent.choose(Game("family", 0).view(0))
    with pytest.raises(InputError, match="made for 2 players"):
        agent.choose(Game(Rules(players=3), 0).view(0))


def changed_output(file, *nodes):
    """The agent file, with `nodes` turning its scores `z` and its input `x` into `y`."""
    model = onnx.load(file)
    model.graph.node[0].output[0] = "z"
    for kind, inputs, output, attributes in nodes:
        model.graph.node.append(helper.make_node(kind, inputs, [output], **attributes))
    onnx.save(model, file)
    return str(file)


def constant(name, values):
    return "Constant", [], name, {"value": numpy_helper.from_array(np.array(values))}


@pytest.mark.parametrize("operation", ["Log", "Reciprocal"])
def test_scores_that_stop_being_finite_forfeit(file, operation):
    """The stock falls from 25 to 20, and then its logarithm or reciprocal has no finite value."""
    place = observation_layout(2)["stock_size"].start
    nodes = [constant("at", [place]), ("Gather", ["x", "at"], "stock", {"axis": 1})]
    nodes += [constant("low", np.float32(20)), ("Sub", ["stock", "low"], "left", {})]
    nodes += [(operation, ["left"], "extra", {}), ("Add", ["z", "extra"], "y", {})]
    with warnings.catch_warnings(action="ignore"):
        result = match([changed_output(file, *nodes), "greedy"], matches=4)
    assert result.agents[0].forfeits and "NaN or infinite" in result.forfeits[0].reason


def test_too_few_rows_are_never_read_past(file):
    nodes = [constant("from", [0]), constant("to", [3]), ("Slice", ["z", "from", "to"], "y", {})]
    agent = rummy_agents.load(changed_output(file, *nodes))
    for method in (agent.act, agent.assess):
        with pytest.raises(InputError, match=r"shape \(3, 416\), not \(5, 416\)"):
            method(Views.of([Game(seed=0).view(0)] * 5))
