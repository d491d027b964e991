"""What a run chooses when it is not told, and which of its steps is the result."""

import json
import random
import resource
import shutil
import subprocess
import sys

import pytest
from safetensors.numpy import load_file, save_file
from support.json_lines import jsonl, read_events


def random_rows(count, seed=0):
    dice = random.Random(seed)
    return [{"input_ids": dice.choices(range(53), k=8)} for _ in range(count)]


@pytest.fixture
def job(fixtures, tmp_path):
    def arguments(rows, *flags, model=fixtures / "models/gpt2"):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        (tmp_path / "rows.jsonl").write_text(jsonl(rows))
        return ["train", model, "--data", tmp_path / "rows.jsonl", "--out", tmp_path / "run", *flags]

    return arguments


@pytest.fixture
def chosen(vernier, job, tmp_path):
    def options(*arguments, **model):
        result = vernier.json(*job(*arguments, **model))
        return json.loads((tmp_path / "run/run.json").read_text()) | {"steps": result["steps"]}

    return options


def test_the_rate_follows_the_width_and_the_method(vernier, chosen, tmp_path):
    def rate(width, *flags):
        config = {"model_type": "gpt2", "n_embd": width, "n_head": 1, "n_layer": 1, "n_inner": 8, "vocab_size": 53}
        (tmp_path / "config.json").write_text(json.dumps(config))
        return chosen(random_rows(4), "--steps", 1, *flags, model=tmp_path / "config.json")["lr"]

    assert rate(500) == 2 * rate(1000)
    assert rate(500, "--lora", 8) == 2 * rate(1000, "--lora", 8) == 2 * rate(500, "--lora", 8, "--lora-alpha", 64)
    adapter = shutil.copytree(tmp_path / "run/adapter", tmp_path / "adapter")
    assert rate(500, "--adapter", adapter) == rate(500, "--lora", 8, "--lora-alpha", 64) > rate(500)


def test_less_data_gets_more_epochs_and_packing_costs_no_steps(vernier, job, chosen):
    assert [chosen(random_rows(count))["epochs"] for count in (8, 160, 1000)] == [10, 3, 1]
    packed = chosen(random_rows(200), "--pack", "--seq", 16)
    assert packed["epochs"] > chosen(random_rows(200))["epochs"]
    assert packed["steps"] >= 100
    assert "(chosen for this model and method); 10 epochs (chosen for this" in vernier.error(0, *job(random_rows(8)))


def test_fractions_of_an_epoch_and_of_the_run(vernier, job, tmp_path):
    vernier.json(*job(random_rows(40), "--epochs", 1.5, "--warmup", 0.2, "--lr", 0.03, "--schedule", "constant"))
    rates = [event["lr"] for event in read_events(tmp_path / "run", "step")]
    assert rates == pytest.approx([0, 0.01, 0.02] + [0.03] * 12)


def test_validation_rows_are_enough_and_are_evaluated_during_the_run(vernier, job, tmp_path):
    vernier.json(*job(random_rows(160)))
    evaluations, steps = (read_events(tmp_path / "run", kind) for kind in ("eval", "step"))
    assert evaluations[0]["tokens"] == 16 * 7
    assert len(evaluations) > 2
    # A forward pass takes at most half the time of a step.
    evaluated, trained = (sum(event["tokens"] for event in events) for events in (evaluations, steps))
    assert evaluated / 2 <= (evaluated / 2 + trained) / 10


def test_the_first_epochs_end_is_evaluated_however_few_evaluations_there_is_time_for(vernier, job, tmp_path):
    (tmp_path / "test.jsonl").write_text(jsonl(random_rows(24, seed=1)))
    vernier.json(*job(random_rows(64), "--val-data", tmp_path / "test.jsonl"))
    assert [event["step"] for event in read_events(tmp_path / "run", "eval")] == [0, 16, 56, 112]


