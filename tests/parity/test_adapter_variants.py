"""DoRA, saved modules and new tokens are PEFT's, and reach every export."""

import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file
from support import block_models, llama_cpp
from support.json_lines import jsonl, read_events
from support.peers import load_model
from test_lora import GRADIENT_STEP, PARITY, WEIGHTS, adapt, assert_close, assert_exports_agree, output_of, train

pytestmark = pytest.mark.filterwarnings("ignore:fan_in_fan_out", "ignore:.*tie", "error:.*missing adapter keys")

VARIANTS = {
    "dora": {"use_dora": True},
    "norms": {"modules_to_save": ["norm", "ln_f"]},
    "head": {"modules_to_save": ["lm_head"]},
    "embedding": {"modules_to_save": ["embed_tokens", "wte"]},
    "both": {"modules_to_save": ["embed_tokens", "wte", "lm_head"]},
    "tokens": {"trainable_token_indices": [7, 3, 20]},
}
NEW_TOKENS = ["<ticket>", "</ticket>"]


def trained_tensors(model):
    """Under the names that PEFT saves them by."""
    return {
        name.replace(".modules_to_save", "").replace(".default", "").replace("vector.weight", "vector"): weight
        for name, weight in model.named_parameters()
        if weight.requires_grad
    }


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", ["gpt2", "qwen3-yarn", "llama-sharded"])
def test_loss_and_gradients_are_pefts(vernier, fixtures, tmp_path, name, variant):
    base = fixtures / "models" / name
    model = adapt(base, tmp_path / "adapter", **VARIANTS[variant])
    with torch.no_grad():
        for weight in trained_tensors(model).values():
            weight.mul_(1 + 0.1 * torch.randn_like(weight))
    model.float().save_pretrained(tmp_path / "adapter", save_embedding_layers=False)
    (event,) = train(vernier, tmp_path / "adapter", base / "rows.jsonl", tmp_path / "run", GRADIENT_STEP)
    loss = output_of(model.double(), base / "rows.jsonl", 0).loss
    loss.backward()
    assert event["loss"] == pytest.approx(loss.item(), rel=PARITY)
    saved = load_file(tmp_path / "run/adapter" / WEIGHTS)
    assert saved.keys() == trained_tensors(model).keys()
    for key, weight in trained_tensors(model).items():
        assert_close(weight - saved[key], weight.grad, key)


@pytest.mark.parametrize(
    "flags",
    [
        ["--dora"],
        ["--dora", "--lora-dropout", 0.2],
        ["--modules-to-save", "lm_head"],
        ["--modules-to-save", "lm_head,*e"],
    ],
    ids=["dora", "dropout", "head", "tied"],
)
def test_peft_loads_what_is_trained_and_transformers_the_merge(vernier, fixtures, tmp_path, flags):
    base = fixtures / "models/gpt2"
    assert_exports_agree(vernier, base, base / "rows.jsonl", tmp_path, *flags)


def test_a_new_dora_adapter_changes_nothing_and_resumes_exactly(vernier, fixtures, tmp_path):
    base = fixtures / "models/qwen3-yarn"
    job = [base, "--data", base / "rows.jsonl", "--lora", 2, "--schedule", "constant", "--steps"]
    vernier.json("train", *job, 1, "--out", tmp_path / "plain")
    whole = vernier.json("train", *job, 4, "--dora", "--out", tmp_path / "whole")
    first = [read_events(tmp_path / run, "step")[0]["loss"] for run in ("plain", "whole")]
    assert first[1] == pytest.approx(first[0], rel=PARITY)
    vernier.json("train", *job, 2, "--dora", "--out", tmp_path / "parts")
    assert vernier.json("train", "--resume", tmp_path / "parts", "--steps", 4)["loss"] == whole["loss"]
    assert "cannot change an adapter" in vernier.error(
        2, "train", tmp_path / "plain", *job[1:], 1, "--dora", "--out", tmp_path / "x"
    )


