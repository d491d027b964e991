"""Greedy output against transformers', on every fixture and on pretrained models."""

import pytest
import tokenizers
import torch
from support.peers import MODELS, load_model
from test_pretrained import GPT2, require_on_hub


def greedy_in_transformers(name, prompt, count):
    model = load_model(name)
    ids = torch.tensor([prompt])
    result = model.generate(ids, attention_mask=torch.ones_like(ids), max_new_tokens=count, do_sample=False)
    return result[0, len(prompt) :].tolist()


@pytest.mark.parametrize("folder", MODELS, ids=lambda folder: folder.name)
def test_fixtures(vernier, folder):
    prompt = [5, 17, 3, 29, 11, 8, 40, 21, 9]
    expected = greedy_in_transformers(folder, prompt, 10)
    for chunk in ([], ["--chunk", 1], ["--chunk", 4]):
        ours = vernier.json("generate", folder, "--ids", ",".join(map(str, prompt)), "--max-new", 10, *chunk)
        assert ours["ids"] == expected


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        (GPT2, "日本の首都は東京です。The capital of France is"),
        ("HuggingFaceTB/SmolLM2-135M-Instruct", "<|im_start|>user\nSay hello.<|im_end|>\n<|im_start|>assistant\n"),
    ],
)
def test_pretrained_models(vernier, name, prompt):
    require_on_hub(name)
    tokenizer = tokenizers.Tokenizer.from_pretrained(name)
    expected = greedy_in_transformers(name, tokenizer.encode(prompt).ids, 32)
    ours = vernier.json("generate", name, "--prompt", prompt, "--max-new", 32)
    assert ours["ids"] == expected
    assert ours["text"] == tokenizer.decode(expected)
    assert (
        vernier.run("generate", name, "--prompt", prompt, "--max-new", 32, "--chunk", 5).stdout == ours["text"] + "\n"
    )
