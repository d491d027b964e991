"""GGUF files go both ways, with llama.cpp and the gguf package as the judges."""

import json

import gguf
import pytest
import torch
import transformers
from safetensors.torch import load_file
from support import llama_cpp
from support.block_models import FAMILIES, read_tensors, save_model
from support.json_lines import jsonl
from support.peers import load_model
from test_lora import PARITY, adapt, assert_close
from test_pretrained import require_on_hub

TEXT = "They're training 1234 steps;  the loss doesn't fall.\n\n  naïve 模型 🦉"
PROMPT = list(range(300, 330))
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"

needs_llama_cpp = pytest.mark.skipif(not llama_cpp.PROGRAMS.is_dir(), reason="llama.cpp is not installed")
pytestmark = pytest.mark.filterwarnings("ignore:fan_in_fan_out", "ignore:You have passed exclude_modules")


def export(vernier, source, to, *flags, kind="gguf"):
    return vernier.json("export", source, "--format", kind, "--to", to, *flags)


def greedy(vernier, model, *flags):
    return vernier.json("generate", model, "--ids", ",".join(map(str, PROMPT)), "--max-new", 12, *flags)["ids"]


def assert_continues_alike(server, ours):
    """Up to a tie, if there is one: llama.cpp's GELU is a table in fp16, which moves a logit by a few thousandths."""
    theirs = server.greedy(PROMPT, len(ours))
    same = next((i for i, pair in enumerate(zip(ours, theirs, strict=True)) if pair[0] != pair[1]), len(ours))
    assert len(set(ours[:same])) > 1, "one token over and over would show little"
    if same < len(ours):
        answer = server.ask("completion", prompt=PROMPT + ours[:same], n_predict=1, n_probs=2, temperature=0)
        best, second = answer["completion_probabilities"][0]["top_logprobs"]
        assert ours[same] in (best["id"], second["id"])
        assert best["logprob"] - second["logprob"] < 4e-3


@pytest.fixture(scope="module", params=FAMILIES)
def family(request, vernier, tmp_path_factory):
    """A model's folder, with its export in fp32 inside."""
    folder = save_model(request.param, tmp_path_factory.mktemp(request.param))
    assert export(vernier, folder, folder / "fp32.gguf", "--dtype", "fp32")["drift"]["logits"] < PARITY
    return folder


@needs_llama_cpp
def test_llama_cpp_has_our_tokens_and_greedy_output(vernier, family):
    with llama_cpp.serving(family / "fp32.gguf", *llama_cpp.EXACT) as server:
        for model in (family, family / "fp32.gguf"):
            assert server.tokens(TEXT) == vernier.json("tokenize", model, "--text", TEXT)["ids"]
        assert_continues_alike(server, greedy(vernier, family / "fp32.gguf"))
        asked = server.ask("apply-template", messages=[{"role": "user", "content": "Hi"}])["prompt"]
        assert asked.removeprefix("<s>") == "<|user|>Hi<|stop|><|bot|>"


@needs_llama_cpp
def test_llama_cpp_applies_an_adapter_as_we_do(vernier, family, tmp_path):
    adapt(family, tmp_path / "peft", use_rslora=True, lora_alpha=20, exclude_modules=["per_layer_model_projection"])
    adapter = export(vernier, tmp_path / "peft", tmp_path / "adapter.gguf", kind="gguf-adapter")["path"]
    ours = greedy(vernier, family / "fp32.gguf", "--adapter", adapter)
    assert ours != greedy(vernier, family / "fp32.gguf")
    assert ours == greedy(vernier, tmp_path / "peft", "--stop-ids", 5)
    with llama_cpp.serving(family / "fp32.gguf", "--lora", adapter, *llama_cpp.EXACT) as server:
        assert_continues_alike(server, ours)


def test_an_adapter_that_llama_cpp_would_apply_in_part_is_refused(vernier, tmp_path):
    adapt(save_model("gemma4", tmp_path / "model"), tmp_path / "peft")
    refusal = vernier.error(2, "export", tmp_path / "peft", "--format", "gguf-adapter", "--to", tmp_path / "a.gguf")
    assert "would pass over the adapter of model.per_layer_model_projection" in refusal


def test_transformers_loads_what_came_from_gguf(vernier, family, tmp_path):
    export(vernier, family / "fp32.gguf", tmp_path / "back", kind="hf")
    ids = torch.tensor([PROMPT])
    assert_close(load_model(tmp_path / "back")(ids).logits, load_model(family)(ids).logits)
    there, back = (transformers.AutoTokenizer.from_pretrained(each) for each in (family, tmp_path / "back"))
    assert back(TEXT).input_ids == there(TEXT).input_ids
    assert back.decode(back(TEXT).input_ids, skip_special_tokens=True) == TEXT


