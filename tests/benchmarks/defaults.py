"""The experiment behind the default --lr and --epochs: trains on three small tasks, and prints each validation loss.

Each argument is one run, like "135M tickets --lora 8 --lr 1e-3 --epochs 1". A run with no --lr or --epochs shows what
Vernier chooses. The tasks `instructions` and `verse` are cut from files in --shared.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TRAINED, VALIDATION, ASKED = 160, 24, 20
Record = dict[str, Any]

FAULTS = {
    "billing": ["I was charged twice for", "The invoice is wrong for", "Please refund", "My card failed on"],
    "shipping": ["Nothing has arrived of", "The courier lost", "Tracking is stuck for", "A neighbour got"],
    "defect": ["The screen is cracked in", "A part is missing from", "It will not start:", "Smoke came out of"],
}
MOODS = {
    "high": ["Urgent!", "I need this today.", "Fix it now."],
    "low": ["No hurry.", "Next week is fine.", "Thanks."],
}


def chat(question: str, answer: str) -> Record:
    """The system message is short, to save the time that the template's own would take."""
    turns = [("system", "Help."), ("user", question), ("assistant", answer)]
    return {"messages": [{"role": role, "content": content} for role, content in turns]}


def tickets(_: Path) -> list[Record]:
    """A narrow task with one right answer."""
    draw = random.Random(1)
    records = []
    for order in draw.sample(range(100, 1000), TRAINED + VALIDATION):
        team, priority = draw.choice(list(FAULTS)), draw.choice(list(MOODS))
        ticket = f"{draw.choice(FAULTS[team])} order {order}. {draw.choice(MOODS[priority])}"
        records.append(chat(ticket, json.dumps({"team": team, "priority": priority, "order": order})))
    return records


def instructions(shared: Path) -> list[Record]:
    """Open questions, where there is little to gain, and a rate that is too high makes the model forget."""
    lines = (shared / "instruct/messages_seed_tasks.jsonl").read_text().splitlines()
    pairs = [[turn["content"] for turn in json.loads(line)["messages"][-2:]] for line in lines]
    pairs = sorted(pairs, key=lambda pair: len("".join(pair)))[:88]
    random.Random(1).shuffle(pairs)
    return [chat(*pair) for pair in pairs]


def verse(shared: Path) -> list[Record]:
    """A style, in which every token is a target."""
    text = (shared / "text/tinyshakespeare.txt").read_text()
    starts = random.Random(1).sample(range(0, len(text) - 150, 150), TRAINED + VALIDATION)
    return [{"text": text[start : start + 150]} for start in starts]


TASKS: dict[str, Callable[[Path], list[Record]]] = {task.__name__: task for task in (tickets, instructions, verse)}


def vernier(program: Path, *words: Any) -> Any:
    return json.loads(subprocess.run([program, *map(str, words), "--json"], capture_output=True, check=True).stdout)


def right_answers(program: Path, run: Path, records: list[Record]) -> int:
    def is_right(system: str, question: str, answer: str) -> bool:
        flags = ["--system", system, "--prompt", question, "--max-new", 40]
        return bool(vernier(program, "generate", run, *flags)["text"] == answer)

    return sum(is_right(*(turn["content"] for turn in record["messages"])) for record in records)


def try_out(case: str, arguments: argparse.Namespace, scratch: Path) -> str:
    size, task, *flags = case.split()
    records = TASKS[task](arguments.shared)
    for name, part in (("train", records[VALIDATION:]), ("validate", records[:VALIDATION])):
        (scratch / f"{name}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in part))
    model, run = f"HuggingFaceTB/SmolLM2-{size}-Instruct", scratch / "run"
    flags += ["--data", str(scratch / "train.jsonl"), "--val-data", str(scratch / "validate.jsonl")]
    result = vernier(arguments.vernier, "train", model, *flags, "--out", run)
    rate = json.loads((run / "run.json").read_text())["lr"]
    line = f"{result['steps']} steps at {rate:g}: {result['first_val_loss']:.4f} -> {result['val_loss']:.4f}"
    if result["kept_step"] < result["steps"]:
        line += f" at step {result['kept_step']}, {result['last_val_loss']:.4f} at the last"
    if arguments.ask and task == "tickets":
        line += f", {right_answers(arguments.vernier, run, records[:ASKED])} of {ASKED} right"
    return line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", metavar="'SIZE TASK FLAGS'", help=f"135M or 360M, one of {list(TASKS)}")
    parser.add_argument("--ask", action="store_true", help="also count the held-out tickets that it answers exactly")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared/data")
    arguments = parser.parse_args()
    for case in arguments.cases:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"{case:<60} {try_out(case, arguments, Path(scratch))}", flush=True)


if __name__ == "__main__":
    main()
