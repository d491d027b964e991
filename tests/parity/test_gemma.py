"""Gemma's configs and checkpoints, as they are published, mean the same to Vernier and to transformers."""

import json

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from test_export import loss_in_transformers, train

SMALL = {"vocab_size": 53, "hidden_size": 16, "intermediate_size": 12, "num_hidden_layers": 7, "sliding_window": 6}
GEMMA4 = SMALL | {"vocab_size_per_layer_input": 60}
VISION = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}


@pytest.fixture
def rows(fixtures):
    return fixtures / "models/gemma3/rows.jsonl"


def save_model(folder, config):
    """Random weights for a config, which is kept as it was written and not as transformers would complete it."""
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    torch.manual_seed(0)
    model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(folder))
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.add_(0.2 * torch.randn_like(parameter))
            if "k_norm" in name:
                parameter.mul_(0.1)  # Wide heads would make the softmax so sharp that rounding decided it.
    model.save_pretrained(folder)
    (folder / "config.json").write_text(json.dumps(config))
    return model


@pytest.mark.parametrize(
    "config",
    [
        SMALL | {"model_type": "gemma2"},
        SMALL | {"model_type": "gemma2", "attn_logit_softcapping": None, "final_logit_softcapping": None},
        SMALL | {"model_type": "gemma3_text"},
        SMALL | {"model_type": "gemma3_text", "final_logit_softcapping": 1.5, "attention_bias": True},
        SMALL
        | {
            "model_type": "gemma3_text",
            "rope_theta": 90.0,
            "rope_local_base_freq": 7.0,
            "rope_scaling": {"rope_type": "linear", "factor": 8.0},
            "sliding_window_pattern": 3,
        },
        GEMMA4 | {"model_type": "gemma4_text"},
        GEMMA4 | {"model_type": "gemma4_text", "global_head_dim": 24, "num_global_key_value_heads": 1},
        GEMMA4 | {"model_type": "gemma4_text", "attention_k_eq_v": True, "num_global_key_value_heads": 1},
    ],
)
def test_absent_keys_take_the_familys_defaults(vernier, tmp_path, rows, config):
    folder = tmp_path / "model"
    model = save_model(folder, config)
    report = vernier.json("inspect", folder)
    assert report["parameters"] == model.num_parameters()
    assert "head_dim" in report["defaulted"]
    assert vernier.json("eval", folder, "--data", rows)["loss"] == loss_in_transformers(folder, rows)


@pytest.mark.parametrize("family", ["gemma2", "gemma3_text", "gemma4_text"])
def test_an_empty_config_is_the_default_model(vernier, tmp_path, family):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": family}))
    with torch.device("meta"):
        model = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(tmp_path))
    assert vernier.json("inspect", tmp_path / "config.json")["parameters"] == model.num_parameters()


@pytest.mark.parametrize(
    "config",
    [
        {"model_type": "gemma3", "text_config": SMALL | {"final_logit_softcapping": 1.5}},
        {"model_type": "gemma3", "text_config": SMALL, "tie_word_embeddings": False},
        {"model_type": "gemma4", "text_config": GEMMA4 | {"final_logit_softcapping": 1.5}},
    ],
)
def test_a_nested_model_is_trained_and_exported_whole(vernier, tmp_path, rows, config):
    folder = tmp_path / "model"
    save_model(folder, config | {"vision_config": VISION, "eos_token_id": [1, 7]})
    assert any("vision_tower" in name for name in load_file(folder / "model.safetensors"))
    assert vernier.json("eval", folder, "--data", rows)["loss"] == loss_in_transformers(folder, rows)

    vernier.json("train", folder, "--data", rows, "--out", tmp_path / "run", "--lr", 0)
    saved = tmp_path / "run/model"
    exported = json.loads((saved / "config.json").read_text())
    assert (exported["model_type"], exported["eos_token_id"]) == (config["model_type"], [1, 7])
    assert vernier.json("eval", folder, "--data", rows)["loss"] == loss_in_transformers(saved, rows)


