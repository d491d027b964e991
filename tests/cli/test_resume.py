"""However a run is broken off, resuming it ends with the bits of an unbroken one."""

import json
import random
import resource
import shutil
import signal
import subprocess
import time

import pytest
from support.json_lines import read_events
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

# Dropout, several epochs with a short last step, overflows, skipped outliers, and a scale that grows.
EVENTFUL = {"batch": 2, "accumulate": 2, "dropout": 0.1, "val_fraction": 0.1, "eval_every": 4, "numerics_every": 3}
EVENTFUL |= {"lr": 0.01, "outliers": "skip", "outlier_window": 10, "outlier_threshold": 1}
FP16 = {
    "version": 1,
    "defaults": {"parameters": "fp16", "activations": "fp16", "gradients": "fp16", "matmul_input": "fp16"},
    "loss_scaling": {"initial": 2**18, "interval": 3},
}
SETUPS = {
    "fp16": {"policy": FP16},
    "lora": {"lora": 2, "lora_dropout": 0.2, "frozen_dtype": "bf16"},
    "stochastic": {"policy": "bf16-lean", "freeze": "wte"},
    "fp8": {"policy": {"version": 1, "defaults": {"parameters": "e4m3", "matmul_input": "fp8"}}},
    "sgd": {"optimizer": "sgd", "momentum": 0.9},
    "packed": {"pack": True, "seq": 23},
}


class Run:
    def __init__(self, vernier, model, folder, **options):
        self.vernier, self.folder = vernier, folder
        config = folder.with_suffix(".json")
        config.write_text(json.dumps(EVENTFUL | {"data": str(model / "rows.jsonl")} | options))
        self.start = ["train", model, "--out", folder, "--config", config]
        self.resume = ["train", "--resume", folder]

    def finish(self):
        self.vernier.json(*self.start)
        return self

    def spawn(self, arguments, **how):
        return subprocess.Popen(
            [self.vernier.program, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            **how,
        )

    def wait_for(self, process, lines):
        log = self.folder / "events.jsonl"
        while process.poll() is None and not (log.exists() and log.read_bytes().count(b"\n") >= lines):
            time.sleep(0.001)

    def events(self, kind=None):
        return [event | {"seconds": 0} for event in read_events(self.folder, kind)]

    def scalars(self, tag):
        return [(each.step, each.value) for each in EventAccumulator(str(self.folder)).Reload().Scalars(tag)]

    def checkpoints(self):
        return sorted(path.name for path in (self.folder / "checkpoints").iterdir())

    def outcome(self):
        (weights,) = [*self.folder.glob("model/*.safetensors"), *self.folder.glob("adapter/*.safetensors")]
        numerics_log = [path.read_text() for path in self.folder.glob("numerics.jsonl")]
        return weights.read_bytes(), self.events(), numerics_log, self.scalars("train/loss"), self.checkpoints()

    def go_back_to(self, step):
        """Leaves the folder as a kill would, at any time before the next checkpoint."""
        for name in self.checkpoints():
            if int(name.removeprefix("step-")) > step:
                shutil.rmtree(self.folder / "checkpoints" / name)
        for saved in ("model", "adapter"):
            shutil.rmtree(self.folder / saved, ignore_errors=True)


@pytest.fixture
def new_run(vernier, fixtures, tmp_path):
    return lambda name="run", model=fixtures / "models/gpt2", **options: Run(vernier, model, tmp_path / name, **options)


@pytest.mark.parametrize("setup", SETUPS)
def test_eleven_steps_and_nine_are_twenty(vernier, new_run, setup):
    run = new_run(steps=20, checkpoint_every=11, keep_checkpoints=20, **SETUPS[setup]).finish()
    unbroken = run.outcome()
    if setup == "fp16":
        skipped = [event["step"] for event in run.events("step") if event.get("skipped_for") == "nonfinite"]
        assert min(skipped) <= 11 < max(skipped)
    run.go_back_to(11)
    result = vernier.run(*run.resume, "--threads", 1, "--json")
    assert "from the checkpoint of step 11" in result.stderr
    assert "may differ" not in result.stderr
    assert json.loads(result.stdout)["steps"] == 20
    assert run.outcome() == unbroken


def test_kills_at_any_moment(new_run):
    options = {"steps": 150, "checkpoint_every": 3, "policy": FP16}
    unbroken = new_run("unbroken", **options).finish().outcome()
    assert any(event.get("skipped_for") == "outlier" for event in unbroken[1])
    run, dice, kills = new_run(**options), random.Random(0), 0
    for lines in [*range(1, 185, 8), 189]:
        with run.spawn(run.resume if kills else run.start) as process:
            run.wait_for(process, lines)
            time.sleep(dice.uniform(0, 0.004))
            process.kill()
        kills += process.returncode == -signal.SIGKILL
    run.vernier.json(*run.resume)
    assert kills > 0
    assert run.outcome() == unbroken
    assert not list(run.folder.rglob("*.partial"))


def test_a_run_that_was_stopped_within_its_epochs_is_unfinished(vernier, new_run, tmp_path):
    run = new_run(steps=10**8, epochs=10**6, schedule="constant", eval_every=0)
    with run.spawn(run.start) as process:
        run.wait_for(process, 5)
        process.terminate()
        process.communicate()
    vernier.json("report", run.folder, "--to", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["state"] == "unfinished"


@pytest.mark.parametrize(("interruption", "every"), [(signal.SIGINT, 0), (signal.SIGTERM, 1000)])
def test_a_signal_saves_and_stops(vernier, new_run, interruption, every):
    run = new_run(steps=10**8, schedule="constant", checkpoint_every=every, eval_every=0)
    with run.spawn([*run.start, "--json"]) as process:
        run.wait_for(process, 5)
        assert "another process is writing" in vernier.error(2, *run.resume)
        assert "already holds a run" in vernier.error(2, *run.start)
        process.send_signal(interruption)
        output, errors = process.communicate()
    done = json.loads(output)["steps"]
    assert (process.returncode, run.checkpoints()[-1]) == (3, f"step-{done:06}")
    assert f"--resume {run.folder}" in errors
    vernier.json(*run.resume, "--steps", done + 5)
    unbroken = new_run("unbroken", steps=done + 5, schedule="constant", eval_every=0).finish()
    assert run.outcome()[:4] == unbroken.outcome()[:4]


@pytest.mark.parametrize("limit", [3000, 10000, 40000, 200000])
def test_a_full_disk(vernier, new_run, limit):
    """The limit on a file's size is met in a log, in a checkpoint, and in a log after some checkpoints."""
    options = {"steps": 30, "checkpoint_every": 2, "numerics_every": 1 if limit > 100000 else 0}
    run = new_run(**options)
    with run.spawn(run.start, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))) as process:
        assert "--resume goes on from" in process.communicate()[1]
    assert process.returncode == 3
    vernier.json(*run.resume)
    assert run.outcome() == new_run("unbroken", **options).finish().outcome()


