"""`vernier compare`, and a project as --config."""

import json

import pytest


@pytest.fixture
def project(fixtures):
    return ["--config", fixtures / "project-v1.vernier"]


def test_each_command_takes_what_applies_from_a_project(vernier, project, tmp_path):
    assert vernier.json("train", *project, "--out", tmp_path)["steps"] == 3
    assert (
        vernier.json("plan", *project)["total_bytes"]
        == vernier.json("plan", "--config", tmp_path / "run.json")["total_bytes"]
    )
    assert vernier.json("inspect", *project)["family"] == "gpt2"


def test_runs_are_compared_by_their_results_and_their_differences(vernier, project, tmp_path):
    first = vernier.json("train", *project, "--out", tmp_path / "a", "--policy", "fp32")
    second = vernier.json("train", *project, "--out", tmp_path / "b", "--lr", 0.5)
    compared = vernier.json("compare", tmp_path / "a", tmp_path / "b")
    for run, result in zip(compared["runs"], (first, second), strict=True):
        memory = json.loads((tmp_path / run["name"] / "memory.json").read_text())
        assert [run[key] for key in ("steps", "loss")] == [result[key] for key in ("steps", "loss")]
        assert run["tokens_per_second"] == pytest.approx(result["tokens_per_second"])
        assert run["measured_bytes"] == memory["measured_bytes"]
    assert compared["differences"] == {
        "lr": ["0.001", "0.5"],
        "policy": ["fp32", "custom"],
        "policy.rules[0]": ["", '{"activations":"bf16","module":"mlp"}'],
    }
    assert "Tokens/s" in vernier.run("compare", tmp_path / "a", tmp_path / "b").stdout


def test_runs_of_the_first_format_compare_and_other_folders_do_not(vernier, fixtures):
    states = [
        run["state"] for run in vernier.json("compare", fixtures / "run-v1", fixtures / "run-v1-diverged")["runs"]
    ]
    assert states == ["unfinished", "diverged"]
    assert "models/gpt2/run.json" in vernier.error(2, "compare", fixtures / "run-v1", fixtures / "models/gpt2")
    assert "RUN" in vernier.error(2, "compare", fixtures / "run-v1")
