"""Packing and the choice of validation rows change which rows meet, and never what a record teaches."""

import json
import random

import pytest
from support.json_lines import jsonl, read_events

# The bound that the parity tests hold fp32 to. Attention across records moves these losses by 1e-2 and more.
ROUNDING = 1e-4


def write_records(path, count, seed=0):
    """Ragged, partly masked, and ending in id 0, which is also what pads."""
    draw = random.Random(seed)
    rows = [[*draw.choices(range(1, 50), k=draw.randrange(1, 12)), 0] for _ in range(count)]
    labels = [[-100] * (masked := draw.randrange(len(ids))) + ids[masked:] for ids in rows]
    path.write_text(jsonl({"input_ids": i, "labels": j} for i, j in zip(rows, labels, strict=True)))
    return sum(label != -100 for row in labels for label in row[1:])


@pytest.mark.parametrize("name", ["gpt2", "llama-sharded", "qwen2-window", "gemma2", "gemma4-shared-kv"])
def test_packed_padded_and_accumulated_rows_teach_the_same(vernier, fixtures, tmp_path, name):
    targets = write_records(tmp_path / "a.jsonl", 24)
    job = [fixtures / "models" / name, "--data", tmp_path / "a.jsonl", "--seq", 23]
    padded, packed = vernier.json("eval", *job), vernier.json("eval", *job, "--pack")
    assert padded["tokens"] == packed["tokens"] == targets
    assert packed["loss"] == pytest.approx(padded["loss"], rel=ROUNDING)

    def steps(run, *flags):
        training = ["--steps", 3, "--dropout", 0, "--optimizer", "sgd", "--lr", 0.1, "--out", tmp_path / run]
        vernier.json("train", *job, *training, *flags)
        return [step[key] for step in read_events(tmp_path / run, "step") for key in ("tokens", "loss", "grad_norm")]

    expected = pytest.approx(steps("padded", "--batch", 24), rel=ROUNDING)
    assert steps("accumulated", "--batch", 5, "--accumulate", 5) == expected
    assert steps("packed", "--pack", "--batch", 12) == expected
    assert steps("in order", "--pack", "--no-shuffle", "--batch", 2, "--accumulate", 6) == expected


def test_a_packed_epoch_has_the_rows_that_the_report_counts(vernier, fixtures, tmp_path):
    targets = write_records(tmp_path / "a.jsonl", 40)
    job = [fixtures / "models/gpt2", "--data", tmp_path / "a.jsonl", "--seq", 23, "--pack"]
    report = vernier.json("data", *job)
    assert report["packed_rows"] <= -(-report["tokens"] // 23) + 1
    vernier.json("train", *job, "--batch", 1, "--epochs", 2, "--out", tmp_path / "run")
    tokens = [step["tokens"] for step in read_events(tmp_path / "run", "step")]
    first, second = tokens[: report["packed_rows"]], tokens[report["packed_rows"] :]
    assert sum(first) == targets
    assert first != second
    assert sorted(first) == sorted(second)


@pytest.mark.parametrize("flags", [[], ["--pack"]])
def test_a_file_of_validation_rows(vernier, fixtures, tmp_path, monkeypatch, flags):
    monkeypatch.chdir(tmp_path)
    model, run = fixtures / "models/gpt2", tmp_path / "run"
    trained, held = write_records(tmp_path / "a.jsonl", 60), write_records(tmp_path / "b.jsonl", 9, seed=1)
    train = ["train", model, "--data", "a.jsonl", "--val-data", "b.jsonl", "--out", run, *flags]
    assert "give one of them" in vernier.error(2, *train, "--val-fraction", 0.1)
    vernier.json(*train, "--epochs", 1)
    assert sum(step["tokens"] for step in read_events(run, "step")) == trained
    first = read_events(run, "eval")[0]
    assert first["tokens"] == held
    assert first["loss"] == pytest.approx(vernier.json("eval", model, "--data", "b.jsonl")["loss"], rel=ROUNDING)
    options = json.loads((run / "run.json").read_text())
    assert (options["val_data"], options["val_fraction"]) == (str(tmp_path / "b.jsonl"), None)


def test_the_precision_search_takes_packed_rows_and_parity_says_that_it_does_not(vernier, fixtures, tmp_path):
    write_records(tmp_path / "a.jsonl", 24)
    job = [fixtures / "models/gpt2", "--data", tmp_path / "a.jsonl", "--seq", 23, "--pack"]
    assert vernier.json("tune", "precision", *job, "--max-error", 0.05, "--out", tmp_path / "p.json")["error"] <= 0.05
    assert "--pack changes nothing" in vernier.error(0, "parity", *job)
