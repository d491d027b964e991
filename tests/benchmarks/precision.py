"""Compares each precision preset with fp32: its speed, its memory beside PyTorch's, and what it learns.

Runs that are timed take turns of a fifth of a second, so that a machine whose speed drifts is fair to all.
"""

import argparse
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from versus_pytorch import MIB, ROOT, run, write_rows

MOST_TIME = {"bf16-mixed": 1.1, "fp16-mixed": 1.1, "bf16-lean": 1.1}
MOST_LOSS = {"bf16-mixed": 0.005, "fp16-mixed": 0.01, "bf16-lean": 0.01, "fp8-mixed": 0.03}
MOST_LEAN_MEMORY, MOST_PROBE_SHARE, PROBE_INTERVAL = 0.35, 0.03, 100
TURN_SECONDS = 0.2


def command(arguments: argparse.Namespace, folder: Path, *flags: Any) -> list[Any]:
    shared = ["--batch", arguments.batch, "--seq", arguments.seq, "--threads", arguments.threads, "--json"]
    return [
        arguments.vernier,
        "train",
        arguments.model,
        *shared,
        "--device",
        "cpu",
        "--checkpoint-every",
        0,
        "--out",
        folder,
        *flags,
    ]


def step_seconds(folder: Path) -> list[float]:
    """Of each step that has been taken so far."""
    path = folder / "events.jsonl"
    events = map(json.loads, path.read_text().splitlines() if path.exists() else [])
    return [event["seconds"] for event in events if event["type"] == "step" and not event["skipped"]]


class Runner:
    """An endless run that is stopped and continued from outside."""

    def __init__(self, arguments: argparse.Namespace, folder: Path, *flags: Any) -> None:
        self.folder = folder
        self.process = subprocess.Popen(
            [str(part) for part in command(arguments, folder, *flags)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        self.process.send_signal(signal.SIGSTOP)

    def take_turn(self) -> None:
        if self.process.poll() is not None:
            sys.exit(f"{self.process.args!r} failed")
        self.process.send_signal(signal.SIGCONT)
        time.sleep(TURN_SECONDS)
        self.process.send_signal(signal.SIGSTOP)

    def finish(self) -> int:
        """Lets the run save its model, and returns its peak memory."""
        self.process.terminate()
        self.process.send_signal(signal.SIGCONT)
        return os.wait4(self.process.pid, 0)[2].ru_maxrss * 1024


def in_turns(runners: list[Runner], steps: int) -> list[tuple[list[float], int]]:
    """Each run's seconds a step, after the first, and its peak memory."""
    try:
        while min(len(step_seconds(runner.folder)) for runner in runners) <= steps:
            for runner in runners:
                runner.take_turn()
        # A step's clock also ran while the others had their turns.
        seconds = [[each / len(runners) for each in step_seconds(runner.folder)[1 : steps + 1]] for runner in runners]
        return list(zip(seconds, [runner.finish() for runner in runners], strict=True))
    finally:
        for runner in runners:
            runner.process.kill()


def endless(arguments: argparse.Namespace) -> list[Any]:
    return ["--data", arguments.text, "--steps", 10**6, "--val-fraction", 0, "--dropout", 0]


def speed(arguments: argparse.Namespace, scratch: Path) -> bool:
    policies = ["fp32", *MOST_LOSS]
    runners = [Runner(arguments, scratch / policy, *endless(arguments), "--policy", policy) for policy in policies]
    results = dict(zip(policies, in_turns(runners, arguments.steps), strict=True))
    write_rows(scratch / "rows.jsonl", arguments.model, arguments)
    peer = [
        sys.executable,
        Path(__file__).with_name("versus_pytorch.py"),
        arguments.model,
        "--peer",
        scratch / "rows.jsonl",
    ]
    _, theirs = run([*peer, "--batch", arguments.batch, "--threads", arguments.threads])

    print(f"Step time against fp32, and peak memory against PyTorch's {theirs / MIB:,.0f} MiB in fp32")
    met = results["bf16-lean"][1] <= MOST_LEAN_MEMORY * theirs
    for policy, (seconds, peak) in results.items():
        ratio = sum(seconds) / sum(results["fp32"][0])
        print(
            f"{policy:<11} {statistics.mean(seconds):.2f} s  {ratio:.2f}x  {peak / MIB:,.0f} MiB  {peak / theirs:.2f}x"
        )
        met = met and ratio <= MOST_TIME.get(policy, ratio)
    return met


def stats(arguments: argparse.Namespace, scratch: Path) -> bool:
    flags = [*endless(arguments), "--policy", "fp16-mixed", "--numerics-every"]
    runners = [Runner(arguments, scratch / str(every), *flags, every) for every in (0, 1)]
    (plain, _), (probed, _) = in_turns(runners, arguments.steps)
    extra = sum(probed) / sum(plain) - 1
    print(f"A probed step takes {extra:.0%} longer: {extra / PROBE_INTERVAL:.2%} of a run at the default interval")
    return extra / PROBE_INTERVAL <= MOST_PROBE_SHARE


def quality(arguments: argparse.Namespace, scratch: Path) -> bool:
    losses = {}
    for policy in ["fp32", *MOST_LOSS]:
        flags = ["--data", arguments.text, "--steps", 100, "--policy", policy, "--lr", 5e-5]
        flags += ["--val-fraction", 0.02, "--val-split", "random", "--eval-every", 0]
        result = json.loads(run(command(arguments, scratch / "run", *flags))[0])
        shutil.rmtree(scratch / "run")
        losses[policy] = result["val_loss"]
        print(
            f"{policy:<11} validation loss {result['first_val_loss']:.4f} to {losses[policy]:.4f},"
            f" {losses[policy] / losses['fp32'] - 1:+.2%}",
            flush=True,
        )
    return all(abs(losses[policy] / losses["fp32"] - 1) <= most for policy, most in MOST_LOSS.items())


def main() -> None:
    parts = {"speed": speed, "probes": stats, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", default="openai-community/gpt2", help="a hub name or a folder")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--text", type=Path, required=True, help="plain text, of a few hundred kilobytes or more")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seq", type=int, default=256)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--steps", type=int, default=4, help="that are timed")
    arguments = parser.parse_args()
    print(f"{arguments.model}, {arguments.batch} x {arguments.seq}, {arguments.threads} threads (measured)", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if parts[arguments.part](arguments, Path(scratch)) else 1)


if __name__ == "__main__":
    main()