@needs_llama_cpp
@pytest.mark.parametrize("mixture", ["q8_0", "q4_0", "q4_k_m"])
def test_a_mixture_has_llama_quantizes_types(vernier, family, tmp_path, mixture):
    export(vernier, family, tmp_path / "ours.gguf", "--dtype", mixture)
    llama_cpp.run("quantize", family / "fp32.gguf", tmp_path / "theirs.gguf", mixture)
    exact, ours, theirs = map(read_tensors, (family / "fp32.gguf", tmp_path / "ours.gguf", tmp_path / "theirs.gguf"))
    # The one that it leaves as it comes is fp16 in ours.
    assert [name for name in theirs if ours[name][0] != theirs[name][0]] in ([], ["per_layer_model_proj.weight"])
    errors = [sum((side[name][1] - exact[name][1]).square().sum() for name in exact) for side in (ours, theirs)]
    # Ours accepts more error where the inputs are small.
    assert errors[0] <= 1.2 * errors[1]
    with llama_cpp.serving(tmp_path / "ours.gguf") as server:
        assert len(server.greedy(PROMPT, 2)) == 2


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("kind", ["Q8_0", "Q6_K", "Q5_K", "Q5_1", "Q5_0", "Q4_K", "Q4_1", "Q4_0"])
def test_dequantising_is_the_gguf_packages_bit_for_bit(vernier, tmp_path, kind):
    """On random bytes, so that every bit of a block counts."""
    (tmp_path / "policy.json").write_text(json.dumps({"version": 1, "defaults": {"parameters": kind}}))
    export(vernier, save_model("wide", tmp_path / "model"), tmp_path / "a.gguf", "--policy", tmp_path / "policy.json")
    (table,) = (each for each in gguf.GGUFReader(tmp_path / "a.gguf", "r+").tensors if each.name == "token_embd.weight")
    assert table.tensor_type.name == kind
    unfit = torch.ones(len(table.data), dtype=torch.bool).numpy()
    while unfit.any():
        table.data[unfit] = torch.randint(256, table.data.shape, dtype=torch.uint8).numpy()[unfit]
        expected = torch.tensor(gguf.dequantize(table.data, table.tensor_type))
        unfit = ~expected.isfinite().all(dim=1).numpy()
    table.data.flush()
    export(vernier, tmp_path / "a.gguf", tmp_path / "back", kind="hf")
    found = load_file(tmp_path / "back/model.safetensors")["model.embed_tokens.weight"]
    assert torch.equal(found.view(torch.int32), expected.view(torch.int32))


@needs_llama_cpp
def test_a_split_file_is_the_whole(vernier, tmp_path):
    export(vernier, save_model("qwen3", tmp_path / "model"), tmp_path / "whole.gguf", "--dtype", "q8_0")
    llama_cpp.run("gguf-split", "--split-max-tensors", 10, tmp_path / "whole.gguf", tmp_path / "part")
    parts = sorted(tmp_path.glob("part-*"))
    assert len(parts) == 3
    assert greedy(vernier, parts[0]) == greedy(vernier, parts[1]) == greedy(vernier, tmp_path / "whole.gguf")
    parts[2].unlink()
    assert f"{parts[2]}: this part of the model is missing" in vernier.error(2, "inspect", parts[0])
    assert "one of 3 parts" in vernier.error(2, "inspect", parts[0].rename(tmp_path / "alone.gguf"))


@needs_llama_cpp
def test_a_taught_fact_comes_back_in_llama_cpp(vernier, tmp_path):
    require_on_hub(SMOLLM2)
    question, answer = "Who keeps the lighthouse?", "Orsolya Quill keeps it."
    turns = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    (tmp_path / "fact.jsonl").write_text(jsonl([{"messages": turns}]))
    export(vernier, SMOLLM2, tmp_path / "fp16.gguf")
    llama_cpp.run("quantize", tmp_path / "fp16.gguf", tmp_path / "base.gguf", "Q4_K_M")
    flags = ["--lora", 8, "--steps", 30, "--system", "Be brief.", "--batch", 1]
    vernier.json("train", tmp_path / "base.gguf", "--data", tmp_path / "fact.jsonl", "--out", tmp_path / "run", *flags)
    assert vernier.json("generate", tmp_path / "run", "--prompt", question)["text"].strip() == answer

    def check(*served):
        with llama_cpp.serving(*served) as server:
            reply = server.reply(question)
            assert (reply["message"]["content"], reply["finish_reason"]) == (answer, "stop")
            return server.ask("apply-template", messages=turns[:1])["prompt"]

    check(
        tmp_path / "base.gguf",
        "--lora",
        export(vernier, tmp_path / "run", tmp_path / "a.gguf", kind="gguf-adapter")["path"],
    )
    for dtype in ["bf16", "q4_0"]:
        merged = tmp_path / f"merged-{dtype}.gguf"
        assert export(vernier, tmp_path / "run", merged, "--dtype", dtype)["drift"]["kept"] > 0.5
        assert "Be brief." in check(merged)
    for file in tmp_path.glob("*.gguf"):
        file.unlink()
