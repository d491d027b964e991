"""A small model of each family whose rows are whole blocks, with the family's kind of tokenizer."""

import copy
import json
from pathlib import Path
from typing import Any

import gguf
import torch
import transformers
from fixtures import generate_tokenizers as styles
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, processors, trainers
from transformers.models.qwen3_5 import tokenization_qwen3_5

SPECIALS = ["<unk>", "<s>", "</s>", "<|user|>", "<|bot|>", "<|stop|>"]
TEMPLATE = (
    "{{ bos_token }}{% for m in messages %}{{ '<|bot|>' if m.role == 'assistant' else '<|user|>' }}{{ m.content }}"
    "<|stop|>{% endfor %}{% if add_generation_prompt %}<|bot|>{% endif %}"
)
SIZES = {
    "vocab_size": 416,
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "max_position_embeddings": 256,
}
LLAMA3_ROPE = {"rope_type": "llama3", "factor": 8.0, "low_freq_factor": 1.0, "high_freq_factor": 4.0}
SHORT = {"rope_theta": 500.0, "original_max_position_embeddings": 32}
GEMMA = SIZES | {"sliding_window": 5}
GEMMA4 = GEMMA | {"global_head_dim": 64, "vocab_size_per_layer_input": 416, "final_logit_softcapping": 8.0}
TYPES = ["sliding_attention", "full_attention"]
# The model's type, its tokenizer's style, and its config.
FAMILIES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "gpt2": ("gpt2", "gpt2", {"vocab_size": 416, "n_embd": 64, "n_layer": 2, "n_head": 4, "n_positions": 256}),
    "llama2": ("llama", "llama2", SIZES | {"attention_bias": True, "mlp_bias": True}),
    "llama3": ("llama", "llama3", SIZES | {"rope_parameters": LLAMA3_ROPE | SHORT}),
    "wide": ("llama", "smollm2", SIZES | {"hidden_size": 256, "intermediate_size": 256, "tie_word_embeddings": True}),
    "qwen2": ("qwen2", "qwen", SIZES | {"head_dim": 16, "rope_parameters": {"rope_type": "linear", "factor": 2.0}}),
    "qwen3": ("qwen3", "qwen", SIZES | {"rope_parameters": {"rope_type": "yarn", "factor": 8.0} | SHORT}),
    "gemma2": ("gemma2", "gemma", GEMMA | {"query_pre_attn_scalar": 32, "attn_logit_softcapping": 3.0}),
    "gemma3": ("gemma3_text", "gemma", GEMMA | {"query_pre_attn_scalar": 32, "num_hidden_layers": 6}),
    "gemma4": (
        "gemma4_text",
        "gemma",
        GEMMA4
        | {"num_hidden_layers": 4, "layer_types": 2 * TYPES, "num_kv_shared_layers": 2, "use_double_wide_mlp": True}
        | {"hidden_size_per_layer_input": 32},
    ),
    "gemma4-k-eq-v": (
        "gemma4_text",
        "gemma",
        GEMMA4
        | {"layer_types": TYPES, "attention_k_eq_v": True, "num_global_key_value_heads": 1}
        | {"hidden_size_per_layer_input": 0},
    ),
}

HEADS = SIZES | {"head_dim": 16, "pad_token_id": 0}
EXPERTS = {"num_experts": 6, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
YARN = {"rope_type": "yarn", "factor": 8.0} | SHORT
LONG_ROPE = {
    "rope_type": "longrope",
    "short_factor": [1.0, 1.1, 1.3, 1.5, 2.0, 2.5],
    "long_factor": [1.0, 2, 4, 6, 8, 9],
}
LFM = HEADS | {"num_hidden_layers": 3, "layer_types": ["conv", "full_attention", "conv"]}
# With the usual epsilon, the norm after the delta rule would magnify the rounding of results that are nearly zero.
DELTA = SIZES | {
    "rms_norm_eps": 1e-3,
    "linear_num_key_heads": 2,
    "linear_key_head_dim": 16,
    "linear_value_head_dim": 16,
}
# These have a test of their own against transformers, where the others have fixtures.
MORE_FAMILIES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "mistral": ("mistral", "llama2", SIZES | {"sliding_window": 200}),
    "ministral3": (
        "ministral3",
        "tekken",
        SIZES | {"rope_parameters": YARN | {"mscale": 1.0, "mscale_all_dim": 1.0, "llama_4_scaling_beta": 0.4}},
    ),
    "phi3": (
        "phi3",
        "o200k",
        HEADS
        | {"rope_parameters": LONG_ROPE | {"partial_rotary_factor": 0.75}}
        | {"original_max_position_embeddings": 512, "max_position_embeddings": 2048},
    ),
    "smollm3": ("smollm3", "llama3", HEADS | {"num_hidden_layers": 4}),
    "granite": (
        "granite",
        "smollm2",
        HEADS
        | {"embedding_multiplier": 6.0, "residual_multiplier": 0.4, "attention_multiplier": 0.1, "logits_scaling": 0.5},
    ),
    "olmo2": ("olmo2", "qwen", HEADS),
    "olmo3": (
        "olmo3",
        "qwen",
        HEADS
        | {"num_hidden_layers": 4, "sliding_window": 5}
        | {
            "rope_parameters": {
                "full_attention": YARN,
                "sliding_attention": {"rope_type": "default", "rope_theta": 500.0},
            }
        },
    ),
    "gemma4-unified": ("gemma4_unified_text", "gemma", GEMMA | {"global_head_dim": 64, "layer_types": TYPES}),
    "lfm2": ("lfm2", "llama3", LFM | {"block_multiple_of": 32}),
    "lfm2-moe": ("lfm2_moe", "llama3", LFM | EXPERTS | {"num_dense_layers": 1}),
    "lfm3": ("lfm3", "llama3", HEADS | {"num_hidden_layers": 5, "sliding_window": 5}),
    "qwen3-moe": ("qwen3_moe", "qwen", SIZES | EXPERTS | {"norm_topk_prob": True}),
    "qwen3.5": ("qwen3_5_text", "qwen3.5", DELTA | {"linear_num_value_heads": 6, "full_attention_interval": 2}),
    "qwen3.5-moe": (
        "qwen3_5_moe_text",
        "qwen3.5",
        DELTA
        | EXPERTS
        | {"linear_num_value_heads": 2, "full_attention_interval": 2, "shared_expert_intermediate_size": 32},
    ),
}


