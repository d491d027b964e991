"""LoRA and freezing are PEFT's and PyTorch's, and adapters go both ways."""

import json

import peft
import pytest
import torch
from fixtures import generate_models as models
from safetensors.torch import load_file, save_file
from support.json_lines import read_events, read_jsonl
from support.peers import MODELS, load_model
from test_gemma import SMALL, VISION, save_model

WEIGHTS = "adapter_model.safetensors"
# The bound of the full models' parity: an adapter adds two short sums to each layer.
PARITY = 1e-4
# One step of this changes each weight by minus its gradient.
GRADIENT_STEP = {"optimizer": "sgd", "lr": 1, "clip": 0, "weight_decay": 0, "steps": 1}

pytestmark = pytest.mark.filterwarnings("ignore:fan_in_fan_out", "error:.*missing adapter keys")


def adapt(base, to, **settings):
    """An adapter from PEFT in which B is not zero, so that A has a gradient."""
    torch.manual_seed(0)
    usual = {"r": 3, "lora_alpha": 5, "target_modules": "all-linear", "init_lora_weights": False}
    model = peft.get_peft_model(load_model(base), peft.LoraConfig(task_type="CAUSAL_LM", **usual | settings))
    with torch.no_grad():
        for name, weight in model.named_parameters():
            weight.mul_(0.2 if "lora_B" in name else 1)
    model.save_pretrained(to)
    return model.double().eval()


def adapters_of(model):
    return {name.replace(".default", ""): weight for name, weight in model.named_parameters() if "lora_" in name}


def output_of(model, data, step=None):
    rows = read_jsonl(data)
    rows = rows if step is None else rows[step * models.BATCH : (step + 1) * models.BATCH]
    return model(input_ids=models.padded(rows, "input_ids", 0), labels=models.padded(rows, "labels", -100))


def train(vernier, model, data, run, options):
    config = run.with_suffix(".json")
    config.write_text(json.dumps(models.OPTIONS | options))
    vernier.json("train", model, "--data", data, "--out", run, "--config", config)
    return read_events(run)


def assert_close(found, expected, name=""):
    assert (found - expected).norm() <= PARITY * expected.norm(), name


@pytest.fixture(params=MODELS, ids=lambda folder: folder.name)
def base(request):
    return request.param


@pytest.fixture
def qwen(fixtures):
    return fixtures / "models/qwen3-yarn"


def test_loss_and_gradients_are_pefts(vernier, base, tmp_path):
    data = base / "rows.jsonl"
    model = adapt(base, tmp_path / "adapter")
    (event,) = train(vernier, tmp_path / "adapter", data, tmp_path / "run", GRADIENT_STEP)
    loss = output_of(model, data, 0).loss
    loss.backward()
    assert event["loss"] == pytest.approx(loss.item(), rel=PARITY)
    saved = load_file(tmp_path / "run/adapter" / WEIGHTS)
    assert saved.keys() == adapters_of(model).keys()
    for name, weight in adapters_of(model).items():
        assert_close(weight - saved[name], weight.grad, name)


@pytest.mark.parametrize("passes", [{}, {"batch": 1, "accumulate": models.BATCH}], ids=["whole", "accumulated"])
def test_training_from_a_new_adapter_is_pefts(vernier, qwen, tmp_path, passes):
    data = qwen / "rows.jsonl"
    options = {"lora": 4, "lora_alpha": 6, "epsilon": 1e-3}
    train(vernier, qwen, data, tmp_path / "start", options | {"lr": 0})
    start = load_file(tmp_path / "start/adapter" / WEIGHTS)
    for name, weight in start.items():
        bound = weight.shape[1] ** -0.5 if "lora_A" in name else 0
        assert 0.8 * bound <= weight.abs().max() <= bound, name

    events = train(vernier, qwen, data, tmp_path / "run", options | passes)
    model = (
        peft.PeftModel.from_pretrained(load_model(qwen, torch.float64), tmp_path / "start/adapter", is_trainable=True)
        .double()
        .eval()
    )
    optimizer = models.make_optimizer(model, models.OPTIONS | options)
    assert len(events) == models.STEPS
    for step, event in enumerate(events):
        loss = output_of(model, data, step).loss
        optimizer.zero_grad()
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), models.OPTIONS["clip"]).item()
        optimizer.step()
        assert (event["loss"], event["grad_norm"]) == pytest.approx((loss.item(), norm), rel=PARITY)
    saved = load_file(tmp_path / "run/adapter" / WEIGHTS)
    for name, weight in adapters_of(model).items():
        assert_close(saved[name] - start[name], weight - start[name], name)