def test_no_row_is_on_both_sides(vernier, job, tmp_path):
    """Random rows can only be learned by heart, so their loss falls only if they are trained on."""

    def gain(*flags):
        result = vernier.json(*job(random_rows(15) * 4, "--lr", 0.02, "--steps", 200, "--dropout", 0, *flags))
        return result["first_val_loss"] - result["last_val_loss"]

    assert gain() < 0 < gain("--val-split", "random")
    (tmp_path / "test.jsonl").write_text(jsonl(random_rows(2) + random_rows(3, seed=1)))
    assert "2 of its rows are in --data too" in vernier.error(
        0, *job(random_rows(9), "--val-data", tmp_path / "test.jsonl")
    )
    assert read_events(tmp_path / "run", "eval")[0]["tokens"] == 3 * 7


@pytest.mark.parametrize("method", [[], ["--lora", 4], ["--policy", "bf16-mixed", "--freeze", "wpe"]])
def test_an_earlier_step_that_is_clearly_better_is_the_result(vernier, job, tmp_path, method):
    run, test = tmp_path / "run", tmp_path / "test.jsonl"
    test.write_text(jsonl(random_rows(8, seed=1)))
    training = job(random_rows(8), "--val-data", test, "--lr", 0.02, "--steps", 100, *method)
    summary = vernier.run(*training).stdout
    losses = {event["step"]: event["loss"] for event in read_events(run, "eval")[1:]}
    best = min(losses, key=losses.get)
    assert f"step {best}, since by the last step the validation loss had risen to {losses[100]:.4f}" in summary

    for keep, step in (("best", best), ("last", 100), ("best", best)):
        result = vernier.json("train", "--resume", run, "--keep", keep)
        assert (result["kept_step"], result["val_loss"], result["last_val_loss"]) == (step, losses[step], losses[100])
        policy = method[:2] if "--policy" in method else []
        assert vernier.json("eval", run, "--data", test, *policy)["loss"] == pytest.approx(losses[step], rel=1e-5)


def test_a_weight_that_is_not_finite_is_found_before_the_first_step(vernier, job, copy_model, tmp_path):
    model = copy_model("gpt2")
    tensors = load_file(model / "model.safetensors")
    name = next(name for name in tensors if "wpe" in name)
    tensors[name][-1, 0] = float("nan")  # No row is long enough to meet it.
    save_file(tensors, model / "model.safetensors")
    assert "wpe.weight holds NaN" in vernier.error(2, *job(random_rows(8), "--lora", 2, model=model))
    assert not (tmp_path / "run").exists()


def test_a_diagnosis_names_the_rate_only_if_that_is_the_cause(vernier, job, copy_model):
    rows, in_fp16, model = random_rows(8), ["--policy", "fp16-mixed"], copy_model("gpt2")
    assert "cause is the learning rate, --lr 1000" in vernier.error(3, *job(rows, *in_fp16, "--lr", 1000))
    tensors = load_file(model / "model.safetensors")
    save_file({name: 1e5 * tensor for name, tensor in tensors.items()}, model / "model.safetensors")
    assert "cause is the learning rate" not in vernier.error(3, *job(rows, *in_fp16, model=model))


def test_cached_tokens_are_private(vernier, fixtures, cache, tmp_path):
    (tmp_path / "large.jsonl").write_text(jsonl(random_rows(1)) + " " * 2**21)
    vernier.json("data", fixtures / "models/gpt2", "--data", tmp_path / "large.jsonl")
    (tokens,) = (cache / "tokens").iterdir()
    assert [path.stat().st_mode & 0o077 for path in (tokens, tokens.parent)] == [0, 0]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's limits are read")
def test_a_plan_must_fit_under_ulimit(vernier, job, tmp_path, limit):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    command = [vernier.program, *map(str, job(random_rows(8), model=tmp_path / "config.json"))]
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(limit, (2**30, 2**30)),
    )
    assert result.returncode == 3
    assert "does not fit" in result.stderr
