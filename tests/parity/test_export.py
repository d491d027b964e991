"""What Vernier reads and writes means the same to transformers."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from support.json_lines import read_jsonl


def loss_in_transformers(folder, data):
    model, info = transformers.AutoModelForCausalLM.from_pretrained(
        folder, dtype=torch.float32, attn_implementation="eager", output_loading_info=True
    )
    assert not any(info.values())
    total = targets = 0
    for row in read_jsonl(data):
        count = sum(label != -100 for label in row["labels"][1:])
        total += count * model(**{key: torch.tensor([ids]) for key, ids in row.items()}).loss.item()
        targets += count
    return pytest.approx(total / targets, rel=1e-5)


def train(vernier, model, run, *flags):
    vernier.json("train", model, "--data", model / "rows.jsonl", "--out", run, "--lr", 0.01, *flags)
    return run / "model"


@pytest.mark.parametrize(
    ("name", "flags", "dtype"),
    [
        ("gpt2", [], torch.float32),
        ("gpt2-untied-sgd", ["--save-dtype", "fp16"], torch.float16),
        ("llama-llama3-bf16", [], torch.float32),
        ("qwen2-window", ["--shard-size", "9kB"], torch.float32),
        ("qwen3-yarn", ["--save-dtype", "bf16", "--shard-size", "9kB"], torch.bfloat16),
        ("gemma2", [], torch.float32),
        ("gemma3", ["--save-dtype", "bf16"], torch.bfloat16),
        ("gemma4-shared-kv", ["--policy", "bf16-mixed", "--accumulate", "2"], torch.float32),
        ("gemma4-k-eq-v", [], torch.float32),
    ],
)
def test_transformers_loads_the_export(vernier, fixtures, tmp_path, name, flags, dtype):
    data = fixtures / "models" / name / "rows.jsonl"
    saved = train(vernier, data.parent, tmp_path, *flags)
    assert (saved / "model.safetensors.index.json").exists() == ("--shard-size" in flags)
    assert transformers.AutoModelForCausalLM.from_pretrained(saved).dtype == dtype
    assert vernier.json("eval", saved, "--data", data)["loss"] == loss_in_transformers(saved, data)


@pytest.mark.parametrize(("head", "is_tied"), [("duplicate", True), ("only", True), ("different", False)])
def test_stored_head_of_a_tied_model(vernier, copy_model, tmp_path, head, is_tied):
    model = copy_model("qwen3-yarn")
    count = vernier.json("inspect", model)["parameters"]
    tensors = {name: tensor.clone() for name, tensor in load_file(model / "model.safetensors").items()}
    table = tensors["model.embed_tokens.weight"]
    tensors["lm_head.weight"] = table * (2 if head == "different" else 1)
    if head == "only":
        del tensors["model.embed_tokens.weight"]
    save_file(tensors, model / "model.safetensors", {"format": "pt"})

    data = model / "rows.jsonl"
    assert vernier.json("inspect", model)["parameters"] == count + (0 if is_tied else table.numel())
    assert vernier.json("eval", model, "--data", data)["loss"] == loss_in_transformers(model, data)
    saved = train(vernier, model, tmp_path / "run")
    assert json.loads((saved / "config.json").read_text())["tie_word_embeddings"] == is_tied
    assert vernier.json("eval", saved, "--data", data)["loss"] == loss_in_transformers(saved, data)


@pytest.mark.parametrize(
    "scaling",
    [
        None,
        {"type": "linear", "factor": 4.0},
        {"rope_type": "yarn", "factor": 4.0, "mscale": 2.0, "mscale_all_dim": 0.5, "truncate": False},
        {"rope_type": "yarn", "factor": 4.0, "attention_factor": 0.7, "original_max_position_embeddings": 16},
    ],
)
def test_older_spelling_of_rope(vernier, copy_model, scaling):
    model = copy_model("llama-sharded", rope_parameters=None, rope_theta=50.0, rope_scaling=scaling)
    (model / "stray.safetensors").write_text("The index does not name this.")
    data = model / "rows.jsonl"
    assert vernier.json("eval", model, "--data", data)["loss"] == loss_in_transformers(model, data)


def test_random_weights_start_as_in_transformers(vernier, fixtures, tmp_path):
    config = {"model_type": "gpt2", "vocab_size": 512, "n_embd": 128, "n_head": 2, "n_layer": 2, "n_positions": 128}
    (tmp_path / "config.json").write_text(json.dumps(config))
    data = fixtures / "models/gpt2/rows.jsonl"
    vernier.json("train", tmp_path / "config.json", "--data", data, "--out", tmp_path / "run", "--lr", 0)
    ours = load_file(tmp_path / "run/model/model.safetensors")
    torch.manual_seed(0)
    theirs = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(tmp_path))
    for name, parameter in theirs.named_parameters():
        # Five standard errors of the difference between two samples.
        allowed = 5 * parameter.std().item() * (2 / parameter.numel()) ** 0.5
        assert ours[name].mean().item() == pytest.approx(parameter.mean().item(), abs=allowed)
        assert ours[name].std().item() == pytest.approx(parameter.std().item(), abs=allowed)