def flip(path, at):
    content = bytearray(path.read_bytes())
    content[at] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: flip(folder / "state.safetensors", -1),
        lambda folder: flip(folder / "checkpoint.json", -4),
        lambda folder: (folder / "state.safetensors").write_bytes(b""),
        lambda folder: (folder / "SHA256SUMS").unlink(),
    ],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(vernier, new_run, damage):
    run = new_run(steps=12, checkpoint_every=4, keep_checkpoints=3).finish()
    unbroken = run.outcome()
    run.go_back_to(8)
    subprocess.run(["sha256sum", "--check", "SHA256SUMS"], cwd=run.folder / "checkpoints/step-000008", check=True)
    damage(run.folder / "checkpoints/step-000008")
    errors = vernier.run(*run.resume).stderr
    assert "step-000008" in errors
    assert "damaged" in errors
    assert "checkpoint of step 4" in errors
    shutil.rmtree(run.folder / "checkpoints/step-000008.damaged")
    assert run.outcome() == unbroken


def test_the_last_few_and_the_best_are_kept(new_run):
    run = new_run(steps=60, checkpoint_every=10, eval_every=3, lr=0.03, val_fraction=0.3).finish()
    best = min(run.events("eval")[1:], key=lambda event: event["loss"])["step"]
    assert best < 50, "random rows are learned by heart"
    assert run.checkpoints() == [f"step-{step:06}" for step in (best, 50, 60)]
    assert not (new_run("none", steps=3, checkpoint_every=0).finish().folder / "checkpoints").exists()


def test_changed_inputs_are_noticed_and_moved_ones_accepted(vernier, new_run, copy_model, tmp_path):
    model = copy_model("gpt2")
    run = new_run(model=model, steps=8, checkpoint_every=4, lora=2).finish()
    unbroken = run.outcome()
    run.go_back_to(4)
    moved = shutil.copytree(model, tmp_path / "moved")
    flip(model / "model.safetensors", -4)
    assert "frozen weights have changed" in vernier.error(2, *run.resume)
    (model / "rows.jsonl").write_text((model / "rows.jsonl").read_text().replace("14, 5", "14, 6"))
    assert "the data has changed" in vernier.error(2, *run.resume)
    shutil.rmtree(model)
    assert "give its new place as MODEL" in vernier.error(2, *run.resume)
    assert run.events() == unbroken[1]
    vernier.json(*run.resume, moved, "--data", moved / "rows.jsonl")
    assert run.outcome() == unbroken


