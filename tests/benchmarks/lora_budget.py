"""Trains LoRA adapters on a bf16 base within a memory budget, and checks the measured peak against that budget."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

from versus_pytorch import DEVICES, MIB, ROOT, SMOLLM, Side, read_steps, run, write_rows

NARROW_BASES = ("--frozen-dtype bf16", "--policy bf16-mixed")


def fits(flags: str, arguments: argparse.Namespace, scratch: Path) -> bool:
    rows, folder = scratch / "rows.jsonl", scratch / "run"
    write_rows(rows, arguments.model, arguments)
    options = [arguments.model, "--data", rows, "--lora", arguments.lora, "--budget", f"{arguments.budget}MiB"]
    options += ["--device", "cpu", "--threads", arguments.threads, "--batch", arguments.batch, *flags.split()]
    options += ["--epochs", 1, "--no-shuffle", "--val-fraction", 0, "--checkpoint-every", 0, "--json"]
    predicted = json.loads(run([arguments.vernier, "plan", *options])[0])["process_bytes"]
    _, peak = run([arguments.vernier, "train", *options, "--out", folder])
    side = Side(DEVICES["cpu"].untimed_steps)
    side.add(read_steps(folder), peak)
    print(
        f"{flags:<20} {side.step_seconds():.2f} s a step and a peak of {peak / MIB:,.0f} MiB (measured),"
        f" {predicted / MIB:,.0f} MiB (predicted), in a budget of {arguments.budget:,} MiB",
        flush=True,
    )
    return bool(peak <= arguments.budget * MIB)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default=SMOLLM, help="a hub name or a folder")
    parser.add_argument("--lora", type=int, default=8, metavar="RANK")
    parser.add_argument("--budget", type=int, default=900, metavar="MIB")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--text", type=Path, default=ROOT / "README.md", help="repeated if it is too short")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seq", type=int, default=256)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--steps", type=int, default=5, help="the first two are not timed")
    arguments = parser.parse_args()
    met = []
    for flags in NARROW_BASES:
        with tempfile.TemporaryDirectory() as scratch:
            met.append(fits(flags, arguments, Path(scratch)))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
