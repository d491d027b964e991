"""`vernier export` writes what it says, measures its drift truly, and replaces nothing."""

import json

import pytest
import torch
from safetensors.torch import load_file, save_file


@pytest.fixture
def model(copy_model):
    return copy_model("qwen3-yarn")


def train(vernier, model, run, *flags):
    vernier.json("train", model, "--data", model / "rows.jsonl", "--out", run, *flags)
    return run


def norm(tensors):
    return torch.cat([tensor.flatten() for tensor in tensors]).norm().item()


def test_a_merge_is_rounded_once_and_its_drift_is_reported(vernier, model, tmp_path):
    run = train(vernier, model, tmp_path / "run", "--lora", 2, "--lr", 1e-4)
    result = vernier.run("export", run, "--dtype", "bf16", "--to", tmp_path / "merged", "--json")
    assert "changes the adapters' update" in result.stderr

    base = {name: weight.double() for name, weight in load_file(model / "model.safetensors").items()}
    adapter = {name: weight.double() for name, weight in load_file(run / "adapter/adapter_model.safetensors").items()}
    updates = {
        name.removeprefix("base_model.model.").replace(".lora_A", ""): 2 * adapter[name.replace("_A", "_B")] @ a
        for name, a in adapter.items()
        if "lora_A" in name
    }
    merged = load_file(tmp_path / "merged/model.safetensors")
    exact = {name: weight + updates.get(name, 0) for name, weight in base.items()}
    errors = {name: merged[name] - weight for name, weight in exact.items()}
    for name, error in errors.items():
        half_spacing = 2 ** (exact[name].abs().log2().floor() - 8)
        assert (error.abs() <= half_spacing).all(), name
    drift = json.loads(result.stdout)["drift"]
    assert drift["weights"] == pytest.approx(norm(errors.values()) / norm(exact.values()))
    assert drift["update"] == pytest.approx(norm(errors[name] for name in updates) / norm(updates.values()))
    assert drift["logits"] > 0


@pytest.mark.parametrize(
    ("flags", "kind", "saved"),
    [
        ([], "hf", "model"),
        (["--policy", "bf16-mixed", "--freeze", "mlp"], "hf", "model"),
        (["--lora", 2], "peft", "adapter"),
    ],
)
def test_a_checkpoint_exports_as_the_run_would_have_saved_it(vernier, model, tmp_path, flags, kind, saved):
    flags = [*flags, "--schedule", "constant", "--lr", 0.01, "--val-fraction", 0.2]
    short = train(vernier, model, tmp_path / "short", *flags, "--steps", 2)
    run = train(vernier, model, tmp_path / "run", *flags, "--steps", 4, "--checkpoint-every", 2)
    for name, expected in {"2": short, "last": run, "best": run}.items():
        report = vernier.json("export", run, "--checkpoint", name, "--format", kind, "--to", f"{tmp_path}/a/{name}/")
        assert (report["path"], report["step"]) == (str(tmp_path / "a" / name), 2 if expected == short else 4)
        assert (report["drift"]["weights"], report["drift"]["logits"]) == (0, 0)
        for file in (expected / saved).iterdir():
            assert (tmp_path / "a" / name / file.name).read_bytes() == file.read_bytes()
    assert "one of the steps 2, 4" in vernier.error(2, "export", run, "--checkpoint", 3, "--to", tmp_path / "b")


def test_random_weights_come_from_the_runs_seed(vernier, model, tmp_path):
    data = ["--data", model / "rows.jsonl"]
    vernier.json("train", model / "config.json", *data, "--out", tmp_path / "run", "--lora", 2, "--seed", 7)
    vernier.json("export", tmp_path / "run", "--to", tmp_path / "merged")
    expected = vernier.json("eval", tmp_path / "run", *data, "--seed", 7)["loss"]
    assert vernier.json("eval", tmp_path / "merged", *data)["loss"] == pytest.approx(expected, rel=1e-5)


def test_refusals_leave_nothing(vernier, model, tmp_path):
    run = train(vernier, model, tmp_path / "run", "--lora", 2)
    to = ["--to", tmp_path / "out"]
    assert "replaces nothing" in vernier.error(2, "export", run, "--to", model)
    assert "add --format gguf" in vernier.error(2, "export", run, "--to", tmp_path / "x.gguf")
    assert "--to is required" in vernier.error(2, "export", run)
    assert "no adapter to export" in vernier.error(2, "export", model, "--format", "peft", *to)
    assert "only to a run" in vernier.error(2, "export", model, "--checkpoint", "last", *to)
    assert "only with --format hf" in vernier.error(2, "export", run, "--format", "peft", "--shard-size", "1kB", *to)
    tensors = {name: 1e6 * tensor for name, tensor in load_file(model / "model.safetensors").items()}
    save_file(tensors, model / "model.safetensors")
    assert "overflows fp16" in vernier.error(3, "export", model, "--dtype", "fp16", *to)
    assert "frozen weights have changed" in vernier.error(2, "export", run, *to)
    assert sorted(path.name for path in tmp_path.iterdir()) == [model.name, "run"]
