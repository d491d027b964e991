"""Planning for a GPU that is not here, and what the program says where it has none."""

import json
import subprocess
import sys

import pytest

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
GPT2 = {"model_type": "gpt2"}


@pytest.fixture
def gpt2(tmp_path):
    path = tmp_path / "config.json"
    path.write_text(json.dumps(GPT2))
    return path


@pytest.fixture
def profile(fixtures, tmp_path):
    """Writes the stored sample of a profile, with some keys changed."""

    def write(**changes):
        path = tmp_path / "card.json"
        content = json.loads((fixtures / "device-v1.json").read_text()) | changes
        path.write_text(json.dumps({key: value for key, value in content.items() if value is not None}))
        return path

    return write


@pytest.mark.skipif(sys.platform != "linux", reason="it needs ldd")
def test_the_program_links_no_cuda_library(vernier):
    linked = subprocess.run(["ldd", vernier.program], capture_output=True, text=True, check=True).stdout
    assert not [name for name in ("libcuda", "libcublas") if name in linked]


def test_without_a_gpu_cuda_says_why_and_nothing_falls_back(vernier, gpt2):
    [cuda] = [device for device in vernier.json("devices", **NO_GPU)["devices"] if device["name"] == "cuda"]
    assert not cuda["available"]
    assert "driver" in cuda["reason"] or "without the CUDA toolkit" in cuda["reason"]
    for flags in (["--device", "cuda"], ["--streams", 2], ["--gemm", "cublaslt"]):
        assert cuda["reason"] in vernier.error(3, "plan", gpt2, *flags, **NO_GPU)
    assert vernier.json("plan", gpt2, **NO_GPU)["device"] == "cpu"


@pytest.mark.parametrize(
    ("target", "capability"),
    [
        ("a100", "8.0"),
        ("H100", "9.0"),
        ("l4", "8.9"),
        ("rtx3060", "8.6"),
        ("rtx3090", "8.6"),
        ("rtx4060", "8.9"),
        ("rtx4090", "8.9"),
        ("rtx5090", "12.0"),
    ],
)
def test_each_profile_plans(vernier, gpt2, target, capability):
    plan = vernier.json("plan", gpt2, "--target", target, "--policy", "bf16-mixed", **NO_GPU)
    assert (plan["device"], plan["arithmetic"], plan["card"]["compute_capability"]) == ("cuda", "native", capability)
    assert "data sheet" in plan["card"]["source"]
    assert plan["total_bytes"] < plan["device_bytes"] < plan["budget_bytes"] == plan["card"]["memory_bytes"]


def test_the_gpu_and_not_the_host_decides_what_fits(vernier, gpt2):
    shape = ["--batch", 64, "--seq", 1024, "--policy", "fp32"]
    assert vernier.json("plan", gpt2, "--target", "h100", *shape)["savings"]["recomputed"] == []
    assert vernier.json("plan", gpt2, "--target", "l4", *shape)["savings"]["recomputed"]
    assert "the GPU's memory" in vernier.error(3, "plan", gpt2, "--target", "h100", *shape, "--budget", "2GiB")


def test_a_budget_does_not_make_a_gpu_larger(vernier, gpt2):
    gpt2.write_text(json.dumps(GPT2 | {"n_embd": 3072, "n_layer": 24}))
    assert "24.0 GiB" in vernier.error(3, "plan", gpt2, "--target", "l4", "--budget", "100GiB")


def test_a_target_wins_over_a_cpu_runs_device(vernier, gpt2, tmp_path):
    config = tmp_path / "options.json"
    config.write_text(json.dumps({"model": str(gpt2), "device": "cpu", "threads": 2, "gemm": "packed"}))
    assert vernier.json("plan", "--config", config, "--target", "h100")["device"] == "cuda"


def test_the_optimizer_is_one_launch_and_streams_share_the_rest(vernier, gpt2, tmp_path):
    vernier.json("plan", gpt2, "--target", "h100", "--policy", "bf16-mixed", "--to", tmp_path / "plan.json")
    plan = json.loads((tmp_path / "plan.json").read_text())
    for op in ("sum_squares", "adamw"):
        [task] = [task for task in plan["tasks"] if plan["steps"][task["steps"][0]]["op"] == op]
        assert len(task["steps"]) == 148
    assert {task["stream"] for task in plan["tasks"]} == {0, 1, 2}


@pytest.mark.parametrize(
    ("status", "flags", "words"),
    [
        (3, ["--target", "a100", "--policy", "fp8-mixed"], "has no fp8 tensor cores"),
        (3, ["--target", "h100", "--policy", '{"version": 1, "defaults": {"accumulation": "bf16"}}'], "sum in fp32"),
        (2, ["--target", "h200"], "the GPUs are a100, h100, l4, rtx3060, rtx3090"),
        (2, ["--target", "h100", "--device", "cpu"], "only to a GPU"),
        (2, ["--target", "h100", "--threads", 2], "--threads"),
        (2, ["--target", "h100", "--gemm", "cblas"], "cblas"),
        (2, ["--target", "h100", "--alignment", 8], "at least 16"),
        (2, ["--device", "cpu", "--streams", 2], "only to a GPU"),
    ],
)
def test_what_a_gpu_cannot_honour_is_refused(vernier, gpt2, status, flags, words):
    assert words in vernier.error(status, "plan", gpt2, *flags)


def test_a_stored_profile_opens(vernier, gpt2, fixtures):
    stored = fixtures / "device-v1.json"
    assert vernier.json("plan", gpt2, "--target", stored)["card"] == json.loads(stored.read_text())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"version": 3}, "a newer Vernier"),
        ({"format": "vernier-policy"}, "format"),
        ({"memory_bytes": None}, "memory_bytes"),
        ({"memory": 1}, "no such key"),
        ({"compute_capability": "7.5"}, "8.0"),
        ({"bandwidth": 0}, "bandwidth"),
        ({"flops": {"fp32": 1e13}}, "flops.tf32"),
    ],
)
def test_a_bad_profile_names_the_file_and_the_key(vernier, gpt2, profile, changes, words):
    message = vernier.error(2, "plan", gpt2, "--target", profile(**changes))
    assert "card.json" in message
    assert words in message
