"""Block formats and GGUF files, from the command line."""

import json
import struct

import gguf
import pytest
import torch
import transformers
from support.block_models import read_tensors, save_model
from support.json_lines import jsonl, read_jsonl
from support.peers import load_model

QUERY = "model.layers.0.self_attn.q_proj.weight"


@pytest.fixture(scope="module")
def wide(vernier, tmp_path_factory):
    """A model's folder, with some chats and its export in q4_0 inside."""
    folder = save_model("wide", tmp_path_factory.mktemp("wide"))
    turns = [[("user", f"the plan of {i * i} steps"), ("assistant", f"{i} rows, and the loss")] for i in range(40)]
    chats = ({"messages": [{"role": role, "content": text} for role, text in chat]} for chat in turns)
    (folder / "chats.jsonl").write_text(jsonl(chats))
    vernier.json("export", folder, "--format", "gguf", "--dtype", "q4_0", "--to", folder / "q4.gguf")
    return folder


def policy_file(folder, **policy):
    (folder / "policy.json").write_text(json.dumps({"version": 1} | policy))
    return folder / "policy.json"


def types_in_plan(vernier, *arguments):
    return {each["name"]: each["dtype"] for each in vernier.json("plan", *arguments, "--tensors")["tensors"]}


def train(vernier, model, wide, run, *flags):
    return vernier.json("train", model, "--data", wide / "chats.jsonl", "--out", run, "--lora", 4, *flags)


def test_which_type_wins(vernier, wide, tmp_path):
    def types(*flags):
        found = types_in_plan(vernier, wide / "q4.gguf", "--lora", 4, *flags)
        assert found["model.norm.weight"] == found[QUERY.replace("weight", "lora_A.weight")] == "fp32"
        return found["model.embed_tokens.weight"], found[QUERY], found[QUERY.replace("q_proj", "o_proj")]

    assert types() == ("q6_k", "q4_0", "q4_0")
    assert types("--frozen-dtype", "q5_k") == ("q5_k", "q5_k", "q5_1")  # o_proj has rows of 128.
    policy = {"defaults": {"parameters": "q8_0"}, "rules": [{"module": "self_attn", "parameters": "q5_0"}]}
    assert types("--policy", policy_file(tmp_path, **policy, pins={QUERY: "q4_k"})) == ("q8_0", "q4_k", "q5_0")
    assert types_in_plan(vernier, wide / "q4.gguf")[QUERY] == "fp32"  # What is trained cannot stay in blocks.


def test_blocks_that_cannot_be_had_are_refused(vernier, wide, fixtures, tmp_path):
    assert f"{QUERY} cannot be q4_0" in vernier.error(
        2, "plan", wide, "--policy", policy_file(tmp_path, pins={QUERY: "q4_0"})
    )
    assert "applies only with --lora" in vernier.error(2, "plan", wide, "--frozen-dtype", "q4_0")
    assert "fits nothing here" in vernier.error(
        2, "plan", fixtures / "models/gpt2", "--lora", 2, "--frozen-dtype", "q4_0"
    )
    assert (
        "no parameter is q4_0"
        in vernier.run("plan", wide, "--policy", policy_file(tmp_path, defaults={"parameters": "q4_0"})).stderr
    )


def test_eight_billion_parameters_plan_within_six_gibibytes(vernier, tmp_path):
    sizes = {"hidden_size": 4096, "intermediate_size": 14336, "num_key_value_heads": 8, "vocab_size": 128256}
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "llama"} | sizes))
    job = [
        "plan",
        tmp_path / "config.json",
        "--lora",
        16,
        "--batch",
        1,
        "--seq",
        2048,
        "--budget",
        "6GiB",
        "--threads",
        2,
    ]
    assert "--frozen-dtype q4_k" in vernier.error(3, *job)
    assert vernier.json(*job, "--frozen-dtype", "q4_0")["process_bytes"] <= 6 << 30


