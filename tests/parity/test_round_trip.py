"""transformers and PEFT read a result as it was trained, and Vernier reads their files as they do."""

import json
import shutil

import pytest
import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, PeftModel, get_peft_model
from safetensors.torch import load_file, save_file
from support.json_lines import jsonl
from support.peers import load_model
from test_chat import SIMPLE, Model, chat
from tokenizers import pre_tokenizers, trainers
from transformers import AutoModelForCausalLM, AutoTokenizer

QUESTION, ANSWER = "Order 2024?", "Hi there"
OLD_TEMPLATE = "{% for m in messages %}{{ m.content }}</s>{% endfor %}"
MODE = "{{ 'Direct.' if enable_thinking is false }}" + SIMPLE


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture(scope="module")
def base(vernier, tmp_path_factory):
    """Like SmolLM2, it has a step for digits that its class in transformers leaves out. It stops at </s> alone."""
    model = Model(vernier, tmp_path_factory.mktemp("base"))
    specials = [token.content for token in model.tokenizer.get_added_tokens_decoder().values()]
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=specials, initial_alphabet=alphabet, show_progress=False)
    model.tokenizer.train_from_iterator([f"{QUESTION} {ANSWER} assistant user system"], trainer)
    digits = pre_tokenizers.Digits(individual_digits=True)
    model.tokenizer.pre_tokenizer = pre_tokenizers.Sequence([digits, model.tokenizer.pre_tokenizer])
    model.tokenizer.save(str(model.folder / "tokenizer.json"))
    sizes = {"vocab_size": model.tokenizer.get_vocab_size(), "n_embd": 32, "n_positions": 128, "initializer_range": 0.2}
    model.write("config.json", model.config | sizes | {"eos_token_id": 1})
    settings = {"tokenizer_class": "GPT2Tokenizer", "chat_template": OLD_TEMPLATE}
    model.write("tokenizer_config.json", settings | dict.fromkeys(["bos_token", "eos_token", "unk_token"], "</s>"))
    vernier.json("export", model.folder / "config.json", "--to", model.folder / "weights")
    shutil.copy(model.folder / "tokenizer_config.json", model.folder / "weights")
    return model


def reply_in_transformers(folder):
    """The prompt's ids, and those of the reply up to where it stops by itself."""
    is_adapter = (folder / "adapter_config.json").exists()
    model = (AutoPeftModelForCausalLM if is_adapter else AutoModelForCausalLM).from_pretrained(folder).eval()
    prompt = AutoTokenizer.from_pretrained(folder).apply_chat_template(
        chat(QUESTION), add_generation_prompt=True, return_tensors="pt", return_dict=True
    )
    ids, length = model.generate(**prompt, max_new_tokens=20, do_sample=False)[0].tolist(), prompt["input_ids"].shape[1]
    return ids[:length], ids[length:]


@pytest.mark.parametrize("method", [[], ["--lora", 8]], ids=["all", "lora"])
def test_every_saving_has_the_ids_prompt_and_stop_of_training(vernier, base, tmp_path, method):
    run = tmp_path / "run"
    job = [base.folder / "weights", "--data", base.write("one.jsonl", jsonl([{"messages": chat(QUESTION, ANSWER)}]))]
    job += ["--chat-template", base.write("new.jinja", MODE), "--system", 'Be "{{ brief }}".\n']
    job += ["--template-var", "enable_thinking=false"]
    (row,) = vernier.json("data", *job)["rows"]
    prompt, reply = row["ids"][: row["labels"].index(row["ids"][-4])], [id for id in row["labels"] if id != -100]
    assert base.text(reply) == ANSWER + "<|close|>"
    assert base.text(prompt).startswith('Direct.<|open|>system\nBe "{{ brief }}".\n<|close|>')
    assert AutoTokenizer.from_pretrained(job[0])(base.text(prompt), add_special_tokens=False)["input_ids"] != prompt

    vernier.json("train", *job, *method, "--steps", 100, "--lr", 0.01, "--dropout", 0, "--out", run)
    vernier.json("export", run, "--to", tmp_path / "export")
    vernier.json("export", run, "--checkpoint", "last", "--to", tmp_path / "checkpoint")
    for folder in (run / ("adapter" if method else "model"), tmp_path / "export", tmp_path / "checkpoint"):
        # PEFT stops only at the base's token, which follows the turn's and prints as nothing.
        assert reply_in_transformers(folder) == (prompt, [*reply, 1] if folder.name == "adapter" else reply)
        settings = json.loads((folder / "tokenizer_config.json").read_text())  # llama.cpp's converter reads these.
        assert settings["chat_template"] == (folder / "chat_template.jinja").read_text()
        assert settings["eos_token"] == "<|close|>"
        ours = vernier.json("generate", folder, "--prompt", QUESTION)
        assert (ours["prompt_tokens"], ours["ids"], ours["text"]) == (len(prompt), reply, ANSWER)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gpt2", {"tokenizer_class": "GPT2Tokenizer"}),
        ("llama2", {"tokenizer_class": "LlamaTokenizer", "legacy": False}),
        ("llama2", {"tokenizer_class": "LlamaTokenizer", "legacy": True}),
    ],
)
def test_the_tokenizers_config_counts_as_in_transformers(vernier, fixtures, copy_model, name, settings):
    folder, text = copy_model("gpt2"), "one<tool>two<|end|>three <s>four"
    spec = json.loads(shutil.copy(fixtures / f"tokenizers/{name}.json", folder / "tokenizer.json").read_text())
    listed = {token.pop("id"): token for token in spec["added_tokens"]}
    listed[max(listed) + 1] = {"content": "<tool>", "special": True, "normalized": False}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"added_tokens_decoder": listed}))
    assert vernier.json("tokenize", folder, "--text", text)["ids"] == AutoTokenizer.from_pretrained(folder).encode(text)


