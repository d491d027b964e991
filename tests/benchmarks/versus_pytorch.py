"""Trains the same models on the same rows with Vernier and with PyTorch, and compares their speed and peak memory.

Each side runs in a process of its own. The two take turns, so that a machine whose speed drifts is fair to both.
On cuda, memory is the GPU's, so nothing else may be using it.
A config.json stands for a model with random weights, which trains on random ids.
With --lora, the peer is PEFT, and both sides start from one adapter that it has drawn.
"""

import argparse
import contextlib
import itertools
import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import gpu_memory

ROOT = Path(__file__).resolve().parents[2]
LAUNCHER = ROOT / "vernier"  # Only a bundle has one.
GPT2, SMOLLM = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"
LEARNING_RATE, WEIGHT_DECAY, CLIP, SEED = 5e-5, 0.01, 1.0, 0
AUTOCAST_DTYPES = {"fp32": None, "tf32": None, "bf16-mixed": "bfloat16", "fp16-mixed": "float16"}
MIB = 2**20


@dataclass(frozen=True)
class Device:
    defaults: dict[str, Any]
    untimed_steps: int  # They touch memory for the first time, and compile.
    decimals: int  # Of a step's seconds.
    least_speed: float
    most_memory: float | None
    prediction: str  # The key, in the output of `plan`, for the memory that is measured.


DEVICES = {
    "cpu": Device(
        defaults={"models": [GPT2, SMOLLM], "policy": "fp32", "batch": 4, "seq": 256, "steps": 6},
        untimed_steps=2,
        decimals=3,
        least_speed=1.25,
        most_memory=0.70,
        prediction="process_bytes",
    ),
    "cuda": Device(
        defaults={"models": [GPT2], "policy": "bf16-mixed", "batch": 16, "seq": 1024, "steps": 60},
        untimed_steps=10,
        decimals=4,
        least_speed=1.1,
        most_memory=None,
        prediction="device_bytes",
    ),
}
LORA_GOALS = {
    "cpu": replace(DEVICES["cpu"], least_speed=1.4, most_memory=0.45),
    "cuda": replace(DEVICES["cuda"], least_speed=1.5, most_memory=0.6),
}


@dataclass
class Side:
    untimed_steps: int
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    last_loss: float = 0.0

    def add(self, steps: list[dict[str, float]], peak_bytes: int) -> None:
        self.seconds += [step["seconds"] for step in steps[self.untimed_steps :] if not step.get("skipped")]
        self.peak_bytes = max(self.peak_bytes, peak_bytes)
        self.last_loss = steps[-1]["loss"]

    def step_seconds(self) -> float:
        return statistics.median(self.seconds)


def run(command: list[Any]) -> tuple[str, int]:
    """A command's output, and its peak resident memory as the kernel counted it."""
    # These are set on some machines to hold OpenBLAS to older kernels.
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=log, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        log.seek(0)
        if status != 0:
            sys.exit(f"{command[0]} failed:\n{log.read()}")
        return output.read(), usage.ru_maxrss * 1024


def measure(command: list[Any], device: str) -> tuple[str, int]:
    """A command's output, and its peak memory on the device."""
    return gpu_memory.watch(lambda: run(command)[0]) if device == "cuda" else run(command)


def read_steps(folder: Path) -> list[dict[str, float]]:
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    return [event for event in events if event["type"] == "step"]


def train_with_pytorch(arguments: argparse.Namespace) -> None:
    """The peer: fp32 weights, SDPA and fused AdamW. Prints its steps as JSON."""
    import torch
    import transformers

    device, dtype = arguments.device, AUTOCAST_DTYPES[arguments.policy]
    torch.set_num_threads(arguments.threads)
    torch.backends.cuda.matmul.allow_tf32 = arguments.policy == "tf32"
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(
        arguments.models[0], dtype=torch.float32, attn_implementation="sdpa"
    )
    if arguments.adapter:
        import peft

        model = peft.PeftModel.from_pretrained(model, arguments.adapter, is_trainable=True)
    model.to(device).train(arguments.dropout)
    trained = [p for p in model.parameters() if p.requires_grad]
    forward = torch.compile(model) if arguments.compile else model
    groups = [
        {"params": [p for p in trained if p.dim() >= 2], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in trained if p.dim() < 2], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=LEARNING_RATE, fused=True)
    scaler = torch.amp.GradScaler(device, enabled=dtype == "float16")

    def step(labels: Any) -> Any:
        with torch.autocast(device, getattr(torch, dtype)) if dtype else contextlib.nullcontext():
            loss = forward(input_ids=labels.clamp(min=0), labels=labels, use_cache=False).loss
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        torch.nn.utils.clip_grad_norm_(trained, CLIP)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        return loss

    def clock() -> float:
        torch.get_device_module(device).synchronize()
        return time.perf_counter()

    rows = [json.loads(line)["input_ids"] for line in arguments.peer.read_text().splitlines()]
    steps = []
    for first in range(0, len(rows), arguments.batch):
        batch = rows[first : first + arguments.batch]
        # Padding at the end needs no mask. A compiled step has one length.
        longest = max(map(len, rows if arguments.compile else batch))
        ids = torch.tensor([row + [-100] * (longest - len(row)) for row in batch])
        start = clock()
        loss = step(ids.to(device)).item()
        steps.append({"loss": loss, "seconds": clock() - start})
    print(json.dumps(steps))


