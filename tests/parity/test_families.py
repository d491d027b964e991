"""Each family without fixtures trains, adapts, generates and converts as transformers, PEFT and llama.cpp have it."""

import json

import peft
import pytest
import torch
import transformers
from safetensors.torch import load_file
from support import llama_cpp
from support.block_models import MORE_FAMILIES, save_model
from support.descent import BATCH, FLAGS, LR, descend, ragged_rows
from support.json_lines import jsonl
from support.peers import load_model
from test_gguf import PROMPT, TEXT, assert_continues_alike, export, greedy, needs_llama_cpp
from test_lora import PARITY, adapt, assert_close
from test_objectives import PLAIN, assert_same_change, pairs, train, weights_of

HYBRIDS = ["lfm2", "qwen3.5-moe"]

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def folder_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    return lambda family: folder / family if (folder / family).exists() else save_model(family, folder / family)


@pytest.fixture(params=MORE_FAMILIES)
def model(request, folder_of):
    return folder_of(request.param)


def assert_same_steps(vernier, source, run, expected):
    for event, step in zip(train(vernier, source, ragged_rows(), run, *FLAGS), expected, strict=True):
        assert (event["loss"], event["grad_norm"]) == pytest.approx(step, rel=PARITY)


def test_five_steps_are_transformers(vernier, model, tmp_path):
    theirs = load_model(model)
    assert vernier.json("inspect", model)["parameters"] == theirs.num_parameters()
    assert_same_steps(vernier, model, tmp_path / "run", descend(theirs, ragged_rows()))
    assert_same_change(
        load_model(tmp_path / "run/model").state_dict(), theirs.state_dict(), load_model(model).state_dict()
    )


def test_an_adapter_goes_to_peft_and_back(vernier, model, tmp_path):
    train(
        vernier, model, ragged_rows(), tmp_path / "first", "--lora", 3, "--lr", 0.01, "--steps", 2, "--val-fraction", 0
    )
    start = tmp_path / "first/adapter"
    theirs = peft.PeftModel.from_pretrained(load_model(model), start, is_trainable=True).eval()
    assert peft.get_peft_model_state_dict(theirs).keys() == weights_of(start).keys()
    expected = descend(theirs, ragged_rows())
    theirs.save_pretrained(tmp_path / "theirs")
    assert_same_steps(vernier, start, tmp_path / "run", expected)
    assert_same_change(weights_of(tmp_path / "run/adapter"), weights_of(tmp_path / "theirs"), weights_of(start))
    export(vernier, tmp_path / "theirs", tmp_path / "merged", kind="hf")
    ids = torch.tensor([PROMPT])
    assert_close(load_model(tmp_path / "merged")(ids).logits, theirs(ids).logits)


@pytest.mark.parametrize("which", ["experts.gate_up_proj", "experts.down_proj"])
def test_one_of_the_experts_tensors_may_be_adapted(vernier, folder_of, tmp_path, which):
    theirs = adapt(folder_of("qwen3-moe"), tmp_path / "peft", target_modules=[], target_parameters=[which]).float()
    export(vernier, tmp_path / "peft", tmp_path / "merged", kind="hf")
    ids = torch.tensor([PROMPT])
    assert_close(load_model(tmp_path / "merged")(ids).logits, theirs(ids).logits)


def test_greedy_ids_after_a_chunked_prefill(vernier, model):
    prompt = ragged_rows()[0]["input_ids"]
    theirs = load_model(model).generate(torch.tensor([prompt]), max_new_tokens=10, do_sample=False, eos_token_id=None)
    flags = ["--ids", ",".join(map(str, prompt)), "--max-new", 10, "--chunk", 37]
    assert vernier.json("generate", model, *flags)["ids"] == theirs[0, len(prompt) :].tolist()


def test_it_passes_parity_and_trains_on_four_bits(vernier, model, tmp_path):
    (tmp_path / "rows.jsonl").write_text(jsonl(ragged_rows()[:2]))
    vernier.json("parity", model, "--data", tmp_path / "rows.jsonl")
    flags = ["--lora", 4, "--lr", 0.01, "--epochs", 4, "--val-fraction", 0, "--policy", "bf16-mixed"]
    exact, blocks = (
        train(vernier, model, ragged_rows()[:4], tmp_path / dtype, *flags, "--frozen-dtype", dtype)
        for dtype in ("fp32", "q4_0")
    )
    assert blocks[0]["loss"] != exact[0]["loss"]
    assert blocks[-1]["loss"] < blocks[0]["loss"]


