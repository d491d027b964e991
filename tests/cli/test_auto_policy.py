"""--policy auto, and what the arithmetic of its runs is called."""

import json

import pytest
from support.processor import bf16_unit

FASTEST = "bf16-mixed" if bf16_unit() else "fp32"


@pytest.fixture
def llama(fixtures):
    model = fixtures / "models/llama-sharded"
    return [model, "--data", model / "rows.jsonl", "--batch", 2]


def test_a_run_says_what_auto_took_and_records_it(vernier, llama, tmp_path):
    done = vernier.run("train", *llama, "--steps", 2, "--policy", "auto", "--out", tmp_path / "run")
    assert f"--policy auto takes {FASTEST}: " in done.stderr
    assert json.loads((tmp_path / "run/run.json").read_text())["policy"] == FASTEST
    vernier.run("report", tmp_path / "run", "--to", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["arithmetic"] == "native"
    assert [each["bf16_unit"] for each in vernier.json("devices")["devices"] if each["name"] == "cpu"] == [bf16_unit()]
    assert vernier.json("policy", "auto") == vernier.json("policy", FASTEST)


def test_without_the_unit_bf16_is_emulated_and_not_chosen(vernier, llama, tmp_path):
    assert "takes fp32" in vernier.run("plan", *llama, "--policy", "auto", "--gemm", "widened").stderr
    flags = ["--steps", 1, "--policy", "bf16-mixed", "--gemm", "widened", "--out", tmp_path / "run"]
    assert vernier.json("train", *llama, *flags)["arithmetic"] == "emulated"
    vernier.run("report", tmp_path / "run", "--to", tmp_path / "report.json")
    assert json.loads((tmp_path / "report.json").read_text())["arithmetic"] == "emulated"


def test_a_plan_in_fp32_shows_the_plan_that_auto_would_make(vernier, llama):
    offered = vernier.json("plan", *llama, "--target", "h100", "--policy", "fp32")["auto_policy"]
    chosen = vernier.json("plan", *llama, "--target", "h100", "--policy", "auto")
    assert offered["policy"] == "bf16-mixed"
    assert offered["needed_bytes"] == chosen["device_bytes"]
    assert offered["predicted_step_seconds"] == pytest.approx(chosen["predicted_step_seconds"])
    assert chosen["auto_policy"] is None
    assert (vernier.json("plan", *llama)["auto_policy"] is None) == (FASTEST == "fp32")