def save_random(config: str, folder: Path) -> None:
    import torch
    import transformers

    torch.manual_seed(SEED)
    settings = transformers.AutoConfig.from_pretrained(config)
    transformers.AutoModelForCausalLM.from_config(settings, dtype=torch.float32).save_pretrained(folder)


def save_fresh_adapter(model: str, rank: int, folder: Path) -> None:
    """On every linear layer but the head, as `--lora` chooses."""
    import peft
    import torch
    import transformers

    base = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    torch.manual_seed(SEED)
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
    if experts := [name for name, _ in base.named_parameters() if ".experts." in name]:
        # For some mixtures, PEFT takes all-linear to mean the router too, and twice the rank.
        linear = [name for name, module in base.model.named_modules() if isinstance(module, torch.nn.Linear)]
        config.target_modules, config.target_parameters = linear, experts
    peft.get_peft_model(base, config).save_pretrained(str(folder))


def write_ids(path: Path, ids: Iterator[int], arguments: argparse.Namespace, ragged: bool) -> None:
    draw, shortest = random.Random(SEED), arguments.seq // 8 if ragged else arguments.seq
    lengths = (draw.randint(shortest, arguments.seq) for _ in range(arguments.steps * arguments.batch))
    rows = (list(itertools.islice(ids, length)) for length in lengths)
    path.write_text("".join(json.dumps({"input_ids": row}) + "\n" for row in rows))


def write_rows(path: Path, model: str, arguments: argparse.Namespace, ragged: bool = False) -> None:
    ids = json.loads(run([arguments.vernier, "tokenize", model, "--file", arguments.text, "--json"])[0])["ids"]
    write_ids(path, itertools.cycle(ids), arguments, ragged)


def prepare(name: str, arguments: argparse.Namespace, scratch: Path) -> tuple[str | Path, Path]:
    """The model and the rows that both sides train on."""
    rows = scratch / "rows.jsonl"
    config = scratch / "config.json" if arguments.random else Path(name)
    if config.suffix != ".json":
        write_rows(rows, name, arguments, arguments.ragged)
        return name, rows
    if arguments.random:
        config.write_text(json.dumps({"model_type": "gpt2"}))
    # In another process, because the peak of a child's memory starts from its parent's size.
    run([sys.executable, __file__, config, "--save-random", scratch / "model"])
    vocabulary = json.loads((scratch / "model/config.json").read_text())["vocab_size"]
    generator = random.Random(SEED)
    write_ids(rows, (generator.randrange(vocabulary) for _ in itertools.count()), arguments, arguments.ragged)
    return scratch / "model", rows


def compare(name: str, arguments: argparse.Namespace, scratch: Path) -> bool:
    device = (LORA_GOALS if arguments.lora else DEVICES)[arguments.device]
    model, rows = prepare(name, arguments, scratch)
    shared = ["--device", arguments.device, "--batch", arguments.batch]
    shared += ["--threads", arguments.threads] if arguments.device == "cpu" else []
    if arguments.lora:
        shared += ["--adapter", scratch / "adapter"]
        run([sys.executable, __file__, model, "--lora", arguments.lora, "--save-adapter", scratch / "adapter"])
    options = [model, "--data", rows, *shared, "--lr", LEARNING_RATE, "--weight-decay", WEIGHT_DECAY, "--clip", CLIP]
    options += ["--epochs", 1, "--schedule", "constant", "--no-shuffle", "--val-fraction", 0, "--checkpoint-every", 0]
    options += ["--policy", arguments.policy, "--json", *arguments.flags.split()]
    options += [] if arguments.dropout else ["--dropout", 0]
    peer = [sys.executable, __file__, model, "--peer", rows, *shared] + (["--dropout"] if arguments.dropout else [])
    modes = [(arguments.policy, each) for each in ([False, True] if arguments.both else [arguments.compile])]
    if arguments.fastest:
        modes = list(itertools.product(sorted({"fp32", arguments.policy}), [False, True]))

    ours, theirs = Side(device.untimed_steps), {each: Side(device.untimed_steps) for each in modes}
    for turn in range(arguments.rounds):
        folder = scratch / f"run-{turn}"
        _, peak = measure([arguments.vernier, "train", *options, "--out", folder], arguments.device)
        ours.add(read_steps(folder), peak)
        for (policy, compiled), side in theirs.items():
            mode = ["--policy", policy, "--compile" if compiled else "--no-compile"]
            output, peak = measure([*peer, *mode], arguments.device)
            side.add(json.loads(output), peak)
    predicted = json.loads(run([arguments.vernier, "plan", *options])[0])[device.prediction]
    print(f"{title(name, arguments)} (measured)")
    if arguments.fastest:
        device = replace(device, least_speed=arguments.fastest, most_memory=None)
    peers = {
        ("torch.compile" if compiled else "PyTorch") + (", autocast" if AUTOCAST_DTYPES[policy] else ""): side
        for (policy, compiled), side in theirs.items()
    }
    return report(device, ours, peers, predicted)


