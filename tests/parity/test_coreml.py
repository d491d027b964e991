"""coremltools loads and type-checks each export, and PyTorch then runs the program that it has loaded."""

import itertools
import json

import coremltools
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from coremltools.converters.mil.frontend.milproto.load import load
from safetensors.torch import load_file
from support.peers import MODELS, load_model
from test_blocks import BLOCKS, draw
from torch_networks import DEMOS, Module

TOKENS = 19
DTYPES = {"fp16": torch.float16, "fp32": torch.float32, "bool": torch.bool}
# The interpreter below knows these operands with no other value.
FIXED = {
    "batch_dims": 0,
    "ceil_mode": False,
    "exclude_padding_from_average": False,
    "groups": 1,
    "interleave": False,
    "pad_type": "custom",
}
REFUSED_BLOCKS = {"depthwise_conv2d": "a.einsum_1", "layout": "slice_1", "separable_block": "a.conv1.einsum_1"}


def padded(x, pad, value=0):
    return F.pad(x, [*pad[2:], *pad[:2]], value=value)


# By Core ML's names, for the ops and for their operands.
OPS = {
    "abs": lambda x: x.abs(),
    "add": lambda x, y: x + y,
    "avg_pool": lambda x, kernel_sizes, strides, pad: F.avg_pool2d(padded(x, pad), kernel_sizes, strides),
    "cast": lambda x, dtype: torch.as_tensor(x).to(DTYPES[dtype]),
    "concat": lambda values, axis: torch.cat(values, axis),
    "conv": lambda x, weight, strides, pad, dilations: F.conv2d(padded(x, pad), weight, None, strides, 0, dilations),
    "equal": lambda x, y: x == y,
    "exp": lambda x: x.exp(),
    "fill": lambda shape, value: value.expand(shape),
    "gather": lambda x, indices, axis: x[(slice(None),) * axis + (torch.as_tensor(indices).long(),)],
    "gelu": lambda x, mode: F.gelu(x, approximate={"EXACT": "none", "TANH_APPROXIMATION": "tanh"}[mode]),
    "greater": lambda x, y: x > y,
    "identity": lambda x: x,
    "layer_norm": lambda x, axes, epsilon: F.layer_norm(x, x.shape[axes[0] :], eps=epsilon.item()),
    "log": lambda x, epsilon: (x + epsilon).log(),
    "matmul": lambda x, y, transpose_x, transpose_y: (x.mT if transpose_x else x) @ (y.mT if transpose_y else y),
    "max_pool": lambda x, kernel_sizes, strides, pad: F.max_pool2d(padded(x, pad, -torch.inf), kernel_sizes, strides),
    "maximum": lambda x, y: torch.maximum(x, y),
    "mul": lambda x, y: x * y,
    "real_div": lambda x, y: x / y,
    "reduce_max": lambda x, axes, keep_dims: x.amax(axes, keep_dims),
    "reduce_mean": lambda x, axes, keep_dims: x.mean(axes, keep_dims),
    "reduce_sum": lambda x, axes, keep_dims: x.sum(axes, keep_dims),
    "relu": lambda x: x.relu(),
    "reshape": lambda x, shape: torch.as_tensor(x).reshape(shape),
    "select": lambda cond, a, b: torch.where(cond, a, b),
    "sigmoid": lambda x: x.sigmoid(),
    "silu": lambda x: F.silu(x),
    "slice_by_size": lambda x, begin, size: x[tuple(slice(at, at + n) for at, n in zip(begin, size, strict=True))],
    "softmax": lambda x, axis: x.softmax(axis),
    "sqrt": lambda x: x.sqrt(),
    "sub": lambda x, y: x - y,
    "tanh": lambda x: x.tanh(),
    "transpose": lambda x, perm: x.permute(perm),
}


def run(package, **inputs):
    """Each value is stored in the program's own type. Every shape must be the one declared and the one inferred."""
    model = coremltools.models.MLModel(str(package), skip_model_load=True)
    spec = model.get_spec()
    function = load(spec, spec.specificationVersion, model.weights_dir).functions["main"]
    assert {each.name: list(each.type.multiArrayType.shape) for each in spec.description.input} == {
        name: list(value.shape) for name, value in inputs.items()
    }
    operations = spec.mlProgram.functions["main"].block_specializations["CoreML6"].operations
    declared = {op.outputs[0].name: op.outputs[0].type.tensorType for op in operations}
    values = dict(inputs)

    def value_of(var):
        if isinstance(var, list | tuple):
            return [values[each.name] for each in var]
        return values[var.name]

    for op in function.operations:
        [result] = op.outputs
        if op.op_type == "const":
            constant = np.asarray(result.val)
            values[result.name] = torch.tensor(constant) if constant.dtype.kind == "f" else constant.tolist()
            continue
        operands = {name: value_of(var) for name, var in op.inputs.items() if var is not None}
        for name in FIXED.keys() & operands.keys():
            assert operands.pop(name) == FIXED[name]
        value = values[result.name] = OPS[op.op_type](**operands)
        stated = declared[result.name]
        assert list(value.shape) == list(result.shape) == [each.constant.size for each in stated.dimensions]
        assert value.dtype == {1: torch.bool, 10: torch.float16, 11: torch.float32}.get(stated.dataType, value.dtype)
    return {each.name: values[each.name] for each in spec.description.output}


