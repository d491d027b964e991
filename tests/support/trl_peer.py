"""A few steps of one of TRL's preference trainers, in file order and with plain SGD. As a script, it is one rank."""

import json
import sys
from pathlib import Path
from typing import Any
from unittest import mock

import datasets
import peft
import transformers
import trl
from safetensors.torch import save_file
from trl.experimental import orpo

TRAINERS: dict[str, tuple[Any, Any]] = {
    "dpo": (trl.DPOConfig, trl.DPOTrainer),
    "kto": (trl.KTOConfig, trl.KTOTrainer),
    "orpo": (orpo.ORPOConfig, orpo.ORPOTrainer),
}


def train(folder: Path) -> None:
    """Does what job.json in the folder says, and leaves log.json and the trained weights beside it."""
    job = json.loads((folder / "job.json").read_text())
    make_config, make_trainer = TRAINERS[job["objective"]]
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(job["model"], attn_implementation="eager")
    if job["adapter"]:
        model = peft.PeftModel.from_pretrained(model, job["adapter"], is_trainable=True)
    config = make_config(
        output_dir=str(folder),
        optim="sgd",
        lr_scheduler_type="constant",
        max_grad_norm=1e9,
        train_sampling_strategy="sequential",
        logging_steps=1,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to="none",
        disable_tqdm=True,
        **job["config"],
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(job["model"], pad_token="<unk>")
    records = datasets.Dataset.from_list(job["records"])
    with mock.patch.object(datasets.Dataset, "shuffle", lambda rows, **_: rows):  # KTO would shuffle them once.
        trainer = make_trainer(model, args=config, train_dataset=records, processing_class=tokenizer)
    trainer.train()
    if trainer.is_world_process_zero():
        (folder / "log.json").write_text(json.dumps(trainer.state.log_history[:-1]))
        trained = {name.replace(".default", ""): each for name, each in model.named_parameters() if each.requires_grad}
        save_file(trained, folder / "weights.safetensors")


if __name__ == "__main__":
    train(Path(sys.argv[1]))
