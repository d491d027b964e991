"""Times the preparation of data, and measures its memory. Each side runs in a process of its own, in turns.

speed    tokenizing records, and one plain text, beside the tokenizers library on as many threads
scaling  the time and the peak memory of preparing ten times the data, and of reading it from the cache
running  the peak memory of training on ten times the data, beside what `vernier plan` predicts
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from versus_pytorch import GPT2, MIB, ROOT, run

MOST_TIME, MOST_TIME_FOR_TEN = 1.0, 11.0
NOISE_BYTES = 2 * MIB  # The peak of one and the same command varies by about this, with how its threads interleave.

# Neither Python's start nor the reading of the file is counted against it, and it keeps no offsets and no results.
PEER = """
import json, sys, time
from tokenizers import Tokenizer
texts = [json.loads(line)["text"] for line in open(sys.argv[2])]
start = time.perf_counter()
tokenizer = Tokenizer.from_file(sys.argv[1])
batches = (tokenizer.encode_batch_fast(texts[i : i + 1000]) for i in range(0, len(texts), 1000))
print(sum(len(encoding) for batch in batches for encoding in batch), time.perf_counter() - start)
"""


def write_data(arguments: argparse.Namespace, scratch: Path, mebibytes: int) -> dict[str, Path]:
    """Records of 5 to 40 lines that are drawn from the text, and the same as one text."""
    draw, lines = random.Random(0), arguments.text.read_text().splitlines(keepends=True)
    paths = {"records": scratch / f"{mebibytes}.jsonl", "text": scratch / f"{mebibytes}.txt"}
    with paths["records"].open("w") as records, paths["text"].open("w") as text:
        written = 0
        while written < mebibytes * MIB:
            passage = "".join(draw.choices(lines, k=draw.randint(5, 40)))
            records.write(json.dumps({"text": passage}) + "\n")
            written += text.write(passage)
    return paths


def prepare(arguments: argparse.Namespace, data: Path, cached: bool = False) -> tuple[float, int, int]:
    """The seconds, the peak memory and the tokens of the whole command."""
    if not cached:
        shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"]) / "vernier", ignore_errors=True)
    flags = ["--data", data, "--threads", arguments.threads, "--rows", 0, "--json"]
    start = time.perf_counter()
    output, peak = run([arguments.vernier, "data", arguments.model, *flags])
    seconds, report = time.perf_counter() - start, json.loads(output)
    return seconds, peak, report["tokens"] + report["truncated"]["tokens"]


def medians(samples: list[Any]) -> list[float]:
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def speed(arguments: argparse.Namespace, scratch: Path) -> bool:
    paths = write_data(arguments, scratch, arguments.mebibytes)
    os.environ["RAYON_NUM_THREADS"] = str(arguments.threads)
    peer = [sys.executable, "-c", PEER, arguments.model / "tokenizer.json", paths["records"]]
    theirs: list[Any] = []
    ours: dict[str, list[Any]] = {kind: [] for kind in paths}
    for _ in range(arguments.repeats):
        theirs.append([float(figure) for figure in run(peer)[0].split()])
        for kind, path in paths.items():
            ours[kind].append(prepare(arguments, path))
    peer_tokens, peer_seconds = medians(theirs)
    print(f"tokenizers        {peer_seconds:6.2f} s for {peer_tokens:,.0f} tokens (measured)")
    met = True
    for kind, samples in ours.items():
        seconds, _, tokens = medians(samples)
        print(f"Vernier, {kind:<8} {seconds:6.2f} s for {tokens:,.0f}: {peer_seconds / seconds:.2f}x the speed")
        met = met and seconds <= MOST_TIME * peer_seconds
    return met


def scaling(arguments: argparse.Namespace, scratch: Path) -> bool:
    small, large = (write_data(arguments, scratch, factor * arguments.mebibytes) for factor in (1, 10))
    met = True
    for kind in small:
        turns = [[prepare(arguments, paths[kind]) for paths in (small, large)] for _ in range(arguments.repeats)]
        (seconds, peak, _), (more_seconds, more_peak, _) = (medians(list(side)) for side in zip(*turns, strict=True))
        print(
            f"{kind:<8} {seconds:.2f} s in {peak / MIB:.1f} MiB; ten times the data {more_seconds:.2f} s "
            f"({more_seconds / seconds:.1f}x) in {more_peak / MIB:.1f} MiB, "
            f"and again from the cache {prepare(arguments, large[kind], cached=True)[0]:.2f} s (measured)"
        )
        met = met and more_seconds <= MOST_TIME_FOR_TEN * seconds and more_peak <= peak + NOISE_BYTES
    return met


def running(arguments: argparse.Namespace, scratch: Path) -> bool:
    """The model is so small that the run takes many rows, and that any growth would show."""
    config = {"model_type": "gpt2", "n_embd": 16, "n_head": 1, "n_layer": 1}
    config["vocab_size"] = json.loads((arguments.model / "config.json").read_text())["vocab_size"]
    (scratch / "config.json").write_text(json.dumps(config))
    shutil.copy(arguments.model / "tokenizer.json", scratch)
    peaks = []
    for factor in (1, 10):
        data = write_data(arguments, scratch, factor * arguments.mebibytes)["records"]
        job = [scratch / "config.json", "--data", data, "--threads", arguments.threads, "--device", "cpu", "--json"]
        job += ["--seq", 8, "--batch", 128, "--steps", 30, "--val-fraction", 0.005]
        peaks.append(run([arguments.vernier, "train", *job, "--out", scratch / f"run-{factor}"])[1])
        predicted = json.loads(run([arguments.vernier, "plan", *job])[0])["process_bytes"]
        print(f"{data.stat().st_size / MIB:5.0f} MiB: peak {peaks[-1] / MIB:.1f} MiB, predicted {predicted / MIB:.1f}")
    return peaks[1] <= peaks[0] + NOISE_BYTES


def main() -> None:
    parts = {part.__name__: part for part in (speed, scaling, running)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("model", type=Path, help=f"a folder with config.json and tokenizer.json, like {GPT2}'s")
    parser.add_argument("text", type=Path, help="a plain text, whose lines the data is made of")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--mebibytes", type=int, default=10, help="of text in the smaller file")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        sys.exit(0 if parts[arguments.part](arguments, Path(scratch)) else 1)


if __name__ == "__main__":
    main()
