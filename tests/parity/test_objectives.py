"""DPO, ORPO and KTO are TRL's, and distillation is what PyTorch makes of its formula.

Plain SGD moves each weight by its gradients' sum, so the change over five steps shows an error in any at its own size.
"""

import json
import math
import random
import shutil
import subprocess
import sys

import pytest
import torch
from fixtures.generate_tokenizers import CORPUS
from safetensors.torch import load_file
from support import trl_peer
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from support.peers import load_model

PARITY = 1e-4
STEPS, SEQ, LR = 5, 120, 0.004
WORDS = sorted({word for text in CORPUS for word in text.split() if word.isascii() and word.isalpha()})
PLAIN = ["--optimizer", "sgd", "--lr", LR, "--clip", 0, "--weight-decay", 0, "--schedule", "constant"]
IN_ORDER = ["--steps", STEPS, "--no-shuffle", "--val-fraction", 0, "--seq", SEQ]

pytestmark = pytest.mark.filterwarnings("ignore")


def pairs(count=4 * STEPS):
    draw = random.Random(1)

    def words(most):
        return " ".join(draw.choices(WORDS, k=draw.randint(1, most)))

    return [{"prompt": words(6), "chosen": " " + words(8), "rejected": " " + words(8)} for _ in range(count)]


def records_for(objective):
    if objective != "kto":
        return pairs()
    return [
        {"prompt": each["prompt"], "completion": each["chosen"], "label": i % 3 > 0} for i, each in enumerate(pairs())
    ]


@pytest.fixture(scope="module")
def model_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    return lambda family: folder / family if (folder / family).exists() else save_model(family, folder / family)


def train(vernier, model, records, run, *flags):
    run.with_suffix(".jsonl").write_text(jsonl(records))
    vernier.json("train", model, "--data", run.with_suffix(".jsonl"), "--out", run, *flags)
    return read_events(run)


def weights_of(folder):
    return load_file(next(folder.glob("*.safetensors")))


def assert_same_change(ours, theirs, start):
    """Beside the bound for sums, each step rounds each weight by up to half its spacing, on either side."""
    assert {name for name in ours if not name.endswith("layer_scalar")} <= theirs.keys() <= ours.keys()
    for name, weight in theirs.items():
        rounding = math.sqrt(STEPS) * 2**-24 * weight.norm()
        assert (ours[name] - weight).norm() <= PARITY * (weight - start[name]).norm() + rounding, name


def trl_steps(folder, ranks, **job):
    folder.mkdir()
    (folder / "job.json").write_text(json.dumps(job, default=str))
    if ranks == 1:
        trl_peer.train(folder)
    else:
        launch = [sys.executable, "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={ranks}"]
        subprocess.run([*launch, trl_peer.__file__, folder], check=True)
    return json.loads((folder / "log.json").read_text())


def assert_trains_as_trl(vernier, model, tmp_path, objective, adapter=(), accumulate=1, ranks=1, **settings):
    records, batch = records_for(objective), 4 // accumulate // ranks
    flags = ["--objective", objective, *adapter, *IN_ORDER, "--batch", batch, "--accumulate", accumulate]
    flags += [word for key, value in settings.items() for word in ("--" + key.replace("_", "-"), value)]
    start = tmp_path / "start/adapter" if adapter else model
    if adapter:
        train(vernier, model, records, start.parent, *flags, "--lr", 0)
    ours = train(vernier, model, records, tmp_path / "run", *flags, *PLAIN, "--ranks", ranks)
    config = {"max_steps": STEPS, "learning_rate": LR, "max_length": SEQ, "per_device_train_batch_size": batch}
    config |= settings | {"gradient_accumulation_steps": accumulate}
    job = {"objective": objective, "model": model, "adapter": start if adapter else "", "records": records}
    theirs = trl_steps(tmp_path / "trl", ranks, config=config, **job)

    assert len(ours) == STEPS
    for event, logged in zip(ours, theirs, strict=True):
        assert (event["loss"], event["grad_norm"]) == pytest.approx((logged["loss"], logged["grad_norm"]), rel=PARITY)
    # TRL's metrics are means of each batch's, and a reward is a small difference of sums near 100.
    for event, logged in zip(ours, theirs, strict=True) if objective != "kto" or batch == 4 else ():
        shared = {name: logged[name] for name in event["metrics"] if name in logged}
        assert {"rewards/chosen", "rewards/rejected", "rewards/margins"} <= shared.keys()
        assert {name: event["metrics"][name] for name in shared} == pytest.approx(shared, rel=PARITY, abs=PARITY)
    saved = tmp_path / "run" / ("adapter" if adapter else "model")
    assert_same_change(weights_of(saved), weights_of(tmp_path / "trl"), weights_of(start))
    return ours


