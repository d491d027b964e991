"""Several ranks train what one would, on a CPU or on the emulated GPU."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support.json_lines import jsonl

MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
# Plain SGD passes an error in a gradient on to the weights at its own size. AdamW would hide a wrong scale.
SGD = ["--optimizer", "sgd", "--momentum", 0.9, "--lr", 0.05, "--clip", 0.5]


@pytest.fixture(autouse=True)
def mpi():
    if shutil.which("mpirun") is None:
        pytest.skip("Open MPI is not installed")


@pytest.fixture
def job(fixtures):
    """Rows of many lengths, too few to fill the last step of an epoch."""
    model = fixtures / "models/gpt2"
    return ["train", model, "--data", model / "rows.jsonl", "--val-fraction", 0.15, "--epochs", 2]


def events(run):
    return [json.loads(line) for line in (run / "events.jsonl").read_text().splitlines()]


def assert_same_run(run, expected, tolerance=1e-4):
    for ours, theirs in zip(events(run), events(expected), strict=True):
        for key in ("step", "loss", "grad_norm", "tokens", "loss_scale", "skipped"):
            assert ours.get(key, 0) == pytest.approx(theirs.get(key, 0), rel=tolerance), ours
    ours, theirs = (load_file(next(each.glob("[am]*/*.safetensors"))) for each in (run, expected))
    for name, weight in theirs.items():
        assert np.linalg.norm(ours[name] - weight) <= tolerance * np.linalg.norm(weight), name


def same_bits(a, b):
    return (a / "model/model.safetensors").read_bytes() == (b / "model/model.safetensors").read_bytes()


@pytest.mark.parametrize(
    ("ranks", "batch", "accumulate", "flags"),
    [(2, 3, 1, []), (3, 2, 1, ["--shard-optimizer"]), (3, 1, 2, ["--check-memory"]), (2, 3, 1, ["--lora", 2])],
)
def test_ranks_agree_with_one_large_batch(vernier, job, tmp_path, ranks, batch, accumulate, flags):
    job += [*SGD, "--dropout", 0, *flags]
    vernier.json(*job, "--batch", 6, "--out", tmp_path / "one")
    result = vernier.json(
        *job, "--batch", batch, "--accumulate", accumulate, "--ranks", ranks, "--out", tmp_path / "many"
    )
    assert result["steps"] == 6
    assert_same_run(tmp_path / "many", tmp_path / "one")


def test_weights_larger_than_a_message_and_a_bucket_agree_too(vernier, job, tmp_path):
    config = {"model_type": "gpt2", "n_layer": 1, "n_embd": 64, "n_head": 2, "vocab_size": 70_000}
    (tmp_path / "config.json").write_text(json.dumps(config))
    job = ["train", tmp_path / "config.json", *job[2:-2], *SGD, "--dropout", 0, "--steps", 2, "--shard-optimizer"]
    vernier.json(*job, "--batch", 4, "--out", tmp_path / "one")
    vernier.json(*job, "--batch", 2, "--ranks", 2, "--out", tmp_path / "two")
    assert_same_run(tmp_path / "two", tmp_path / "one")


def test_mpirun_needs_no_flag_and_dropout_is_that_of_accumulation(vernier, job, tmp_path):
    job += [*SGD, "--dropout", 0.2, "--batch", 2]
    vernier.json(*job, "--accumulate", 2, "--out", tmp_path / "one")
    command = [*MPIRUN, "-n", 2, vernier.program, *job, "--out", tmp_path / "two", "--json"]
    assert json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)["steps"] == 8
    assert_same_run(tmp_path / "two", tmp_path / "one")


def test_an_overflow_on_one_rank_skips_the_step_on_all(vernier, job, tmp_path):
    job += [*SGD, "--batch", 2, "--loss-scale", 2**20, "--policy", "fp16-mixed"]
    vernier.json(*job, "--accumulate", 2, "--out", tmp_path / "one")
    vernier.json(*job, "--ranks", 2, "--out", tmp_path / "two")
    one, two = ([each.get("skipped") for each in events(tmp_path / name)] for name in ("one", "two"))
    assert one == two
    assert {True, False} <= set(two)


def test_sharding_on_one_rank_is_said_to_have_no_effect(vernier, job, tmp_path):
    note = "--shard-optimizer has no effect"
    trained = vernier.run(*job, "--shard-optimizer", "--out", tmp_path / "run")
    assert trained.returncode == 0, trained.stderr
    assert trained.stderr.count(note) == 1
    plan = ["plan", job[1], "--shard-optimizer"]
    assert note in vernier.run(*plan).stderr
    assert note not in vernier.run(*plan, "--ranks", 2).stderr
    assert note not in vernier.run(*plan, "--target", "l4", "--scaling").stderr


@pytest.mark.parametrize("policy", ["fp32", "bf16-mixed"])
def test_sharding_divides_the_state_and_changes_no_bit(vernier, job, tmp_path, policy):
    job += ["--ranks", 3, "--batch", 2, "--policy", policy, "--lr", 0.01]
    vernier.json(*job, "--out", tmp_path / "whole")
    vernier.json(*job, "--shard-optimizer", "--out", tmp_path / "sharded")
    assert same_bits(tmp_path / "whole", tmp_path / "sharded")
    whole, sharded = (
        load_file_bytes(tmp_path / name / "checkpoints/step-000006/state.safetensors") for name in ("whole", "sharded")
    )
    assert whole == sharded
    whole, sharded = (
        vernier.json("plan", *job[1:], *flag)["arenas"]["optimizer"]["bytes"] for flag in ([], ["--shard-optimizer"])
    )
    assert sharded < 0.4 * whole


def load_file_bytes(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(content[8:start])
    del header["__metadata__"]
    return {name: content[start:][slice(*entry["data_offsets"])] for name, entry in header.items()}


@pytest.mark.parametrize(("before", "after"), [(3, 2), (2, 1), (1, 3)])
def test_a_checkpoint_resumes_on_another_number_of_ranks(vernier, job, tmp_path, before, after):
    job = [
        *job[:-2],
        *SGD,
        "--batch",
        1,
        "--schedule",
        "constant",
        "--shard-optimizer",
        "--ranks",
        before,
        "--accumulate",
        6 // before,
    ]
    vernier.json(*job, "--steps", 5, "--eval-every", 2, "--out", tmp_path / "unbroken")
    vernier.json(*job, "--steps", 2, "--eval-every", 2, "--out", tmp_path / "resumed")
    vernier.json("train", "--resume", tmp_path / "resumed", "--steps", 5, "--ranks", after)
    assert_same_run(tmp_path / "resumed", tmp_path / "unbroken")


def test_a_network_agrees_and_every_rank_has_the_same_statistics(vernier, graphs, fixtures, tmp_path):
    random = np.random.default_rng(0)
    arrays = {"point": random.normal(size=(29, 2)), "moon": random.integers(2, size=29)}
    save_file(
        arrays | {"image": random.integers(255, size=(29, 6, 6)), "label": arrays["moon"]},
        tmp_path / "data.safetensors",
    )
    data = ["--data", tmp_path / "data.safetensors", *SGD]
    vernier.json("train", graphs / "moons.json", *data, "--batch", 12, "--out", tmp_path / "one")
    vernier.json("train", graphs / "moons.json", *data, "--batch", 4, "--ranks", 3, "--out", tmp_path / "three")
    assert_same_run(tmp_path / "three", tmp_path / "one")

    # Each rank measures a part of the validation loss, and only rank 0's statistics are saved.
    result = vernier.json(
        "train", fixtures / "graph-v1.json", *data, "--val-data", data[1], "--ranks", 2, "--out", tmp_path / "norm"
    )
    assert result["val_loss"] == pytest.approx(vernier.json("eval", tmp_path / "norm", *data[:2])["loss"], rel=1e-6)


def test_a_rank_without_rows_adds_nothing_even_where_zeros_are_not_finite(vernier, tmp_path):
    steps = [
        {"name": "x", "op": "input", "shape": "3", "classes": 0},
        {"name": "w", "op": "parameter", "shape": "3", "init": "constant", "scale": 2},
        {"name": "product", "op": "multiply", "operands": ["x", "w"]},
        {"name": "y", "op": "log", "operands": ["product"]},
    ]
    (tmp_path / "log.json").write_text(
        json.dumps({"format": "vernier-graph", "version": 1, "steps": steps, "loss": "y"})
    )
    np.save(tmp_path / "x.npy", np.random.default_rng(0).uniform(1, 2, (10, 3)))
    job = ["train", tmp_path / "log.json", "--data", tmp_path, *SGD]
    vernier.json(*job, "--batch", 8, "--out", tmp_path / "one")
    vernier.json(*job, "--batch", 4, "--ranks", 2, "--out", tmp_path / "two")
    assert_same_run(tmp_path / "two", tmp_path / "one")


def test_what_launched_it_wins_over_a_run_and_a_flag_over_both(vernier, job, tmp_path):
    run = tmp_path / "run"
    vernier.json(*job[:-2], "--steps", 1, "--ranks", 2, "--threads", 1, "--out", run)
    command = [*MPIRUN, "-n", 1, vernier.program, "train", "--resume", run, "--steps", 2, "--threads", 1]
    subprocess.run(list(map(str, command)), capture_output=True, check=True)
    recorded = json.loads((run / "run.json").read_text())
    assert (recorded["ranks"], recorded["threads"], recorded["step_rows"]) == (1, 1, 8)
    # Slurm's tasks are no ranks unless it has joined them.
    assert vernier.json("train", "--resume", run, "--steps", 3, SLURM_STEP_NUM_TASKS="4")["steps"] == 3


def start_long_run(vernier, job, run):
    command = [vernier.program, *job[:-2], "--steps", 10**6, "--ranks", 2, "--checkpoint-every", 3, "--out", run]
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not list(run.glob("checkpoints/step-*")):
        time.sleep(0.01)
    return process


def processes_of(run, rank=""):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if (
                str(run).encode() in (folder / "cmdline").read_bytes()
                and f"OMPI_COMM_WORLD_RANK={rank}".encode() in (folder / "environ").read_bytes()
            ):
                found.append(int(folder.name))
        except OSError:
            continue
    return found


@pytest.mark.parametrize("victim", [0, 1])
@pytest.mark.skipif(sys.platform != "linux", reason="it finds the ranks in /proc")
def test_a_rank_that_dies_ends_the_job_and_the_run_resumes(vernier, job, tmp_path, victim):
    run = tmp_path / "run"
    process = start_long_run(vernier, job, run)
    [pid] = processes_of(run, victim)
    os.kill(pid, signal.SIGKILL)
    assert "a rank was ended by signal 9" in process.communicate(timeout=60)[1]
    assert process.returncode == 3
    assert not processes_of(run)
    last = int(max(run.glob("checkpoints/step-*")).name.removeprefix("step-"))
    resumed = vernier.run("train", "--resume", run, "--steps", last + 2)
    assert resumed.returncode == 0, resumed.stderr
    assert f"checkpoint of step {last}" in resumed.stderr


def test_an_interruption_stops_every_rank_at_one_step_and_saves(vernier, job, tmp_path):
    process = start_long_run(vernier, job, tmp_path / "run")
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1].count("stopped on request") == 1
    assert process.returncode == 3
    assert (tmp_path / f"run/checkpoints/step-{events(tmp_path / 'run')[-1]['step']:06}").is_dir()
    assert (tmp_path / "run/model").is_dir()


def test_a_failure_is_reported_once_with_its_status(vernier, job, tmp_path):
    job += ["--ranks", 2, "--out", tmp_path / "run"]
    assert vernier.error(2, *job, "--freeze", "nothing").count("vernier:") == 1
    assert vernier.error(3, *job, "--budget", "1MiB").count("does not fit") == 1
    assert not (tmp_path / "run").exists()
    assert vernier.error(3, *job, "--lr", 1e30, "--shard-optimizer").count("the run diverged") == 1
    assert events(tmp_path / "run")[-1]["type"] == "nonfinite"


def test_ranks_that_were_told_different_things_do_not_start(vernier, job, tmp_path):
    rank = ["-n", 1, vernier.program, *job, "--out", tmp_path / "run"]
    result = subprocess.run(
        list(map(str, [*MPIRUN, *rank, ":", *rank, "--lr", 1])), capture_output=True, text=True, check=False
    )
    assert result.returncode == 2
    assert "ranks 0 and 1 differ in their options" in result.stderr


def test_ranks_that_fit_different_micro_batches_do_not_start(vernier, fixtures, tmp_path):
    (tmp_path / "rows.jsonl").write_text(jsonl([{"input_ids": [1, 2, 3] * 10}] * 300))
    job = ["train", fixtures / "models/gemma3", "--data", tmp_path / "rows.jsonl", "--pack", "--batch", 64]
    job += ["--threads", 1, "--out", tmp_path / "run"]
    least = re.search(r"fits is (\d+MiB)", vernier.error(3, *job, "--ranks", 2, "--budget", "1MiB"))[1]
    rank = ["-n", 1, vernier.program, *job, "--budget"]
    command = list(map(str, [*MPIRUN, *rank, "1GiB", ":", *rank, least]))
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 2
    assert "differ in the size of a micro-batch" in result.stderr


def test_sums_start_within_the_backward_pass(vernier, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2", "n_layer": 4}))
    lines = vernier.json("plan", tmp_path / "config.json", "--ranks", 4, "--graph")["graph"].splitlines()
    starts = [i for i, line in enumerate(lines) if " all_reduce" in line]
    attentions = [i for i, line in enumerate(lines) if " attention_backward" in line]
    assert starts[0] < attentions[0] < starts[3] < attentions[-1] < starts[-1]


def test_scaling_is_predicted_from_the_link(vernier, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "gpt2"}))

    def predict(gigabits, *flags):
        plan = vernier.json(
            "plan",
            tmp_path / "config.json",
            "--target",
            "a100",
            "--scaling",
            "--link-bandwidth",
            gigabits,
            "--link-latency",
            0,
            *flags,
        )
        assert plan["scaling"]["basis"] == "predicted"
        assert plan["scaling"]["ranks"][0]["step_seconds"] == pytest.approx(plan["predicted_step_seconds"])
        return plan["parameters"], plan["scaling"]["ranks"]

    parameters, slow = predict(0.01)
    assert [each["ranks"] for each in slow] == [1, 2, 4, 8, 16, 32, 64]
    # So slow a link is all that counts, and a ring sends each byte 2 (n - 1) / n times.
    assert slow[-1]["step_seconds"] == pytest.approx(2 * 63 / 64 * 4 * parameters / 1.25e6, rel=1e-3)
    assert predict(1e6)[1][-1]["speedup"] == pytest.approx(64, rel=1e-2)
    assert predict(1e6, "--shard-optimizer")[1][-1]["speedup"] > 64
    assert (
        "Predicted, not measured" in vernier.run("plan", tmp_path / "config.json", "--target", "l4", "--scaling").stdout
    )


# In a user namespace of the test's own, so it needs no privilege and leaves nothing behind. The second network
# namespace is a host to mpirun, with its own name, which it reaches through an agent in place of ssh.
TWO_HOSTS = """
set -eu
unshare --net --uts sleep 600 & other=$!
trap "kill $other" EXIT
until [ "$(readlink /proc/$other/ns/net)" != "$(readlink /proc/self/ns/net)" ]; do sleep 0.01; done
enter="nsenter --target $other --net --uts"
ip link add near type veth peer name far netns $other
ip address add 192.0.2.1/24 dev near; ip link set near up; ip link set lo up
$enter sh -c 'hostname far; ip address add 192.0.2.2/24 dev far; ip link set far up; ip link set lo up'
printf '#!/bin/sh\\nshift; exec %s sh -c "$*"\\n' "$enter" > agent; chmod +x agent
printf '192.0.2.1 slots=1\\n192.0.2.2 slots=1\\n' > hosts
mpirun --allow-run-as-root --bind-to none --hostfile hosts --mca plm_rsh_agent "$PWD/agent" --mca btl self,tcp "$@"
grep near /proc/net/dev > traffic
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has network namespaces")
def test_ranks_in_two_network_namespaces_agree(vernier, job, tmp_path):
    isolated = ["unshare", "--user", "--map-root-user", "--net"]
    trial = subprocess.run(
        [*isolated, "ip", "link", "add", "type", "veth"], capture_output=True, text=True, check=False
    )
    if trial.returncode != 0:
        pytest.skip(f"no network namespaces here: {trial.stderr.strip()}")
    job += [*SGD, "--dropout", 0]
    vernier.json(*job, "--batch", 6, "--out", tmp_path / "one")
    command = [*isolated, "sh", "-c", TWO_HOSTS, "sh", vernier.program, *job, "--batch", 3, "--out", tmp_path / "two"]
    result = subprocess.run(
        list(map(str, command)), cwd=tmp_path, capture_output=True, text=True, timeout=120, check=False
    )
    assert result.returncode == 0, result.stderr
    assert_same_run(tmp_path / "two", tmp_path / "one")
    received = int((tmp_path / "traffic").read_text().split(":")[1].split()[0])
    assert received > 6 * 4 * vernier.json("inspect", job[1])["parameters"]