def error(found, expected):
    return ((found - expected).norm() / expected.norm()).item()


def peer(folder, dtype=torch.float32):
    model = load_model(folder, dtype)
    ids = torch.randint(model.config.vocab_size, (1, TOKENS), generator=torch.Generator().manual_seed(0))
    with torch.no_grad():
        return ids, model(ids, output_hidden_states=True)


def write_graph(folder, *steps):
    """Its last step is its output, y."""
    graph = {"format": "vernier-graph", "version": 1, "steps": steps, "outputs": {"y": steps[-1]["name"]}}
    (folder / "graph.json").write_text(json.dumps(graph))
    return folder / "graph.json"


@pytest.fixture
def export(vernier, tmp_path):
    paths = (tmp_path / f"{number}.mlpackage" for number in itertools.count())
    return lambda model, *flags: vernier.json("export", model, "--format", "coreml", "--to", next(paths), *flags)[
        "path"
    ]


@pytest.mark.parametrize("folder", MODELS, ids=lambda folder: folder.name)
def test_the_logits_agree(export, folder):
    ids, expected = peer(folder)
    assert error(run(export(folder, "--seq", TOKENS), ids=ids)["logits"], expected.logits) < 1e-4


@pytest.mark.parametrize("name", ["gpt2", "gemma3"])
def test_fp16_is_about_as_near_as_transformers_own(export, fixtures, name):
    folder = fixtures / "models" / name
    (ids, exact), (_, half) = peer(folder), peer(folder, torch.float16)
    found = run(export(folder, "--seq", TOKENS, "--dtype", "fp16"), ids=ids)["logits"]
    # transformers rounds a norm once, where the program's six steps each do, and such errors add in squares.
    assert error(found, exact.logits) < 6**0.5 * error(half.logits.float(), exact.logits)


def test_one_layer_maps_its_hidden_states_and_its_norms_survive_large_ones(export, fixtures):
    folder = fixtures / "models/qwen2-window"
    states = peer(folder)[1].hidden_states
    packages = [export(folder, "--seq", TOKENS, "--layer", 0, "--dtype", dtype) for dtype in ("fp32", "fp16")]
    assert error(run(packages[0], hidden_states=states[0])["output"], states[1]) < 1e-4
    large = 1000 * states[0].sign()
    exact, half = (run(package, hidden_states=large)["output"] - large for package in packages)
    # fp16's numbers lie 0.5 apart there, and two branches are added. A norm that overflowed would add nothing.
    assert (half - exact).abs().max() <= 0.5 + 0.01 * exact.abs().max() < exact.abs().max()


def test_a_layer_names_what_it_takes_from_earlier_ones(export, fixtures):
    folder = fixtures / "models/gemma4-shared-kv"
    model, seen = load_model(folder), {}

    def keep(_layer, arguments, keywords, output):
        keys, values = (each.transpose(1, 2) for each in keywords["shared_kv_states"]["full_attention"])
        seen.update(hidden_states=arguments[0], per_layer_input=arguments[1], output=output)
        seen.update(shared_keys=keys, shared_values=values)

    model.model.layers[4].register_forward_hook(keep, with_kwargs=True)
    with torch.no_grad():
        model(torch.arange(TOKENS)[None])
    expected = seen.pop("output")
    assert error(run(export(folder, "--seq", TOKENS, "--layer", 4), **seen)["output"], expected) < 1e-4


def test_an_adapter_is_merged(export, vernier, fixtures, tmp_path):
    folder = fixtures / "models/gpt2"
    vernier.json("train", folder, "--data", folder / "rows.jsonl", "--lora", 2, "--lr", 0.05, "--out", tmp_path / "run")
    vernier.json("export", tmp_path / "run", "--to", tmp_path / "merged")
    ids, expected = peer(tmp_path / "merged")
    assert error(run(export(tmp_path / "run", "--seq", TOKENS), ids=ids)["logits"], expected.logits) < 1e-4
    assert error(peer(folder)[1].logits, expected.logits) > 1e-2