def test_options_that_change(vernier, new_run, tmp_path):
    run = new_run(steps=8, checkpoint_every=4).finish()
    finished = run.outcome()
    assert "had finished" in vernier.run(*run.resume).stderr
    assert "--batch cannot change" in vernier.error(2, *run.resume, "--batch", 3)
    assert "cannot end at step 3" in vernier.error(2, *run.resume, "--steps", 3)
    assert "no run here" in vernier.error(2, "train", "--resume", tmp_path / "elsewhere")
    assert run.outcome() == finished
    for steps, policy in [(10, "fp16-mixed"), (12, "bf16-lean"), (14, "fp8-mixed"), (16, "fp32")]:
        before = run.events("eval")[-1]["loss"]
        result = vernier.run(*run.resume, "--steps", steps, "--policy", policy, "--lr", 0)
        assert "another --policy" in result.stderr
        # Nothing is learned, and no type here rounds by more than fp8's sixteenth.
        assert run.events("eval")[-1]["loss"] == pytest.approx(before, rel=2**-4)
    assert [event["step"] for event in run.events("step")] == list(range(1, 17))


def test_a_model_is_not_replaced_by_starting_again(vernier, new_run):
    run = new_run(steps=3, checkpoint_every=0).finish()
    assert vernier.json(*run.resume)["loss"] == run.events("step")[-1]["loss"]
    assert "no checkpoint to go on from" in vernier.error(2, *run.resume, "--steps", 5)


def test_a_model_that_is_later_than_the_checkpoint_is_kept(vernier, new_run):
    run = new_run(steps=3).finish()
    vernier.json(*run.resume, "--steps", 6, "--checkpoint-every", 0)
    weights = run.outcome()[0]
    assert "model-step-6" in vernier.error(0, *run.resume, "--steps", 7)
    assert (run.folder / "model-step-6/model.safetensors").read_bytes() == weights
    assert "saved itself" in vernier.error(2, *run.resume, run.folder, "--steps", 8)


def test_weights_that_are_not_finite_push_no_checkpoint_out(vernier, new_run):
    run = new_run(steps=3, keep_checkpoints=1, outliers="off", outlier_window=None, outlier_threshold=None).finish()
    vernier.error(3, *run.resume, "--steps", 9, "--checkpoint-every", 1, "--schedule", "constant", "--lr", 1e38)
    assert run.checkpoints() == ["step-000003"]
    assert vernier.json(*run.resume, "--lr", 0.01)["steps"] == 9


def test_a_stored_run_of_version_1_resumes(vernier, fixtures, tmp_path):
    model, run = fixtures / "models/gpt2", shutil.copytree(fixtures / "run-v1-checkpoint", tmp_path / "run")
    inputs = [model, "--data", model / "rows.jsonl", "--steps", 6]
    unbroken = vernier.json("train", *inputs, "--config", run / "run.json", "--out", tmp_path / "unbroken")
    result = vernier.run("train", "--resume", run, *inputs, "--json")
    assert "from the checkpoint of step 3" in result.stderr
    # Another instruction set may have written it, and those agree as each does with transformers.
    assert json.loads(result.stdout)["loss"] == pytest.approx(unbroken["loss"], rel=1e-4)

    shutil.rmtree(run / "adapter")
    last = run / "checkpoints/step-000006"
    (last / "checkpoint.json").write_text(
        (last / "checkpoint.json").read_text().replace('"version": 1', '"version": 2')
    )
    sums = subprocess.check_output(["sha256sum", "checkpoint.json", "state.safetensors"], cwd=last)
    (last / "SHA256SUMS").write_bytes(sums)
    assert "a newer Vernier wrote this checkpoint" in vernier.error(2, "train", "--resume", run)


def test_a_stored_run_of_version_1_notices_changed_labels(vernier, fixtures, copy_model, tmp_path):
    model, run = copy_model("gpt2"), shutil.copytree(fixtures / "run-v1-checkpoint", tmp_path / "run")
    data = model / "rows.jsonl"
    data.write_text(data.read_text().replace("14, 5", "14, 6"))
    assert "the data has changed" in vernier.error(2, "train", "--resume", run, model, "--data", data, "--steps", 6)


def test_tensorboard_reads_every_step(new_run):
    run = new_run(steps=140).finish()
    for tag, kind, key in [
        ("train/loss", "step", "loss"),
        ("train/grad_norm", "step", "grad_norm"),
        ("train/learning_rate", "step", "lr"),
        ("train/loss_scale", "step", "loss_scale"),
        ("eval/loss", "eval", "loss"),
    ]:
        assert run.scalars(tag) == [
            (event["step"], pytest.approx(event[key], rel=2**-24)) for event in run.events(kind)
        ]


def test_an_estimate_writes_nothing(vernier, new_run):
    run = new_run(steps=1000)
    estimate = vernier.json(*run.start, "--estimate")
    assert estimate["predicted_seconds"] > estimate["steps"] * estimate["measured_step_seconds"] > 0
    assert (estimate["steps"], run.folder.exists()) == (1000, False)
