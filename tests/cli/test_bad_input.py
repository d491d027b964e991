"""Bad input gets an error that names the file and the cause, the right exit status, and no change to any file."""

import json

import pytest
import torch
from safetensors.torch import load_file, save_file


@pytest.fixture
def refused(vernier, tmp_path):
    """Trains, expects a refusal that leaves every file as it was, and returns the message."""

    def snapshot():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def train(model, *flags, status=2, data=None, out=None):
        before = snapshot()
        files = ["--data", data or model / "rows.jsonl", "--out", out or tmp_path / "run"]
        message = vernier.error(status, "train", model, *files, *flags)
        assert snapshot() == before
        return message

    return train


@pytest.mark.parametrize("kept", [0, 5, 100, -1])
def test_cut_weights(refused, copy_model, kept):
    weights = copy_model("gpt2") / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:kept])
    assert f"{weights}: the file is cut short" in refused(weights.parent)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"transformer.h.1.ln_2.bias": None}, "tensor transformer.h.1.ln_2.bias is missing"),
        ({"transformer.ln_f.bias": torch.zeros(22)}, "has shape [22], but config.json implies [21]"),
        ({"transformer.ln_f.bias": torch.zeros(21, dtype=torch.int8)}, "has dtype I8"),
        ({"transformer.h.2.ln_1.bias": torch.zeros(21)}, "transformer.h.2.ln_1.bias has no place"),
        ({"ln_f.bias": torch.zeros(21)}, "stored under two names"),
    ],
)
def test_weights_that_do_not_match_the_config(refused, copy_model, change, cause):
    weights = copy_model("gpt2") / "model.safetensors"
    save_file({name: t.clone() for name, t in (load_file(weights) | change).items() if t is not None}, weights)
    message = refused(weights.parent)
    assert str(weights) in message
    assert cause in message


def test_missing_shard(refused, copy_model):
    shard = sorted(copy_model("llama-sharded").glob("model-*"))[1]
    shard.unlink()
    assert f"the shard {shard.name} is missing" in refused(shard.parent)


@pytest.mark.parametrize("name", ["../{shard}", "{scratch}/{shard}", "a/../../{shard}", "..\\{shard}", "..", "", "a\0"])
def test_a_shard_outside_the_folder(refused, copy_model, tmp_path, name):
    index = copy_model("llama-sharded") / "model.safetensors.index.json"
    shard = min(index.parent.glob("model-*"))
    shard.rename(tmp_path / shard.name)
    outside = name.format(shard=shard.name, scratch=tmp_path)
    index.write_text(index.read_text().replace(f'"{shard.name}"', json.dumps(outside)))
    message = refused(index.parent)
    assert f"{index}: weight_map" in message
    assert "expected the name of a file in the same folder" in message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "mamba"}, 'model_type: the architecture "mamba" is not supported'),
        ({"rope_scaling": {"type": "spiral"}}, 'rope_scaling.type: the RoPE type "spiral" is not supported'),
        ({"rope_parameters": {"rope_type": "linear"}}, "rope_parameters.factor: expected a number"),
        ({"hidden_act": "mish"}, "hidden_act: expected gelu"),
        ({"hidden_size": "18"}, "hidden_size: expected a whole number"),
        ({"num_attention_heads": 0}, "num_attention_heads: expected at least 1"),
        ({"num_key_value_heads": 2}, "num_key_value_heads: 2 does not divide"),
        ({"is_causal": False}, "is_causal: only causal attention is supported"),
        ({"quantization_config": {"bits": 4}}, "quantization_config: quantised models are not supported"),
    ],
)
def test_config(refused, copy_model, change, cause):
    model = copy_model("llama-sharded", **change)
    assert f"{model / 'config.json'}: {cause}" in refused(model)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("rows.jsonl", '{"input_ids": [1, 2]}\n{"input_ids": [1, 53]}\n', "line 2: input_ids: id 53"),
        ("rows.jsonl", "", "the file is empty"),
        ("text.txt", " \n", "the file is empty"),
        ("table.csv", "question\nhello\n", "the columns are 'question'"),
    ],
)
def test_data(refused, copy_model, tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    assert f"{tmp_path / name}: {cause}" in refused(copy_model("gpt2"), data=tmp_path / name)


def test_plan_larger_than_memory(refused, copy_model):
    model = copy_model("llama-sharded", hidden_size=2**20, intermediate_size=2**24)
    assert f"{model / 'config.json'}: the plan does not fit in memory" in refused(model, status=3)
    assert "the budget is 1.00 MiB" in refused(copy_model("gpt2"), "--budget", "1MiB", status=3)


def test_output_folder_in_use(refused, vernier, copy_model, tmp_path):
    model, run = copy_model("gpt2"), tmp_path / "first"
    vernier.json("train", model, "--data", model / "rows.jsonl", "--out", run)
    assert f"{run}: the folder already holds a run" in refused(model, out=run)
    assert "already holds a run" in refused(run / "model", data=model / "rows.jsonl", out=run)
    assert f"{model}: the folder holds a model" in refused(model, out=model)
    assert "this is a file" in refused(model, out=model / "config.json")


@pytest.mark.parametrize(
    ("flags", "status", "cause"),
    [
        ("--batch 0", 2, "--batch: expected at least 1"),
        ("--lr nan", 2, "--lr: expected a number"),
        ("--seq 24", 2, "longer than the 23 positions"),
        ("--momentum 0.9", 2, "--momentum applies only with --optimizer sgd"),
        ("--optimizer sgd --nesterov", 2, "--nesterov applies only"),
        ("--schedule wsd --steps 3 --cooldown 4", 2, "--cooldown 4 is more than"),
        ("--val-fraction 0.99", 2, "leaves no targets"),
        ("--eval-every 1", 2, "needs validation rows"),
        ("--policy fp4", 2, "--policy: 'fp4' is neither a file nor a preset"),
        ("--alignment 48", 2, "power of two"),
        ("--colour red", 2, "--colour"),
        ("--device abacus", 2, "unknown device 'abacus'"),
        ("--device cuda", 3, "device cuda is not available"),
    ],
)
def test_flags(refused, copy_model, flags, status, cause):
    assert cause in refused(copy_model("gpt2"), *flags.split(), status=status)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"learning_rate": 1}, "learning_rate: there is no such option"),
        ({"batch": 2.5}, "batch: expected a whole number"),
        ({"format": "vernier-run", "version": 2}, "version: a newer Vernier wrote this file"),
    ],
)
def test_config_file(refused, copy_model, tmp_path, config, cause):
    (tmp_path / "options.json").write_text(json.dumps(config))
    assert f"options.json: {cause}" in refused(copy_model("gpt2"), "--config", tmp_path / "options.json")


def test_a_plan_is_not_written_over_a_model(vernier, copy_model):
    config = copy_model("gpt2") / "config.json"
    before = config.read_text()
    assert "is no plan" in vernier.error(2, "plan", config, "--to", config)
    assert config.read_text() == before