def title(model: str, arguments: argparse.Namespace) -> str:
    parts = [model, f"{arguments.batch} x {arguments.seq}"]
    parts += [f"{arguments.threads} threads" if arguments.device == "cpu" else arguments.device]
    parts += [arguments.policy] if arguments.policy != "fp32" else []
    parts += [f"LoRA of rank {arguments.lora}"] if arguments.lora else []
    return ", ".join(parts)


def report(device: Device, ours: Side, peers: dict[str, Side], predicted_bytes: int) -> bool:
    theirs = min(peers.values(), key=Side.step_seconds)
    for name, side in ({"Vernier": ours} | peers).items():
        median, least, most = (
            f"{seconds:.{device.decimals}f}" for seconds in (side.step_seconds(), min(side.seconds), max(side.seconds))
        )
        print(
            f"  {name:<23}  {median} s a step ({least} to {most}),"
            f" peak {side.peak_bytes / MIB:,.0f} MiB, last loss {side.last_loss:.5f}"
        )
    speed = theirs.step_seconds() / ours.step_seconds()
    memory = ours.peak_bytes / theirs.peak_bytes if theirs.peak_bytes else math.nan
    memory_goal = f" (goal: at most {device.most_memory})" if device.most_memory else ""
    print(f"  speed {speed:.2f}x (goal: at least {device.least_speed}), memory {memory:.2f}x{memory_goal}")
    print(f"  Vernier's peak as predicted by `plan`: {predicted_bytes / MIB:,.0f} MiB", flush=True)
    return speed >= device.least_speed and (device.most_memory is None or memory <= device.most_memory)


def by_device(option: str) -> str:
    return "[" + "; ".join(f"{device.defaults[option]} on {name}" for name, device in DEVICES.items()) + "]"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("models", nargs="*", default=[], help="hub names, folders or config.json files")
    source.add_argument("--random", action="store_true", help="GPT-2 124M with random weights and ids: no network")
    parser.add_argument("--device", choices=DEVICES, default="cpu")
    parser.add_argument("--policy", choices=AUTOCAST_DTYPES, help=by_device("policy"))
    parser.add_argument("--lora", type=int, metavar="RANK", help="train adapters of this rank, beside PEFT")
    parser.add_argument("--compile", action=argparse.BooleanOptionalAction, help="use torch.compile [on cuda]")
    parser.add_argument(
        "--fastest", type=float, metavar="GOAL", help="time each of the peer's modes, and hold the best to this ratio"
    )
    parser.add_argument("--both", action="store_true", help="time the peer with and without torch.compile")
    parser.add_argument("--ragged", action="store_true", help="rows of an eighth of --seq to all of it")
    parser.add_argument("--vernier", type=Path, default=LAUNCHER if LAUNCHER.is_file() else ROOT / "build/bin/vernier")
    parser.add_argument("--flags", default="", help="more flags for Vernier, like --flags='--isa avx2'")
    parser.add_argument("--text", type=Path, default=ROOT / "README.md", help="repeated if it is too short")
    parser.add_argument("--batch", type=int, help=by_device("batch"))
    parser.add_argument("--seq", type=int, help=by_device("seq"))
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)), help="on cpu")
    parser.add_argument("--steps", type=int, help=f"in each round; the first few are not timed {by_device('steps')}")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--dropout", action="store_true", help="keep the model's dropout; the losses then differ")
    parser.add_argument("--peer", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--save-random", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--adapter", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--save-adapter", type=Path, help=argparse.SUPPRESS)

    name = parser.parse_args().device
    device = DEVICES[name]
    parser.set_defaults(**device.defaults, compile=name == "cuda")
    arguments = parser.parse_args()
    if arguments.steps <= device.untimed_steps:
        parser.error(f"--steps must be above {device.untimed_steps}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if arguments.peer:
        train_with_pytorch(arguments)
        return
    if arguments.save_random:
        save_random(arguments.models[0], arguments.save_random)
        return
    if arguments.save_adapter:
        save_fresh_adapter(arguments.models[0], arguments.lora, arguments.save_adapter)
        return
    met = []
    for model in ["GPT-2 124M with random weights"] if arguments.random else arguments.models:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(compare(model, arguments, Path(scratch)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
