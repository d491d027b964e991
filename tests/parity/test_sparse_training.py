"""A 2:4 run is PyTorch's, with torch.nn.utils.prune holding the masks."""

import json

import pytest
import torch
from fixtures import generate_models as models
from fixtures.generate_sparse import mask_of
from safetensors.torch import load_file
from support.json_lines import jsonl, read_events, read_jsonl
from support.peers import load_model
from torch.nn.utils import prune
from transformers.pytorch_utils import Conv1D

# The stored fixtures' widths are no multiples of 4. These are, and still end within a word of metadata.
GPT2 = models.GPT2 | {"n_embd": 36, "n_inner": 44}
LLAMA = models.LLAMA_LIKE | {"hidden_size": 36, "intermediate_size": 68, "head_dim": 12}
SGD = {"optimizer": "sgd", "lr": 0.3, "momentum": 0.8, "nesterov": True}
# A larger epsilon keeps Adam well conditioned, as generate_models.py explains.
ADAMW = {"epsilon": 1e-3}
SPARSE = ["--sparsity", "2:4"]


@pytest.fixture(scope="module", params=[("gpt2", GPT2), ("llama", LLAMA)], ids=["gpt2", "llama"])
def folder(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    models.make_model(models.Fixture(*request.param)).save_pretrained(folder)
    (folder / "rows.jsonl").write_text(jsonl(models.make_rows()))
    return folder


def pruned_in_pytorch(folder):
    model = load_model(folder, torch.float64)
    for module in model.base_model.modules():
        if isinstance(module, torch.nn.Linear):
            prune.custom_from_mask(module, "weight", mask_of(module.weight))
        elif isinstance(module, Conv1D):
            prune.custom_from_mask(module, "weight", mask_of(module.weight.T).T)
    return model


def weights_of(model):
    masks = dict(model.named_buffers())
    return {
        name.removesuffix("_orig"): weight.detach() * masks.get(name.removesuffix("_orig") + "_mask", 1)
        for name, weight in model.named_parameters()
    }


def loss_of(model, folder, rows=slice(None)):
    batch = read_jsonl(folder / "rows.jsonl")[rows]
    return model(input_ids=models.padded(batch, "input_ids", 0), labels=models.padded(batch, "labels", -100)).loss


def train(vernier, folder, run, options):
    config = run.with_suffix(".json")
    config.write_text(json.dumps(models.OPTIONS | options))
    vernier.json("train", folder, "--data", folder / "rows.jsonl", "--out", run, "--config", config, *SPARSE)
    events = read_events(run)
    return events, load_file(run / "model/model.safetensors")


@pytest.mark.parametrize("sparse_gemm", [False, True])
@pytest.mark.parametrize("options", [ADAMW, SGD | {"batch": 1, "accumulate": models.BATCH}], ids=["adamw", "sgd"])
def test_fine_tuning_matches_pytorch(vernier, folder, tmp_path, options, sparse_gemm):
    events, saved = train(vernier, folder, tmp_path / "run", options | {"sparse_gemm": sparse_gemm})
    model = pruned_in_pytorch(folder)
    start = weights_of(model)
    optimizer = models.make_optimizer(model, models.OPTIONS | options)
    assert len(events) == models.STEPS
    # The bound is that of the dense models' parity, since pruning only takes terms out of the sums.
    for step, event in enumerate(events):
        loss = loss_of(model, folder, slice(step * models.BATCH, (step + 1) * models.BATCH))
        optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), models.OPTIONS["clip"]).item()
        optimizer.step()
        assert event["loss"] == pytest.approx(loss.item(), rel=1e-4)
        assert event["grad_norm"] == pytest.approx(norm, rel=1e-4)
    assert any(event["grad_norm"] > models.OPTIONS["clip"] for event in events)
    for name, weight in weights_of(model).items():
        assert torch.equal(saved[name] == 0, weight == 0), name
        assert (saved[name] - weight).norm() <= 1e-4 * (weight - start[name]).norm(), name


@pytest.mark.parametrize("flags", [[], ["--sparse-gemm"], ["--sparse-gemm", "--device", "reference"]])
def test_eval_measures_pruning_alone(vernier, folder, flags):
    loss = vernier.json("eval", folder, "--data", folder / "rows.jsonl", *SPARSE, *flags)["loss"]
    assert loss == pytest.approx(loss_of(pruned_in_pytorch(folder), folder).item(), rel=1e-5)


def policy(defaults, **members):
    return {"version": 1, "defaults": defaults, **members}


POLICIES = {name: name for name in ["tf32", "bf16-mixed", "fp16-mixed", "fp8-mixed", "bf16-lean"]} | {
    "cast on read": policy({"parameters": "bf16", "matmul_input": "fp8"}, twins="cast"),
    "stochastic fp16": policy({"parameters": "fp16"}, masters="none", rounding="stochastic"),
    "fp8 gradients": policy({"gradients": "e5m2"}),
    "fp16 sums": policy({"matmul_input": "fp16", "accumulation": "fp16"}),
}


@pytest.mark.parametrize("name", POLICIES)
def test_every_policy_keeps_the_mask(vernier, folder, tmp_path, name):
    start = weights_of(pruned_in_pytorch(folder))
    for run, options in {"adamw": {"sparse_gemm": True, "accumulate": 2}, "sgd": SGD}.items():
        events, saved = train(vernier, folder, tmp_path / run, options | {"policy": POLICIES[name], "steps": 12})
        assert not events[-1]["skipped"]
        for key, weight in start.items():
            assert not saved[key][weight == 0].any(), key
            # In 16 bits, a weight that is kept may happen to land on zero.
            assert (saved[key][weight != 0] != 0).double().mean() > 0.99, key
