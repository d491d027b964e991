"""Einsum, each block and each demo agree with PyTorch: outputs, loss, gradients and running statistics."""

import json
import re
import subprocess

import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file, save_file
from torch_networks import DEMOS, Module, with_sinusoids

BATCH = 3


def on_image(layer):
    return lambda m, x, _: layer(m / "a", x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def memory(m, data):
    return data["memory"] + m["memory_shift"]


BLOCKS = {
    "linear": lambda m, x, _: (m / "a").linear(x.flatten(1)),
    "mlp": lambda m, x, _: (m / "a").mlp(x, 2, F.silu),
    "layer_norm": lambda m, x, _: (m / "a").layer_norm(x),
    "rms_norm": lambda m, x, _: F.rms_norm(x, [12], m["a.weight"], 1e-6),
    "softmax": lambda m, x, _: x.softmax(-1) + x.log_softmax(-1),
    "pointwise": lambda m, x, _: torch.where(x > 0.1, F.gelu(x.tanh()), x.sigmoid() / (x * x + 1).sqrt()) - (-x).exp(),
    "broadcast": lambda m, x, _: x * m["a"][..., None] + m["b"][:, None, None] - m["c"],
    "shared": lambda m, x, _: F.linear(F.linear(x, m["w"]).tanh(), m["w"]),
    "summed_weights": lambda m, x, _: x * (m["a"] + m["b"]),
    "layout": lambda m, x, _: torch.cat([x[:, 1:3], x[:, -1:], x[:, ::2]], 1).reshape(-1, 5, 2, 3).permute(0, 3, 1, 2),
    "embedding": lambda m, x, d: x * F.embedding(d["ids"], m["a.weight"]) + F.one_hot(d["ids"], 6),
    "squared_error": lambda m, x, d: F.mse_loss(x, d["target"], reduction="none"),
    "absolute_error": lambda m, x, d: F.l1_loss(x, d["target"], reduction="none"),
    "huber": lambda m, x, d: F.huber_loss(x, d["target"], reduction="none", delta=0.7),
    "binary_cross_entropy": lambda m, x, d: F.binary_cross_entropy_with_logits(
        x * 60, d["target"].sigmoid(), reduction="none"
    ),
    "hinge": lambda m, x, d: F.margin_ranking_loss(x, 0 * x, d["target"].sign(), 1, reduction="none"),
    "positions": lambda m, x, _: with_sinusoids(x + m["a.weight"]),
    "self_attention": lambda m, x, _: (m / "a").attention(x, x, 2),
    "rotary_attention": lambda m, x, _: (m / "a").attention(x, x, 2, True, True),
    "cross_attention": lambda m, x, d: (m / "a").attention(x, memory(m, d), 2),
    "encoder_block": lambda m, x, _: (m / "a").transformer(x, 2, False),
    "decoder_block": lambda m, x, _: (m / "a").transformer(x, 2, True),
    "cross_decoder_block": lambda m, x, d: (m / "a").transformer(x, 2, True, memory(m, d)),
    "conv2d": on_image(Module.conv),
    "strided_conv2d": on_image(lambda m, x: m.conv(x, 2, 1, 2)),
    "depthwise_conv2d": on_image(lambda m, x: m.conv(x, 2)),
    "batch_norm": on_image(Module.batch_norm),
    "max_pool": on_image(lambda _, x: F.max_pool2d(x, 3, 2, 1)),
    "average_pool": on_image(lambda _, x: F.avg_pool2d(x, 2)),
    "global_average_pool": lambda m, x, _: x.mean((1, 2)),
    "separable_block": on_image(lambda m, x: m.separable(x, 2)),
    "residual_block": on_image(lambda m, x: m.residual(x, 1)),
    "strided_residual_block": on_image(lambda m, x: m.residual(x, 2)),
    "vgg_block": on_image(lambda m, x: F.max_pool2d(m.conv_norm("2", m.conv_norm("1", x).relu()).relu(), 2)),
}

# The spec, x's shape, a second operand's or else the reduction, and the same in PyTorch.
EINSUMS = [
    ("... | i, j ; j -> k => ... | i, k", "4, 5", "5 -> 6", "bij,kj->bik"),
    ("b | i, j ; j, k => b | k, i", "4, 5", "5, 6", "bij,jk->bki"),
    ("b | h, i, j ; h, k, j => b | i, h, k", "2, 4, 5", "2, 6, 5", "bhij,hkj->bihk"),
    ("..., t | ..v.. ; ..v.. -> o => ... | o, t", "3 | 2, 5", "... -> 4", "btuv,ouv->bot"),
    ("b | i ; j => b | i, j", "4", "5", "bi,j->bij"),
    ("b | i, j ; i, j => b |", "4, 5", "4, 5", "bij,ij->b"),
    ("b | i, j ; k, l => b | i, k", "4, 5", "3, 2", "bij,kl->bik"),
    ("b | i, i, j => b | j, i", "4, 4, 3", "sum", "biij->bji"),
    ("b | i, ..., j => b | j, ...", "4, 2, 3, 5", "max", lambda x: x.amax(1).permute(0, 3, 1, 2)),
    ("b | i, j => b | 0, j", "4, 5", "mean", lambda x: x.mean(1, keepdim=True)),
    ("b | 2, 3*j + 1 => b | j", "4, 9", "sum", lambda x: x[:, 2, 1::3]),
    (
        "b | 2*t + 3*k - 2, c ; k, c -> o => b | t, o",
        "11, 4",
        "3, ? -> 5",
        lambda x, w: F.conv1d(x.mT, w.mT, None, 2, 2, 3).mT,
    ),
    ("b | c, h + i, w + j ; c, i, j -> o => b | o, h, w", "3, 6, 5", "?, 3, 2 -> 4", F.conv2d),
    (
        "b | d + i, h + j, w + k ; i, j, k -> o => b | o, d, h, w",
        "4, 5, 4",
        "2, 3, 2 -> 3",
        lambda x, w: F.conv3d(x[:, None], w[:, None]),
    ),
    ("b | c, 2*t + 2*k => b | c, t where k = 3", "2, 12", "max", lambda x: F.max_pool1d(x, 3, 2, 0, 2)),
]


def sizes_of(shape):
    """Of a shape as `inspect` gives it, in the order of memory."""
    batch, _, rest = shape.rpartition("|")
    inputs, _, outputs = rest.rpartition("->")
    return [
        BATCH if size == "batch" else int(size) for size in re.findall(r"batch|\b\d+", f"{batch} {outputs} {inputs}")
    ]


def draw(vernier, graph):
    """Random weights and data for a graph file."""
    torch.manual_seed(0)
    found = vernier.json("inspect", graph)
    weights, data = {}, {}
    for step in found["config"]["steps"]:
        name, sizes = step["name"], sizes_of(found["shapes"][step["name"]])
        if step["op"] == "input":
            data[name] = torch.randint(step["classes"], sizes) if step["classes"] else torch.randn(sizes)
        elif step["op"] == "state":
            weights[name] = torch.rand(sizes) + 0.5
        elif step["op"] == "parameter":
            values = torch.randn(sizes or [1])
            weights[name] = values / values[0].numel() ** 0.5
    return weights, data


def in_pytorch(forward, weights, data, dtype):
    """`forward` gives the output and the loss."""
    weights = {name: each.to(dtype, copy=True).requires_grad_("running" not in name) for name, each in weights.items()}
    data = {name: each.to(dtype) if each.is_floating_point() else each for name, each in data.items()}
    output, _ = forward(Module(weights, training=False), data)
    _, loss = forward(Module(weights, training=True), data)
    loss.backward()
    gradients = {name: each.grad for name, each in weights.items() if each.requires_grad}
    return {"outputs": {"": output}, "loss": {"loss": loss}, "gradients": gradients, "after": weights}


def compare(probe, vernier, graph, forward, folder, *options):
    weights, data = draw(vernier, graph)
    save_file(weights, folder / "weights.safetensors")
    save_file(data, folder / "data.safetensors")
    command = [probe, "run", graph, folder, "batch", BATCH, "optimizer", "sgd", *options]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr

    exact, single = (in_pytorch(forward, weights, data, dtype) for dtype in (torch.float64, torch.float32))
    for part, tensors in exact.items():
        found = load_file(folder / f"{part}.safetensors")
        found = {"": found.popitem()[1]} if part == "outputs" else found
        assert found.keys() == tensors.keys()
        # An error is allowed that is a few times PyTorch's own in fp32, or than the rounding of the largest term.
        largest = max(
            each.abs().max().item() for each in [*tensors.values(), *[exact["outputs"][""]] * (part == "loss")]
        )
        for name, expected in tensors.items():
            assert found[name].shape == expected.shape
            ours, theirs = ((each[name] - expected).abs().max().item() for each in (found, single[part]))
            assert ours <= 8 * max(theirs, largest * 2**-23), f"{part} {name}"


def weighted(block):
    def forward(m, data):
        y = block(m, data["x"] + m["x_shift"], data)
        return y, (y * data["weighting"]).mean()

    return forward


@pytest.mark.parametrize("name", BLOCKS)
def test_a_block_agrees(probe, vernier, graphs, tmp_path, name):
    compare(probe, vernier, graphs / f"{name}.json", weighted(BLOCKS[name]), tmp_path, "check_memory", "true")


def test_every_graph_of_the_probe_is_compared(graphs):
    assert {path.stem for path in graphs.iterdir()} == BLOCKS.keys() | DEMOS.keys()


@pytest.mark.parametrize(("spec", "shape", "second", "peer"), EINSUMS, ids=[case[0] for case in EINSUMS])
def test_an_einsum_agrees(probe, vernier, tmp_path, spec, shape, second, peer):
    def step(name, op, *operands, **attributes):
        return {"name": name, "op": op, "operands": operands} | attributes

    def weight(name, shape):
        return step(name, "parameter", shape=shape, init="normal", scale=1)

    has_second = ";" in spec
    steps = [step("x", "input", shape=shape, classes=0), weight("x_shift", shape), step("a", "add", "x", "x_shift")]
    steps += [weight("w", second)] * has_second
    steps += [step("y", "einsum", "a", *["w"] * has_second, spec=spec, reduce="sum" if has_second else second)]
    steps += [step("weighting", "input", shape="... | ...", classes=0), step("like_y", "like", "weighting", "y")]
    steps += [step("terms", "multiply", "y", "like_y")]
    graph = {"format": "vernier-graph", "version": 1, "steps": steps, "outputs": {"y": "y"}, "loss": "terms"}
    (tmp_path / "graph.json").write_text(json.dumps(graph))

    def block(m, x, _):
        operands = [x, m["w"]] if has_second else [x]
        return peer(*operands) if callable(peer) else torch.einsum(peer, *operands)

    compare(probe, vernier, tmp_path / "graph.json", weighted(block), tmp_path)


def classifying(name):
    logits_of, labels = DEMOS[name]

    def forward(m, data):
        logits = logits_of(m, data)
        return logits, F.cross_entropy(logits.flatten(0, -2), data[labels].flatten())

    return forward


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_agrees(probe, vernier, graphs, tmp_path, name):
    if name in ("resnet", "mobilenet") and "emulator" in str(vernier.json("devices")):
        pytest.skip("too slow on the emulated GPU, which runs each of its blocks")
    compare(probe, vernier, graphs / f"{name}.json", classifying(name), tmp_path)


@pytest.mark.parametrize("options", [("batch", 2, "accumulate", 2), ("batch", 5), ("device", "reference")], ids=str)
@pytest.mark.parametrize("name", ["lenet", "seq2seq", "huber", "summed_weights"])
def test_passes_and_a_batch_that_is_not_full_change_nothing(probe, vernier, graphs, tmp_path, name, options):
    forward = classifying(name) if name in DEMOS else weighted(BLOCKS[name])
    compare(probe, vernier, graphs / f"{name}.json", forward, tmp_path, *options)
