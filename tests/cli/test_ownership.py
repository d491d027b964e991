"""Vernier removes or replaces only what it wrote, and only once the successor is whole."""

import json
import resource
import shutil
import subprocess
import time

import pytest


@pytest.fixture
def model(copy_model):
    return copy_model("gpt2")


@pytest.fixture
def train(vernier, model, tmp_path):
    def run(name, *flags, source=model):
        vernier.json("train", source, "--data", model / "rows.jsonl", "--out", tmp_path / name, "--steps", 2, *flags)
        return tmp_path / name

    return run


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def spawn(vernier, *arguments, **how):
    command = [vernier.program, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, **how)


def wait_for_steps(run, process, lines):
    log = run / "events.jsonl"
    while process.poll() is None and not (log.exists() and log.read_bytes().count(b"\n") >= lines):
        time.sleep(0.001)


def test_resuming_keeps_the_users_files(vernier, train):
    run = train("run", "--keep-checkpoints", 1)
    own = [
        "model/README.md",
        "model/tuned.gguf",
        "model/adapter_model.safetensors",
        "model/.git/HEAD",
        "checkpoints/step-000002/notes.txt",
    ]
    for name in own:
        (run / name).parent.mkdir(exist_ok=True)
        (run / name).write_text(name)
    config = json.dumps(json.loads((run / "model/config.json").read_text()) | {"note": "mine"})
    (run / "model/config.json").write_text(config)
    weights = (run / "model/model.safetensors").read_bytes()
    vernier.json("train", "--resume", run, "--steps", 4)
    assert [(run / name).read_text() for name in own] == own
    assert (run / "model/config.json.previous").read_text() == config
    assert (run / "model/model.safetensors").read_bytes() != weights


def test_the_model_outlasts_a_kill_a_full_disk_and_a_divergence(vernier, train):
    run = train("run")
    saved, resume = contents(run / "model"), ["train", "--resume", run, "--checkpoint-every", 0, "--steps"]
    with spawn(vernier, *resume, 10**8) as process:
        wait_for_steps(run, process, 10)
        process.kill()
    assert contents(run / "model") == saved

    limit = len(saved["model.safetensors"]) // 2
    with spawn(
        vernier, *resume, 4, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    ) as full:
        assert "model.safetensors" in full.communicate()[1]
    assert (full.returncode, contents(run / "model")) == (3, saved)

    vernier.error(3, *resume, 9, "--schedule", "constant", "--lr", 1e30)
    assert contents(run / "model.previous") == saved


def test_an_adapter_outlasts_the_run_that_it_was_trained_on(vernier, train, model, tmp_path):
    base = train("base")
    lora = train("lora", "--lora", 2, source=base)

    def merged(source):
        shutil.rmtree(tmp_path / "merged", ignore_errors=True)
        vernier.json("export", source, "--to", tmp_path / "merged")
        (tmp_path / "merged/README.md").unlink()  # A run has more to tell than its adapter.
        return contents(tmp_path / "merged")

    right = merged(lora)
    vernier.json("train", "--resume", base, "--steps", 4)
    assert merged(lora / "adapter") == right
    further = train("further", source=lora)
    shutil.rmtree(base)
    moved = lora.rename(tmp_path / "moved")
    assert merged(moved) == merged(moved / "adapter") == right
    for run in (moved, further):
        assert vernier.json("train", "--resume", run, "--steps", 3)["steps"] == 3


def test_an_adapter_is_not_merged_onto_other_weights(vernier, train, model, tmp_path):
    lora = train("lora", "--lora", 2)
    shutil.copy(train("other") / "model/model.safetensors", model)
    assert "not the config and the weights" in vernier.error(2, "export", lora / "adapter", "--to", tmp_path / "merged")


def test_a_base_that_is_overwritten_during_a_run_is_not_saved(vernier, train, model, tmp_path):
    run, weights, other = tmp_path / "run", model / "model.safetensors", train("other") / "model/model.safetensors"
    original = weights.read_bytes()
    job = [model, "--data", model / "rows.jsonl", "--freeze", "wte", "--schedule", "constant"]
    with spawn(vernier, "train", *job, "--out", run, "--steps", 10**8) as process:
        wait_for_steps(run, process, 3)
        weights.write_bytes(other.read_bytes())
        process.terminate()
        assert "frozen weights have changed" in process.communicate()[1]
    assert not (run / "model").exists()

    weights.write_bytes(original)
    steps = int(max((run / "checkpoints").iterdir()).name.removeprefix("step-")) + 1
    vernier.json("train", "--resume", run, "--steps", steps)
    vernier.json("train", *job, "--out", tmp_path / "unbroken", "--steps", steps)
    assert contents(run / "model") == contents(tmp_path / "unbroken/model")


@pytest.mark.parametrize("name", ["inputs.json", "memory.json", "fixed-policy.json", "events.jsonl"])
def test_data_under_a_runs_own_name_is_not_overwritten(vernier, model, tmp_path, name):
    (tmp_path / "out").mkdir()
    data = shutil.copy(model / "rows.jsonl", tmp_path / "out" / name)
    assert f"already holds {name}" in vernier.error(2, "train", model, "--data", data, "--out", tmp_path / "out")
    assert contents(tmp_path / "out") == {name: (model / "rows.jsonl").read_bytes()}


def test_only_verniers_own_partial_files_are_cleared_away(vernier, train, tmp_path):
    (tmp_path / "run").mkdir()
    names = [".thesis.partial", ".notes.2024-final.partial", ".model.123-4.partial"]
    for name in names:
        (tmp_path / "run" / name).write_text("kept")
    vernier.json("train", "--resume", train("run"), "--steps", 3)
    assert {path.name for path in (tmp_path / "run").glob("*.partial")} == set(names[:2])


@pytest.mark.parametrize("name", ["report.csv", "report.html"])
def test_a_report_is_replaced_until_it_is_edited(vernier, train, tmp_path, name):
    for run in (train("one"), train("two", "--lr", 0.1)):
        vernier.json("report", run, "--to", tmp_path / name)
    edited = (tmp_path / name).read_text() + "my note\n"
    (tmp_path / name).write_text(edited)
    assert "has been changed" in vernier.error(2, "report", run, "--to", tmp_path / name)
    assert (tmp_path / name).read_text() == edited


def test_a_report_holds_no_system_message_and_no_home_folder(vernier, train, tmp_path):
    run = train("run")
    options = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(options | {"system": "A secret.", "val_data": "/home/someone/test.jsonl"}))
    for name in ("report.json", "report.html"):
        vernier.json("report", run, "--to", tmp_path / name, HOME=str(tmp_path))
        text = (tmp_path / name).read_text()
        assert "~/gpt2/rows.jsonl" in text
        assert not any(private in text for private in ("secret", "someone", str(tmp_path)))
