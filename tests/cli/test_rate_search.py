"""The race for a learning rate, and patience."""

import json

import pytest
from support.json_lines import jsonl, read_events


@pytest.fixture
def job(fixtures, tmp_path):
    (tmp_path / "rows.jsonl").write_text(
        jsonl({"input_ids": [(i + j * (i % 3)) % 50 for j in range(8)]} for i in range(150))
    )
    return [fixtures / "models/gpt2", "--data", tmp_path / "rows.jsonl", "--val-fraction", 0.1]


@pytest.mark.parametrize("flags", [[], ["--lora", 2, "--policy", "fp16-mixed"]], ids=["whole", "lora"])
def test_each_trial_is_the_run_that_its_options_would_give(vernier, job, tmp_path, flags):
    search = vernier.json("tune", "lr", *job, *flags, "--steps", 48)
    trials = search["trials"]
    assert [trial["steps"] for trial in trials] == 7 * [3] + 4 * [6] + 2 * [24]
    assert search["lr"] == min(trials[-2:], key=lambda trial: trial["val_loss"])["lr"]
    alone = vernier.json("train", *job, *flags, "--steps", 24, "--lr", trials[-1]["lr"], "--out", tmp_path / "alone")
    assert trials[-1]["losses"] == [event["loss"] for event in read_events(tmp_path / "alone", "step")]
    assert trials[-1]["val_loss"] == alone["last_val_loss"]

    auto, told = (
        vernier.json("train", *job, *flags, "--steps", 48, "--lr", lr, "--out", tmp_path / str(lr))
        for lr in ("auto", search["lr"])
    )
    assert auto["loss"] == told["loss"]
    assert json.loads((tmp_path / "auto/run.json").read_text())["lr"] == search["lr"]


def test_a_search_says_what_it_lacks(vernier, job, tmp_path):
    assert "validation rows" in vernier.error(2, "tune", "lr", *job[:3], "--val-fraction", 0)
    assert "--time 0.01" in vernier.error(
        3, "tune", "lr", *job, "--batch", 128, "--device", "reference", "--time", 0.01
    )
    assert "only with --lr auto" in vernier.error(2, "train", *job, "--time", 5, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_patience_ends_a_run_and_outlasts_a_resume(vernier, job, tmp_path):
    flags = [*job, "--lr", 0, "--eval-every", 2, "--patience", 3, "--out"]
    result = vernier.json("train", *flags, tmp_path / "run", "--steps", 50)
    assert (result["steps"], result["lost_patience"], result["stopped"]) == (6, True, False)
    assert "raise --patience" in vernier.run("train", "--resume", tmp_path / "run").stderr
    assert vernier.json("train", "--resume", tmp_path / "run", "--patience", 5)["steps"] == 10
    improving = vernier.json("train", *job, "--steps", 20, "--lr", 1e-3, "--patience", 2, "--out", tmp_path / "on")
    assert (improving["steps"], improving["lost_patience"]) == (20, False)