@pytest.mark.parametrize("name", ["moons", "seq2seq", "lenet", "resnet"])
def test_a_network_agrees(export, vernier, graphs, tmp_path, name):
    torch.manual_seed(0)
    data = {"point": torch.randn(1, 2)} if name == "moons" else {"image": 255 * torch.rand(1, 28, 28, 1)}
    data = {key: torch.randint(10, (1, 12)) for key in ("source", "written")} if name == "seq2seq" else data
    vernier.json("export", graphs / f"{name}.json", "--to", tmp_path / "model")
    expected = DEMOS[name][0](Module(load_file(tmp_path / "model/model.safetensors"), training=False), data)
    assert error(run(export(tmp_path / "model"), **data)["logits"], expected) < 1e-4


@pytest.mark.parametrize("name", sorted(BLOCKS.keys() - REFUSED_BLOCKS.keys()))
def test_a_block_gives_what_the_engine_does(export, vernier, graphs, tmp_path, name):
    data = {key: batch[:1] for key, batch in draw(vernier, graphs / f"{name}.json")[1].items()}
    for key, value in data.items():
        np.save(tmp_path / f"{key}.npy", value.numpy())
    weighting = data.pop("weighting")
    terms = run(export(graphs / f"{name}.json"), **data)["y"] * weighting
    loss = vernier.json("eval", graphs / f"{name}.json", "--data", tmp_path)["loss"]
    assert terms.mean().item() == pytest.approx(loss, abs=1e-4 * terms.abs().mean().item())


def test_fp16_tells_large_classes_apart(export, tmp_path):
    graph = write_graph(
        tmp_path,
        {"name": "ids", "op": "input", "shape": "3", "classes": 3000},
        {"name": "hot", "op": "one_hot", "operands": ["ids"]},
    )
    ids = torch.tensor([[7, 2049, 2999]])
    assert torch.equal(run(export(graph, "--dtype", "fp16"), ids=ids)["y"], F.one_hot(ids, 3000).float())


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"op": "einsum", "operands": ["x"], "spec": "b | i => b | 0", "reduce": "sum"}, 2**13),
        ({"op": "divide", "operands": ["x", "large"]}, 2**-21),
    ],
    ids=["sum", "constant"],
)
def test_fp16_needs_room_only_for_the_result(export, tmp_path, step, expected):
    graph = write_graph(
        tmp_path,
        {"name": "x", "op": "input", "shape": str(2**17), "classes": 0},
        {"name": "large", "op": "constant", "value": 2**17},
        {"name": "result"} | step,
    )
    assert (run(export(graph, "--dtype", "fp16"), x=torch.full([1, 2**17], 2**-4))["y"] == expected).all()


def test_an_input_is_not_named_by_a_keyword(export, tmp_path):
    graph = write_graph(tmp_path, {"name": "state", "op": "input", "shape": "3", "classes": 0})
    assert run(export(graph), state_=torch.ones(1, 3))["y"].tolist() == [[1, 1, 1]]


def test_an_input_of_six_axes_is_refused(vernier, tmp_path):
    graph = write_graph(
        tmp_path,
        {"name": "x", "op": "input", "shape": "2, 2, 2, 2, 2", "classes": 0},
        {"name": "flat", "op": "reshape", "operands": ["x"], "shape": "32"},
    )
    message = vernier.error(3, "export", graph, "--format", "coreml", "--to", tmp_path / "a.mlpackage")
    assert "x is a tensor of shape [1, 2, 2, 2, 2, 2], and Core ML's have at most 5 axes" in message


def test_what_cannot_be_lowered_is_refused_by_name(vernier, graphs, fixtures, tmp_path):
    to = ["--format", "coreml", "--to", tmp_path / "a.mlpackage"]
    for name, step in (REFUSED_BLOCKS | {"mobilenet": "blocks.0.conv1.einsum_1"}).items():
        assert f"{step} (einsum) cannot be lowered" in vernier.error(3, "export", graphs / f"{name}.json", *to)
    gpt2 = ["export", fixtures / "models/gpt2"]
    assert "no bf16" in vernier.error(2, *gpt2, *to, "--dtype", "bf16")
    assert "--layer is 9" in vernier.error(2, *gpt2, *to, "--layer", 9)
    assert ".mlpackage" in vernier.error(2, *gpt2, *to[:3], tmp_path / "a")
    assert "add --format coreml" in vernier.error(2, *gpt2, *to[2:])
    assert "only with --format coreml" in vernier.error(2, *gpt2, "--to", tmp_path / "a", "--seq", 8)
    assert not list(tmp_path.iterdir())
