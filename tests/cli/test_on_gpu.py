"""The commands on a GPU, real or emulated, beside the same commands on the CPU."""

import json
import shutil

import pytest
from safetensors.numpy import load_file
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from support.overflow import diagnosis


@pytest.fixture(autouse=True)
def gpu(vernier):
    [cuda] = [device for device in vernier.json("devices")["devices"] if device["name"] == "cuda"]
    if not cuda["available"]:
        pytest.skip(f"no GPU: {cuda['reason']}")
    return cuda


@pytest.fixture
def job(fixtures):
    folder = fixtures / "models/llama-sharded"
    return [folder, "--data", folder / "rows.jsonl", "--batch", 2]


def test_devices_describes_the_gpu(gpu):
    has_fp8 = float(gpu["compute_capability"]) >= 8.9
    assert gpu["tensor_cores"] == ["tf32", "bf16", "fp16"] + ["fp8"] * has_fp8
    assert gpu["memory_bytes"] > 1 << 30
    assert gpu["sparse_2_4"]


def test_the_selftest_passes_and_writes_its_report(vernier, gpu, tmp_path):
    if "emulator" in gpu["description"]:
        pytest.skip("simt/gpu_conformance_test runs it on the emulated GPU")
    summary = vernier.json("selftest", "--device", "cuda", "--to", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report["rows"]) == summary["passed"] + summary["unsupported"]


def test_auto_takes_the_gpu_unless_an_option_is_the_cpus(vernier, job):
    assert vernier.json("plan", *job)["device"] == "cuda"
    on_cpu = vernier.run("plan", *job, "--threads", 1, "--json")
    assert json.loads(on_cpu.stdout)["device"] == "cpu"
    assert "using the CPU and not the GPU" in on_cpu.stderr
    assert "--threads" in vernier.error(2, "plan", *job, "--device", "cuda", "--threads", 1)


def test_auto_trusts_the_gpu_as_its_self_test_found(vernier, job, cache):
    assert vernier.json("plan", *job)["device"] == "cuda"
    (verdict,) = (cache / "verdicts").iterdir()
    assert json.loads(verdict.read_text()) == {"failure": ""}
    verdict.write_text(json.dumps({"failure": "a made-up case"}))
    result = vernier.run("plan", *job, "--json")
    assert json.loads(result.stdout)["device"] == "cpu"
    assert "failed its self-test in a made-up case" in result.stderr
    assert vernier.json("plan", *job, "--device", "cuda")["device"] == "cuda"


def test_eval_agrees_with_the_cpu(vernier, job):
    on_gpu, on_cpu = (vernier.json("eval", *job, "--device", device, "--policy", "fp32") for device in ("cuda", "cpu"))
    assert on_gpu["tokens"] == on_cpu["tokens"]
    assert on_gpu["loss"] == pytest.approx(on_cpu["loss"], rel=1e-4)


def test_each_layer_agrees_with_the_cpu(vernier, fixtures):
    folder = fixtures / "models/gemma4-shared-kv"
    report = vernier.json("parity", folder, "--data", folder / "rows.jsonl", "--device", "cuda", "--policy", "fp32")
    assert 0 < max(layer["error"] for layer in report["layers"]) < 1e-4


def test_a_run_repeats_from_its_file_and_records_its_gpu(vernier, gpu, job, tmp_path):
    vernier.json("train", *job, "--steps", 4, "--policy", "bf16-mixed", "--dropout", 0.1, "--out", tmp_path / "a")
    options = tmp_path / "a/run.json"
    target = json.loads(options.read_text())["target"]
    assert target["name"] in gpu["description"]
    vernier.json("train", "--config", options, "--out", tmp_path / "b")
    first, second = ((tmp_path / run / "model/model.safetensors").read_bytes() for run in "ab")
    assert first == second
    assert vernier.json("plan", "--config", options)["card"] == target
    assert vernier.json("plan", "--config", options, "--device", "cpu")["card"] is None


def test_a_forward_overflow_is_diagnosed_as_on_the_cpu(vernier, job, tmp_path):
    assert diagnosis(vernier, job, "cuda", tmp_path) == diagnosis(vernier, job, "cpu", tmp_path)


def test_sparse_training_keeps_the_cpus_mask(vernier, job, tmp_path):
    config = tmp_path / "config.json"
    config.write_text(json.dumps({"model_type": "gpt2", "vocab_size": 256, "n_embd": 40, "n_layer": 1, "n_head": 2}))
    flags = [config, *job[1:], "--sparsity", "2:4", "--sparse-gemm", "--policy", "bf16-mixed", "--steps", 3]

    def zeros(device):
        vernier.json("train", *flags, "--device", device, "--out", tmp_path / device)
        return load_file(tmp_path / device / "model/model.safetensors")["transformer.h.0.mlp.c_fc.weight"] == 0

    on_gpu = zeros("cuda")
    assert on_gpu.mean() == 0.5
    assert (on_gpu == zeros("cpu")).all()
    vernier.json("plan", *flags, "--device", "cuda", "--to", tmp_path / "plan.json")
    assert (tmp_path / "plan.json").read_text().count("mma.sp on sparse tensor cores") == 4


