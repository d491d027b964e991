"""Calibrates, and then sets the step time that `plan` predicts beside the one that `profile` measures."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[2]
MOST_ERROR = 0.15
SMALL_GPT = {"model_type": "gpt2", "n_layer": 4, "n_embd": 128, "n_head": 4, "vocab_size": 256, "n_positions": 128}
CASES = {
    "small": ("small", "--batch 16 --seq 128"),
    "gpt2": ("gpt2", "--batch 4 --seq 256"),
    "gpt2-lora": ("gpt2", "--batch 4 --seq 256 --lora 8"),
    "smollm2": ("smollm2-135m", "--batch 4 --seq 256"),
    "smollm2-lora": ("smollm2-135m", "--batch 4 --seq 256 --lora 8"),
}


def vernier(arguments: argparse.Namespace, *words: object) -> Any:
    command = [arguments.vernier, *map(str, words), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def is_predicted(case: str, arguments: argparse.Namespace, scratch: Path) -> bool:
    model, flags = CASES[case]
    config = scratch / "config.json" if model == "small" else arguments.models / model / "config.json"
    if not config.exists():
        print(f"{case:<14} skipped: {config} is absent")
        return True
    options = [config, *flags.split(), *arguments.flags.split(), "--calibration", arguments.calibration]
    predicted = vernier(arguments, "plan", *options)["predicted_step_seconds"]
    profile = vernier(arguments, "profile", *options, *([] if model == "small" else ["--repeats", arguments.repeats]))
    measured = profile["step_seconds"]
    ops = sum(op["seconds"] for op in profile["ops"])
    print(
        f"{case:<14} {predicted:8.4f} s (predicted) {measured:8.4f} s (measured) {predicted / measured - 1:+7.1%};"
        f" the ops add up to {ops / measured:.1%} of it, and it reaches {profile['peak_share']:.0%} of the peak",
        flush=True,
    )
    return bool(abs(predicted / measured - 1) <= MOST_ERROR)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; all by default")
    parser.add_argument("--calibration", type=Path, help="in place of a new one")
    parser.add_argument("--models", type=Path, default=ROOT.parent / "shared/data/models", help="of NAME/config.json")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--flags", default="", help="further options for `plan` and `profile`")
    parser.add_argument("--repeats", type=int, default=3, help="for the large models")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "config.json").write_text(json.dumps(SMALL_GPT))
        if not arguments.calibration:
            arguments.calibration = scratch / "calibration.json"
            vernier(arguments, "calibrate", "--out", arguments.calibration)
        met = [is_predicted(case, arguments, scratch) for case in arguments.case or CASES]
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
