"""Narrow types and loss scaling mean what they mean in PyTorch."""

import itertools
import json
import math

import pytest
import torch
from safetensors.torch import load_file, save_file
from support.json_lines import read_events, read_jsonl
from support.peers import load_model

TORCH_TYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "e4m3": torch.float8_e4m3fn, "e5m2": torch.float8_e5m2}


def policy(**members):
    return json.dumps({"version": 1, **members})


def train(vernier, model, run, *flags, data=None):
    vernier.json("train", model, "--data", data or model / "rows.jsonl", "--out", run, *flags)
    return read_events(run)


def rounded(tensor, name):
    dtype = TORCH_TYPES[name]
    scale = 1
    if dtype.itemsize == 1:
        # The least power of two under which the largest value rounds to no more than the type's largest.
        limit = {"e4m3": 464, "e5m2": 61439.99}[name]
        scale = 2.0 ** math.ceil(math.log2(tensor.abs().max().item() / limit))
    return (tensor / scale).to(dtype).to(tensor.dtype) * scale


@pytest.mark.parametrize(
    ("rules", "steps"), [({}, 4100), ({"initial": 2**26, "growth": 4, "backoff": 0.25, "interval": 3}, 200)]
)
def test_the_scale_follows_grad_scaler(vernier, fixtures, tmp_path, rules, steps):
    chosen = policy(defaults={"activations": "fp16"}, loss_scaling=rules)
    events = train(
        vernier, fixtures / "models/gpt2", tmp_path, "--policy", chosen, "--steps", steps, "--batch", 1, "--lr", 5e-5
    )
    names = {
        "initial": "init_scale",
        "growth": "growth_factor",
        "backoff": "backoff_factor",
        "interval": "growth_interval",
    }
    scaler = torch.amp.GradScaler("cpu", **{names[key]: value for key, value in rules.items()})
    weight = torch.nn.Parameter(torch.ones(1))
    optimizer = torch.optim.SGD([weight], lr=0)
    for event in events:
        assert event["loss_scale"] == scaler.get_scale()
        optimizer.zero_grad()
        scaler.scale(weight.sum() * (math.inf if event["skipped"] else 1)).backward()
        scaler.step(optimizer)
        scaler.update()
    changes = {
        after["loss_scale"] > before["loss_scale"]
        for before, after in itertools.pairwise(events)
        if after["loss_scale"] != before["loss_scale"]
    }
    assert changes == {True, False}


@pytest.mark.parametrize("name", ["bf16", "fp16"])
def test_weights_round_as_in_pytorch(vernier, fixtures, tmp_path, name):
    model = fixtures / "models/gpt2"
    train(vernier, model, tmp_path, "--policy", policy(defaults={"parameters": name}, masters="none"), "--lr", 0)
    saved = load_file(tmp_path / "model/model.safetensors")
    for key, weight in load_file(model / "model.safetensors").items():
        assert torch.equal(saved[key], rounded(weight, name)), key


@pytest.mark.parametrize("name", ["e4m3", "e5m2"])
def test_fp8_weights_round_as_in_pytorch(vernier, fixtures, copy_model, name):
    original, by_torch = fixtures / "models/gpt2", copy_model("gpt2")
    weights = {key: rounded(weight, name) for key, weight in load_file(original / "model.safetensors").items()}
    save_file(weights, by_torch / "model.safetensors", {"format": "pt"})
    data = ["--data", original / "rows.jsonl"]
    ours = vernier.json("eval", original, *data, "--policy", policy(defaults={"parameters": name}))["loss"]
    # The same weights leave only the order of fp32 sums to differ, which the other parity tests bound by this.
    assert ours == pytest.approx(vernier.json("eval", by_torch, *data)["loss"], rel=1e-5)
    assert ours != pytest.approx(vernier.json("eval", original, *data)["loss"], rel=1e-5)


@pytest.mark.parametrize(("matmul_input", "name"), [("bf16", "bf16"), ("fp8", "e4m3")])
def test_products_round_their_inputs(vernier, fixtures, tmp_path, matmul_input, name):
    folder = fixtures / "models/qwen2-window"
    ids = read_jsonl(folder / "rows.jsonl")[0]["input_ids"]
    (tmp_path / "row.jsonl").write_text(json.dumps({"input_ids": ids}))
    model = load_model(folder)

    def loss():
        return model(torch.tensor([ids]), labels=torch.tensor([ids])).loss.item()

    exact = loss()
    for module in model.modules():
        if isinstance(module, torch.nn.Linear):
            module.weight = torch.nn.Parameter(rounded(module.weight.data, name))
            module.register_forward_pre_hook(lambda _, inputs: rounded(inputs[0], name))
    chosen = policy(rules=[{"op": "matmul", "matmul_input": matmul_input}])
    ours = vernier.json("eval", folder, "--data", tmp_path / "row.jsonl", "--batch", 1, "--policy", chosen)["loss"]
    # The same roundings leave only fp32's differences, which the other parity tests bound by this.
    assert ours == pytest.approx(loss(), rel=1e-5)
    assert ours != pytest.approx(exact, rel=1e-5)


def test_the_search_reports_the_error_that_pytorch_sees(vernier, fixtures, tmp_path):
    folder = fixtures / "models/gpt2"
    ids = read_jsonl(folder / "rows.jsonl")[0]["input_ids"]
    data = tmp_path / "rows.jsonl"
    data.write_text(2 * (json.dumps({"input_ids": ids}) + "\n"))
    flags = ["--batch", 1, "--dropout", 0, "--optimizer", "sgd", "--lr", 1, "--clip", 0, "--weight-decay", 0]
    mixed = tmp_path / "mixed.json"
    mixed.write_text(policy(pins={"transformer.wte.weight": "bf16", "transformer.h.1:add": "e4m3"}))
    search = ["--policy", mixed, "--keep-state", "--max-error", 1, "--out", tmp_path / "tuned.json"]
    result = vernier.json("tune", "precision", folder, "--data", data, *flags, *search)

    # One step of plain SGD at a rate of 1 takes the gradient from the masters.
    train(vernier, folder, tmp_path / "run", *flags, "--policy", result["path"], "--steps", 1, data=data)
    after = load_file(tmp_path / "run/model/model.safetensors")
    model = load_model(folder, torch.float64)
    model(torch.tensor([ids]), labels=torch.tensor([ids])).loss.backward()
    exact = torch.cat([weight.grad.flatten() for weight in model.parameters()])
    ours = torch.cat([(weight.detach() - after[name]).flatten() for name, weight in model.named_parameters()])
    # Vernier's own fp32 gradient is within 1e-5 of PyTorch's.
    assert result["error"] == pytest.approx(((ours - exact).norm() / exact.norm()).item(), abs=1e-5)
    assert result["error"] > 1e-3