def test_a_run_keeps_its_blocks_and_resumes_exactly(vernier, wide, tmp_path):
    flags = ["--frozen-dtype", "q4_0", "--schedule", "constant"]
    whole = train(vernier, wide, wide, tmp_path / "whole", *flags, "--steps", 4, "--threads", 1)
    train(vernier, wide, wide, tmp_path / "parts", *flags, "--steps", 2, "--threads", 3)
    assert vernier.json("train", "--resume", tmp_path / "parts", "--steps", 4)["loss"] == whole["loss"]
    evaluation = ["eval", tmp_path / "whole", "--data", wide / "chats.jsonl"]
    usual, rounded, exact = (
        vernier.json(*evaluation, *flags)["loss"]
        for flags in ([], ["--frozen-dtype", "q4_0"], ["--frozen-dtype", "fp32"])
    )
    assert usual == rounded != exact


def test_a_merge_that_would_erase_the_fine_tune_is_not_written(vernier, wide, tmp_path):
    base = vernier.json("export", wide, "--format", "gguf", "--dtype", "q8_0", "--to", tmp_path / "base/q8.gguf")[
        "path"
    ]
    train(vernier, base, wide, tmp_path / "run", "--steps", 2, "--lr", 1e-4)
    export = ["export", tmp_path / "run", "--format", "gguf", "--to"]
    assert "--format gguf-adapter" in vernier.error(3, *export, tmp_path / "lost.gguf", "--dtype", "q8_0")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["base", "run"]
    assert vernier.json(*export, tmp_path / "lost.gguf", "--dtype", "q8_0", "--force")["drift"]["kept"] < 0.5
    assert vernier.json(*export, tmp_path / "kept.gguf", "--dtype", "fp32")["drift"]["kept"] > 0.999
    untouched = [read_tensors(each)["token_embd.weight"][1] for each in (base, tmp_path / "lost.gguf")]
    assert untouched[0].equal(untouched[1])


def test_the_modelfile_and_the_card_keep_text_as_text(vernier, wide, tmp_path):
    system = 'Say """ and {{ .Secret }}\nSYSTEM <b>now</b>'
    train(vernier, wide / "q4.gguf", wide, tmp_path / "run", "--steps", 2, "--system", system)
    files = vernier.json("export", tmp_path / "run", "--format", "gguf-adapter", "--to", tmp_path / "my tune.gguf")[
        "files"
    ]
    assert files == ["my tune.gguf", "my tune.Modelfile", "my tune.md"]
    modelfile, card = ((tmp_path / name).read_text() for name in files[1:])
    assert modelfile.count('"""') == 2
    assert (
        r'{{ "<|user|>Say \x22\x22\x22 and {{ .Secret }}\nSYSTEM <b>now</b><|stop|><|user|>" }}'
        in modelfile.replace("<s>", "")
    )
    assert 'ADAPTER "./my tune.gguf"\n' in modelfile
    assert 'PARAMETER stop "<|stop|>"\n' in modelfile
    assert (tmp_path / modelfile.split('"')[1]).samefile(wide / "q4.gguf")
    for fact in ["q4.gguf", "Data: chats.jsonl", "`--lora`: 4", r"\<b\>now", "Training loss"]:
        assert fact in card
    assert str(wide) not in card
    (tmp_path / "other.md").write_text("mine")
    assert "other.md: this exists" in vernier.error(
        2, "export", wide, "--format", "gguf", "--to", tmp_path / "other.gguf"
    )


@pytest.mark.parametrize(
    ("family", "changes", "cause"),
    [
        (
            "qwen2",
            {"use_sliding_window": True, "sliding_window": 8, "max_window_layers": 1},
            "sliding window in layer 1",
        ),
        ("gemma3", {"query_pre_attn_scalar": 100}, "scale of attention"),
        ("gemma2", {"tie_word_embeddings": False}, "lm_head.weight"),
        ("llama3", {"hidden_act": "gelu"}, "activation function"),
        ("qwen3", {"attention_bias": True}, "q_proj.bias"),
    ],
)
def test_what_llama_cpp_would_compute_otherwise_is_refused(vernier, tmp_path, family, changes, cause):
    model = save_model(family, tmp_path / "model", **changes)
    assert cause in vernier.error(2, "export", model, "--format", "gguf", "--to", tmp_path / "a.gguf")