def losses(vernier, model, peer, *flags):
    ids = [3, 14, 15, 9, 2, 6, 5, 35, 8]
    (model / "ids.jsonl").write_text(jsonl([{"input_ids": ids}]))
    ours = vernier.json("eval", model, "--data", model / "ids.jsonl", *flags)["loss"]
    return ours, peer(torch.tensor([ids]), labels=torch.tensor([ids])).loss.item()


def test_an_empty_rope_scaling_hides_nothing(vernier, copy_model):
    model = copy_model("qwen2-window", rope_scaling={}, rope_parameters={"rope_type": "default", "rope_theta": 3.0})
    ours, theirs = losses(vernier, model, load_model(model))
    assert ours == pytest.approx(theirs, rel=1e-5)


def test_the_one_file_of_weights_wins_over_an_index(vernier, copy_model):
    model = copy_model("llama-sharded")
    tensors = {name: 2 * each for shard in model.glob("model-*") for name, each in load_file(shard).items()}
    save_file(tensors, model / "model.safetensors", {"format": "pt"})
    ours, theirs = losses(vernier, model, load_model(model))
    assert ours == pytest.approx(theirs, rel=1e-5)


@pytest.mark.parametrize(
    "changes",
    [
        {"target_modules": ["q_proj"]},
        {"target_modules": r".*\.1\..*v_proj"},
        {"exclude_modules": ["v_proj"]},
        {"layers_to_transform": [1]},
        {"revision": "main"},
    ],
)
def test_an_adapter_applies_where_its_config_says(vernier, copy_model, tmp_path, changes):
    model, adapter = copy_model("qwen2-window"), tmp_path / "adapter"
    config = LoraConfig(r=2, lora_alpha=32, target_modules=["q_proj", "v_proj"], init_lora_weights=False)
    get_peft_model(load_model(model), config).save_pretrained(adapter)
    edit(adapter / "adapter_config.json", **changes)
    ours, theirs = losses(vernier, model, PeftModel.from_pretrained(load_model(model), adapter), "--adapter", adapter)
    assert ours == pytest.approx(theirs, rel=1e-5)


def test_generation_follows_the_models_own_config(vernier, copy_model):
    model, prompt = copy_model("qwen2-window", eos_token_id=None), [5, 17, 3]
    job = ["generate", model, "--ids", "5,17,3"]
    plain = vernier.json(*job, "--max-new", 16)["ids"]
    (model / "generation_config.json").write_text(json.dumps({"repetition_penalty": 3.0, "max_new_tokens": 16}))
    assert vernier.json(*job)["ids"] == load_model(model).generate(torch.tensor([prompt]))[0, 3:].tolist() != plain
    assert vernier.json(*job, "--repetition-penalty", 1)["ids"] == plain

    sampled = vernier.json(*job, "--temperature", 2, "--top-k", 5)["ids"]
    edit(model / "generation_config.json", do_sample=True, temperature=2.0, top_k=5)
    assert vernier.json(*job)["ids"] == sampled
    assert vernier.json(*job, "--min-p", 1)["ids"] == vernier.json(*job, "--temperature", 0)["ids"] != sampled