@needs_llama_cpp
@pytest.mark.parametrize("family", [name for name in MORE_FAMILIES if name != "lfm3"])
def test_gguf_goes_both_ways(vernier, folder_of, tmp_path, family):
    model, file = folder_of(family), tmp_path / "fp32.gguf"
    assert export(vernier, model, file, "--dtype", "fp32")["drift"]["logits"] < PARITY
    ids = transformers.PreTrainedTokenizerFast.from_pretrained(model)(TEXT).input_ids
    with llama_cpp.serving(file, *llama_cpp.EXACT) as server:
        assert server.tokens(TEXT) == vernier.json("tokenize", file, "--text", TEXT)["ids"] == ids
        assert_continues_alike(server, greedy(vernier, model))
    export(vernier, file, tmp_path / "back", kind="hf")
    assert_close(*(load_model(each)(torch.tensor([PROMPT])).logits for each in (tmp_path / "back", model)))
    export(vernier, model, tmp_path / "ours.gguf", "--dtype", "q8_0")
    llama_cpp.run("quantize", file, tmp_path / "theirs.gguf", "q8_0")
    export(vernier, tmp_path / "theirs.gguf", tmp_path / "widened", kind="hf")
    # Half a step of 8 bits, and of the fp16 scale. A tensor whose blocks had to be made anew has that twice.
    widened = load_model(tmp_path / "widened").state_dict()
    for name, weight in load_model(model).state_dict().items():
        assert (widened[name] - weight).abs().max() <= 2 * (1 / 254 + 2**-11) * weight.abs().max(), name
    assert greedy(vernier, tmp_path / "theirs.gguf")[0] == greedy(vernier, tmp_path / "widened")[0]
    with llama_cpp.serving(tmp_path / "ours.gguf") as server:
        assert len(server.greedy(PROMPT, 2)) == 2


@pytest.mark.parametrize(
    ("family", "changes", "words"),
    [
        ("lfm3", {}, "llama.cpp does not have this architecture"),
        ("qwen3-moe", {"norm_topk_prob": False}, "weights of the experts"),
        ("smollm3", {"no_rope_layer_interval": 2}, "RoPE in layer 1"),
    ],
)
def test_what_llama_cpp_would_compute_otherwise_is_refused(vernier, tmp_path, family, changes, words):
    model = save_model(family, tmp_path / "model", **changes)
    assert words in vernier.error(2, "export", model, "--format", "gguf", "--to", tmp_path / "a.gguf")


def test_long_rows_take_longropes_other_list(vernier, tmp_path):
    model = save_model("phi3", tmp_path / "model", original_max_position_embeddings=64)
    row = ragged_rows()[0]
    (tmp_path / "row.jsonl").write_text(jsonl([row]))
    ids = torch.tensor([row["input_ids"]])
    theirs = load_model(model)(ids, labels=ids).loss.item()
    assert vernier.json("eval", model, "--data", tmp_path / "row.jsonl")["loss"] == pytest.approx(theirs, rel=PARITY)


def test_the_loss_that_balances_experts_is_transformers(vernier, tmp_path):
    model = save_model("qwen3-moe", tmp_path / "model", output_router_logits=True, router_aux_loss_coef=0.5)
    rows = [torch.tensor(row["input_ids"]) for row in ragged_rows()[:BATCH]]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True)
    theirs = load_model(model)
    loss = theirs(ids, attention_mask=ids > 0, labels=ids.where(ids > 0, -100)).loss
    loss.backward()
    torch.optim.SGD(theirs.parameters(), lr=LR).step()
    (step,) = train(
        vernier,
        model,
        ragged_rows()[:BATCH],
        tmp_path / "run",
        *PLAIN,
        "--steps",
        1,
        "--val-fraction",
        0,
        "--batch",
        BATCH,
    )
    assert step["loss"] == pytest.approx(loss.item(), rel=PARITY)
    assert_same_change(
        load_model(tmp_path / "run/model").state_dict(), theirs.state_dict(), load_model(model).state_dict()
    )


