"""Real models and real text, against transformers and the tokenizers library."""

import random
import shutil

import huggingface_hub
import pytest
import tokenizers
import torch
import transformers
from support.peers import load_model

GPT2, SMOLLM2 = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"


def require_on_hub(name):
    try:
        for file in ("config.json", "tokenizer.json", "model.safetensors"):
            huggingface_hub.hf_hub_download(name, file)
    except OSError as error:
        pytest.skip(f"{name} cannot be had from the hub: {error}")


@pytest.fixture
def text(shared_data, tmp_path):
    path = tmp_path / "text.txt"
    path.write_bytes((shared_data / "text/tinyshakespeare.txt").read_bytes()[:4000])
    return path


def loss_in_transformers(name, text, row_tokens):
    ids = transformers.AutoTokenizer.from_pretrained(name)(text.read_text(), return_tensors="pt").input_ids
    model = load_model(name)
    rows = ids.split(row_tokens, dim=1)
    with torch.no_grad():
        total = sum(model(row, labels=row).loss.item() * (row.numel() - 1) for row in rows)
    return total / (ids.numel() - len(rows))


@pytest.mark.parametrize("name", [GPT2, SMOLLM2])
def test_loss_on_real_text(vernier, text, name):
    require_on_hub(name)
    ours = vernier.json("eval", name, "--data", text, "--seq", 512, "--batch", 2)["loss"]
    assert ours == pytest.approx(loss_in_transformers(name, text, 512), abs=5e-4)


def test_fine_tuned_gpt2_loads_and_has_learned(vernier, text, tmp_path):
    require_on_hub(GPT2)
    result = vernier.json("train", GPT2, "--data", text, "--out", tmp_path / "run", "--seq", 64, "--val-fraction", 0.2)
    assert result["val_loss"] < result["first_val_loss"]
    ours = vernier.json("eval", result["model"], "--data", text, "--seq", 64)["loss"]
    assert ours == pytest.approx(loss_in_transformers(result["model"], text, 64), abs=5e-4)
    shutil.rmtree(tmp_path / "run")


@pytest.mark.parametrize("name", ["gpt2", "smollm2-135m"])
def test_real_tokenizers(vernier, shared_data, tmp_path, name):
    generator = random.Random(0)
    # Blocks that have not changed for many Unicode versions, so that the two regex engines know the same letters.
    blocks = [(0, 0x250), (0x390, 0x500), (0x2000, 0x2070), (0x3040, 0x30FF), (0x4E00, 0x4F00), (0x1F600, 0x1F640)]
    alphabet = [chr(code) for block in blocks for code in range(*block)]
    alphabet += [" ", "\n", "'s", "42", "<|endoftext|>", "<|im_start|>"] * 100
    (tmp_path / "mixed.txt").write_bytes("".join(generator.choices(alphabet, k=50_000)).encode())

    folder = shared_data / "models" / name
    reference = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    for path in (tmp_path / "mixed.txt", shared_data / "text/tinyshakespeare.txt"):
        expected = reference.encode(path.read_bytes().decode()).ids
        assert vernier.json("tokenize", folder, "--file", path)["ids"] == expected


def test_a_base_model_learns_to_chat(vernier, shared_data, tmp_path):
    name = "distilbert/distilgpt2"
    require_on_hub(name)
    data = ["--data", shared_data / "instruct/sharegpt_dummy_conversation.json", "--pack", "--seq", 128, "--batch", 2]
    result = vernier.json("train", name, *data, "--out", tmp_path / "run", "--lora", 8, "--lr", 3e-3, "--steps", 30)
    assert result["val_loss"] < result["first_val_loss"] / 2

    question = ["--chat", "--prompt", "Who are you?", "--max-new", 40]
    before, after = (vernier.json("generate", source, *question) for source in (name, tmp_path / "run"))
    assert ("language model" in before["text"], "language model" in after["text"]) == (False, True)
    assert after["end"] == "stop_id"

    vernier.json("export", tmp_path / "run", "--to", tmp_path / "merged")
    chat = transformers.AutoTokenizer.from_pretrained(tmp_path / "merged").apply_chat_template(
        [{"role": "user", "content": "Who are you?"}], add_generation_prompt=True, return_tensors="pt"
    )
    ids = transformers.AutoModelForCausalLM.from_pretrained(tmp_path / "merged").generate(**chat, max_new_tokens=40)
    assert ids[0, after["prompt_tokens"] :].tolist() == after["ids"]
