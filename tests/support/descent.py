"""A few steps of plain SGD on ragged rows in PyTorch, and the flags with which Vernier takes the same."""

import random
from typing import Any

import torch

STEPS, BATCH, LR = 5, 3, 0.004
FLAGS = [
    *["--optimizer", "sgd", "--lr", LR, "--clip", 0, "--weight-decay", 0, "--schedule", "constant", "--dropout", 0],
    *["--no-shuffle", "--val-fraction", 0, "--steps", STEPS, "--batch", BATCH, "--seq", 160, "--policy", "fp32"],
]


def ragged_rows() -> list[dict[str, list[int]]]:
    """Some are longer than two chunks of the delta rule, and some shorter than a convolution."""
    draw = random.Random(2)
    lengths = [150, 2, 41] + [draw.randint(2, 70) for _ in range(BATCH * (STEPS - 1))]
    return [{"input_ids": [draw.randrange(6, 400) for _ in range(length)]} for length in lengths]


def descend(model: Any, rows: list[dict[str, list[int]]]) -> list[tuple[float, float]]:
    """A row at a time, so that nothing can pass between rows. Gives each step's loss and gradient norm."""
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer, steps = torch.optim.SGD(trained, lr=LR), []
    for first in range(0, len(rows), BATCH):
        batch = [torch.tensor([row["input_ids"]]) for row in rows[first : first + BATCH]]
        total: Any = sum(model(ids, labels=ids, use_cache=False).loss * (ids.numel() - 1) for ids in batch)
        loss = total / sum(ids.numel() - 1 for ids in batch)
        loss.backward()
        steps.append((loss.item(), torch.nn.utils.get_total_norm([each.grad for each in trained]).item()))
        optimizer.step()
        optimizer.zero_grad()
    return steps