@pytest.mark.parametrize("family", ["qwen3-moe", "lfm2-moe"])
def test_both_layouts_of_experts_are_read(vernier, folder_of, tmp_path, family):
    load_model(folder_of(family)).save_pretrained(tmp_path, save_original_format=False)
    assert any(".experts.0." in name for name in weights_of(folder_of(family)))
    assert any(name.endswith(".experts.gate_up_proj") for name in weights_of(tmp_path))
    assert greedy(vernier, tmp_path) == greedy(vernier, folder_of(family))


@pytest.mark.parametrize("family", HYBRIDS)
def test_nothing_passes_between_sequences(vernier, folder_of, tmp_path, family):
    """Not between a pair's answers, which share their prompt, nor between those that take turns in one cache."""
    model, pair = folder_of(family), pairs(1)[0]
    theirs, tokenizer = load_model(model), transformers.PreTrainedTokenizerFast.from_pretrained(model)
    (step,) = train(vernier, model, [pair], tmp_path / "run", "--steps", 1, "--val-fraction", 0)
    start = len(tokenizer(pair["prompt"]).input_ids)
    for side in ("chosen", "rejected"):
        ids = torch.tensor([tokenizer(pair["prompt"] + pair[side] + "</s>").input_ids])
        each = theirs(ids).logits[0, start - 1 : -1].log_softmax(-1).gather(1, ids[0, start:, None])
        assert step["metrics"][f"logps/{side}"] == pytest.approx(each.sum().item(), rel=PARITY)

    turns = [[{"role": "user", "content": "the same start " * 4 + each["prompt"]}] for each in pairs(5)]
    (tmp_path / "ask.jsonl").write_text(
        jsonl([{"messages": [*turn, {"role": "assistant", "content": "a"}]} for turn in turns])
    )
    vernier.json(
        "eval",
        model,
        "--data",
        tmp_path / "ask.jsonl",
        "--generate",
        "--max-new",
        6,
        "--sequences",
        2,
        "--to",
        tmp_path / "a.jsonl",
    )
    for turn, line in zip(turns, (tmp_path / "a.jsonl").read_text().splitlines(), strict=True):
        ids = tokenizer.apply_chat_template(turn, add_generation_prompt=True, return_tensors="pt").input_ids
        answer = theirs.generate(ids, max_new_tokens=6, do_sample=False)[0, ids.shape[1] :]
        assert json.loads(line)["answer"].strip() == tokenizer.decode(answer, skip_special_tokens=True).strip()


@pytest.mark.parametrize(
    ("kind", "family", "vision"),
    [
        (
            "qwen3_5",
            "qwen3.5",
            {"depth": 1, "hidden_size": 8, "intermediate_size": 8, "num_heads": 1, "out_hidden_size": 64},
        ),
        (
            "mistral3",
            "ministral3",
            {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1},
        ),
        ("gemma4_unified", "gemma4-unified", {}),
    ],
)
def test_a_merge_keeps_the_towers(vernier, folder_of, tmp_path, kind, family, vision):
    text = transformers.AutoConfig.from_pretrained(folder_of(family))
    config = transformers.AutoConfig.for_model(kind, text_config=text.to_dict(), vision_config=vision)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(tmp_path / "base")
    (tmp_path / "base/preprocessor_config.json").write_text("{}")
    train(
        vernier,
        tmp_path / "base",
        ragged_rows(),
        tmp_path / "run",
        "--lora",
        3,
        "--lr",
        0.01,
        "--steps",
        2,
        "--val-fraction",
        0,
    )
    export(vernier, tmp_path / "run", tmp_path / "merged", kind="hf")

    before, after = (load_file(tmp_path / each / "model.safetensors") for each in ("base", "merged"))
    towers = [name for name in before if "language_model" not in name and "lm_head" not in name]
    assert towers
    assert before.keys() == after.keys()
    assert all(torch.equal(before[name], after[name]) for name in towers)
    assert (tmp_path / "merged/preprocessor_config.json").exists()
    base, merged = (
        transformers.AutoModelForImageTextToText.from_pretrained(tmp_path / each) for each in ("base", "merged")
    )
    ids = torch.tensor([PROMPT])
    assert_close(merged(ids).logits, peft.PeftModel.from_pretrained(base, tmp_path / "run/adapter")(ids).logits)


