"""Batched answers are transformers' one by one, scores are Python's, and a chat is the template's."""

import collections
import json
import math
import subprocess

import pytest
import torch
import transformers
from support.block_models import save_model
from support.json_lines import jsonl, read_jsonl
from support.peers import load_model

PARITY = 1e-4
STOPS = [2, 5]
TEAMS = {"bill": "money", "crash": "code", "login": "access"}


def chat(*texts):
    return [{"role": ["user", "assistant"][i % 2], "content": text} for i, text in enumerate(texts)]


def prompt_of(tokenizer, *texts):
    return tokenizer.apply_chat_template(chat(*texts), add_generation_prompt=True)["input_ids"]


def greedy(model, prompt, most):
    ids = model.generate(
        torch.tensor([prompt]), max_new_tokens=most, do_sample=False, eos_token_id=STOPS, pad_token_id=0
    )
    return ids[0, len(prompt) :].tolist()


def peers(folder):
    return load_model(folder, torch.float64), transformers.AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize("family", ["gpt2", "llama3", "gemma3", "gemma4"])
def test_batched_answers_are_those_of_one_by_one(vernier, tmp_path, family):
    """Prompts share their starts, cross a step's 256 tokens and outgrow Gemma's window; some answers stop early."""
    folder = save_model(family, tmp_path / "model")
    questions = [("the same start, " * (i % 5) + f"{i * 7919} and" * (1 + i % 4)) for i in range(20)] + 2 * ["a"]
    (tmp_path / "a.jsonl").write_text(jsonl({"messages": chat(each, "x")} for each in questions))
    model, tokenizer = peers(folder)
    expected = [greedy(model, prompt_of(tokenizer, each), 9) for each in questions]
    for sequences in (1, 3, 32):
        to = tmp_path / f"{sequences}.jsonl"
        vernier.json(
            "eval",
            folder,
            "--data",
            tmp_path / "a.jsonl",
            "--generate",
            "--max-new",
            9,
            "--sequences",
            sequences,
            "--to",
            to,
        )
        assert [each["answer"] for each in read_jsonl(to)] == [
            tokenizer.decode(ids, skip_special_tokens=True).strip(" \t\r\n") for ids in expected
        ]


@pytest.fixture(scope="module")
def run(vernier, tmp_path_factory):
    """It has learned its task only in part."""
    folder = tmp_path_factory.mktemp("scores")
    tickets = [
        {"text": f"{word} {i}", "team": team, "odd": i % 2 == 1} for i in range(30) for word, team in TEAMS.items()
    ]
    (folder / "tickets.jsonl").write_text(jsonl(tickets))
    turns = ["--user", "{text}", "--assistant", '{"team": "{team}", "odd": {odd}}']
    job = ["--data", folder / "tickets.jsonl", *turns, "--val-fraction", 0.3, "--steps", 60, "--lr", 2e-3]
    vernier.json("train", save_model("wide", folder / "base"), *job, "--out", folder / "run")
    return folder / "run"


def wilson(share, n, z=1.959963984540054):
    reach = z * math.sqrt(share * (1 - share) / n + z * z / (4 * n * n))
    return [(share + z * z / (2 * n) + sign * reach) / (1 + z * z / n) for sign in (-1, 1)]


def fields(text):
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {}


def test_scores_are_those_of_the_predictions(vernier, run, tmp_path):
    result = vernier.json("eval", run, "--generate", "--to", tmp_path / "a.jsonl")
    rows = read_jsonl(tmp_path / "a.jsonl")
    assert len(rows) == result["rows"] == 27
    for scores, key in ((result, "answer"), (result["base"], "base_answer")):
        pairs = [(fields(row["expected"]), fields(row[key])) for row in rows]
        assert scores["exact_match"] == sum(row[key] == row["expected"] for row in rows) / 27
        assert scores["valid_json"] == sum(bool(given) for _, given in pairs) / 27
        assert scores["fields"] == {
            name: sum(a[name] == b.get(name) for a, b in pairs) / 27 for name in ("team", "odd")
        }
        assert scores["intervals"]["exact_match"] == pytest.approx(wilson(scores["exact_match"], 27), abs=1e-12)
        confusion = collections.defaultdict(collections.Counter)
        for a, b in pairs:
            confusion[a["team"]][b["team"] if b.get("team") in TEAMS.values() else "(other)"] += 1
        assert scores["confusion"]["team"] == confusion
    assert 0 < result["exact_match"] < 1
    assert result["better"] == [
        row["row"] for row in rows if fields(row["answer"]).items() & fields(row["expected"]).items()
    ]
    assert result["worse"] == []
    assert result["divergence"] > 0.01
    assert "--system applies only with --data" in vernier.error(2, "eval", run, "--generate", "--system", "Other")
    (tmp_path / "long.jsonl").write_text(jsonl([{"text": 9 * "bill ", "team": "money", "odd": True}]))
    assert (
        vernier.json("eval", run, "--config", run / "run.json", "--data", tmp_path / "long.jsonl", "--generate")["rows"]
        == 1
    )
    assert "replace nothing" in vernier.error(2, "eval", run, "--generate", "--to", tmp_path / "a.jsonl")
    assert "Confusion of 'team'" in vernier.run("eval", run, "--generate", "--max-new", 30).stdout