@pytest.mark.parametrize("adapter", [[], ["--lora", 4]], ids=["whole", "lora"])
@pytest.mark.parametrize("accumulate", [1, 2])
@pytest.mark.parametrize("objective", ["dpo", "orpo", "kto"])
def test_five_steps_are_trls(vernier, model_of, tmp_path, objective, adapter, accumulate):
    events = assert_trains_as_trl(vernier, model_of("llama3"), tmp_path, objective, adapter, accumulate, beta=0.3)
    if objective == "kto":
        assert any(event["metrics"]["kl"] > 0 for event in events)


@pytest.mark.parametrize("family", ["gpt2", "gemma2", "gemma4"])
def test_a_shared_prompt_serves_learned_positions_windows_and_shared_keys(vernier, model_of, tmp_path, family):
    assert_trains_as_trl(vernier, model_of(family), tmp_path, "dpo", beta=0.002 if family == "gemma4" else 0.1)


@pytest.mark.skipif(shutil.which("mpirun") is None, reason="Open MPI is not installed")
@pytest.mark.parametrize(
    ("objective", "settings"), [("dpo", {}), ("orpo", {}), ("kto", {"desirable_weight": 0.7, "undesirable_weight": 2})]
)
def test_two_ranks_are_trls_two(vernier, model_of, tmp_path, objective, settings):
    assert_trains_as_trl(vernier, model_of("llama3"), tmp_path, objective, ranks=2, **settings)


def test_the_reference_of_a_trained_adapter_is_that_adapter(vernier, model_of, tmp_path):
    train(vernier, model_of("llama3"), pairs(), tmp_path / "sft", "--objective", "sft", "--lora", 4, "--steps", 9)
    events = assert_trains_as_trl(vernier, model_of("llama3"), tmp_path, "dpo", ["--adapter", tmp_path / "sft/adapter"])
    assert events[0]["loss"] == pytest.approx(math.log(2), rel=1e-6)


def distillation_loss(student, teacher, rows, temperature, label_weight):
    total, count = 0, 0
    for row in rows:
        ids, labels = torch.tensor([row["ids"]]), torch.tensor(row["labels"][1:])
        logits = student(ids).logits[0, :-1][labels >= 0]
        with torch.no_grad():
            taught = teacher(ids).logits[0, :-1, : logits.shape[1]][labels >= 0]
        log_q = (logits / temperature).log_softmax(-1)[:, : taught.shape[1]]
        divergence = torch.nn.functional.kl_div(log_q, (taught / temperature).softmax(-1), reduction="sum")
        plain = torch.nn.functional.cross_entropy(logits, labels[labels >= 0], reduction="sum")
        total += (1 - label_weight) * temperature**2 * divergence + label_weight * plain
        count += len(logits)
    return total / count


@pytest.mark.parametrize(
    ("rows_of_teacher", "temperature", "label_weight", "flags"),
    [
        (416, 1, 0, []),
        (448, 2, 0.3, ["--batch", 2, "--accumulate", 2]),
        (400, 0.7, 0.1, ["--lora", 4]),
        (416, 2, 0, ["--batch", 2, "--ranks", 2]),
    ],
)
def test_distillation_is_pytorchs(vernier, model_of, tmp_path, rows_of_teacher, temperature, label_weight, flags):
    if "--ranks" in flags and shutil.which("mpirun") is None:
        pytest.skip("Open MPI is not installed")
    model = model_of("gemma2")
    sizes = {"vocab_size": rows_of_teacher, "hidden_size": 96, "final_logit_softcapping": 4.0}
    teacher = save_model("gemma2", tmp_path / "teacher", **sizes)
    records = [{"prompt": each["prompt"], "completion": each["chosen"]} for each in pairs()]
    flags = [*flags, *IN_ORDER, "--teacher", teacher, "--distill-temperature", temperature]
    flags += ["--label-weight", label_weight]
    events = train(vernier, model, records, tmp_path / "run", *flags, *PLAIN)
    rows = vernier.json("data", model, "--data", tmp_path / "run.jsonl")["rows"]

    student, start = load_model(model, torch.float64), model
    if "--lora" in flags:
        train(vernier, model, records, tmp_path / "start", *flags, "--lr", 0)
        start = tmp_path / "start/adapter"
        student = trl_peer.peft.PeftModel.from_pretrained(student, start, is_trainable=True).double().eval()
    trained = {name.replace(".default", ""): each for name, each in student.named_parameters() if each.requires_grad}
    optimizer = torch.optim.SGD(trained.values(), lr=LR)
    peer = load_model(teacher, torch.float64)
    assert len(events) == STEPS
    for step, event in enumerate(events):
        optimizer.zero_grad()
        loss = distillation_loss(student, peer, rows[4 * step : 4 * step + 4], temperature, label_weight)
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(trained.values(), math.inf).item()
        optimizer.step()
        assert (event["loss"], event["grad_norm"]) == pytest.approx((loss.item(), norm), rel=PARITY)
    assert_same_change(
        weights_of(tmp_path / "run" / start.name.replace(model.name, "model")), trained, weights_of(start)
    )
