"""`vernier parity`: it passes what is sound, finds what is planted, and holds one block."""

import json
import re
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

MANUAL = Path(__file__).parents[2] / "docs/formats.md"
MODELS = ["gpt2", "qwen2-window", "gemma2", "gemma3", "gemma4-shared-kv", "gemma4-k-eq-v"]


def save_states(model, folder):
    """Runs the manual's own lines, on rows that are longer than any fixture's window."""
    (script,) = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    definitions = {}
    exec(script, definitions)
    ids = torch.randint(53, (3, 19), generator=torch.Generator().manual_seed(0))
    definitions["save_states"](model, ids, folder / "states.safetensors")
    return folder / "states.safetensors"


def change_tensors(path, change):
    tensors = {name: tensor.clone() for name, tensor in load_file(path).items()}
    change(tensors)
    save_file(tensors, path, {"format": "pt"})


def departures(vernier, *arguments):
    result = vernier.run("parity", *arguments, "--json")
    assert result.returncode == 3, result.stderr
    report = json.loads(result.stdout)
    names = [row["name"] for row in report["layers"] if row["error"] is None or row["error"] > row["tolerance"]]
    assert (report["passed"], report["first_departure"]) == (False, names[0])
    assert f"{names[0]} is the first layer to depart" in result.stderr
    return names


@pytest.mark.parametrize("name", MODELS)
def test_every_layer_agrees_with_transformers(vernier, fixtures, tmp_path, name):
    model = fixtures / "models" / name
    states = save_states(model, tmp_path)
    report = vernier.json("parity", model, "--reference", states)
    assert (report["passed"], report["tokens"], report["layers"][-1]["name"]) == (True, 3 * 19, "lm_head")
    assert max(row["error"] for row in report["layers"]) < 1e-4
    assert vernier.json("parity", model, "--reference", states, "--batch", 2, "--seq", 9)["tokens"] == 2 * 9


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("policy", ["tf32", "bf16-mixed", "fp16-mixed", "fp8-mixed", "bf16-lean"])
def test_presets_pass_and_are_felt(vernier, fixtures, name, policy):
    model = fixtures / "models" / name
    report = vernier.json("parity", model, "--data", model / "rows.jsonl", "--policy", policy)
    blocks = report["layers"][1:-2]
    assert report["passed"]
    assert [row["name"].split(".")[-1] for row in blocks] == [str(i) for i in range(len(blocks))]
    assert all(row["tolerance"] / 100 < row["error"] for row in blocks)


@pytest.mark.parametrize(
    ("name", "tensor", "expected"),
    [
        ("gpt2", "transformer.h.1.mlp.c_fc.weight", ["transformer.h.1"]),
        ("gemma3", "model.norm.weight", ["model.norm"]),
        ("gemma4-k-eq-v", "lm_head.weight", ["lm_head"]),
        ("gemma4-shared-kv", "model.layers.3.layer_scalar", ["model.layers.3"]),
        # Layer 4 reads the keys of layer 1, and layer 3 those of layer 2.
        ("gemma4-shared-kv", "model.layers.1.self_attn.k_norm.weight", ["model.layers.1", "model.layers.4"]),
        ("gemma4-shared-kv", "model.layers.2.self_attn.k_norm.weight", ["model.layers.2", "model.layers.3"]),
    ],
)
def test_a_planted_weight_is_found(vernier, copy_model, tmp_path, name, tensor, expected):
    model = copy_model(name)
    states = save_states(model, tmp_path)
    change_tensors(model / "model.safetensors", lambda tensors: tensors[tensor].mul_(1.02))
    assert departures(vernier, model, "--reference", states) == expected


def test_a_planted_rule_exceeds_a_given_tolerance(vernier, fixtures, tmp_path):
    model = fixtures / "models/gemma4-shared-kv"
    policy = vernier.json("policy", "fp32") | {"rules": [{"layers": "3", "matmul_input": "fp8"}]}
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    flags = ["--data", model / "rows.jsonl", "--policy", tmp_path / "policy.json", "--tolerance", 0]
    assert departures(vernier, model, *flags) == ["model.layers.3"]


def test_an_overflow_departs(vernier, copy_model):
    model = copy_model("gpt2")
    change_tensors(model / "model.safetensors", lambda tensors: tensors["transformer.h.1.mlp.c_fc.weight"].mul_(4e4))
    assert departures(vernier, model, "--data", model / "rows.jsonl", "--policy", "fp16-mixed")[0] == "transformer.h.1"


def test_the_whole_vocabulary_is_compared(vernier, copy_model, tmp_path):
    """It takes several windows, and the fault is in the last row."""
    model = copy_model("gemma4-k-eq-v", vocab_size=5000)

    def enlarge(tensors):
        for name in ("model.embed_tokens.weight", "lm_head.weight"):
            tensors[name] = torch.randn(5000, 12, generator=torch.Generator().manual_seed(len(name)))

    change_tensors(model / "model.safetensors", enlarge)
    states = save_states(model, tmp_path)
    assert vernier.json("parity", model, "--reference", states)["passed"]
    change_tensors(model / "model.safetensors", lambda tensors: tensors["lm_head.weight"][-1].neg_())
    assert departures(vernier, model, "--reference", states) == ["lm_head"]


def test_it_holds_one_block(vernier, fixtures, tmp_path):
    def measure(layers, *flags):
        config = {"model_type": "llama", "vocab_size": 9000, "hidden_size": 512, "intermediate_size": 2048}
        (tmp_path / "config.json").write_text(json.dumps(config | {"num_hidden_layers": layers}))
        weights = 4 * vernier.json("inspect", tmp_path / "config.json")["parameters"]
        return weights, vernier.json("parity", tmp_path / "config.json", *flags)["peak_resident_bytes"]

    data = ["--data", fixtures / "models/gpt2/rows.jsonl"]
    (few, low), (many, high) = measure(1, *data), measure(12, *data, "--budget", "64MiB")
    block = (many - few) / 11
    assert high - low < block / 2
    assert high < 64 * 2**20 < many / 3
    assert "model.layers.0 alone needs" in vernier.error(
        3, "parity", tmp_path / "config.json", *data, "--budget", "36MiB"
    )


def test_bad_references_are_refused(vernier, fixtures, tmp_path):
    model = fixtures / "models/gemma3"
    states = save_states(model, tmp_path)
    assert "--data is required" in vernier.error(2, "parity", model)
    assert "row 0 of input_ids is not that of" in vernier.error(
        2, "parity", model, "--reference", states, "--data", model / "rows.jsonl"
    )
    assert "tensor embeddings is F32" in vernier.error(2, "parity", fixtures / "models/gpt2", "--reference", states)
    change_tensors(states, lambda tensors: tensors.pop("logits"))
    assert "the head is not compared" in vernier.error(0, "parity", model, "--reference", states)
    change_tensors(states, lambda tensors: tensors.pop("layers.1"))
    assert "tensor layers.1 is missing" in vernier.error(2, "parity", model, "--reference", states)
