"""Whether the objectives do their jobs on a real model, with default options but for --lora 8.

style: the chosen answer is a conversation's own in lower case, and the rejected one is as it was. The score is the
share of greedy answers to unseen prompts that have no capital letter.
distill: the loss on unseen conversations, after plain tuning and after distilling a teacher.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from versus_pytorch import ROOT

UNSEEN = 24
LONGEST = 400  # Characters of a conversation.


class Lab:
    def __init__(self, arguments: argparse.Namespace, scratch: Path) -> None:
        self.arguments, self.scratch, self.files = arguments, scratch, 0
        chats = [json.loads(line)["messages"] for line in arguments.data.read_text().splitlines()]
        chats = [chat for chat in chats if sum(len(turn["content"]) for turn in chat) <= LONGEST]
        self.seen, self.unseen = chats[UNSEEN:], self.data([{"messages": chat} for chat in chats[:UNSEEN]])

    def path(self, suffix: str = "") -> Path:
        self.files += 1
        return self.scratch / f"{self.files}{suffix}"

    def data(self, records: list[Any]) -> list[Any]:
        path = self.path(".jsonl")
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return ["--data", path]

    def vernier(self, *words: Any) -> Any:
        command = [self.arguments.vernier, *map(str, words), "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    def train(self, *flags: Any) -> Any:
        policy = ["--policy", self.arguments.policy]
        return self.vernier("train", self.arguments.model, "--lora", 8, *policy, "--out", self.path(), *flags)

    def share_in_lower_case(self, model: Any) -> float:
        to = self.path(".jsonl")
        self.vernier("eval", model, *self.unseen, "--generate", "--max-new", 32, "--to", to)
        answers = [json.loads(line)["answer"] for line in to.read_text().splitlines()]
        return sum(answer.islower() for answer in answers) / len(answers)

    def style(self) -> None:
        pairs = [
            {"prompt": chat[:-1], "chosen": chat[-1]["content"].lower(), "rejected": chat[-1]["content"]}
            for chat in self.seen
        ]
        print(f"the base: {self.share_in_lower_case(self.arguments.model):.0%} in lower case", flush=True)
        for flags in self.arguments.variants or ["dpo", "orpo", "kto"]:
            result = self.train(*self.data(pairs), "--objective", *flags.split())
            print(
                f"{flags}: {self.share_in_lower_case(result['model']):.0%} in lower case, "
                f"validation loss {result['val_loss']:.3f} at step {result['kept_step']} of {result['steps']}, "
                f"loss on the unseen answers {self.vernier('eval', result['model'], *self.unseen)['loss']:.3f}, "
                f"{ {name: round(value, 2) for name, value in result['metrics'].items() if 'rewards' in name} }",
                flush=True,
            )

    def distill(self) -> None:
        data, teacher = self.data([{"messages": chat} for chat in self.seen]), self.arguments.teacher
        models = {"the base": self.arguments.model, "the teacher": teacher, "tuned": self.train(*data)["model"]}
        for weight in (0, 0.5):
            models[f"label weight {weight}"] = self.train(*data, "--teacher", teacher, "--label-weight", weight)[
                "model"
            ]
        for name, model in models.items():
            print(f"{name}: {self.vernier('eval', model, *self.unseen)['loss']:.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["style", "distill"])
    parser.add_argument("variants", nargs="*", help='for style: an objective and its flags, like "dpo --lr 1e-3"')
    parser.add_argument("--data", type=Path, required=True, help="JSONL, with `messages` in each line")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--teacher", default="HuggingFaceTB/SmolLM2-360M-Instruct")
    parser.add_argument("--policy", default="fp32")
    parser.add_argument("--vernier", type=Path, default=ROOT / "build/bin/vernier")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Lab(arguments, Path(scratch)), arguments.job)()


if __name__ == "__main__":
    main()
