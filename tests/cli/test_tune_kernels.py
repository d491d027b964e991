"""`vernier tune kernels`, and runs that use a tuning. Nothing here depends on which kernel is the fastest."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from safetensors.numpy import load_file

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def job(fixtures):
    """The one that tuning-v1.json is for."""
    folder = fixtures / "models/gpt2"
    return [folder, "--data", folder / "rows.jsonl", "--policy", "bf16-mixed", "--batch", 2, "--seq", 16]


@pytest.fixture
def stored(fixtures):
    return json.loads((fixtures / "tuning-v1.json").read_text())


@pytest.fixture
def kept(vernier, job, fixtures, cache):
    """Where the job's tuning is kept, with the stored one in place of whatever won."""
    path = vernier.json("tune", "kernels", *job, "--time", 0.01)["path"]
    assert Path(path).is_relative_to(cache)
    return Path(shutil.copy(fixtures / "tuning-v1.json", path))


def weights(run):
    return {name: tensor.tobytes() for name, tensor in load_file(run / "model/model.safetensors").items()}


def test_the_default_competes_and_every_timed_candidate_was_checked(vernier, job, tmp_path, cache):
    calibration = tmp_path / "calibration.json"
    before = vernier.json("calibrate", "--quick", "--out", calibration)
    out = tmp_path / "tuning.json"
    result = vernier.json("tune", "kernels", *job, "--time", 10, "--out", out, "--calibration", calibration)

    assert result["tuned_step_seconds"] <= result["baseline_step_seconds"]
    assert result["gain"] == (result["tuned_step_seconds"] < result["baseline_step_seconds"])
    assert [json.loads(path.read_text()) for path in (out, *(cache / "tunings").iterdir())] == [result["tuning"]] * 2
    timed = 0
    for kernel in result["kernels"]:
        for place, candidate in enumerate(kernel["candidates"]):
            assert (candidate["verdict"] == "default") == (place == 0)
            assert candidate["verdict"] != "wrong"
            assert (candidate["seconds"] is not None) == (candidate["verdict"] in ("default", "faster", "not faster"))
            if place > 0 and candidate["seconds"]:
                assert candidate["difference"] <= kernel["tolerance"]
            timed += candidate["seconds"] is not None
    assert any(kernel["name"].startswith("lm_head:head_loss") for kernel in result["kernels"])

    after = json.loads(calibration.read_text())
    rows = [row for row in after["rows"] if row["kernel"].startswith("tune:")]
    assert len(rows) == timed == result["calibration_rows"] == after["sittings"][-1]["rows"]
    assert not any(row["bytes_exact"] for row in rows)
    assert after["peak_bandwidth"] == before["peak_bandwidth"]


def test_too_little_time_is_no_gain_and_says_so(vernier, job):
    text = vernier.run("tune", "kernels", *job, "--time", 0.01).stdout
    assert "No gain: the defaults stay" in text
    assert "The time ran out" in text


@pytest.mark.usefixtures("kept")
def test_a_kept_tuning_is_for_its_own_shape_policy_and_machine(vernier, job):
    assert vernier.json("plan", *job, "--lr", 0.5)["tuned_steps"] > 0
    assert vernier.json("plan", *job, "--tuning", "off")["tuned_steps"] == 0
    assert vernier.json("plan", *job, "--threads", 7)["tuned_steps"] == 0
    assert vernier.json("plan", *job[:-1], 8)["tuned_steps"] == 0
    assert vernier.json("plan", *job[:3], *job[5:])["tuned_steps"] == 0


def test_a_run_holds_its_tuning_and_repeats_without_the_cache(vernier, job, kept, stored, tmp_path, cache):
    flags = [*job, "--steps", 4, "--lr", 0.01]
    tuned = vernier.json("train", *flags, "--out", tmp_path / "tuned")
    plain = vernier.json("train", *flags, "--out", tmp_path / "plain", "--tuning", "off")
    assert json.loads((tmp_path / "tuned/run.json").read_text())["tuning"] == stored
    assert tuned["loss"] == pytest.approx(plain["loss"], rel=2**-8)  # At most a rounding to bf16 goes the other way.

    vernier.json("train", "--config", tmp_path / "plain/run.json", "--out", tmp_path / "plain-again")
    assert weights(tmp_path / "plain-again") == weights(tmp_path / "plain")
    shutil.rmtree(cache)
    vernier.json("train", "--config", tmp_path / "tuned/run.json", "--out", tmp_path / "tuned-again")
    assert weights(tmp_path / "tuned-again") == weights(tmp_path / "tuned")


@pytest.mark.usefixtures("kept")
def test_a_run_that_names_no_tuning_had_none(vernier, job, tmp_path):
    vernier.json("train", *job, "--steps", 1, "--out", tmp_path / "run")
    record = json.loads((tmp_path / "run/run.json").read_text())
    del record["tuning"]
    (tmp_path / "run/run.json").write_text(json.dumps(record))
    assert vernier.json("plan", "--config", tmp_path / "run/run.json")["tuned_steps"] == 0


def test_a_search_that_is_cut_short_does_not_undo_an_earlier_one(vernier, job, kept, stored):
    assert vernier.json("tune", "kernels", *job, "--time", 0.01)["path"] is None
    assert json.loads(kept.read_text()) == stored


def test_a_damaged_cache_is_a_warning(vernier, job, kept):
    kept.write_text("{")
    result = vernier.run("plan", *job, "--json")
    assert json.loads(result.stdout)["tuned_steps"] == 0
    assert str(kept) in result.stderr


def test_a_bad_tuning_is_refused_with_its_place(vernier, job, stored, tmp_path):
    form = next(iter(stored["kernels"]))
    path = tmp_path / "tuning.json"
    for changes, cause in [
        ({"version": 2}, "a newer Vernier wrote this tuning"),
        ({"format": "vernier-policy"}, "format"),
        ({"twins": "both"}, "kept or cast"),
        ({"kernel": {}}, "kernel"),
        ({"kernels": {"add": {"depth": 1.5}}}, "kernels.add.depth"),
    ]:
        path.write_text(json.dumps(stored | changes))
        message = vernier.error(2, "plan", *job, "--tuning", path)
        assert cause in message
        assert str(path) in message
    path.write_text(json.dumps(stored | {"kernels": {form: {"depth": 7}}}))
    assert "has no depth=7" in vernier.error(3, "plan", *job, "--tuning", path)
    assert "is not auto, off or a file" in vernier.error(2, "plan", *job, "--tuning", "on")


def test_a_tuning_for_other_kernels_is_not_passed_over_in_silence(vernier, job, fixtures):
    result = vernier.run("plan", *job[:-1], 8, "--tuning", fixtures / "tuning-v1.json")
    assert "--tuning names none of this plan's kernels" in result.stderr


def test_no_other_file_is_replaced(vernier, job, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    assert "is no tuning" in vernier.error(2, "tune", "kernels", *job, "--out", tmp_path / "notes.json")
    assert (tmp_path / "notes.json").read_text() == "{}"
    assert "nowhere" in vernier.error(2, "tune", "kernels", *job, "--out", tmp_path / "nowhere/tuning.json")


def test_a_stop_keeps_nothing(vernier, tmp_path):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"model_type": "gpt2", "n_layer": 1, "n_embd": 256, "n_head": 4, "vocab_size": 999}))
    command = [vernier.program, "tune", "kernels", config, "--out", tmp_path / "tuning.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("tune kernels"))
        process.send_signal(signal.SIGINT)
        assert "stopped" in process.stderr.read()
    assert process.returncode == 3
    assert list(tmp_path.iterdir()) == [config]
