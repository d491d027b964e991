"""Policies, diagnoses and the search, as a user meets them."""

import json
import math

import pytest
import torch
from safetensors.torch import load_file, save_file
from support.json_lines import jsonl, read_events

FP16 = {"parameters": "fp16", "activations": "fp16", "matmul_input": "fp16"}


class Bench:
    """A copy of a small GPT-2, to spoil and to train."""

    def __init__(self, vernier, model, folder):
        self.vernier, self.model, self.folder = vernier, model, folder
        self.data = model / "rows.jsonl"
        self.weights = load_file(model / "model.safetensors")
        self.runs = 0

    def policy(self, **members):
        path = self.folder / "policy.json"
        path.write_text(json.dumps({"version": 1, **members}))
        return path

    def train(self, policy, *flags, status=0):
        save_file(self.weights, self.model / "model.safetensors", {"format": "pt"})
        self.runs += 1
        self.run = self.folder / f"run-{self.runs}"
        return self.vernier.error(
            status, "train", self.model, "--data", self.data, "--out", self.run, "--policy", policy, *flags
        )

    def events(self, kind):
        return read_events(self.run, kind)

    def trained(self):
        return load_file(self.run / "model/model.safetensors")

    def is_unchanged(self):
        return all(torch.equal(tensor, self.weights[name]) for name, tensor in self.trained().items())

    def numerics(self, name):
        return next(each for each in self.vernier.json("numerics", self.run)["tensors"] if each["name"] == name)

    def tuning(self, *flags):
        return ["tune", "precision", self.model, "--data", self.data, "--out", self.folder / "tuned.json", *flags]


@pytest.fixture
def bench(vernier, copy_model, tmp_path):
    return Bench(vernier, copy_model("gpt2"), tmp_path)


@pytest.mark.parametrize("flags", [[], ["--accumulate", 2, "--save-dtype", "bf16"], ["--val-fraction", 0.3]])
def test_a_forward_overflow_is_named_and_fixed(bench, flags):
    bench.weights["transformer.h.0.mlp.c_proj.bias"][0] = 50_000
    bench.weights["transformer.h.1.attn.c_proj.bias"][0] = 50_000
    message = bench.train("fp16-mixed", "--dropout", 0, *flags, status=3)
    [found] = bench.events("nonfinite")
    assert (found["step"], found["tensor"], found["phase"]) == (1, "transformer.h.1:add", "forward")
    assert "Loss scaling cannot help" in message
    assert found["fix"]["pins"] == {"transformer.h.1:add": "bf16", "transformer.h.1:add#2": "bf16"}
    assert "--save-dtype" in flags or bench.is_unchanged()

    bench.train(bench.run / "fixed-policy.json", "--dropout", 0, *flags)
    assert all(math.isfinite(step["loss"]) for step in bench.events("step"))


def test_an_overflow_in_a_validation_batch_larger_than_any_other_is_fixed(bench, tmp_path):
    bench.data.write_text(jsonl({"input_ids": [1, 2, 3][:size]} for size in (2, 3) * 4))
    (tmp_path / "validation.jsonl").write_text(jsonl([{"input_ids": [1, 2, 3, 5, 4, 5]}] * 4))
    bench.weights["transformer.wpe.weight"][4] = 1e5
    bench.train(bench.policy(defaults={"activations": "fp16"}), "--val-data", tmp_path / "validation.jsonl", status=3)
    [found] = bench.events("nonfinite")
    assert found["fix"] is not None


def test_the_diagnosis_names_the_rows(bench):
    rows = [{"input_ids": [1, 2, 3 + (number == 7), 5]} for number in range(1, 9)]
    bench.data.write_text(jsonl(rows))
    bench.weights["transformer.wte.weight"][4] = 1e5
    policy = bench.policy(defaults={"activations": "fp16"})
    assert "on row 7 of the data" in bench.train(policy, "--no-shuffle", "--batch", 2, "--accumulate", 2, status=3)
    assert [(found["step"], found["rows"]) for found in bench.events("nonfinite")] == [(2, [7])]
    assert "on row 7" in bench.vernier.error(3, "eval", bench.model, "--data", bench.data, "--policy", policy)
    assert bench.vernier.json("numerics", bench.run)["diagnosis"]["tensor"] == "transformer.wte:embedding"


def test_a_harmless_overflow_in_one_pass_does_not_hide_a_later_pass(bench):
    bench.data.write_text("".join(json.dumps({"input_ids": [1, 2, token, 5]}) + "\n" for token in (3, 3, 3, 4)))
    bench.weights["transformer.wte.weight"][4] = 1e5
    policy = bench.policy(defaults={"activations": "fp16"}, loss_scaling={"initial": 2**20})
    bench.train(policy, "--no-shuffle", "--batch", 2, "--accumulate", 2, status=3)
    assert [(found["phase"], found["rows"]) for found in bench.events("nonfinite")] == [("forward", [4])]


def test_a_weight_beyond_fp16_is_fixed_without_masters_too(bench):
    bench.weights["transformer.h.1.mlp.c_fc.bias"][0] = -1e5
    bench.train(bench.policy(defaults={"parameters": "fp16"}, masters="none"), status=3)
    assert bench.events("nonfinite")[0]["fix"]["pins"] == {"transformer.h.1.mlp.c_fc.bias": "bf16"}


