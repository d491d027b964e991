"""Each kind of job on Vulkan, beside the same on the CPU."""

import json
import shutil

import pytest
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from support.overflow import diagnosis

VULKAN = ["--device", "vulkan"]


def steps_of(run):
    return [(event["loss"], event["grad_norm"]) for event in read_events(run) if event["type"] == "step"]


def assert_trains_as_the_cpu(gpu, folder, *flags):
    for device in ("vulkan", "cpu"):
        gpu.json("train", *flags, "--device", device, "--out", folder / device)
    assert steps_of(folder / "cpu")
    for ours, theirs in zip(steps_of(folder / "vulkan"), steps_of(folder / "cpu"), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-4)


@pytest.mark.parametrize("objective", ["dpo", "orpo", "kto", "distill"])
def test_each_objective_trains_an_adapter(lavapipe, tmp_path, objective):
    model = save_model("llama3", tmp_path / "model")
    prompts = ["the loss " * i for i in range(1, 5)]
    records = {
        "kto": [{"prompt": each, "completion": " falls", "label": i % 2 == 0} for i, each in enumerate(prompts)],
        "distill": [{"text": each} for each in prompts],
    }.get(objective, [{"prompt": each, "chosen": " falls", "rejected": " rises again"} for each in prompts])
    (tmp_path / "data.jsonl").write_text(jsonl(records))
    flags = ["--data", tmp_path / "data.jsonl", "--objective", objective, "--lora", 4, "--steps", 2, "--batch", 2]
    if objective == "distill":
        flags += ["--teacher", save_model("qwen3", tmp_path / "teacher")]
        shutil.copy(model / "tokenizer.json", tmp_path / "teacher")
    assert_trains_as_the_cpu(lavapipe, tmp_path, model, *flags, "--val-fraction", 0)


def test_lora_on_four_bits(validated, tmp_path):
    model = save_model("llama3", tmp_path / "model")
    (tmp_path / "rows.jsonl").write_text(jsonl({"input_ids": list(range(6 + i, 40 + 3 * i))} for i in range(4)))
    flags = ["--data", tmp_path / "rows.jsonl", "--lora", 4, "--frozen-dtype", "q4_0", "--steps", 2, "--batch", 2]
    # The CPU's own kernels would round the activations to integers too.
    for device in ("vulkan", "reference"):
        validated.json("train", model, *flags, "--val-fraction", 0, "--device", device, "--out", tmp_path / device)
    for ours, theirs in zip(steps_of(tmp_path / "vulkan"), steps_of(tmp_path / "reference"), strict=True):
        assert ours == pytest.approx(theirs, rel=1e-4)


def test_eval_agrees(validated, job):
    ours, theirs = (validated.json("eval", *job, "--device", device) for device in ("vulkan", "cpu"))
    assert ours["tokens"] == theirs["tokens"]
    assert ours["loss"] == pytest.approx(theirs["loss"], rel=1e-4)


def test_greedy_output_of_a_hybrid_with_experts_agrees(validated, tmp_path):
    model = save_model("qwen3.5-moe", tmp_path / "model")
    job = ["generate", model, "--ids", "5,17,3,29,11,8,40", "--chunk", 4, "--max-new", 6]
    assert validated.json(*job, *VULKAN)["ids"] == validated.json(*job, "--device", "cpu")["ids"]


def test_an_overflow_is_diagnosed_alike(lavapipe, job, tmp_path):
    assert diagnosis(lavapipe, job, "vulkan", tmp_path) == diagnosis(lavapipe, job, "cpu", tmp_path)


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="Open MPI is not installed")
def test_two_ranks_agree(lavapipe, job, tmp_path):
    assert_trains_as_the_cpu(lavapipe, tmp_path, *job, "--ranks", 2, "--steps", 2, "--val-fraction", 0)


def test_it_is_calibrated_profiled_and_tuned(lavapipe, job, tmp_path, cache):
    printed = lavapipe.json("calibrate", "--quick", *VULKAN)
    assert printed["fit"]["compute"]["fp32"]["peak_flops"] > 0
    assert printed["peak_bandwidth"] > 0
    assert "attention" in json.dumps(lavapipe.json("profile", *job, *VULKAN))
    tuned = lavapipe.json("tune", "kernels", *job, *VULKAN, "--time", 5, "--out", tmp_path / "tuning.json")
    assert any("tile" in each["settings"] and each["seconds"] for each in tuned["kernels"][0]["candidates"])
