"""All that a GPU can show: the self-test, compute-sanitizer, parity, memory and speed.

Run it in an unpacked bundle. The checks of CUDA take under ten minutes, and so do those of Vulkan. Each has a time
limit, and a failure stops no other. It leaves one report, which is whole after each check. The comparisons with
PyTorch need transformers, and that of LoRA also PEFT.
"""

import argparse
import json
import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import gpu_memory
from versus_pytorch import LAUNCHER, MIB, ROOT, read_steps

HERE = Path(__file__).parent
PARITY, MEMORY_ERROR, MOST_BYTES = 1e-4, 0.03, 6 * 2**30
LEAST_SHARE_OF_CUDA = 0.5


class CheckError(Exception):
    pass


class Checks:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch, self.deadline = arguments, scratch, 0.0
        self.device = "cuda"

    def run(self, *command: Any) -> str:
        """Until the deadline. Its children end with it."""
        words = [str(word) for word in command]
        pipes: Any = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(words, start_new_session=True, **pipes) as process:
            try:
                output = process.communicate(timeout=max(self.deadline - time.monotonic(), 0))[0]
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise CheckError(f"out of time\n{process.communicate()[0][-3000:]}") from None
        if process.returncode != 0:
            raise CheckError(f"{' '.join(words)} ended with {process.returncode}\n{output[-6000:]}")
        return str(output)

    def vernier(self, *words: Any, within: tuple[str, ...] = ()) -> str:
        return self.run(*within, self.arguments.vernier, *words, "--device", self.device)

    def families(self) -> list[Path]:
        return sorted(self.arguments.families.glob(self.arguments.family))

    def selftest(self) -> str:
        return "\n".join(self.vernier("selftest", "--to", self.scratch / f"{self.device}.json").splitlines()[-2:])

    def parity_of(self, family: Path) -> tuple[bool, str]:
        expected, run = (
            json.loads((family / "expected.json").read_text()),
            self.scratch / f"{self.device}-{family.name}",
        )
        try:
            self.vernier("train", family, "--data", family / "rows.jsonl", *expected["flags"], "--out", run)
        except CheckError as failure:
            return False, f"{family.name}: {failure}"
        pairs = zip(read_steps(run), expected["steps"], strict=True)
        errors = [
            abs(step[key] / theirs[i] - 1) for step, theirs in pairs for i, key in enumerate(["loss", "grad_norm"])
        ]
        return all(error <= PARITY for error in errors), f"{family.name}: {max(errors):.1e}"

    def parity(self) -> str:
        """The largest relative error of five steps' losses and gradient norms, beside transformers'."""
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(self.parity_of, self.families()))
        text = "\n".join(line for _, line in results)
        if not results or not all(passed for passed, _ in results):
            raise CheckError(text or f"{self.arguments.families} has no models")
        return text

    def sanitizer(self) -> str:
        tool, lines = ("compute-sanitizer", "--target-processes", "all", "--error-exitcode", "9"), []
        for name in ("gemma4", "qwen3.5-moe"):
            model = self.arguments.families / name
            job = [model, "--data", model / "rows.jsonl", "--steps", 1, "--val-fraction", 0]
            lines.append(self.vernier("train", *job, "--out", self.scratch / f"checked-{name}", within=tool))
        return "\n".join(line for output in lines for line in output.splitlines() if "ERROR SUMMARY" in line)

    def memory(self) -> str:
        """An 8B model on 4 bits, with rank 16 at 1 x 2048: the plan beside the driver's count."""
        rows = self.scratch / "rows.jsonl"
        rows.write_text(3 * (json.dumps({"input_ids": random.Random(0).choices(range(400), k=2048)}) + "\n"))
        job = [self.arguments.large, "--data", rows, "--lora", 16, "--frozen-dtype", "q4_0", "--batch", 1, "--steps", 3]
        job += ["--val-fraction", 0, "--policy", "bf16-lean", "--budget", MOST_BYTES]
        planned = json.loads(self.vernier("plan", *job, "--json").splitlines()[-1])["device_bytes"]
        _, peak = gpu_memory.watch(lambda: self.vernier("train", *job, "--out", self.scratch / "large"))
        text = f"planned {planned / MIB:,.0f} MiB, measured {peak / MIB:,.0f} MiB"
        if peak > MOST_BYTES or not math.isclose(planned, peak, rel_tol=MEMORY_ERROR):
            raise CheckError(text)
        return text

    def versus(self, *flags: Any) -> str:
        script = [sys.executable, HERE / "versus_pytorch.py", "--vernier", self.arguments.vernier]
        return self.run(*script, "--device", "cuda", "--rounds", 1, "--steps", 30, *flags)

    def gpt2(self) -> str:
        return self.versus("--random")

    def lora(self) -> str:
        return self.versus(HERE / "configs/llama-1b.json", "--lora", 16, "--batch", 8, "--ragged", "--both")

    def beside_cuda(self) -> str:
        """LoRA on a 1B model with ragged rows. Each backend has its fastest policy."""
        draw, rows = random.Random(0), self.scratch / "ragged.jsonl"
        lengths = [draw.randint(128, 1024) for _ in range(8 * 12)]
        rows.write_text("".join(json.dumps({"input_ids": draw.choices(range(400), k=n)}) + "\n" for n in lengths))
        job = [self.arguments.medium, "--data", rows, "--lora", 16, "--batch", 8, "--epochs", 1, "--val-fraction", 0]
        seconds = {}
        for device in ("vulkan", "cuda"):
            run = self.scratch / f"lora-{device}"
            self.run(self.arguments.vernier, "train", *job, "--policy", "auto", "--device", device, "--out", run)
            seconds[device] = statistics.median(step["seconds"] for step in read_steps(run)[4:])
        share = seconds["cuda"] / seconds["vulkan"]
        text = f"{seconds['vulkan']:.3f} s a step, and {seconds['cuda']:.3f} with CUDA: {share:.2f}x its speed"
        if share < LEAST_SHARE_OF_CUDA:
            raise CheckError(f"{text} (goal: at least {LEAST_SHARE_OF_CUDA})")
        return text

    def in_order(self) -> dict[str, tuple[Callable[[], str], int]]:
        """With the seconds that each may take, and pass on if it needs fewer."""
        limits = {"selftest": 110, "parity": 50, "sanitizer": 50, "memory": 90, "gpt2": 110, "lora": 170}
        return {name: (getattr(self, name), seconds) for name, seconds in limits.items()} | {
            "vulkan-selftest": (self.selftest, 300),
            "vulkan-parity": (self.parity, 100),
            "vulkan-lora": (self.beside_cuda, 180),
        }