def sizes(kind, hidden, mlp, layers, heads, kv_heads, **others):
    keys = [
        "model_type",
        "hidden_size",
        "intermediate_size",
        "num_hidden_layers",
        "num_attention_heads",
        "num_key_value_heads",
    ]
    return dict(zip(keys, [kind, hidden, mlp, layers, heads, kv_heads], strict=True)) | others


TIED = {"tie_word_embeddings": True}
PUBLISHED = {
    "Qwen3.5-0.8B": sizes("qwen3_5_text", 1024, 3584, 24, 8, 2, linear_num_value_heads=16) | TIED,
    "Qwen3-30B-A3B": sizes("qwen3_moe", 2048, 6144, 48, 32, 4, head_dim=128),
    "Phi-4-mini": sizes("phi3", 3072, 8192, 32, 24, 8, vocab_size=200064, partial_rotary_factor=0.75) | TIED,
    "granite-3.3-2b": sizes("granite", 2048, 8192, 40, 32, 8, vocab_size=49159) | TIED,
    "LFM2-350M": sizes("lfm2", 1024, 6656, 16, 16, 8, full_attn_idxs=[2, 5, 8, 10, 12, 14]),
    "LFM2-8B-A1B": sizes("lfm2_moe", 2048, 7168, 24, 32, 8)
    | {"layer_types": ["full_attention" if i in (2, 6, 10, 14, 18, 21) else "conv" for i in range(24)]},
} | {kind: {"model_type": kind} for kind, _, _ in MORE_FAMILIES.values() if kind != "lfm2_moe"}


@pytest.mark.parametrize("name", PUBLISHED)
def test_published_and_default_sizes_are_planned(vernier, tmp_path, name):
    (tmp_path / "config.json").write_text(json.dumps(PUBLISHED[name]))
    with torch.device("meta"):
        theirs = transformers.AutoModelForCausalLM.from_config(transformers.AutoConfig.from_pretrained(tmp_path))
    plan = vernier.json("plan", tmp_path / "config.json", "--lora", 8, "--frozen-dtype", "q4_0", "--budget", "100GiB")
    assert plan["parameters"] == theirs.num_parameters()


def test_an_unknown_architecture_gets_its_size_and_a_neighbour(vernier, copy_model):
    model = copy_model("qwen3-yarn", model_type="qwen3_next")
    refusal = vernier.error(2, "inspect", model)
    assert "the nearest by name is qwen3_" in refusal
    assert (
        f"hold {sum(each.numel() for each in load_file(model / 'model.safetensors').values()):,} parameters" in refusal
    )


def test_each_expert_in_each_shard_is_checked(vernier, folder_of, tmp_path):
    theirs = load_model(folder_of("qwen3-moe"))
    theirs.save_pretrained(tmp_path / "base", max_shard_size="60KB")
    flags = ["--lora", 2, "--lora-targets", "q_proj,gate_proj,up_proj", "--steps", 1]
    train(vernier, tmp_path / "base", ragged_rows(), tmp_path / "run", *flags)
    assert any(".experts." in name for name in weights_of(tmp_path / "run/adapter"))
    theirs.model.layers[0].mlp.experts.down_proj.data[5] *= 3
    theirs.save_pretrained(tmp_path / "base", max_shard_size="60KB")
    assert "changed" in vernier.error(2, "export", tmp_path / "run", "--to", tmp_path / "merged")


def test_blocks_whose_columns_move_are_trained_on(vernier, folder_of, tmp_path):
    export(vernier, folder_of("qwen3.5"), tmp_path / "q4.gguf", "--dtype", "q4_0")
    export(vernier, tmp_path / "q4.gguf", tmp_path / "widened", kind="hf")
    flags = ["--lora", 2, "--steps", 1, "--val-fraction", 0]
    ours, widened = (
        train(vernier, tmp_path / each, ragged_rows(), tmp_path / f"run-{i}", *flags)
        for i, each in enumerate(["q4.gguf", "widened"])
    )
    assert ours[0]["loss"] == pytest.approx(widened[0]["loss"], rel=1 / 254)
