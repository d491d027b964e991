import json
import os
import signal
import subprocess
import sys
import time

import pytest
from support.json_lines import read_events, read_jsonl


def training(fixtures, run):
    return ["train", fixtures / "models/gpt2", "--data", fixtures / "models/gpt2/rows.jsonl", "--out", run]


def test_demo_learns_its_task_offline(vernier, tmp_path):
    assert vernier.json("demo", "--list")["demos"] == ["sort", "moons", "seq2seq", "lenet", "resnet", "mobilenet"]
    assert vernier.json("demo", HF_HUB_OFFLINE="1", TMPDIR=str(tmp_path))["accuracy"] > 0.95
    assert not list(tmp_path.iterdir())


def test_devices_and_selftest(vernier):
    devices = {device["name"]: device for device in vernier.json("devices")["devices"]}
    assert devices["cpu"]["available"]
    assert "fp32" in devices["cpu"]["dtypes"]
    assert not devices["cuda"]["available"]
    assert devices["cuda"]["reason"]
    report = vernier.json("selftest", "--device", "cpu")
    assert report["passed"] > 0
    assert (report["failed"], report["unsupported"]) == (0, 0)


def test_inspect_marks_the_familys_defaults(vernier, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "qwen3", "hidden_size": 32, "num_hidden_layers": 1}')
    report = vernier.json("inspect", tmp_path / "config.json")
    assert (report["family"], report["config"]["head_dim"]) == ("qwen3", 128)
    assert "head_dim" in report["defaulted"]
    assert "hidden_size" not in report["defaulted"]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("gpt2", 124_439_808),
        ("smollm2-135m", 134_515_008),
        ("qwen3-0.6b", 596_049_920),
        ("llama-3.2-1b", 1_235_814_400),
    ],
)
def test_published_models_have_their_published_size(vernier, shared_data, name, count):
    config = shared_data / "models" / name / "config.json"
    assert vernier.json("inspect", config)["parameters"] == count
    arenas = vernier.json("plan", config)["arenas"]
    assert [arenas[arena]["bytes"] for arena in ("weights", "gradients", "optimizer")] == [
        4 * count,
        4 * count,
        8 * count,
    ]


def test_plan_file_describes_the_whole_plan(vernier, fixtures, tmp_path):
    summary = vernier.json("plan", fixtures / "models/gpt2", "--to", tmp_path / "plan.json")
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert summary["total_bytes"] == sum(arena["bytes"] for arena in summary["arenas"].values())
    assert summary["flops"] == sum(step["flops"] for step in plan["steps"])
    for index, step in enumerate(plan["steps"]):
        for value in step["inputs"] + step["outputs"]:
            slot = plan["slots"][plan["values"][value]["slot"]]
            assert slot["first_step"] <= index <= slot["last_step"]
    inference = vernier.json("plan", fixtures / "models/gpt2", "--mode", "infer")["arenas"]
    assert inference["gradients"]["bytes"] == inference["optimizer"]["bytes"] == 0


