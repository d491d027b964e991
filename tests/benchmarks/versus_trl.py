"""One epoch of LoRA on real conversations: `vernier train` with default options, beside TRL's trainer.

That is SFTTrainer, or for records with `chosen` and `rejected` DPOTrainer.

Each figure is of the whole command, from loading to saving. In SFT, TRL groups its batches by length, which is its
way to pad less. It runs with and without gradient checkpointing. It cuts records at 1,024 tokens, its default.
Under --policy bf16-mixed it runs in fp32 and with autocast, both without checkpointing.
"""

import argparse
import itertools
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from versus_pytorch import MIB, ROOT, run

RANK, BATCH = 8, 4
LEAST_SPEEDS, MOST_MEMORY = {"SFT": 2.0, "DPO": 2.5}, 0.3


def read_records(path: Path) -> tuple[str, list[dict[str, Any]]]:
    """With the objective that they are for."""
    records = [json.loads(line) for line in path.read_text().splitlines()]
    return ("DPO", records) if "chosen" in records[0] else ("SFT", [{"messages": each["messages"]} for each in records])


def train_with_trl(arguments: argparse.Namespace) -> None:
    import datasets
    import peft
    import trl

    objective, records = read_records(arguments.data)
    config = getattr(trl, f"{objective}Config")(
        output_dir=str(arguments.peer),
        num_train_epochs=1,
        per_device_train_batch_size=BATCH,
        train_sampling_strategy="group_by_length" if objective == "SFT" else "random",
        gradient_checkpointing=arguments.checkpointing,
        use_cpu=True,
        bf16=arguments.policy == "bf16-mixed",
        model_init_kwargs={"dtype": "float32"},
        save_strategy="no",
        report_to="none",
    )
    adapter = peft.LoraConfig(task_type="CAUSAL_LM", r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
    trainer = getattr(trl, f"{objective}Trainer")(
        arguments.model, args=config, train_dataset=datasets.Dataset.from_list(records), peft_config=adapter
    )
    trainer.train()
    trainer.save_model()


def compare(arguments: argparse.Namespace, scratch: Path) -> bool:
    data = scratch / "chat.jsonl"
    with arguments.data.open() as lines:
        data.write_text("".join(itertools.islice(lines, arguments.records)))
    ours = [arguments.vernier, "train", arguments.model, "--data", data, "--lora", RANK, "--epochs", 1]
    theirs = [sys.executable, __file__, arguments.model, "--data", data]
    commands: dict[str, list[Any]] = {
        "Vernier": [*ours, "--policy", arguments.policy, "--out"],
        "TRL": [*theirs, "--peer"],
    }
    if arguments.policy == "fp32":
        commands["TRL, checkpointing"] = [*theirs, "--checkpointing", "--peer"]
    else:
        commands["TRL, autocast"] = [*theirs, "--policy", arguments.policy, "--peer"]
    times: dict[str, list[float]] = {name: [] for name in commands}
    peaks = dict.fromkeys(commands, 0)
    for turn, (name, command) in enumerate(list(commands.items()) * arguments.rounds):
        start = time.perf_counter()
        peaks[name] = max(peaks[name], run([*command, scratch / f"run-{turn}"])[1])
        times[name].append(time.perf_counter() - start)

    seconds = {name: statistics.median(each) for name, each in times.items()}
    objective, records = read_records(data)
    print(f"{arguments.model}, {len(records)} records, {objective} with LoRA of rank {RANK}")
    for name in commands:
        speed, memory = seconds[name] / seconds["Vernier"], peaks["Vernier"] / peaks[name]
        ratios = "" if name == "Vernier" else f": Vernier has {speed:.2f}x its speed, in {memory:.2f}x its memory"
        print(f"  {name:<18}  {seconds[name]:5.1f} s, peak {peaks[name] / MIB:,.0f} MiB{ratios}")
    fastest = min(list(commands)[1:], key=seconds.__getitem__)
    print(f"  goals, against the faster: at least {LEAST_SPEEDS[objective]}x, in at most {MOST_MEMORY}x")
    return (
        seconds[fastest] >= LEAST_SPEEDS[objective] * seconds["Vernier"]
        and peaks["Vernier"] <= MOST_MEMORY * peaks[fastest]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--data", type=Path, required=True, help="JSONL, with `messages` or a pair in each line")
    parser.add_argument("--records", type=int, default=64, help="the first so many are used")
    parser.add_argument("--policy", choices=["fp32", "bf16-mixed"], default="fp32")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--peer", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--checkpointing", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.peer:
        train_with_trl(arguments)
        return
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if compare(arguments, Path(scratch)) else 1)


if __name__ == "__main__":
    main()
