"""A training that overflows in its forward pass, which each device should blame on the same tensor."""

from pathlib import Path
from typing import Any

from support.json_lines import read_events


def diagnosis(vernier: Any, job: list[Any], device: str, folder: Path) -> list[Any]:
    flags = ["--policy", "fp16-mixed", "--optimizer", "sgd", "--lr", 1e5, "--clip", 0, "--loss-scale", 1]
    vernier.error(3, "train", *job, *flags, "--steps", 5, "--device", device, "--out", folder / device)
    event = read_events(folder / device)[-1]
    return [event[key] for key in ("type", "step", "tensor", "phase")]
