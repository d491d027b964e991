"""Checks what `vernier plan` predicts against what is measured, and what a budget costs.

accuracy  the predicted peak beside the measured one, and the activations' arena beside its live peak, for each family
budget    GPT-2's step within a budget, beside its step with none
gemma     the peak of Gemma 3 270M, beside PyTorch's
planning  how long a plan of a 1B and of a 70B config takes
"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from precision import Runner, in_turns
from versus_pytorch import GPT2, MIB, ROOT, run

MOST_PEAK_ERROR, MOST_PACKING_GAP, MOST_BUDGET_TIME, MOST_GEMMA_MEMORY = 0.05, 0.03, 1.35, 0.6
GPT2_BUDGET_MIB = 2300


def decoder(family: str, *sizes: int, **more: Any) -> dict[str, Any]:
    keys = "vocab_size hidden_size intermediate_size num_hidden_layers num_attention_heads num_key_value_heads head_dim"
    return {"model_type": family, **dict(zip(keys.split(), sizes, strict=True)), **more}


FAMILIES = [
    {"model_type": "gpt2", "vocab_size": 32000, "n_embd": 512, "n_layer": 6, "n_head": 8},
    *(
        decoder(family, 32000, 512, 1536, 6, 8, 2, 64)
        for family in ("llama", "qwen2", "qwen3", "gemma2", "gemma3_text")
    ),
    decoder(
        "gemma4_text",
        32000,
        512,
        1536,
        6,
        8,
        2,
        64,
        global_head_dim=128,
        hidden_size_per_layer_input=32,
        vocab_size_per_layer_input=32000,
    ),
]
GEMMA_270M = decoder("gemma3_text", 262144, 640, 2048, 18, 4, 1, 256, sliding_window=512)
PLANNED = {
    "1B": (decoder("llama", 128256, 2048, 8192, 16, 32, 8, 64, tie_word_embeddings=True), 0.2),
    "70B": (decoder("llama", 128256, 8192, 28672, 80, 64, 8, 128), 2.0),
}


def write_config(config: dict[str, Any], folder: Path) -> Path:
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    return folder / "config.json"


def write_rows(arguments: argparse.Namespace, scratch: Path, steps: int) -> Path:
    draw = random.Random(0)
    rows = ({"input_ids": draw.choices(range(32000), k=arguments.seq)} for _ in range(steps * arguments.batch))
    (scratch / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return scratch / "rows.jsonl"


def job(arguments: argparse.Namespace, config: Path, rows: Path) -> list[Any]:
    return [
        config,
        "--data",
        rows,
        "--batch",
        arguments.batch,
        "--device",
        "cpu",
        "--threads",
        arguments.threads,
        "--json",
    ]


def accuracy(arguments: argparse.Namespace, scratch: Path) -> bool:
    rows = write_rows(arguments, scratch, 1)
    met = True
    print(f"{'':<24} {'predicted':>10} {'measured':>10} {'error':>7} {'arena above live':>17}")
    for config in FAMILIES:
        folder = scratch / config["model_type"]
        options = job(arguments, write_config(config, folder), rows)
        whole = json.loads(run([arguments.vernier, "plan", *options])[0])
        half = whole["process_bytes"] - whole["arenas"]["activations"]["bytes"] // 2
        for name, mode, flags in (
            ("train", "train", ["--epochs", 1]),
            ("in a budget", "train", ["--epochs", 1, "--budget", half]),
            ("eval", "eval", []),
        ):
            plan = json.loads(run([arguments.vernier, "plan", *options, "--mode", mode, *flags])[0])
            out = ["--out", folder / name] if mode == "train" else []
            predicted, measured = plan["process_bytes"], run([arguments.vernier, mode, *options, *flags, *out])[1]
            arena = plan["arenas"]["activations"]
            error, gap = predicted / measured - 1, arena["bytes"] / arena["live_peak_bytes"] - 1
            sizes = f"{predicted / MIB:>6,.0f} MiB {measured / MIB:>6,.0f} MiB"
            print(f"{config['model_type']:<12}{name:<12} {sizes} {error:>+7.1%} {gap:>17.1%}", flush=True)
            met = met and abs(error) <= MOST_PEAK_ERROR and gap <= MOST_PACKING_GAP
    return met


def budget(arguments: argparse.Namespace, scratch: Path) -> bool:
    arguments.model = GPT2
    flags = ["--data", write_rows(arguments, scratch, 4), "--steps", 10**6, "--val-fraction", 0]
    limit = ["--budget", f"{GPT2_BUDGET_MIB}MiB"]
    runners = [Runner(arguments, scratch / "whole", *flags), Runner(arguments, scratch / "budget", *flags, *limit)]
    (whole, whole_peak), (saving, peak) = in_turns(runners, arguments.steps)
    ratio = statistics.mean(saving) / statistics.mean(whole)
    print(f"no budget  {statistics.mean(whole):.2f} s a step, peak {whole_peak / MIB:,.0f} MiB (measured)")
    print(f"{limit[1]:<10} {statistics.mean(saving):.2f} s a step, peak {peak / MIB:,.0f} MiB: {ratio:.2f}x the time")
    return ratio <= MOST_BUDGET_TIME and peak <= GPT2_BUDGET_MIB * MIB


def gemma(arguments: argparse.Namespace, scratch: Path) -> bool:
    """Random weights take the memory that the pretrained ones do."""
    rows = write_rows(arguments, scratch, 2)
    options = job(arguments, write_config(GEMMA_270M, scratch / "gemma"), rows)
    ours = run(
        [arguments.vernier, "train", *options, "--epochs", 1, *arguments.flags.split(), "--out", scratch / "run"]
    )[1]
    peer = [sys.executable, Path(__file__).with_name("versus_pytorch.py"), scratch / "run/model", "--peer", rows]
    theirs = run([*peer, "--batch", arguments.batch, "--threads", arguments.threads])[1]
    print(f"Vernier {ours / MIB:,.0f} MiB, PyTorch {theirs / MIB:,.0f} MiB: {ours / theirs:.2f}x (measured)")
    return ours <= MOST_GEMMA_MEMORY * theirs


def planning(arguments: argparse.Namespace, scratch: Path) -> bool:
    met = True
    for name, (config, most_seconds) in PLANNED.items():
        command = [arguments.vernier, "plan", write_config(config, scratch / name), "--device", "cpu", "--json"]
        seconds = []
        for _ in range(5):
            start = time.perf_counter()
            run([*command, *arguments.flags.split()])
            seconds.append(time.perf_counter() - start)
        print(f"{name:<4} {statistics.median(seconds):.3f} s (measured; goal: under {most_seconds} s)")
        met = met and statistics.median(seconds) < most_seconds
    return met


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, budget, gemma, planning)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--flags", default="", help="more flags for Vernier, in gemma and planning")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--seq", type=int, default=256)
    parser.add_argument("--steps", type=int, default=4, help="that are timed, in budget")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if parts[arguments.part](arguments, Path(scratch)) else 1)


if __name__ == "__main__":
    main()
