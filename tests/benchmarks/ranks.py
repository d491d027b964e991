"""Sets the tokens a second of two ranks of one thread beside those of one such rank, in turns."""

import argparse
import json
import random
import statistics
import sys
import tempfile
from pathlib import Path

from prediction import ROOT, SMALL_GPT, vernier

LEAST_SPEEDUP = 1.8
# The config, and each rank's batch, tokens and steps.
CASES = {"small": (SMALL_GPT, 16, 128, 40), "gpt2": ({"model_type": "gpt2"}, 4, 256, 5)}


def step_seconds(case: str, ranks: int, arguments: argparse.Namespace) -> float:
    config, batch, tokens, steps = CASES[case]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "config.json").write_text(json.dumps(config))
        rows = ({"input_ids": random.choices(range(256), k=tokens)} for _ in range(batch * ranks * steps))
        (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        flags = f"--batch {batch} --ranks {ranks} --epochs 1 --threads 1 --val-fraction 0 --checkpoint-every 0"
        flags += f" {arguments.flags}"
        vernier(
            arguments,
            "train",
            folder / "config.json",
            "--data",
            folder / "rows.jsonl",
            "--out",
            folder / "run",
            *flags.split(),
        )
        events = [json.loads(line) for line in (folder / "run/events.jsonl").read_text().splitlines()]
    return float(statistics.median(event["seconds"] for event in events[1:]))


def scales(case: str, arguments: argparse.Namespace) -> bool:
    rounds = [[step_seconds(case, ranks, arguments) for ranks in (1, 2)] for _ in range(arguments.rounds)]
    one, two = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"{case}: a step takes {one:.3g} s on one rank and {two:.3g} s on two: {2 * one / two:.2f}x (measured)")
    return bool(2 * one / two >= LEAST_SPEEDUP)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=list(CASES))
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--flags", default="", help="further options of `vernier train`")
    arguments = parser.parse_args()
    met = [scales(case, arguments) for case in arguments.cases]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