def assert_exports_agree(vernier, base, data, run, *flags):
    vernier.json("train", base, "--data", data, "--out", run, "--lora", 2, "--lr", 0.02, *flags)
    drift = vernier.json("export", run, "--format", "hf", "--to", run / "merged")["drift"]
    assert drift["weights"] <= 2**-24
    adapted = peft.PeftModel.from_pretrained(load_model(base, torch.float64), run / "adapter").double()
    expected = output_of(adapted, data)
    assert_close(output_of(load_model(run / "merged", torch.float64), data).logits, expected.logits)
    assert (
        output_of(load_model(base, torch.float64), data).logits - expected.logits
    ).norm() > 100 * PARITY * expected.logits.norm()
    assert vernier.json("eval", run, "--data", data)["loss"] == pytest.approx(expected.loss.item(), rel=PARITY)
    return adapted


def test_peft_loads_the_adapter_and_transformers_the_merge(vernier, base, tmp_path):
    adapted = assert_exports_agree(vernier, base, base / "rows.jsonl", tmp_path)
    assert adapters_of(adapted).keys() == adapters_of(adapt(base, tmp_path / "all-linear")).keys()


def test_a_nested_models_adapter_has_pefts_names(vernier, qwen, tmp_path):
    save_model(tmp_path / "base", {"model_type": "gemma3", "text_config": SMALL, "vision_config": VISION})
    assert_exports_agree(vernier, tmp_path / "base", qwen / "rows.jsonl", tmp_path / "run")


@pytest.mark.parametrize(("targets", "layers"), [("q_proj, v_proj", 4), ("layers.1.mlp", 3), ("0.*.?_proj", 4)])
def test_targets_choose_the_layers(vernier, qwen, tmp_path, targets, layers):
    adapted = assert_exports_agree(vernier, qwen, qwen / "rows.jsonl", tmp_path, "--lora-targets", targets)
    assert len(adapters_of(adapted)) == 2 * layers


@pytest.mark.parametrize(
    "settings",
    [
        {"use_rslora": True},
        {"target_modules": r".*1\.self_attn\.[qv]_proj", "lora_dropout": 0.3},
        {"target_modules": ["up_proj"], "layers_to_transform": [0]},
    ],
)
def test_pefts_adapters_evaluate_and_generate(vernier, qwen, tmp_path, settings):
    data = qwen / "rows.jsonl"
    model = adapt(qwen, tmp_path, **settings)
    loss = vernier.json("eval", qwen, "--adapter", tmp_path, "--data", data)["loss"]
    assert loss == pytest.approx(output_of(model, data).loss.item(), rel=PARITY)
    expected = model.generate(torch.tensor([[5, 6, 7]]), max_new_tokens=12, do_sample=False, eos_token_id=None)
    found = vernier.json("generate", tmp_path, "--ids", "5,6,7", "--max-new", 12, "--ignore-eos")["ids"]
    assert found == expected[0, 3:].tolist()
    assert vernier.json("parity", tmp_path, "--data", data, "--policy", "bf16-mixed")["passed"]


def test_dropout_falls_on_the_adapters_inputs_in_training_alone(vernier, qwen, tmp_path):
    """While B is zero, the loss cannot change; and B's gradient is linear in the mask, so its mean cannot."""
    data = qwen / "rows.jsonl"
    (tmp_path / "rows.jsonl").write_text(data.read_text().splitlines(keepends=True)[0] * 600)
    step = GRADIENT_STEP | {"lora": 2, "batch": 100, "accumulate": 6}
    (plain,) = train(vernier, qwen, tmp_path / "rows.jsonl", tmp_path / "plain", step)
    (dropped,) = train(vernier, qwen, tmp_path / "rows.jsonl", tmp_path / "dropped", step | {"lora_dropout": 0.5})
    assert dropped["loss"] == plain["loss"]
    train(vernier, qwen, data, tmp_path / "start", step | {"lr": 0})
    start, exact, noisy = (
        torch.cat([weight.flatten() for weight in load_file(tmp_path / run / "adapter" / WEIGHTS).values()])
        for run in ("start", "plain", "dropped")
    )
    # At a rate of a half, one row's noise is about as large as its gradient, and 600 rows average it.
    assert 0 < (noisy - exact).norm() < 3 * (exact - start).norm() / 600**0.5


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"lora_bias": True}, "lora_bias: true is not supported"),
        ({"rank_pattern": {"q_proj": 2}}, "rank_pattern"),
        ({"trainable_token_indices": [1, 1]}, "each token once"),
        ({"lora_bias": True}, "lora_bias"),
        ({"target_modules": ["embed_tokens"]}, "model.embed_tokens."),
        ({"target_modules": ["lm_head"]}, "lm_head."),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_variants_are_refused_by_name(vernier, qwen, tmp_path, settings, cause):
    adapt(qwen, tmp_path, **settings)
    assert cause in vernier.error(2, "eval", tmp_path, "--data", qwen / "rows.jsonl")