def device_of(check: str) -> str:
    return "vulkan" if check.startswith("vulkan") else "cuda"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", help="cuda, vulkan, or single checks, like parity or vulkan-parity [all]")
    parser.add_argument("--to", type=Path, default=Path("gpu-report.txt"))
    parser.add_argument("--vernier", type=Path, default=LAUNCHER)
    parser.add_argument("--families", type=Path, default=ROOT / "families", help="from family_cases.py")
    parser.add_argument("--family", default="*", help="a glob, for parity")
    parser.add_argument("--large", type=Path, default=HERE / "configs/llama-8b.json", help="the model for memory")
    parser.add_argument("--medium", type=Path, default=HERE / "configs/llama-1b.json", help="that for vulkan-lora")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, arguments.to.open("w") as report:
        checks, failures = Checks(arguments, Path(scratch)), 0
        if unknown := set(arguments.checks) - checks.in_order().keys() - {"cuda", "vulkan"}:
            parser.error(f"there is no check {unknown.pop()}")
        checks.deadline = time.monotonic() + 10
        report.write(checks.run(arguments.vernier, "devices"))
        asked = arguments.checks or ["cuda", "vulkan"]
        for name in (each for word in asked for each in checks.in_order() if word in (each, device_of(each))):
            (check, seconds), checks.device = checks.in_order()[name], device_of(name)
            start, checks.deadline = time.monotonic(), checks.deadline + seconds
            try:
                verdict, text = "passed", check()
            except (CheckError, OSError, ValueError, KeyError, SystemExit) as failure:
                verdict, text, failures = "FAILED", str(failure), failures + 1
            for to in (report, sys.stdout):
                print(f"\n== {name}: {verdict} in {time.monotonic() - start:.0f} s\n{text}", file=to, flush=True)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main()