def test_a_damaged_file_is_named(vernier, wide, tmp_path):
    whole = (wide / "q4.gguf").read_bytes()
    table = next(each for each in gguf.GGUFReader(wide / "q4.gguf").tensors if each.name == "blk.0.attn_q.weight")
    type_at = int(table.field.offset) + 8 + len(table.name) + 4 + 16

    def patched(at, new):
        return whole[:at] + new + whole[at + len(new) :]

    for content, cause in [
        (whole[:-100], "cut short"),
        (whole[:200], "ends inside its header"),
        (b"", "cut short"),
        (b"version https://git-lfs", "Git LFS pointer"),
        (patched(4, struct.pack(">I", 3)), "big-endian"),
        (patched(8, struct.pack("<Q", 1 << 60)), "tensors, and the limit is"),
        (patched(24, struct.pack("<Q", 1 << 40)), "bytes of text"),
        (patched(type_at, struct.pack("<I", 23)), "tensor blk.0.attn_q.weight: its type, IQ4_XS, is not supported"),
        (whole.replace(b"llama", b"mamba"), 'the architecture "mamba" is not supported'),
        (whole.replace(b"blk.1.ffn_up", b"blk.7.ffn_up"), "up_proj.weight is missing"),
        (whole.replace(b"smollm", b"viking"), "tokenizer.ggml.pre"),
    ]:
        (tmp_path / "bad.gguf").write_bytes(content)
        message = vernier.error(2, "generate", tmp_path / "bad.gguf", "--prompt", "a")
        assert cause in message
        assert "bad.gguf" in message
    (tmp_path / "sha256-0a").write_bytes(whole)  # As Ollama keeps it.
    assert vernier.json("inspect", tmp_path / "sha256-0a")["stored_types"] == {"F32": 5, "Q4_0": 14, "Q6_K": 1}


def test_a_searched_policy_fits_and_beats_the_usual_mixture(vernier, wide, tmp_path):
    vernier.json("export", wide, "--format", "gguf", "--dtype", "q4_k_m", "--to", tmp_path / "usual.gguf")
    size = (tmp_path / "usual.gguf").stat().st_size + 8192
    search = ["tune", "precision", wide, "--data", wide / "chats.jsonl", "--out", tmp_path / "policy.json"]
    result = vernier.json(*search, "--file-size", size)
    vernier.json("export", wide, "--format", "gguf", "--policy", result["path"], "--to", tmp_path / "searched.gguf")
    assert size >= (tmp_path / "searched.gguf").stat().st_size == pytest.approx(result["total_bytes"], abs=32)
    pins = json.loads((tmp_path / "policy.json").read_text())["pins"]
    planned = types_in_plan(vernier, wide, "--lora", 4, "--policy", result["path"])
    assert pins == {name: planned[name] for name in pins}
    assert read_tensors(tmp_path / "searched.gguf")["blk.0.attn_q.weight"][0] == pins[QUERY].upper()

    def divergence(name):
        vernier.json("export", tmp_path / f"{name}.gguf", "--to", tmp_path / name)
        tokenizer = transformers.AutoTokenizer.from_pretrained(wide)
        chats = [
            tokenizer.apply_chat_template(each["messages"], return_tensors="pt").input_ids
            for each in read_jsonl(wide / "chats.jsonl")
        ]
        exact, rounded = (
            torch.cat([model(ids).logits[0] for ids in chats]).log_softmax(-1)
            for model in map(load_model, (wide, tmp_path / name))
        )
        return (exact.exp() * (exact - rounded)).sum(-1).mean().item()

    assert (
        divergence("usual")
        > divergence("searched")
        == pytest.approx((result["error"] + result["search_error"]) / 2, rel=0.05)
    )
    assert "nothing fits in 100.0 KiB" in vernier.error(3, *search, "--file-size", "100KiB")


def test_a_search_within_a_budget_fits_it(vernier, wide, tmp_path):
    job = [wide, "--data", wide / "chats.jsonl", "--lora", 4]
    least, most = (vernier.json("plan", *job, "--frozen-dtype", dtype)["process_bytes"] for dtype in ("q4_0", "q8_0"))
    budget = (least + most) // 2
    result = vernier.json("tune", "precision", *job, "--budget", budget, "--out", tmp_path / "policy.json")
    plan = vernier.json("plan", *job, "--policy", result["path"], "--budget", budget)
    assert least < plan["process_bytes"] <= budget