def test_a_scale_too_large_to_undo_counts_as_an_overflow(bench):
    bench.train("fp32", "--loss-scale", 1e38, "--steps", 30)
    assert all(step["skipped"] == (step["loss_scale"] > 2**100) for step in bench.events("step"))


def test_types_that_ill_suit_the_optimizer_draw_a_warning(bench):
    assert "variance is fp16" in bench.train(bench.policy(defaults={"optimizer_state": "fp16"}), "--steps", 1)
    assert "has no effect" in bench.train(bench.policy(defaults=FP16, rounding="stochastic"), "--steps", 1)


def test_each_stats_can_be_read(bench):
    bench.train("fp32", "--steps", 20, "--numerics-every", 3)
    for step in (1, 3, 6, 9, 12, 15, 18):
        assert bench.vernier.json("numerics", bench.run, "--step", step)["step"] == step
    assert "step 4 was not probed" in bench.vernier.error(2, "numerics", bench.run, "--step", 4)


def test_a_backward_overflow_is_skipped_and_counted(bench):
    assert "every step was skipped" in bench.train("fp16-mixed", "--loss-scale", 2**40, "--steps", 3)
    assert [(step["skipped"], step["loss_scale"], step["grad_norm"]) for step in bench.events("step")] == [
        (True, 2**40, None),
        (True, 2**39, None),
        (True, 2**38, None),
    ]
    assert bench.is_unchanged()


def test_the_scale_stops_at_its_floor_and_the_run_with_it(bench):
    policy = bench.policy(defaults=FP16, loss_scaling={"initial": 2**32, "floor": 2**30})
    assert "overflowed 3 times in a row" in bench.train(policy, "--steps", 50, status=3)
    assert [step["loss_scale"] for step in bench.events("step")] == [2**32, 2**31, 2**30, 2**30, 2**30]
    assert bench.events("nonfinite")[0]["phase"] == "backward"
    assert bench.is_unchanged()
    bench.train(bench.run / "fixed-policy.json", "--steps", 5)
    assert not bench.is_unchanged()


def test_the_scale_stops_at_its_ceiling(bench):
    bench.train(bench.policy(loss_scaling={"interval": 1}), "--steps", 200)
    assert [step["loss_scale"] for step in bench.events("step")] == [2 ** min(16 + i, 32) for i in range(200)]


def test_fp16_gradients_underflow_unless_the_loss_is_scaled(bench):
    name = "transformer.h.0.mlp.c_fc.weight"
    bench.weights["transformer.ln_f.weight"] *= 1e-7

    def update(**members):
        policy = bench.policy(rules=[{"op": "norm", "parameters": "fp32"}], **members)
        bench.train(policy, "--steps", 1, "--lr", 0.01, "--weight-decay", 0, "--epsilon", 1e-20)
        return (bench.trained()[name] - bench.weights[name]).flatten()

    exact = update()
    assert not update(defaults=FP16).any()
    assert bench.numerics("transformer.h.1:add#2.grad")["underflowed"] > 0
    # Adam's first step is the gradient's sign, so this allows one sign in two hundred to be lost to rounding.
    assert torch.cosine_similarity(update(defaults=FP16, loss_scaling=True), exact, dim=0) > 0.99


def test_small_updates_need_masters_or_stochastic_rounding(bench):
    name = "transformer.h.0.mlp.c_fc.weight"
    bench.weights[name].fill_(1.0)
    # A decay this strong outweighs the gradient, so every step means to take 1e-5 from each weight.
    flags = ["--optimizer", "sgd", "--lr", 1e-5, "--weight-decay", 1, "--clip", 1e-9, "--schedule", "constant"]
    flags += ["--steps", 500]
    fall = 1 - (1 - 1e-5) ** 500

    assert "updates were rounded away" in bench.train(
        bench.policy(defaults={"parameters": "bf16"}, masters="none"), *flags
    )
    assert bench.numerics(name)["rounded_away"] == bench.numerics(name)["updates"] == bench.weights[name].numel()
    assert (bench.trained()[name] == 1).all()

    assert "rounded away" not in bench.train("bf16-mixed", *flags)
    # Each step rounds the fp32 master by up to 2^-25.
    assert 1 - bench.trained()[name].mean().item() == pytest.approx(fall, abs=500 * 2**-25)

    assert "rounded away" not in bench.train("bf16-lean", *flags)
    # Each weight falls by a Poisson number of spacings. This is five standard deviations of their mean.
    spread = 5 * math.sqrt(fall * 2**-8 / bench.weights[name].numel())
    assert 1 - bench.trained()[name].mean().item() == pytest.approx(fall, abs=spread)


