"""Compares each precision preset with fp32: its speed, its memory beside PyTorch's, and what it learns.

The presets take turns, so that a machine whose speed drifts is fair to all.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from versus_pytorch import MIB, ROOT, run, write_rows

MOST_TIME = {"bf16-mixed": 1.1, "fp16-mixed": 1.1, "bf16-lean": 1.1}
MOST_LOSS = {"bf16-mixed": 0.01, "fp16-mixed": 0.01, "bf16-lean": 0.01, "fp8-mixed": 0.03}
MOST_LEAN_MEMORY, MOST_SURVEY_SHARE, SURVEY_INTERVAL = 0.35, 0.03, 100


def train(arguments: argparse.Namespace, folder: Path, *flags: Any) -> tuple[dict[str, Any], list[float], int]:
    """The run's result, the seconds of each step that was taken, and its peak memory."""
    shared = ["--batch", arguments.batch, "--seq", arguments.seq, "--threads", arguments.threads, "--json"]
    output, peak = run([arguments.vernier, "train", arguments.model, *shared, "--out", folder, *flags])
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    seconds = [event["seconds"] for event in events if event["type"] == "step" and not event["skipped"]]
    shutil.rmtree(folder)
    return json.loads(output), seconds, peak


def speed(arguments: argparse.Namespace, scratch: Path) -> bool:
    rows = scratch / "rows.jsonl"
    write_rows(rows, arguments.model, arguments)
    seconds: dict[str, list[float]] = {policy: [] for policy in ["fp32", *MOST_LOSS]}
    peaks = {}
    for _ in range(arguments.rounds):
        for policy, times in seconds.items():
            flags = ["--data", rows, "--val-fraction", 0, "--dropout", 0, "--policy", policy]
            _, steps, peaks[policy] = train(arguments, scratch / "run", *flags)
            times += steps[1:]  # The first touches memory for the first time.
    peer = [sys.executable, Path(__file__).with_name("versus_pytorch.py"), arguments.model, "--peer", rows]
    _, theirs = run([*peer, "--batch", arguments.batch, "--threads", arguments.threads])

    print(f"{'':<11} fastest step     median    peak memory, and against PyTorch's fp32 {theirs / MIB:,.0f} MiB")
    met = peaks["bf16-lean"] <= MOST_LEAN_MEMORY * theirs
    for policy, times in seconds.items():
        ratio = min(times) / min(seconds["fp32"])
        median = statistics.median(times) / statistics.median(seconds["fp32"])
        print(
            f"{policy:<11} {min(times):.2f} s  {ratio:.2f}x    {median:.2f}x"
            f"     {peaks[policy] / MIB:,.0f} MiB  {peaks[policy] / theirs:.2f}x"
        )
        met = met and ratio <= MOST_TIME.get(policy, ratio)
    return met


def survey(arguments: argparse.Namespace, scratch: Path) -> bool:
    flags = ["--data", arguments.text, "--val-fraction", 0, "--policy", "fp16-mixed", "--loss-scale", 1024]
    _, seconds, _ = train(
        arguments, scratch / "run", *flags, "--numerics-every", 2, "--steps", 1 + 2 * arguments.rounds
    )
    extra = min(seconds[1::2]) / min(seconds[2::2]) - 1
    print(f"A surveyed step takes {extra:.0%} longer: {extra / SURVEY_INTERVAL:.2%} of a run at the default interval")
    return extra / SURVEY_INTERVAL <= MOST_SURVEY_SHARE


def quality(arguments: argparse.Namespace, scratch: Path) -> bool:
    losses = {}
    for policy in ["fp32", *MOST_LOSS]:
        result, _, _ = train(arguments, scratch / "run", "--data", arguments.text, "--steps", 100, "--policy", policy)
        losses[policy] = result["val_loss"]
        print(
            f"{policy:<11} held-out loss {result['first_val_loss']:.4f} to {losses[policy]:.4f},"
            f" {losses[policy] / losses['fp32'] - 1:+.2%}",
            flush=True,
        )
    return all(abs(losses[policy] / losses["fp32"] - 1) <= most for policy, most in MOST_LOSS.items())


def main() -> None:
    parts = {"speed": speed, "survey": survey, "quality": quality}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--model", default="openai-community/gpt2", help="a hub name or a folder")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--text", type=Path, required=True, help="plain text, of a few hundred kilobytes or more")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seq", type=int, default=256)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--steps", type=int, default=4, help="in each round of `speed`")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    print(f"{arguments.model}, {arguments.batch} x {arguments.seq}, {arguments.threads} threads (measured)", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if parts[arguments.part](arguments, Path(scratch)) else 1)


if __name__ == "__main__":
    main()
