"""Scoring in batches beside one prompt at a time and transformers, and `tune lr` beside a sweep.

Run it from tests/, as `python -m benchmarks.answers PART`. It exits with status 1 if it misses a goal.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import transformers
from benchmarks.defaults import ROOT, TASKS, VALIDATION, chat, vernier
from support.json_lines import jsonl, read_jsonl

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MOST_NEW = 48


def by_transformers(records: list[Any], batch: int) -> tuple[float, list[str]]:
    tokenizer: Any = transformers.PreTrainedTokenizerFast.from_pretrained(MODEL, padding_side="left")
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    answers: list[str] = []
    start = time.perf_counter()
    for first in range(0, len(records), batch):
        prompts = [record["messages"][:-1] for record in records[first : first + batch]]
        inputs = tokenizer.apply_chat_template(prompts, add_generation_prompt=True, padding=True, return_tensors="pt")
        ids = model.generate(**inputs, max_new_tokens=MOST_NEW, do_sample=False)[:, inputs["input_ids"].shape[1] :]
        answers += [text.strip() for text in tokenizer.batch_decode(ids, skip_special_tokens=True)]
    return time.perf_counter() - start, answers


def scoring(options: argparse.Namespace, folder: Path) -> bool:
    records = [chat(record["messages"][1]["content"], "?") for record in TASKS["tickets"](options.shared)[:100]]
    (folder / "prompts.jsonl").write_text(jsonl(records))

    def by_vernier(*flags: Any) -> tuple[float, list[str]]:
        to = folder / f"answers-{len(flags)}.jsonl"
        job = ["eval", MODEL, "--data", folder / "prompts.jsonl", "--generate", "--max-new", MOST_NEW, "--to", to]
        return vernier(options.vernier, *job, *flags)["seconds"], [row["answer"] for row in read_jsonl(to)]

    seconds, answers = by_vernier()
    print(f"batched: {seconds:.1f} s")
    peers = {"one at a time": by_vernier("--sequences", 1)}
    peers |= {f"transformers, {batch} at once": by_transformers(records, batch) for batch in (32, 100)}
    for name, (their_seconds, theirs) in peers.items():
        same = sum(a == b for a, b in zip(answers, theirs, strict=True))
        print(f"{name}: {their_seconds:.1f} s, {their_seconds / seconds:.2f}x as long, {same} answers the same")
    return peers["one at a time"][0] >= 4 * seconds and all(each > seconds for each, _ in peers.values())


def rates(options: argparse.Namespace, folder: Path) -> bool:
    has_met = True
    for task, make in TASKS.items():
        records = make(options.shared)
        (folder / "train.jsonl").write_text(jsonl(records[VALIDATION:]))
        (folder / "validate.jsonl").write_text(jsonl(records[:VALIDATION]))
        job = [options.model, "--data", folder / "train.jsonl", "--val-data", folder / "validate.jsonl", "--lora", 8]
        job += ["--steps", options.steps]
        start = time.perf_counter()
        search = vernier(options.vernier, "tune", "lr", *job)
        raced = time.perf_counter()
        sweep = {
            lr: vernier(options.vernier, "train", *job, "--lr", lr, "--out", folder / f"{task}-{lr}")["val_loss"]
            for lr in (trial["lr"] for trial in search["trials"] if trial["round"] == 1)
        }
        cost, excess = (raced - start) / (time.perf_counter() - raced), sweep[search["lr"]] / min(sweep.values()) - 1
        print(
            f"{task}: {search['lr']:g} is {excess:.1%} above the best of {sweep}, at {cost:.2f}x its time", flush=True
        )
        has_met = has_met and excess <= 0.02 and cost <= 1 / 3
    return has_met


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["scoring", "rates"])
    parser.add_argument("--model", default=MODEL, help="for rates")
    parser.add_argument("--steps", type=int, default=64, help="of each run of the sweep")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared/data")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if (scoring if options.part == "scoring" else rates)(options, Path(folder)) else 1)


if __name__ == "__main__":
    main()