def test_gemma3_says_that_its_attention_is_not_capped(vernier, copy_model, rows):
    model = copy_model("gemma3", attn_logit_softcapping=0.5)
    result = vernier.run("eval", model, "--data", rows, "--json")
    assert "attn_logit_softcapping: not applied" in result.stderr
    assert json.loads(result.stdout)["loss"] == loss_in_transformers(model, rows)


def test_only_a_sharing_layer_may_have_unused_keys(vernier, copy_model, rows):
    model = copy_model("gemma4-shared-kv")
    loss = vernier.json("eval", model, "--data", rows)["loss"]
    tensors = {name: tensor.clone() for name, tensor in load_file(model / "model.safetensors").items()}
    save_file(tensors | {"model.layers.3.self_attn.k_proj.weight": torch.ones(6, 12)}, model / "model.safetensors")
    assert vernier.json("eval", model, "--data", rows)["loss"] == loss
    save_file(tensors | {"model.layers.3.router.scale": torch.ones(12)}, model / "model.safetensors")
    assert "model.layers.3.router.scale has no place" in vernier.error(2, "eval", model, "--data", rows)


def test_no_policy_rounds_or_trains_a_layer_scalar(vernier, fixtures, tmp_path):
    model = fixtures / "models/gemma4-shared-kv"
    saved = train(vernier, model, tmp_path, "--policy", "bf16-lean")
    before, after = (load_file(folder / "model.safetensors") for folder in (model, saved))
    assert torch.equal(before["model.layers.2.layer_scalar"], after["model.layers.2.layer_scalar"])


def test_the_270m_model_trains_in_six_tenths_of_pytorchs_memory(vernier, shared_data):
    plan = vernier.json("plan", shared_data / "models/gemma-3-270m/config.json", "--threads", 2, "--budget", "1000GiB")
    assert (plan["batch"], plan["seq"]) == (4, 256)
    assert plan["process_bytes"] <= 0.6 * 8497 * 2**20


def test_capped_logits_never_exist_whole(vernier, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(SMALL | {"model_type": "gemma2", "vocab_size": 256000}))
    plan = vernier.json("plan", tmp_path / "config.json", "--batch", 4, "--seq", 256)
    assert plan["arenas"]["activations"]["bytes"] < 4 * 256 * 256000 * 4 / 2


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("gemma4-shared-kv", {"enable_moe_block": True}, "enable_moe_block: mixture-of-experts"),
        ("gemma3", {"model_type": "gemma4", "text_config": {"enable_moe_block": True}}, "mixture-of-experts"),
        ("gemma3", {"model_type": "gemma3", "text_config": {"model_type": "llama"}}, "expected gemma3_text"),
        ("gemma4-shared-kv", {"use_bidirectional_attention": "all"}, "only causal attention"),
        ("gemma3", {"use_bidirectional_attention": True}, "only causal attention"),
        ("gemma2", {"sliding_window": None}, "sliding_attention with a sliding_window"),
        ("gemma2", {"final_logit_softcapping": 0}, "final_logit_softcapping: expected a number above 0"),
        ("gemma3", {"rope_parameters": {"rope_theta": 5.0}}, "rope_parameters.rope_theta"),
        ("gemma4-shared-kv", {"rope_theta": 5.0}, "rope_parameters alone"),
        ("gemma4-shared-kv", {"num_kv_shared_layers": 4}, "layer 1 has full_attention"),
        ("gemma4-shared-kv", {"vocab_size_per_layer_input": 50}, "without an embedding"),
        ("gemma4-shared-kv", {"per_layer_config": {"1": {"hidden_size": 4}}}, "per_layer_config.1.hidden_size"),
        ("gemma4-shared-kv", {"per_layer_config": {"1": {"head_dim": 4}}}, "layers 1 and 4"),
        ("gemma4-shared-kv", {"per_layer_config": {"5": {}}}, "a layer's number"),
    ],
)
def test_what_is_not_built_is_refused_by_name(vernier, copy_model, name, changes, words):
    assert words in vernier.error(2, "inspect", copy_model(name, **changes))
