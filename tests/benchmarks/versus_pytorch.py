"""Trains the same models on the same rows with Vernier and with PyTorch, and compares their speed and peak memory.

Each side runs in a process of its own. The two take turns, so that a machine whose speed drifts is fair to both.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MODELS = ["openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M"]
LEARNING_RATE, WEIGHT_DECAY, CLIP = 5e-5, 0.01, 1.0
UNTIMED_STEPS = 2  # They touch memory for the first time.
LEAST_SPEED, MOST_MEMORY = 1.25, 0.70
MIB = 2**20


@dataclass
class Side:
    seconds: list[float] = field(default_factory=list)
    peak_bytes: int = 0
    last_loss: float = 0.0

    def add(self, steps: list[dict[str, float]], peak_bytes: int) -> None:
        self.seconds += [step["seconds"] for step in steps[UNTIMED_STEPS:]]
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


def train_with_pytorch(arguments: argparse.Namespace) -> None:
    """The peer: eager fp32, SDPA and fused AdamW. Prints its steps as JSON."""
    import torch
    import transformers

    torch.set_num_threads(arguments.threads)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(
        arguments.models[0], dtype=torch.float32, attn_implementation="sdpa"
    )
    model.train(arguments.dropout)
    groups = [
        {"params": [p for p in model.parameters() if p.dim() >= 2], "weight_decay": WEIGHT_DECAY},
        {"params": [p for p in model.parameters() if p.dim() < 2], "weight_decay": 0.0},
    ]
    optimizer = torch.optim.AdamW(groups, lr=LEARNING_RATE, fused=True)
    rows = torch.tensor([json.loads(line)["input_ids"] for line in arguments.peer.read_text().splitlines()])
    steps = []
    for ids in rows.split(arguments.batch):
        start = time.perf_counter()
        loss = model(input_ids=ids, labels=ids, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), CLIP)
        optimizer.step()
        optimizer.zero_grad()
        steps.append({"loss": loss.item(), "seconds": time.perf_counter() - start})
    print(json.dumps(steps))


def write_rows(path: Path, model: str, arguments: argparse.Namespace) -> None:
    ids = json.loads(run([arguments.vernier, "tokenize", model, "--file", arguments.text, "--json"])[0])["ids"]
    needed = arguments.steps * arguments.batch * arguments.seq
    ids *= needed // len(ids) + 1
    rows = (ids[first : first + arguments.seq] for first in range(0, needed, arguments.seq))
    path.write_text("".join(json.dumps({"input_ids": row}) + "\n" for row in rows))


def compare(model: str, arguments: argparse.Namespace, scratch: Path) -> bool:
    rows = scratch / "rows.jsonl"
    write_rows(rows, model, arguments)
    shared = ["--batch", arguments.batch, "--threads", arguments.threads]
    options = [model, "--data", rows, *shared, "--lr", LEARNING_RATE, "--weight-decay", WEIGHT_DECAY, "--clip", CLIP]
    options += ["--schedule", "constant", "--no-shuffle", "--val-fraction", 0, "--json", *arguments.flags.split()]
    options += [] if arguments.dropout else ["--dropout", 0]
    peer = [sys.executable, __file__, model, "--peer", rows, *shared] + (["--dropout"] if arguments.dropout else [])

    ours, theirs = Side(), Side()
    for turn in range(arguments.rounds):
        folder = scratch / f"run-{turn}"
        _, peak = run([arguments.vernier, "train", *options, "--out", folder])
        ours.add([json.loads(line) for line in (folder / "events.jsonl").read_text().splitlines()], peak)
        output, peak = run(peer)
        theirs.add(json.loads(output), peak)
    predicted = json.loads(run([arguments.vernier, "plan", *options])[0])["process_bytes"]
    return report(f"{model}, {arguments.batch} x {arguments.seq}, {arguments.threads} threads", ours, theirs, predicted)


def report(title: str, ours: Side, theirs: Side, predicted_bytes: int) -> bool:
    speed, memory = theirs.step_seconds() / ours.step_seconds(), ours.peak_bytes / theirs.peak_bytes
    print(f"{title} (measured)")
    for name, side in (("Vernier", ours), ("PyTorch", theirs)):
        print(
            f"  {name}  {side.step_seconds():.2f} s a step ({min(side.seconds):.2f} to {max(side.seconds):.2f}),"
            f" peak {side.peak_bytes / MIB:,.0f} MiB, last loss {side.last_loss:.5f}"
        )
    print(f"  speed {speed:.2f}x (goal: at least {LEAST_SPEED}), memory {memory:.2f}x (goal: at most {MOST_MEMORY})")
    print(f"  Vernier's peak as predicted by `plan`: {predicted_bytes / MIB:,.0f} MiB", flush=True)
    return speed >= LEAST_SPEED and memory <= MOST_MEMORY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS, help="hub names or folders")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--flags", default="", help="more flags for Vernier, like --flags='--isa avx2'")
    parser.add_argument("--text", type=Path, default=ROOT / "README.md", help="repeated if it is too short")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seq", type=int, default=256)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--steps", type=int, default=6, help=f"in each round; the first {UNTIMED_STEPS} are not timed")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--dropout", action="store_true", help="keep the model's dropout; the losses then differ")
    parser.add_argument("--peer", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.steps <= UNTIMED_STEPS:
        parser.error(f"--steps must be above {UNTIMED_STEPS}")
    if arguments.peer:
        train_with_pytorch(arguments)
        return
    met = []
    for model in arguments.models:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(compare(model, arguments, Path(scratch)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