def test_tune_precision_meets_its_bound(vernier, job, tmp_path):
    found = vernier.json(
        "tune", "precision", *job, "--max-error", 0.05, "--device", "cuda", "--out", tmp_path / "p.json"
    )
    assert 0 < found["error"] <= 0.05
    assert found["total_bytes"] == vernier.json("plan", *job, "--policy", tmp_path / "p.json")["total_bytes"]


@pytest.mark.parametrize("name", ["gpt2", "qwen2-window"])
def test_greedy_output_is_the_cpus(vernier, fixtures, name):
    job = [
        "generate",
        fixtures / "models" / name,
        "--ids",
        "5,17,3,29,11,8,40",
        "--chunk",
        4,
        "--max-new",
        6,
        "--policy",
        "fp32",
    ]
    assert vernier.json(*job, "--device", "cuda")["ids"] == vernier.json(*job, "--device", "cpu")["ids"]


def test_a_gpu_is_calibrated_in_each_of_its_types(vernier, gpu, tmp_path):
    printed = vernier.json("calibrate", "--quick", "--device", "cuda", XDG_CACHE_HOME=str(tmp_path))
    roofs = printed["fit"]["compute"]
    assert set(roofs) == {"fp32", *gpu["tensor_cores"]}
    assert all(roof["native"] and roof["peak_flops"] > 0 for roof in roofs.values())
    assert printed["peak_bandwidth"] > 0


def test_packed_lora_agrees_with_the_cpu_and_resumes_exactly(vernier, job, tmp_path):
    options = [*job, "--lora", 2, "--pack", "--seq", 32, "--lr", 0.01, "--schedule", "constant", "--policy", "fp32"]
    on_cpu = vernier.json("train", *options, "--steps", 3, "--out", tmp_path / "cpu", "--device", "cpu")
    on_gpu = vernier.json("train", *options, "--steps", 3, "--out", tmp_path / "a")
    assert on_gpu["loss"] == pytest.approx(on_cpu["loss"], rel=1e-4)
    vernier.json("train", *options, "--steps", 2, "--out", tmp_path / "b")
    vernier.json("train", "--resume", tmp_path / "b", "--steps", 3)
    a, b = ((tmp_path / run / "adapter/adapter_model.safetensors").read_bytes() for run in "ab")
    assert a == b


def test_the_default_policy_uses_the_tensor_cores(vernier, job):
    def plan(*flags):
        return vernier.json("plan", *job, *flags)["total_bytes"]

    assert plan("--device", "cuda") == plan("--device", "cuda", "--policy", "bf16-mixed")
    assert plan("--device", "cuda") != plan("--device", "cuda", "--policy", "fp32")
    assert plan("--device", "cpu") == plan("--device", "cpu", "--policy", "fp32")


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="Open MPI is not installed")
def test_a_link_that_goes_down_ends_the_run(vernier, gpu, job, tmp_path):
    if "emulator" not in gpu["description"]:
        pytest.skip("only the model of NCCL can be cut")
    refusal = vernier.error(
        3, "train", *job, "--device", "cuda", "--ranks", 2, "--out", tmp_path / "run", SIMT_NCCL_CALLS="9"
    )
    assert "NCCL failed to exchange" in refusal


@pytest.mark.parametrize("objective", ["dpo", "distill"])
def test_an_objective_on_a_hybrid_with_experts_is_the_cpus(vernier, tmp_path, objective):
    model = save_model("qwen3.5-moe", tmp_path / "model")
    pairs = [{"prompt": "the loss " * i, "chosen": " falls", "rejected": " rises again"} for i in range(1, 5)]
    (tmp_path / "data.jsonl").write_text(
        jsonl(pairs if objective == "dpo" else [{"text": each["prompt"]} for each in pairs])
    )
    flags = [
        "--data",
        tmp_path / "data.jsonl",
        "--lora",
        2,
        "--steps",
        2,
        "--batch",
        2,
        "--val-fraction",
        0,
        "--policy",
        "fp32",
    ]
    if objective == "distill":
        flags += ["--teacher", save_model("lfm2", tmp_path / "teacher")]
        shutil.copy(model / "tokenizer.json", tmp_path / "teacher")
    for device in ("cuda", "cpu"):
        vernier.json("train", model, *flags, "--device", device, "--out", tmp_path / device)
    for ours, theirs in zip(read_events(tmp_path / "cuda"), read_events(tmp_path / "cpu"), strict=True):
        assert (ours["loss"], ours["grad_norm"]) == pytest.approx((theirs["loss"], theirs["grad_norm"]), rel=1e-4)
    job = ["generate", model, "--ids", "5,17,3,29,11,8,40", "--chunk", 4, "--max-new", 4, "--policy", "fp32"]
    assert vernier.json(*job, "--device", "cuda")["ids"] == vernier.json(*job, "--device", "cpu")["ids"]