def test_the_divergence_is_pytorchs(vernier, run, tmp_path):
    rows = torch.randint(6, 400, (3, 30), generator=torch.Generator().manual_seed(0))
    (tmp_path / "general.jsonl").write_text(jsonl({"input_ids": row} for row in rows.tolist()))
    base, tuned = (
        load_model(each, torch.float64)(rows).logits[:, :-1].softmax(-1)
        for each in (run.parent / "base", run / "model")
    )
    top = base.topk(256).indices
    p, q = (
        torch.cat([each.gather(-1, top), 1 - each.gather(-1, top).sum(-1, keepdim=True)], -1) for each in (base, tuned)
    )
    result = vernier.json("eval", run, "--general", tmp_path / "general.jsonl")
    assert result["divergence_tokens"] == 3 * 29
    assert result["divergence"] == pytest.approx((p * (p / q).log()).sum(-1).mean().item(), rel=10 * PARITY)
    assert result["divergence"] <= (base * (base / tuned).log()).sum(-1).mean()


@pytest.mark.parametrize("answers", [["no", "2", "it is"], ["B", "a", "C"], [1, 0, 2], [2, 1, 3]])
def test_choices_are_scored_by_likelihood(vernier, run, tmp_path, answers):
    choices = [["yes", "no"], ["2", "1", "three and more"], ["a", "b", "it is"]]
    records = [{"q": f"Which {i}?", "a": answer, "of": choices[i]} for i, answer in enumerate(answers)]
    (tmp_path / "a.jsonl").write_text(jsonl(records))
    job = [
        "eval",
        run / "model",
        "--data",
        tmp_path / "a.jsonl",
        "--user",
        "{q}",
        "--assistant",
        "{a}",
        "--choices",
        "of",
    ]
    result = vernier.json(*job, "--to", tmp_path / "p.jsonl")
    model, tokenizer = peers(run / "model")
    rows = read_jsonl(tmp_path / "p.jsonl")
    assert [row["expected"] for row in rows] == ["no", "2", "it is"]
    for record, row in zip(records, rows, strict=True):
        start = len(prompt_of(tokenizer, record["q"]))
        for choice, found in zip(record["of"], row["log_likelihoods"], strict=True):
            ids = torch.tensor(tokenizer.apply_chat_template(chat(record["q"], choice))["input_ids"])
            each = model(ids[None]).logits[0, :-1].log_softmax(-1).gather(-1, ids[1:, None])
            assert found == pytest.approx(each[start - 1 :].sum().item(), rel=PARITY)
        assert row["answer"] == record["of"][torch.tensor(row["log_likelihoods"]).argmax()]
    assert result["accuracy"] == sum(row["answer"] == row["expected"] for row in rows) / 3
    (tmp_path / "a.jsonl").write_text(jsonl([*records, records[0] | {"a": "perhaps"}]))
    assert "line 4: the answer 'perhaps'" in vernier.error(2, *job)


def converse(vernier, lines, *arguments):
    command = [vernier.program, "chat", *map(str, arguments)]
    return subprocess.run(command, input=lines, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("family", ["llama3", "gemma3"])
def test_a_chat_replies_as_transformers_does_to_the_whole_conversation(vernier, tmp_path, family):
    folder = save_model(family, tmp_path / "model")
    model, tokenizer = peers(folder)
    turns = json.loads(converse(vernier, "Hello there\r\n\nAnd then?\nWhy", folder, "--max-new", 5, "--json").stdout)[
        "turns"
    ]
    assert [turn["message"] for turn in turns] == ["Hello there", "And then?", "Why"]
    texts = []
    for turn in turns:
        assert turn["ids"] == greedy(model, prompt_of(tokenizer, *texts, turn["message"]), 5)
        texts += [turn["message"], turn["text"]]
    assert family == "gemma3" or turns[2]["cached_tokens"] >= turns[1]["prompt_tokens"]


def test_a_long_chat_keeps_its_cache_and_forgets_its_start(vernier, run):
    turns = json.loads(converse(vernier, "bill 1\ncrash 2\n", run, "--json").stdout)["turns"]
    assert turns[1]["cached_tokens"] == turns[0]["prompt_tokens"] + len(turns[0]["ids"]) - 1
    result = converse(vernier, 4 * "bill 1\n", run, "--seq", 80, "--max-new", 40)
    assert result.stdout.startswith(turns[0]["text"] + "\n")
    assert "sees the conversation from turn" in result.stderr


def test_a_chat_takes_the_context_that_its_budget_has_room_for(vernier, tmp_path):
    folder = save_model("llama3", tmp_path / "model", max_position_embeddings=4096, num_hidden_layers=8)
    least = vernier.json("plan", folder, "--mode", "infer", "--batch", 1, "--seq", 4096, "--chunk", 2)
    budget = least["process_bytes"] - least["arenas"]["kv_cache"]["bytes"] // 4
    assert converse(vernier, "Hello\n", folder, "--budget", budget, "--max-new", 2).stdout
    with pytest.raises(subprocess.CalledProcessError):
        converse(vernier, "Hello\n", folder, "--budget", budget, "--seq", 4096)