def test_run_json_repeats_a_run_bit_for_bit(vernier, fixtures, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    result = vernier.json(*training(fixtures, first), "--epochs", 2, "--val-fraction", 0.2, "--eval-every", 4)
    assert result["steps"] == 6
    assert [event["step"] for event in read_events(first) if event["type"] == "eval"] == [0, 4, 6]
    assert result["loss"] == read_events(first)[-2]["loss"]
    vernier.json("train", "--config", first / "run.json", "--out", second)
    assert (first / "model/model.safetensors").read_bytes() == (second / "model/model.safetensors").read_bytes()


def test_eval_does_not_depend_on_the_batch(vernier, fixtures):
    model = fixtures / "models/qwen3-yarn"
    rows = read_jsonl(model / "rows.jsonl")
    one, seven = (vernier.json("eval", model, "--data", model / "rows.jsonl", "--batch", n) for n in (1, 7))
    assert one["tokens"] == seven["tokens"] == sum(label != -100 for row in rows for label in row["labels"][1:])
    assert one["loss"] == pytest.approx(seven["loss"], rel=2**-23)


def test_divergence_is_status_3_with_a_diagnosis(vernier, fixtures, tmp_path):
    message = vernier.error(3, *training(fixtures, tmp_path), "--lr", 1e30, "--steps", 9)
    assert "diverged" in message
    assert "no policy can help; try a lower --lr" in message
    *_, step, diagnosis = read_events(tmp_path)
    assert None in (step["loss"], step["grad_norm"])
    assert (diagnosis["type"], diagnosis["step"], diagnosis["fix"]) == ("nonfinite", step["step"], None)


def test_weights_that_are_not_finite_are_never_saved(vernier, fixtures, tmp_path):
    last_update = ["--steps", 1, "--lr", 1e38]
    assert "is not finite" in vernier.error(3, *training(fixtures, tmp_path / "a"), *last_update)
    assert not (tmp_path / "a/model").exists()
    result = vernier.run(*training(fixtures, tmp_path / "b"), "--steps", 1, "--lr", 1e5, "--save-dtype", "fp16")
    assert "saving as fp32" in result.stderr
    assert json.loads((tmp_path / "b/model/config.json").read_text())["dtype"] == "float32"


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_saves_its_model(vernier, fixtures, tmp_path, interruption):
    log = tmp_path / "events.jsonl"
    command = [vernier.program, *training(fixtures, tmp_path), "--steps", "100000000", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.close()  # as when a `tee` has died
        while process.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.01)
        process.send_signal(interruption)
        result = json.load(process.stdout)
    assert (process.returncode, result["stopped"], result["steps"]) == (3, True, len(read_events(tmp_path)))
    assert vernier.json("inspect", tmp_path / "model")["family"] == "gpt2"


def test_workbench_saves_each_panel(vernier, fixtures, tmp_path):
    if not vernier.workbench.exists():
        pytest.skip("the workbench is not built")
    vernier.json(*training(fixtures, tmp_path / "run"))

    def screenshot(name, panel):
        command = [vernier.workbench, name, "--panel", panel, "--screenshot", tmp_path / f"{panel}.png"]
        return subprocess.run(command, env=os.environ | {"QT_QPA_PLATFORM": "offscreen"}, check=False).returncode

    assert screenshot(tmp_path / "nothing", "graph") == screenshot(tmp_path / "run", "nothing") == 2
    assert [screenshot(tmp_path / "run", panel) for panel in ("graph", "memory", "training")] == [0, 0, 0]
    assert len({path.read_bytes() for path in tmp_path.glob("*.png")}) == 3


def test_workbench_options_are_honoured_or_refused(vernier, fixtures, tmp_path):
    if not vernier.workbench.exists():
        pytest.skip("the workbench is not built")

    def screenshot(*flags):
        command = [vernier.workbench, fixtures / "models/gpt2", *flags, "--screenshot", tmp_path / "window.png"]
        environment = os.environ | {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(tmp_path / "config")}
        status = subprocess.run(command, env=environment, check=False).returncode
        return status or (tmp_path / "window.png").read_bytes()

    ways = [[], ["--theme", "dark"], ["--language", "de"], ["--language", "zh_CN"], ["--pick", "ln_f"]]
    assert len({screenshot(*flags) for flags in ways} - {2, 3}) == len(ways)
    assert {screenshot(flag, "nothing") for flag in ("--theme", "--language", "--pick")} == {2}
    assert not (tmp_path / "config/vernier").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="a Mac has it")
def test_accelerate_is_refused_where_it_is_absent(vernier, fixtures):
    folder = fixtures / "models/gpt2"
    message = vernier.error(3, "eval", folder, "--data", folder / "rows.jsonl", "--gemm", "accelerate")
    assert "Apple's Accelerate cannot be loaded" in message


def test_the_selftest_report_replaces_only_its_own_kind(vernier, tmp_path):
    path = tmp_path / "report.json"
    path.write_text('{"model_type": "gpt2"}')
    assert "is no self-test report" in vernier.error(2, "selftest", "--gemm", "cblas", "--to", path)
    path.write_text('{"format": "vernier-selftest", "version": 1}')
    summary = vernier.json("selftest", "--gemm", "cblas", "--to", path)
    report = json.loads(path.read_text())
    assert (report["version"], len(report["rows"])) == (1, summary["passed"])
    assert any(row["case"].startswith("training") for row in report["rows"])
