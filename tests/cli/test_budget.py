"""Making a run fit, and finding what would."""

import json
import random
import re
import signal
import subprocess

import pytest
from support.json_lines import jsonl, read_events

CONFIG = {"model_type": "gpt2", "vocab_size": 2000, "n_embd": 64, "n_layer": 4, "n_head": 2, "n_positions": 512}
MIB = 2**20


@pytest.fixture
def job(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    draw = random.Random(0)
    rows = [{"input_ids": draw.choices(range(2000), k=draw.randint(100, 256))} for _ in range(10)]
    (tmp_path / "rows.jsonl").write_text(jsonl(rows))
    return [tmp_path / "config.json", "--data", tmp_path / "rows.jsonl", "--batch", 5, "--seq", 256, "--dropout", 0]


def test_the_smallest_budget_that_a_refusal_names_trains_the_same_batch(vernier, job, tmp_path):
    message = vernier.error(3, "train", *job, "--budget", "1MiB", "--out", tmp_path / "none")
    assert "--lora" not in message  # It would not fit either.
    least = int(re.search(r"fits is (\d+)MiB", message)[1])
    vernier.error(3, "plan", *job, "--budget", f"{least - 1}MiB")

    result = vernier.run("train", *job, "--budget", f"{least}MiB", "--out", tmp_path / "small")
    assert "micro-batches" in result.stderr
    vernier.json("train", *job, "--out", tmp_path / "whole")
    for small, whole in zip(read_events(tmp_path / "small"), read_events(tmp_path / "whole"), strict=True):
        assert small["tokens"] == whole["tokens"]
        # The same sums in another order, to the bound of the parity tests.
        assert (small["loss"], small["grad_norm"]) == pytest.approx((whole["loss"], whole["grad_norm"]), rel=1e-4)


def test_each_change_that_a_refusal_suggests_does_fit(vernier, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))
    options = [tmp_path / "config.json", "--budget", "800MiB"]
    suggested = re.findall(r"^ +[\d.]+ MiB  (--.*)", vernier.error(3, "plan", *options), re.M)
    assert "--lora 8" in suggested
    assert "--policy bf16-lean" not in suggested
    vernier.error(3, "plan", *options, "--policy", "bf16-lean")
    for flags in suggested:
        assert vernier.json("plan", *options, *flags.split())["fits"]


def test_a_signal_stops_planning(vernier, job, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG | {"n_layer": 1000}))
    command = [vernier.program, "train", *map(str, job), "--budget", "1GiB", "--out", tmp_path / "run"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGTERM)
        assert "fits" not in process.communicate()[1]
    assert process.returncode != 0
    assert not (tmp_path / "run").exists()


def test_the_plan_explains_its_peak_and_its_savings(vernier, job, tmp_path):
    whole = vernier.json("plan", *job)
    assert whole["savings"]["recomputed"] == []
    sizes = [tensor["bytes"] for tensor in whole["peak"]["largest"]]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) < whole["arenas"]["activations"]["bytes"] < whole["peak"]["unshared_bytes"]

    budget = ["--budget", whole["process_bytes"] - 5 * MIB]
    saving = vernier.json("plan", *job, *budget, "--to", tmp_path / "plan.json")
    assert saving["flops"] == pytest.approx(whole["flops"] + saving["savings"]["recomputed_flops"], rel=1e-12)
    repeated = [step for step in json.loads((tmp_path / "plan.json").read_text())["steps"] if step["recomputed"]]
    assert sum(kind["steps"] for kind in saving["savings"]["recomputed"]) == sum(s["op"] != "reshape" for s in repeated)
    assert "transformer.h.*.ln_1:norm" in vernier.run("plan", *job, *budget).stdout


@pytest.mark.parametrize("extent", ["batch", "seq"])
def test_the_largest_that_fits_is_the_last_that_does(vernier, job, extent):
    def savings(size):
        plan = vernier.run("plan", job[0], f"--{extent}", size, "--budget", "56MiB", "--json")
        found = json.loads(plan.stdout)["savings"]
        return {"any": bool(found["recomputed"] or found["loss_rows"]), "one pass": found["passes"] == 1}

    largest = vernier.json("plan", job[0], "--budget", "56MiB", "--largest", extent)["largest"]
    assert not savings(largest["without_savings"])["any"]
    assert savings(largest["without_savings"] + 1)["any"]
    if extent == "batch":
        assert savings(largest["with_savings"])["one pass"]
        assert not savings(largest["with_savings"] + 1)["one pass"]
    else:
        assert largest["with_savings"] == CONFIG["n_positions"]


def test_checking_memory_changes_no_result(vernier, job, tmp_path):
    flags = [*job, "--accumulate", 2, "--policy", "fp16-mixed", "--val-fraction", 0.1, "--steps", 2]
    vernier.json("train", *flags, "--out", tmp_path / "plain")
    vernier.json("train", *flags, "--check-memory", "--out", tmp_path / "checked")
    plain, checked = ((tmp_path / run / "model/model.safetensors").read_bytes() for run in ("plain", "checked"))
    assert plain == checked


def test_a_run_records_its_predicted_and_measured_peak(vernier, job, tmp_path):
    result = vernier.json("train", *job, "--out", tmp_path / "run")
    record = json.loads((tmp_path / "run/memory.json").read_text())
    assert record["predicted_bytes"] == vernier.json("plan", *job)["process_bytes"]
    # The kernel counts resident pages in batches, so two readings differ a little.
    assert record["measured_bytes"] == pytest.approx(result["peak_resident_bytes"], abs=2 * MIB)


@pytest.mark.parametrize(
    ("flags", "cause"), [(["--batch", 2**20, "--seq", 2**24], "too large"), (["--alignment", 48], "power of two")]
)
def test_an_impossible_size_is_refused(vernier, tmp_path, flags, cause):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"model_type": "llama", "hidden_size": 2**20, "num_hidden_layers": 1}))
    assert cause in vernier.error(2, "plan", config, *flags)