def test_every_key_of_an_adapter_binds(vernier, fixtures, qwen, tmp_path):
    adapt(qwen, tmp_path)
    evaluate = ["--adapter", tmp_path, "--data", qwen / "rows.jsonl"]
    assert "has no place" in vernier.error(2, "eval", fixtures / "models/gpt2", *evaluate)
    assert "cannot change" in vernier.error(2, "plan", tmp_path, "--lora", 4)
    tensors = {name: tensor.clone() for name, tensor in load_file(tmp_path / WEIGHTS).items()}
    save_file({name.removeprefix("base_model.model."): each for name, each in tensors.items()}, tmp_path / WEIGHTS)
    assert "lacks the prefix" in vernier.error(2, "eval", qwen, *evaluate)
    del tensors["base_model.model.model.layers.1.mlp.up_proj.lora_B.weight"]
    save_file(tensors, tmp_path / WEIGHTS)
    assert "layers.1.mlp.up_proj.lora_B.weight is missing" in vernier.error(2, "eval", qwen, *evaluate)


@pytest.mark.parametrize(
    ("name", "globs", "is_frozen"),
    [
        ("qwen3-yarn", "embed_tokens,layers.0,*norm", lambda name: any(s in name for s in ("embed", ".0.", "norm"))),
        ("gpt2-untied-sgd", "transformer", lambda name: "lm_head" not in name),
        ("gpt2", "weight", lambda name: "bias" not in name),
    ],
)
def test_frozen_weights_stay_and_the_rest_learn_as_in_pytorch(vernier, fixtures, tmp_path, name, globs, is_frozen):
    folder = fixtures / "models" / name
    (event,) = train(vernier, folder, folder / "rows.jsonl", tmp_path / "run", GRADIENT_STEP | {"freeze": globs})
    model = load_model(folder, torch.float64)
    output_of(model, folder / "rows.jsonl", 0).loss.backward()
    saved = load_file(tmp_path / "run/model/model.safetensors")
    trained = {key: weight for key, weight in model.named_parameters() if not is_frozen(key)}
    for key, weight in model.named_parameters():
        if key in trained:
            assert_close(weight - saved[key], weight.grad, key)
        else:
            assert torch.equal(saved[key].double(), weight), key
    norm = torch.cat([weight.grad.flatten() for weight in trained.values()]).norm().item()
    assert event["grad_norm"] == pytest.approx(norm, rel=PARITY)
    plan = vernier.json("plan", folder, "--freeze", globs)
    assert plan["trained_parameters"] == sum(weight.numel() for weight in trained.values())


@pytest.mark.parametrize("flags", [["--frozen-dtype", "bf16"], ["--policy", "bf16-mixed"]])
def test_frozen_weights_are_held_narrow_and_saved_whole(vernier, qwen, tmp_path, flags):
    tensors = vernier.json("plan", qwen, "--freeze", "layers.0", "--tensors", *flags)["tensors"]
    frozen = {each["name"]: each["dtype"] for each in tensors if "layers.0.mlp.up_proj.weight" in each["name"]}
    assert frozen == {"model.layers.0.mlp.up_proj.weight": "bf16"}
    vernier.json("train", qwen, "--data", qwen / "rows.jsonl", "--out", tmp_path, "--freeze", "layers.0", *flags)
    before, after = (load_file(folder / "model.safetensors") for folder in (qwen, tmp_path / "model"))
    assert {key for key in before if torch.equal(before[key], after[key])} == {key for key in before if ".0." in key}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--lora-alpha", 4], "only with --lora"),
        (["--lora", 2, "--lora-targets", "lm_head"], "'lm_head' matches no linear layer"),
        (["--frozen-dtype", "bf16"], "only with --lora"),
        (["--freeze", "layers.7"], "'layers.7' matches no weight"),
        (["--freeze", "*"], "nothing is left to train"),
        (["--lora", 2, "--sparsity", "2:4"], "--sparsity cannot be trained with adapters"),
    ],
)
def test_options_that_cannot_be_honoured(vernier, qwen, tmp_path, flags, cause):
    assert cause in vernier.error(2, "train", qwen, "--data", qwen / "rows.jsonl", "--out", tmp_path / "run", *flags)
    assert not (tmp_path / "run").exists()
