"""Holds a training step in fp32 to its goals: beside PyTorch, beside the machine's peak, and from one thread to two."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from prediction import ROOT, SMALL_GPT, vernier

LEAST_SHARE, LEAST_SCALING = 0.85, 1.85


@dataclass(frozen=True)
class Case:
    model: str
    batch: int
    seq: int
    least_speed: float  # Against the faster of eager PyTorch and torch.compile.
    steps: int = 5

    def size(self) -> list[Any]:
        return ["--batch", self.batch, "--seq", self.seq]


CASES = {
    "small": Case("small", 16, 128, 2.0, steps=40),
    "gpt2": Case("gpt2", 4, 256, 1.5),
    "gpt2-long": Case("gpt2", 1, 1024, 1.5),
    "smollm2": Case("smollm2-135m", 4, 256, 1.5),
    "gemma3": Case("gemma-3-270m", 4, 256, 1.5),
}


def beats_pytorch(case: Case, config: Path, arguments: argparse.Namespace, _scratch: Path) -> bool:
    command = [sys.executable, Path(__file__).with_name("versus_pytorch.py"), config, *case.size()]
    command += ["--fastest", case.least_speed, "--steps", case.steps, "--rounds", arguments.rounds]
    command += ["--vernier", arguments.vernier, "--flags=--tuning off"]
    return subprocess.run([str(part) for part in command], check=False).returncode == 0


def profile(case: Case, config: Path, arguments: argparse.Namespace, *flags: Any) -> Any:
    options = [*case.size(), "--dropout", 0, "--tuning", "off", "--repeats", case.steps // 2]
    return vernier(arguments, "profile", config, *options, *flags)


def calibration(arguments: argparse.Namespace, scratch: Path, threads: int) -> list[Any]:
    path = scratch / f"calibration-{threads}.json"
    if not path.exists():
        vernier(arguments, "calibrate", "--threads", threads, "--out", path)
    return ["--threads", threads, "--calibration", path]


def nears_the_peak(case: Case, config: Path, arguments: argparse.Namespace, scratch: Path) -> bool:
    flags = calibration(arguments, scratch, 2)
    profiles = [profile(case, config, arguments, *flags) for _ in range(arguments.rounds)]
    median = sorted(profiles, key=lambda each: each["peak_share"])[len(profiles) // 2]
    share, step, peak = median["peak_share"], median["step_seconds"], median["peak_flops"] / 1e9
    print(f"  {step:.2f} s a step: {share:.1%} of the peak of {peak:.0f} GFLOP/s (measured; goal: {LEAST_SHARE:.0%})")
    return bool(share >= LEAST_SHARE)


def scales(case: Case, config: Path, arguments: argparse.Namespace, scratch: Path) -> bool:
    flags = calibration(arguments, scratch, 2)[2:]  # Only the roofs depend on it, and they are not read.
    turns = [
        [profile(case, config, arguments, *flags, "--threads", threads)["step_seconds"] for threads in (1, 2)]
        for _ in range(arguments.rounds)
    ]
    one, two = map(statistics.median, zip(*turns, strict=True))
    print(f"  {one:.3f} s on one thread and {two:.3f} s on two: {one / two:.2f}x (measured; goal: {LEAST_SCALING})")
    return bool(one / two >= LEAST_SCALING)


PARTS = {
    "pytorch": (beats_pytorch, list(CASES)),
    "peak": (nears_the_peak, ["gpt2", "smollm2"]),
    "threads": (scales, ["gpt2", "smollm2"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--case", action="append", choices=CASES, help="may be repeated; by default, those with a goal")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--models", type=Path, default=ROOT.parent / "shared/data/models", help="of NAME/config.json")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    arguments = parser.parse_args()
    check, usual_cases = PARTS[arguments.part]
    met = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / "config.json").write_text(json.dumps(SMALL_GPT))
        for name in arguments.case or usual_cases:
            case = CASES[name]
            config = (scratch if case.model == "small" else arguments.models / case.model) / "config.json"
            print(name if config.exists() else f"{name} skipped: {config} is absent", flush=True)
            if config.exists():
                met.append(check(case, config, arguments, scratch))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