def more_styles() -> dict[str, dict[str, Any]]:
    def cutting(pattern: str, *how: Any) -> Any:
        to_bytes = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
        return pre_tokenizers.Sequence([pre_tokenizers.Split(Regex(pattern), *how), to_bytes])

    start, upper, lower = r"[^\r\n\p{L}\p{N}]?", r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
    ending, rest = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?", r" ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    words = [f"{start}{upper}*{lower}+", f"{start}{upper}+{lower}*"]
    return {
        "qwen3.5": {"pre": cutting(tokenization_qwen3_5.PRETOKENIZE_REGEX, "isolated")},
        "tekken": {"pre": cutting("|".join([*words, r"\p{N}", rest]), "isolated"), "model": {"ignore_merges": True}},
        "o200k": {"pre": cutting("|".join([*(word + ending for word in words), r"\p{N}{1,3}", rest]), "removed", True)},
    }


def save_tokenizer(name: str, folder: Path) -> None:
    style = (styles.styles() | more_styles())[name]
    by_bytes = "byte_fallback" in style.get("model", {})
    tokenizer: Any = Tokenizer(models.BPE(**style.get("model", {})))
    tokenizer.normalizer = style.get("normalizer")
    # As SentencePiece has them: no merge reaches across words.
    tokenizer.pre_tokenizer = pre_tokenizers.Split("▁", "merged_with_next") if by_bytes else style["pre"]
    extra = [f"<0x{byte:02X}>" for byte in range(256)] if by_bytes else []
    alphabet = [] if by_bytes else pre_tokenizers.ByteLevel.alphabet()
    trainer: Any = trainers.BpeTrainer
    tokenizer.train_from_iterator(
        [text.replace("\n", " ") for text in styles.CORPUS],
        trainer(vocab_size=400, special_tokens=SPECIALS + extra, initial_alphabet=alphabet, show_progress=False),
    )
    tokenizer.pre_tokenizer = style.get("pre")
    spaces = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence(spaces) if by_bytes else decoders.ByteLevel()
    if by_bytes or "template" in style:
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    spec = json.loads(tokenizer.to_str())
    spec["added_tokens"] = spec["added_tokens"][: len(SPECIALS)]
    (folder / "tokenizer.json").write_text(json.dumps(spec))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "bos_token": "<s>", "eos_token": "</s>"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"chat_template": TEMPLATE}))


def save_model(family: str, folder: Path, **changes: Any) -> Path:
    """No weight is left at a value that would hide a mistake in its place or its order."""
    kind, style, settings = (FAMILIES | MORE_FAMILIES)[family]
    config = transformers.AutoConfig.for_model(
        kind, **copy.deepcopy(settings | changes), bos_token_id=1, eos_token_id=2
    )
    folder.mkdir(exist_ok=True)
    save_tokenizer(style, folder)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    # llama.cpp's server refuses to answer with a part of a character.
    unprintable = [
        i for i in range(config.vocab_size) if tokenizer.decode([i]) == "" or "\ufffd" in tokenizer.decode([i])
    ]
    torch.manual_seed(0)
    automatic: Any = transformers.AutoModelForCausalLM
    model = automatic.from_config(config)
    with torch.no_grad():
        for weight in model.state_dict().values():
            # Small embeddings keep a tied head from repeating its input.
            if len(weight) != config.vocab_size:
                weight.add_((0.3 if weight.dim() == 1 else 1.5 * weight.shape[-1] ** -0.5) * torch.randn_like(weight))
        for name, weight in model.named_parameters():
            # Gemma 4 does not scale its scores, and rounding would decide so sharp a softmax.
            weight.mul_(0.1 if kind.startswith("gemma4") and "k_norm" in name else 1)
        model.lm_head.weight[unprintable] *= 0.1
    model.save_pretrained(folder)
    return folder


def read_tensors(path: Path) -> dict[str, tuple[str, Any]]:
    """The type and the values of each tensor, as the gguf package has them."""
    return {
        tensor.name: (tensor.tensor_type.name, torch.tensor(gguf.dequantize(tensor.data, tensor.tensor_type)))
        for tensor in gguf.GGUFReader(path).tensors
    }