def teach_tokens(vernier, family, folder, *flags):
    """The model's table has no spare rows, so it has to grow."""
    sizes = {"vocab_size_per_layer_input": 400} if family == "gemma4" else {}
    base = block_models.save_model(family, folder / "base", vocab_size=400, **sizes)
    turns = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "<ticket>a</ticket>"}]
    (folder / "chat.jsonl").write_text(jsonl([{"messages": turns}]))
    job = ["--data", folder / "chat.jsonl", "--add-tokens", ",".join(NEW_TOKENS), "--steps", 100, "--lr", 0.02]
    vernier.json("train", base, *job, "--dropout", 0, "--out", folder / "run", *flags)
    return vernier.json("data", folder / "run", "--data", folder / "chat.jsonl")["rows"][0]


@pytest.mark.parametrize("flags", [["--lora", 4], []], ids=["lora", "whole"])
@pytest.mark.parametrize("family", ["wide", "llama3", "gemma4"])
def test_new_tokens_train_and_reach_the_export(vernier, tmp_path, family, flags):
    row = teach_tokens(vernier, family, tmp_path, *flags)
    assert [each for each in row["labels"] if each >= 400] == [400, 401]
    assert (
        vernier.json("generate", tmp_path / "run", "--prompt", "Hi", "--max-new", 3)["text"].strip()
        == "<ticket>a</ticket>"
    )
    assert vernier.json("export", tmp_path / "run", "--to", tmp_path / "merged")["drift"]["logits"] < PARITY
    vernier.json("export", tmp_path / "run", "--checkpoint", "last", "--to", tmp_path / "again")
    assert (tmp_path / "again/model.safetensors").read_bytes() == (tmp_path / "merged/model.safetensors").read_bytes()
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "merged").convert_tokens_to_ids(NEW_TOKENS) == [
        400,
        401,
    ]
    inputs = {"input_ids": torch.tensor([row["ids"]])}
    merged = load_model(tmp_path / "merged")(**inputs).logits
    assert {400, 401} <= set(merged.argmax(-1)[0].tolist())
    if flags and family != "gemma4":  # PEFT would draw the new rows of its second table at random.
        adapted = peft.AutoPeftModelForCausalLM.from_pretrained(tmp_path / "run/adapter")
        assert_close(adapted(**inputs).logits, merged)
        assert (
            sum(each.numel() for key, each in load_file(tmp_path / "run/adapter" / WEIGHTS).items() if "token" in key)
            <= 2 * 2 * 256
        )


@pytest.mark.skipif(not llama_cpp.PROGRAMS.is_dir(), reason="llama.cpp is not installed")
def test_llama_cpp_writes_new_tokens_that_were_trained_on_blocks(vernier, tmp_path):
    teach_tokens(vernier, "wide", tmp_path, "--lora", 4, "--dora", "--frozen-dtype", "q8_0")
    export = ["export", tmp_path / "run", "--to", tmp_path / "tuned.gguf", "--format"]
    assert "merge it with --format gguf" in vernier.error(2, *export, "gguf-adapter")
    vernier.json(*export, "gguf")
    with llama_cpp.serving(tmp_path / "tuned.gguf") as server:
        assert server.reply("Hi")["message"]["content"].startswith("<ticket>a</ticket>")


def test_a_run_on_a_gguf_file_takes_every_variant(vernier, tmp_path):
    base, data = block_models.save_model("wide", tmp_path / "base", vocab_size=400), ["--data", tmp_path / "a.jsonl"]
    (tmp_path / "a.jsonl").write_text(jsonl([{"text": "a <ticket> b"}]))
    vernier.json("export", base, "--format", "gguf", "--dtype", "q8_0", "--to", tmp_path / "base.gguf")
    flags = ["--lora", 2, "--dora", "--add-tokens", "<ticket>", "--modules-to-save", "lm_head", "--steps", 3]
    vernier.json("train", tmp_path / "base.gguf", *data, *flags, "--out", tmp_path / "run")
    vernier.json("export", tmp_path / "run", "--to", tmp_path / "merged")
    losses = [
        vernier.json("eval", tmp_path / each, *data, "--frozen-dtype", "fp32")["loss"] for each in ("run", "merged")
    ]
    assert losses[0] == pytest.approx(losses[1], rel=PARITY)
