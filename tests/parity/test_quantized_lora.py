"""LoRA on weights in blocks is PEFT's on the same weights dequantised."""

import json

import peft
import pytest
import torch
from safetensors.torch import load_file
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from support.peers import load_model
from test_lora import PARITY, WEIGHTS, adapt, adapters_of

pytestmark = pytest.mark.filterwarnings("ignore:fan_in_fan_out")


INTEGER_NORM = 2**15.5  # What the integer products scale a run of values to. No row here is longer than a run.
ROUNDINGS = 4  # Of both operands, forward and backward. They are independent, so their squares add.
SPREAD = 3  # Of one draw of such an error about another.


def change_from_rounding(model, ids):
    """How far PyTorch's own gradient moves when the frozen matrices alone are rounded so."""

    def gradient():
        return torch.cat([each.grad.flatten() for each in adapters_of(model).values()])

    exact = gradient()
    with torch.no_grad():
        for weight in model.parameters():
            if weight.dim() == 2 and not weight.requires_grad:
                step = weight.norm(dim=-1, keepdim=True) / INTEGER_NORM
                weight.add_(step * (torch.rand_like(weight) - 0.5))
    model.zero_grad()
    model(input_ids=ids, labels=ids).loss.backward()
    return (gradient() - exact).norm() / exact.norm()


@pytest.mark.parametrize(
    ("family", "dtype"), [("wide", "q4_k_m"), ("qwen3", "q4_0"), ("gemma4", "q8_0"), ("gpt2", "q4_0")]
)
def test_loss_and_gradients(vernier, tmp_path, family, dtype):
    base = tmp_path / "base.gguf"
    vernier.json("export", save_model(family, tmp_path / "model"), "--format", "gguf", "--dtype", dtype, "--to", base)
    vernier.json("export", base, "--to", tmp_path / "dequantised")
    adapt(tmp_path / "dequantised", tmp_path / "adapter")
    model = peft.PeftModel.from_pretrained(
        load_model(tmp_path / "dequantised", torch.float64), tmp_path / "adapter", is_trainable=True
    )
    ids = torch.randint(6, 400, (2, 40))
    (tmp_path / "rows.jsonl").write_text(jsonl({"input_ids": row} for row in ids.tolist()))
    loss = model.double().eval()(input_ids=ids, labels=ids).loss
    loss.backward()

    def errors_with(products):
        """That of the worst tensor or of the loss, and that of the whole gradient."""
        policy, run = tmp_path / f"{products}.json", tmp_path / products
        policy.write_text(json.dumps({"version": 1, "block_products": products}))
        step = ["--optimizer", "sgd", "--lr", 1, "--clip", 0, "--weight-decay", 0, "--steps", 1, "--dropout", 0]
        flags = ["--adapter", tmp_path / "adapter", "--policy", policy, "--gemm", "packed", *step]
        vernier.json("train", base, "--data", tmp_path / "rows.jsonl", "--out", run, *flags)
        saved = load_file(run / "adapter" / WEIGHTS)
        errors = torch.stack([(each - saved[name] - each.grad).norm() for name, each in adapters_of(model).items()])
        norms = torch.stack([each.grad.norm() for each in adapters_of(model).values()])
        of_loss = abs(read_events(run, "step")[0]["loss"] / loss.item() - 1)
        return max(*(errors / norms), of_loss), errors.norm() / norms.norm()

    assert errors_with("exact")[0] <= PARITY
    integer_error = errors_with("integer")[1]
    assert integer_error <= ROUNDINGS**0.5 * SPREAD * change_from_rounding(model, ids)
    # A random Gemma 4 has unscaled attention scores, whose sharp softmax multiplies any rounding many times.
    assert integer_error <= 0.02 or family == "gemma4"
