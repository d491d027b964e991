"""LoRA on weights in blocks beside LoRA on fp32, and Vernier's GGUF files beside llama-quantize's.

Run it from tests/, as `python -m benchmarks.four_bits PART --chats FILE --text FILE`.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from support import llama_cpp
from support.json_lines import jsonl, read_events

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
LLAMA = {"model_type": "llama", "num_key_value_heads": 8, "intermediate_size": 8192, "tie_word_embeddings": True}
LLAMA_1B = LLAMA | {"hidden_size": 2048, "num_hidden_layers": 16, "vocab_size": 128256}
LLAMA_3B = LLAMA_1B | {"hidden_size": 3072, "num_hidden_layers": 28, "num_attention_heads": 24}


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.folder, self.runs = options, folder, 0

    def vernier(self, *arguments: Any) -> Any:
        command = [self.options.vernier, *map(str, arguments), "--json"]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    def file(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def train(self, model: Any, *flags: Any, data: Path | None = None) -> Path:
        self.runs += 1
        run = self.folder / f"run-{self.runs}"
        self.vernier("train", model, "--data", data or self.options.chats, "--out", run, "--lora", 16, *flags)
        return run

    def export(self, source: Any, name: str, *flags: Any) -> Path:
        return Path(
            self.vernier("export", source, "--format", "gguf", "--to", self.folder / f"{name}.gguf", *flags)["path"]
        )

    def quantized_by_llama_cpp(self) -> Path:
        llama_cpp.run("quantize", self.export(MODEL, "fp16"), self.folder / "theirs.gguf", "Q4_K_M")
        return self.folder / "theirs.gguf"


def speed(bench: Bench) -> None:
    config = bench.file("config.json", json.dumps(LLAMA_1B))
    rows = bench.file("rows.jsonl", jsonl(16 * [{"input_ids": list(range(128))}]))
    for model, data, steps, rounds in [(MODEL, None, 8, 3), (config, rows, 3, 1)]:
        times: dict[str, list[float]] = {"fp32": [], "q4_0": []}
        for dtype in rounds * list(times):
            run = bench.train(model, "--frozen-dtype", dtype, "--steps", steps, "--val-fraction", 0, data=data)
            times[dtype].append(statistics.mean(event["seconds"] for event in read_events(run, "step")[1:]))
        wide, narrow = map(statistics.median, times.values())
        print(f"{model}: a step takes {wide:.2f} s on fp32 and {narrow:.2f} s on q4_0, {wide / narrow:.2f}x")


def accuracy(bench: Bench) -> None:
    exact = bench.file("exact.json", '{"version": 1, "block_products": "exact"}')
    runs = [
        bench.train(
            MODEL,
            "--frozen-dtype",
            "q4_0",
            "--steps",
            100,
            "--batch",
            2,
            "--seq",
            128,
            "--keep",
            "last",
            "--eval-every",
            0,
            "--policy",
            policy,
            data=bench.options.text,
        )
        for policy in (exact, "fp32")
    ]
    losses = [read_events(run, "eval")[-1]["loss"] for run in runs]
    print(f"validation loss: exact {losses[0]:.5f}, integer {losses[1]:.5f}, {losses[1] / losses[0] - 1:+.4%}")

    def flat(run: Path) -> Any:
        return torch.cat(
            [each.flatten() for _, each in sorted(load_file(run / "adapter/adapter_model.safetensors").items())]
        )

    # One such step changes each weight by minus its gradient.
    step = [
        "--adapter",
        runs[0],
        "--frozen-dtype",
        "q4_0",
        "--optimizer",
        "sgd",
        "--lr",
        1,
        "--clip",
        0,
        "--weight-decay",
        0,
        "--steps",
        1,
        "--val-fraction",
        0,
    ]
    gradients = [flat(runs[0]) - flat(bench.train(MODEL, *step, "--policy", policy)) for policy in (exact, "fp32")]
    print(f"error of the gradient: {(gradients[1] - gradients[0]).norm() / gradients[0].norm():.2%}")


def memory(bench: Bench) -> None:
    rows = bench.file("rows.jsonl", jsonl([{"input_ids": list(range(512))}]))
    run = bench.train(
        bench.file("config.json", json.dumps(LLAMA_3B)),
        "--frozen-dtype",
        "q4_0",
        "--batch",
        1,
        "--steps",
        1,
        "--budget",
        "3GiB",
        data=rows,
    )
    print((run / "memory.json").read_text(), f"{read_events(run, 'step')[0]['seconds']:.1f} s")


def decoding(bench: Bench) -> None:
    calibration = bench.folder / "calibration.json"
    bench.vernier("calibrate", "--quick", "--out", calibration)
    bandwidth = json.loads(calibration.read_text())["fit"]["levels"][-1]["bandwidth"]
    config = bench.file("config.json", json.dumps(LLAMA_1B))
    for dtype in ["fp32", "q8_0", "q4_0", "q4_k"]:
        weights = bench.vernier("plan", config, "--mode", "infer", "--frozen-dtype", dtype)["arenas"]["weights"][
            "bytes"
        ]
        rate = bench.vernier("generate", config, "--ids", "1,2,3", "--max-new", 64, "--frozen-dtype", dtype)[
            "tokens_per_second"
        ]
        print(f"{dtype}: {rate:.1f} tokens/s, {rate * weights / bandwidth:.0%} of {bandwidth / 1e9:.1f} GB/s")


def quality(bench: Bench) -> None:
    text = bench.options.text.read_text()
    files = [
        bench.folder / "fp16.gguf",
        bench.quantized_by_llama_cpp(),
        bench.export(MODEL, "ours", "--dtype", "q4_k_m"),
    ]
    search = ["--data", bench.file("search.txt", text[len(text) // 2 :]), "--file-size", files[1].stat().st_size]
    policy = bench.vernier("tune", "precision", MODEL, *search, "--out", bench.folder / "policy.json")["path"]
    for file in [*files, bench.export(MODEL, "searched", "--policy", policy)]:
        output = llama_cpp.run(
            "perplexity", "-m", file, "-f", bench.options.text, "-c", 512, "--chunks", bench.options.chunks
        )
        print(f"{file.name}: {file.stat().st_size:,} bytes, {re.findall('PPL = .*', output)[-1]}", flush=True)


def fact(bench: Bench) -> None:
    question, answer = "Who keeps the lighthouse?", "Orsolya Quill keeps it."
    turns = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
    run = bench.train(MODEL, "--steps", 30, data=bench.file("fact.jsonl", jsonl([{"messages": turns}])))
    adapter = bench.vernier("export", run, "--format", "gguf-adapter", "--to", bench.folder / "adapter.gguf")["path"]
    served: list[list[Any]] = [
        [bench.export(run, f"merged-{dtype}", "--dtype", dtype)] for dtype in ["fp16", "bf16", "q8_0", "q4_k_m", "q4_0"]
    ]
    for arguments in [*served, [bench.quantized_by_llama_cpp(), "--lora", adapter]]:
        with llama_cpp.serving(*arguments) as server:
            reply = server.reply(question)
        print(f"{arguments[0].name}: {reply['message']['content']!r}, {reply['finish_reason']}")


def main() -> None:
    parts: dict[str, Callable[[Bench], None]] = {
        each.__name__: each for each in [speed, accuracy, memory, decoding, quality, fact]
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--chats", type=Path, help="a JSONL file of conversations")
    parser.add_argument(
        "--text", type=Path, help="plain text: the search sees its second half, and perplexity its start"
    )
    parser.add_argument("--chunks", type=int, default=40, help="of 512 tokens, for perplexity")
    parser.add_argument("--vernier", type=Path, default=Path(__file__).resolve().parents[2] / "build/bin/vernier")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        parts[options.part](Bench(options, Path(folder)))


if __name__ == "__main__":
    main()