@pytest.mark.parametrize("mode", ["off", "flag", "skip"])
def test_an_outlier_is_flagged_or_skipped(bench, mode):
    rows = [{"input_ids": [7] * 9}] * 39 + [{"input_ids": [7, 9, 11, 13, 15, 17]}]
    bench.data.write_text(jsonl(rows))
    window = [] if mode == "off" else ["--outlier-window", 10]
    once = ["--no-shuffle", "--batch", 1, "--epochs", 1]
    bench.train("fp32", *once, "--lr", 0.01, "--dropout", 0, "--outliers", mode, *window)
    steps = bench.events("step")
    assert [step["step"] for step in steps if step.get("outlier")] == ([] if mode == "off" else [40])
    assert [step["step"] for step in steps if step["skipped"]] == ([40] if mode == "skip" else [])


def test_a_run_holds_its_policy_and_repeats_without_the_file(bench):
    policy = bench.policy(defaults=FP16, rules=[{"module": "experts", "activations": "fp32"}], loss_scaling=True)
    assert "rules[0] (module experts) matches nothing" in bench.train(policy)
    policy.unlink()
    again = bench.vernier.json("train", "--config", bench.run / "run.json", "--out", bench.folder / "again")
    assert (again["loss"], again["arithmetic"]) == (bench.events("step")[-1]["loss"], "emulated")


def test_storage_shrinks(vernier, shared_data):
    def arenas(policy):
        plan = vernier.json("plan", shared_data / "models/gpt2/config.json", "--policy", policy)
        return {name: arena["bytes"] for name, arena in plan["arenas"].items()}

    wide, lean = arenas("fp32"), arenas("bf16-lean")
    assert all(lean[name] * 2 == wide[name] for name in ("weights", "gradients", "optimizer"))
    assert arenas("fp8-mixed")["activations"] < lean["activations"] < 0.6 * wide["activations"]
    assert arenas("fp8-mixed")["weights"] < 0.7 * lean["weights"]


def test_a_preset_prints_as_a_file_that_plans_alike(bench):
    for name in bench.vernier.json("policy")["presets"]:
        (bench.folder / "copy.json").write_text(bench.vernier.run("policy", name).stdout)
        tensors = [
            bench.vernier.json("plan", bench.model, "--tensors", "--policy", policy)["tensors"]
            for policy in (name, bench.folder / "copy.json")
        ]
        assert tensors[0] == tensors[1]


def test_a_tighter_error_takes_more_memory(bench):
    sizes = []
    for limit in (0, 1.5e-3, 0.5):
        result = bench.vernier.json(*bench.tuning("--max-error", limit))
        assert max(result["error"], result["search_error"]) <= limit
        plan = bench.vernier.json("plan", bench.model, "--data", bench.data, "--policy", result["path"])
        assert plan["total_bytes"] == result["total_bytes"]
        sizes.append(result["total_bytes"])
    assert sizes[0] > sizes[1] > sizes[2]
    assert json.loads((bench.folder / "tuned.json").read_text())["notes"]["frontier"] == result["frontier"]


def test_the_search_shuns_fp16_where_it_overflows(bench):
    bench.weights["transformer.h.1.mlp.c_fc.bias"][0] = -1e5
    save_file(bench.weights, bench.model / "model.safetensors", {"format": "pt"})
    result = bench.vernier.json(*bench.tuning("--max-error", 0.005))
    assert result["half"] == "bf16"
    assert 0 < result["error"] <= 0.005


def test_the_search_takes_a_config_file_and_prefers_fp16_for_its_digits(bench):
    options = {"model": bench.model, "data": bench.data, "max_error": 0.005, "out": bench.folder / "tuned.json"}
    (bench.folder / "search.json").write_text(json.dumps(options | {"loss_scale": 128}, default=str))
    assert bench.vernier.json("tune", "precision", "--config", bench.folder / "search.json")["half"] == "fp16"
    assert json.loads(options["out"].read_text())["loss_scaling"]["initial"] == 128


def test_a_winner_that_fails_on_unseen_rows_is_not_kept(bench):
    logs = [bench.vernier.run(*bench.tuning("--max-error", 2e-3, "--seed", seed, "--json")) for seed in range(8)]
    assert any("steps back" in log.stderr for log in logs)
    assert all(json.loads(log.stdout)["error"] <= 2e-3 for log in logs)


def test_the_search_keeps_state_and_pins(bench):
    def tuned(*flags):
        bench.vernier.json(*bench.tuning("--max-error", 0.5, *flags))
        return json.loads((bench.folder / "tuned.json").read_text())

    assert tuned("--keep-state", "--policy", "bf16-lean")["masters"] == "fp32"
    pins = {"transformer.h.0.mlp.c_fc.weight": "e4m3"}
    assert tuned("--policy", bench.policy(pins=pins))["pins"] == pins
    assert any("seconds" in point for point in tuned("--goal", "fastest")["notes"]["frontier"])


def test_a_search_that_cannot_succeed_says_why_and_writes_nothing(bench):
    assert "no policy fits" in bench.vernier.error(3, *bench.tuning("--max-error", 0.1, "--budget", "1MiB"))
    assert "--max-error" in bench.vernier.error(2, *bench.tuning("--max-error", -1))
    assert not (bench.folder / "tuned.json").exists()
    (bench.folder / "tuned.json").write_text("my notes")
    assert "is no policy" in bench.vernier.error(2, *bench.tuning("--max-error", 0.1))
