"""Times a training step of each image demo at batch 64 beside PyTorch's, in turns, and then runs the demos."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from prediction import ROOT, vernier
from safetensors.torch import load_file

sys.path.append(str(ROOT / "tests/parity"))
from torch_networks import DEMOS, Module

BATCH, STEPS = 64, 30
HELD_TO_PYTORCH = ("lenet", "resnet")


def pytorch_step(name: str, weights_file: Path, layout: str, compiled: bool) -> Callable[[], None]:
    """The same step as Vernier's: the loss, its gradients, clipping and a fused AdamW."""
    weights = load_file(weights_file)
    for key, weight in weights.items():
        if layout == "contiguous" and weight.dim() == 4 and "conv" in key:
            weights[key] = weight.permute(0, 3, 1, 2).contiguous().permute(0, 2, 3, 1)
    trained = [weight.requires_grad_() for key, weight in weights.items() if "running" not in key]
    optimizer = torch.optim.AdamW(trained, fused=True)
    images = torch.rand(BATCH, 28, 28, 1) * 255
    data = {"image": images if layout == "channels last" else images.view(BATCH, 1, 28, 28).permute(0, 2, 3, 1)}
    labels = torch.randint(10, [BATCH])

    def loss() -> Any:
        return torch.nn.functional.cross_entropy(DEMOS[name][0](Module(weights, training=True), data), labels)

    forward = torch.compile(loss, dynamic=False) if compiled else loss

    def step() -> None:
        optimizer.zero_grad()
        forward().backward()
        torch.nn.utils.clip_grad_norm_(trained, 1)
        optimizer.step()

    for _ in range(3):
        step()
    return step


def median_seconds(step: Callable[[], None]) -> float:
    seconds = []
    for _ in range(STEPS):
        start = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def compare(name: str, folder: Path, arguments: argparse.Namespace) -> bool:
    torch.compiler.reset()
    graph = folder / f"{name}.json"
    vernier(arguments, "export", graph, "--to", folder / name)
    peers = {
        f"{'compiled' if compiled else 'eager'}, {layout}": pytorch_step(
            name, folder / name / "model.safetensors", layout, compiled
        )
        for layout in ("contiguous", "channels last")
        for compiled in ([False] if arguments.eager else [False, True])
    }
    flags = ["--batch", BATCH, "--threads", torch.get_num_threads(), "--tuning", "off", "--repeats", STEPS]
    rounds = [
        {"Vernier": vernier(arguments, "profile", graph, *flags)["step_seconds"]}
        | {label: median_seconds(step) for label, step in peers.items()}
        for _ in range(arguments.rounds)
    ]
    seconds = {label: statistics.median(each[label] for each in rounds) for label in rounds[0]}
    speed = min(seconds[label] for label in peers) / seconds["Vernier"]
    print(
        f"{name}: {speed:.2f}x the fastest of PyTorch's (measured):",
        "; ".join(f"{k} {1e3 * v:.1f} ms" for k, v in seconds.items()),
    )
    return bool(speed >= 1 or name not in HELD_TO_PYTORCH)


def reaches_its_score(name: str, arguments: argparse.Namespace) -> bool:
    start = time.perf_counter()
    result = vernier(arguments, "demo", name)
    seconds = time.perf_counter() - start
    print(f"demo {name}: an accuracy of {result['accuracy']:.1%} in {seconds:.0f} s (measured)")
    return bool(result["accuracy"] >= result["stated_accuracy"] and (name != "lenet" or seconds < 180))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["lenet", "resnet", "mobilenet"])
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--eager", action="store_true", help="leave torch.compile out")
    parser.add_argument("--no-demos", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([arguments.vernier.with_name("networks_probe"), "write", scratch], check=True)
        met = [compare(name, Path(scratch), arguments) for name in arguments.names]
    met += [reaches_its_score(name, arguments) for name in arguments.names if not arguments.no_demos]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
