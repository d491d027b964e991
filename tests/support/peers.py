"""The Python libraries that Vernier is compared with, set up alike for every test."""

from pathlib import Path
from typing import Any

import torch
import transformers

MODELS = sorted((Path(__file__).parents[1] / "fixtures/models").iterdir())


def load_model(name: str | Path, dtype: Any = torch.float32) -> Any:
    """With no dropout, and with the attention that applies every family's soft cap."""
    return transformers.AutoModelForCausalLM.from_pretrained(name, dtype=dtype, attn_implementation="eager").eval()
