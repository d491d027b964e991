"""Times Vernier's GEMM beside the best library, on each shape of a model's training step.

OpenBLAS is timed by `vernier bench gemm`, in turns with Vernier's own. MKL and oneDNN are PyTorch's, and are timed
straight after it. Of those, only oneDNN multiplies in bf16.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from prediction import ROOT, vernier

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16}
LEAST_RATIO = 0.95
LEAST_ROUNDS, LEAST_SECONDS = 5, 0.2
SPIN_SECONDS = 0.3  # For so long after a product, PyTorch's threads may keep the cores busy.


def median_seconds(multiply: Callable[[], Any]) -> float:
    multiply()
    seconds: list[float] = []
    while len(seconds) < LEAST_ROUNDS or sum(seconds) < LEAST_SECONDS:
        start = time.perf_counter()
        multiply()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def time_pytorch(product: Any, dtype: torch.dtype) -> dict[str, float]:
    def operand(rows: int, columns: int, layout: str) -> Any:
        return (torch.rand(columns, rows).t() if layout == "t" else torch.rand(rows, columns)).to(dtype)

    m, n, k, layout = (product[key] for key in ("m", "n", "k", "layout"))
    a, b, c = operand(m, k, layout[0]), operand(k, n, layout[1]), torch.empty(m, n, dtype=dtype)
    seconds = {"MKL" if dtype == torch.float32 else "oneDNN by mm": median_seconds(lambda: torch.mm(a, b, out=c))}
    if layout == "nt":  # A linear layer is the one form in which PyTorch offers it.
        seconds["oneDNN"] = median_seconds(lambda: torch.ops.mkldnn._linear_pointwise(a, b.t(), None, "none", [], ""))
    return seconds


def compare(config: Path, arguments: argparse.Namespace) -> bool:
    ours = best = 0.0
    ratios = []
    for product in vernier(arguments, "layout", config, "--batch", 4, "--seq", 256)["products"]:
        size = "x".join(str(product[key]) for key in "mnk")
        flags = ["--sizes", size, "--layouts", product["layout"], "--types", arguments.dtype, "--kinds", "dense"]
        time.sleep(SPIN_SECONDS)
        rows = vernier(arguments, "bench", "gemm", *flags, "--providers", "packed,cblas")["rows"]
        libraries = {"OpenBLAS": rows[1]["seconds"]} | time_pytorch(product, DTYPES[arguments.dtype])
        name, seconds = min(libraries.items(), key=lambda entry: entry[1])
        ratios.append(seconds / rows[0]["seconds"])
        ours += product["count"] * rows[0]["seconds"]
        best += product["count"] * seconds
        rate = rows[0]["flops_per_second"] / 1e9
        print(f"  {size:>16} {product['layout']} {rate:5.0f} GFLOP/s, {ratios[-1]:.2f}x {name}", flush=True)
    print(f"  {best / ours:.2f}x over a step, from {min(ratios):.2f}x to {max(ratios):.2f}x (goal: {LEAST_RATIO})")
    return bool(min(ratios) >= LEAST_RATIO)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="+", type=Path, help="config.json files")
    parser.add_argument("--dtype", choices=DTYPES, default="fp32")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    arguments = parser.parse_args()
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # Some machines set these to hold it to older kernels.
        os.environ.pop(name, None)
    met = []
    for config in arguments.configs:
        print(f"{config} (measured)")
        met.append(compare(config, arguments))
    sys.exit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
