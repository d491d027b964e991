"""Records of many lengths cost their own tokens, and no padding."""

import json
import random
import re

import pytest
from support.json_lines import jsonl, read_events

CONFIG = {"model_type": "gpt2", "vocab_size": 200, "n_embd": 32, "n_layer": 2, "n_head": 2, "n_positions": 2048}


@pytest.fixture
def job(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))

    def write(lengths, prompt=0):
        draw = random.Random(0)
        ids = [draw.choices(range(200), k=length) for length in lengths]
        path = tmp_path / f"rows-{sum(lengths)}-{prompt}.jsonl"
        path.write_text(jsonl({"input_ids": row, "labels": [-100] * prompt + row[prompt:]} for row in ids))
        return [tmp_path / "config.json", "--data", path, "--val-fraction", 0, "--epochs", 1, "--seq", 2048]

    return write


def test_one_long_record_is_planned_for_once_and_not_in_every_row(vernier, job):
    plan = vernier.json("plan", *job([20] * 400 + [2000]), "--batch", 8)
    assert 2000 <= plan["micro_batch_tokens"] <= 2000 + 7 * 20


def test_the_work_is_that_of_the_tokens_and_the_head_that_of_the_targets(vernier, job):
    lengths = [20, 40] * 10
    whole, prompted = (vernier.json("plan", *job(lengths, prompt), "--batch", 4)["flops"] for prompt in (1, 11))
    # The head's three products, for ten tokens in each of four rows. Its softmax adds a few FLOPs to each logit.
    head = 3 * 2 * CONFIG["n_embd"] * CONFIG["vocab_size"] * 10 * 4
    assert head <= whole - prompted <= 1.1 * head


def test_a_batch_that_exceeds_the_plan_takes_several_micro_batches_and_one_update(vernier, job, tmp_path):
    lengths = [200] * 4 + [8] * 92
    options = [*job(lengths, 3), "--no-shuffle", "--dropout", 0]
    assert vernier.json("plan", *options, "--batch", 4)["micro_batch_tokens"] < 4 * 200
    vernier.json("train", *options, "--batch", 4, "--out", tmp_path / "batched")
    vernier.json("train", *options, "--batch", 1, "--accumulate", 4, "--out", tmp_path / "singly")
    batched, singly = (read_events(tmp_path / name, "step") for name in ("batched", "singly"))
    assert [step["all_tokens"] for step in batched] == [4 * 200] + [4 * 8] * 23
    for ours, theirs in zip(batched, singly, strict=True):
        assert ours["tokens"] == theirs["tokens"] == ours["all_tokens"] - 4 * 3
        # The same sums in another order, to the bound of the parity tests.
        assert (ours["loss"], ours["grad_norm"]) == pytest.approx((theirs["loss"], theirs["grad_norm"]), rel=1e-4)


def test_the_terminal_gives_the_verdict_first_and_the_speed_of_all_tokens(vernier, job, tmp_path):
    options = job([20, 40] * 10, 15)
    assert vernier.run("plan", *options).stdout.startswith("It fits")
    result = vernier.run("train", *options, "--out", tmp_path / "run", "--json")
    assert result.stderr.startswith("it fits")
    assert re.search(r"^step 1/5, epoch 0\.20, loss [\d.]+, lr \S+, grad norm [\d.]+, .* left", result.stderr, re.M)
    assert "measured" not in result.stderr
    seconds = sum(step["seconds"] for step in read_events(tmp_path / "run", "step"))
    assert json.loads(result.stdout)["tokens_per_second"] == pytest.approx(600 / seconds)


def test_a_validation_row_may_be_longer_than_any_batch(vernier, job, tmp_path):
    model, _, data, *_ = job([5, 9, 7, 6])
    long = job([300])[2]
    result = vernier.json(
        "train",
        model,
        "--data",
        data,
        "--val-data",
        long,
        "--batch",
        1,
        "--steps",
        2,
        "--seq",
        512,
        "--out",
        tmp_path / "run",
    )
    assert result["val_loss"] == pytest.approx(
        vernier.json("eval", tmp_path / "run", "--data", long, "--seq", 512)["loss"], rel=1e-4
    )


def test_the_largest_batch_is_of_the_datas_own_rows(vernier, job):
    options = [*job([20, 40] * 200), "--budget", "40MiB"]
    largest = vernier.json("plan", *options, "--largest", "batch")["largest"]["without_savings"]
    fitting, beyond = (vernier.json("plan", *options, "--batch", size)["savings"] for size in (largest, 2 * largest))
    assert (fitting["recomputed"], fitting["loss_rows"]) == ([], None)
    assert beyond["recomputed"]


def test_a_shorter_sequence_is_suggested_only_if_most_records_stay_whole(vernier, job):
    for lengths, is_suggested in (([1900, 2000] * 4, False), ([40] * 7 + [2000], True)):
        options = job(lengths, 30)
        least = int(re.search(r"fits is (\d+)MiB", vernier.error(3, "plan", *options, "--budget", "1MiB"))[1])
        assert ("--seq" in vernier.error(3, "plan", *options, "--budget", f"{least - 2}MiB")) == is_suggested
