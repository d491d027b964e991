"""What exceeds a limit of engine/formats/limits.h is soon refused as bad input, with the file and the limit.

The limits of a running template are in parity/test_chat.py too, and those of the hub in test_hub.py.
"""

import gzip
import json
import shutil
import struct
import subprocess

import pytest

MIB = 2**20
PATIENCE = 60  # Seconds, for a busy machine. Without its limit, such a file takes many minutes or all memory.


@pytest.fixture
def model(copy_model, fixtures):
    folder = copy_model("gpt2", vocab_size=1000)
    shutil.copy(fixtures / "tokenizers/gpt2.json", folder / "tokenizer.json")
    (folder / "chat.jsonl").write_text('{"instruction": "a", "output": "b"}')
    return folder


@pytest.fixture
def refusal(vernier):
    """The message of a command that refuses this file."""

    def run(path, *command):
        result = subprocess.run(
            [vernier.program, *map(str, command)], capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        assert result.returncode == 2, result.stderr
        assert path.name in result.stderr
        return result.stderr

    return run


def pad(path, size):
    """The zeros take no room on the disk."""
    with path.open("ab") as file:
        file.truncate(size)


CHAT = "data {model} --data {model}/chat.jsonl"
JSON_READERS = [
    ("config.json", "inspect {model}", 512),
    ("model.safetensors.index.json", "eval {model} --data {model}/rows.jsonl", 512),
    ("adapter_config.json", "plan {model}", 512),
    ("tokenizer.json", "tokenize {model} --text a", 512),
    ("tokenizer.json", CHAT, 512),
    ("tokenizer_config.json", CHAT, 512),
    ("special_tokens_map.json", CHAT, 512),
    ("generation_config.json", CHAT, 512),
    ("template.json", CHAT + " --chat-template {path}", 512),
    ("options.json", "plan {model} --config {path}", 512),
    ("project.vernier", "plan --config {path}", 512),
    ("run.json", "report {model} --to {model}/report.json", 512),
    ("graph.json", "inspect {path}", 512),
    ("calibration.json", "report {path} --to {model}/report.json", 64),
    ("policy.json", "plan {model} --policy {path}", 16),
    ("tuning.json", "plan {model} --tuning {path}", 16),
    ("device.json", "plan {model} --target {path}", 1),
]


@pytest.mark.parametrize(("name", "command", "mebibytes"), JSON_READERS)
def test_the_depth_and_size_of_json(refusal, model, name, command, mebibytes):
    path = model / name
    words = [word.format(model=model, path=path) for word in command.split()]
    if name == "model.safetensors.index.json":
        (model / "model.safetensors").unlink()
    path.write_text('{"a":' * 101 + "0" + "}" * 101)
    assert "nests deeper than 100 levels" in refusal(path, *words)
    pad(path, mebibytes * MIB + 1)
    assert f"larger than the limit of {mebibytes}." in refusal(path, *words)


def test_json_at_the_deepest_is_copied_and_printed(vernier, copy_model):
    deep = json.loads("[" * 99 + "]" * 99)
    assert vernier.json("inspect", copy_model("gpt2", notes=deep, quoted='\\"' + "[" * 200))["family"] == "gpt2"


def test_the_values_of_json(refusal, tmp_path):
    path = tmp_path / "config.json"
    path.write_text("[" + "0," * 32_000_000 + "0]")
    assert "more than 32,000,000 values" in refusal(path, "inspect", path)
    path.unlink()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: {"rules": [{"activations": "fp32"}] * 4097}, "at most 4096 rules"),
        # Neither of these may take quadratic time or memory on its way to the refusal.
        (lambda: {"rules": [{}] * 2_000_000}, "the rule chooses no type"),
        (lambda: {"a" * 4 * MIB: [0] * MIB}, "there is no such key"),
    ],
)
def test_policies(refusal, model, content, cause):
    path = model / "policy.json"
    path.write_text(json.dumps({"version": 1} | content()))
    assert cause in refusal(path, "plan", model, "--policy", path)


def test_the_sizes_in_a_config(refusal, copy_model):
    config = copy_model("gpt2", n_layer=1025) / "config.json"
    assert "at most 1024" in refusal(config, "plan", config)


def test_the_steps_of_a_graph(refusal, tmp_path):
    path, steps = tmp_path / "graph.json", [{"name": f"c{i}", "op": "constant", "value": 0} for i in range(100_001)]
    path.write_text(json.dumps({"format": "vernier-graph", "version": 1, "steps": steps}))
    assert "at most 100000 steps" in refusal(path, "inspect", path)


def safetensors(header):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text


def npy(shape, padding=0):
    header = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}}}".encode() + b" " * padding
    return b"\x93NUMPY\2\0" + struct.pack("<I", len(header)) + header


def idx(*shape):
    return bytes([0, 0, 8, len(shape)]) + struct.pack(f">{len(shape)}I", *shape)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.safetensors", lambda: struct.pack("<Q", 100_000_001), "the limit is 100,000,000"),
        ("a.safetensors", lambda: safetensors(json.loads("[" * 101 + "]" * 101)), "deeper than 100 levels"),
        ("a.safetensors", lambda: safetensors({"a": {"dtype": "U8", "shape": [1] * 65}}), "more than 64 axes"),
        ("a.npy", lambda: npy((1,), padding=65536), "header is longer than 65536 bytes"),
        ("a.npy", lambda: npy((1,) * 65), "more than 64 axes"),
        ("a.npy", lambda: npy((2**40, 2**40)), "too large"),
        ("a.idx", lambda: idx(*[1] * 65), "more than 64 axes"),
        ("a.idx.gz", lambda: gzip.compress(idx(2**17, 2**16 + 1)), "unpacks to more than 8.00 GiB"),
        ("a.npy.gz", lambda: gzip.compress(npy((1,))) + gzip.compress(bytes(4 * MIB)) * 2100, "but more follow"),
    ],
)
def test_arrays(refusal, fixtures, tmp_path, name, content, cause):
    path = tmp_path / name
    path.write_bytes(content())
    data = path if path.suffix == ".safetensors" else f"image={path},label={path}"
    assert cause in refusal(path, "eval", fixtures / "graph-v1.json", "--data", data)


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl", '{"text": "'), ("a.json", '[{"text": "'), ("a.csv", 'text\n"')]
)
def test_the_length_of_a_record(refusal, model, name, start):
    path = model / name
    path.write_text(start + "a" * MIB)
    pad(path, 257 * MIB)
    assert "has not ended after 256.0 MiB" in refusal(path, "data", model, "--data", path)


WIDE = {f"c{i}": 0 for i in range(16_385)}
CALL = {"from": "function_call", "value": json.dumps({"name": "f", "arguments": WIDE})}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text," + ",".join(WIDE) + "\na\n", "the header has more than 16384 columns"),
        ("a.csv", "text,other\na" + "," * 16_384, "the row has more than 16384 cells"),
        ("a.csv", "messages,other\n" + "[" * 101 + ",a", "deeper than 100 levels"),
        ("a.jsonl", json.dumps({"text": "a"} | WIDE), "more than 16384 keys"),
        ("a.jsonl", json.dumps({"messages": [{"role": "user", "content": WIDE}]}), "more than 16384 keys"),
        ("a.jsonl", json.dumps({"conversations": [CALL]}), "more than 16384 keys"),
        ("a.json", '[{"text": ' + "[" * 100 + "]" * 100 + "}]", "deeper than 100 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_the_width_and_depth_of_a_record(refusal, model, name, content, cause):
    (model / name).write_text(content)
    template = model / "chat_template.jinja"
    template.write_text("{% for message in messages %}{{ message.content }}{% endfor %}")
    assert cause in refusal(model / name, "eval", model, "--data", model / name)


def test_the_widest_table_is_read(vernier, model):
    names = ["text", *list(WIDE)[:16_383]]
    (model / "a.csv").write_text(",".join(names) + "\nthe cat" + "," * 16_383)
    assert len(vernier.json("data", model, "--data", model / "a.csv")["rows"]) == 1


def sequence(key, steps):
    return {"type": "Sequence", key: steps}


def nested(key, step):
    """No one Sequence is long."""
    return sequence(key, [sequence(key, [step] * 11)] * 10)


def split(pattern):
    return {"pre_tokenizer": {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated"}}


def replace(content):
    return {"type": "Replace", "pattern": {"String": "a"}, "content": content}


def around(count):
    single = [{"SpecialToken": {"id": "s"}}, {"Sequence": {"id": "A"}}]
    return {"type": "TemplateProcessing", "single": single, "special_tokens": {"s": {"ids": [0] * count}}}


def change_tokenizer(model, change):
    path = model / "tokenizer.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"normalizer": nested("normalizers", {"type": "NFC"})}, "more than 100 steps"),
        ({"pre_tokenizer": nested("pretokenizers", {"type": "Digits"})}, "more than 100 steps"),
        ({"post_processor": nested("processors", {"type": "ByteLevel"})}, "more than 100 steps"),
        ({"pre_tokenizer": sequence("pretokenizers", [{"type": "ByteLevel"}] * 5)}, "more than 4 steps are"),
        ({"pre_tokenizer": {"type": "Metaspace", "replacement": "  "}}, "expected one character"),
        ({"post_processor": around(1025)}, "more than 1024 tokens around a text"),
        ({"normalizer": sequence("normalizers", [replace("aa")] * 60)}, "41 bytes longer than the limit of 5408"),
        ({"normalizer": replace("b" * 1000)}, "41 bytes longer than the limit of 5408"),
        (split("a" * 65_537), "longer than 65536 bytes"),
        (split("(" * 251 + ")" * 251), "deeper than 250 levels"),
        (split("(a|aa)+$"), "more than 10,000,000 steps"),
    ],
)
def test_tokenizers(refusal, model, change, cause):
    assert cause in refusal(change_tokenizer(model, change), "tokenize", model, "--text", "a" * 40 + "!")


def test_the_memory_of_a_match(refusal, model):
    (model / "a.txt").write_text("a" * 200_000)
    path = change_tokenizer(model, split("(?:(a)|b)*$" + "()" * 500))
    assert "more than 256.0 MiB" in refusal(path, "tokenize", model, "--file", model / "a.txt")


@pytest.mark.parametrize(
    ("decoder", "cause"),
    [
        (nested("decoders", {"type": "Fuse"}), "more than 100 steps"),
        (sequence("decoders", [replace("aa")] * 60), "longer than the limit of"),
    ],
)
def test_decoders(refusal, model, decoder, cause):
    path = change_tokenizer(model, {"decoder": decoder})
    assert cause in refusal(path, "generate", model / "config.json", "--prompt", "a", "--max-new", 1)


def test_stripping_nothing_takes_no_time(vernier, model):
    change_tokenizer(model, {"decoder": {"type": "Strip", "content": "", "start": 2**62, "stop": 2**62}})
    command = [vernier.program, "generate", model / "config.json", "--prompt", "a", "--max-new", "1"]
    subprocess.run(command, capture_output=True, timeout=PATIENCE, check=True)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("a" * (MIB // 4 + 1), "longer than 262144 bytes"),
        ("{% if 1 %}" * 65, "deeper than 64 levels"),
        ("{{ 1" + "+1" * 2001 + " }}", "more than 4000 tokens"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "deeper than 500 levels"),
        ("{% set n = namespace(a=0) %}{% for i in range(200) %}{% set n.a = [n.a] %}{% endfor %}", "128 levels"),
        ("{{ range(100001) }}", "more than 100000 numbers"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", "steps, or 128.0 MiB"),
        ("{{ 'a' * 2000000 }}", "prints more than 10"),
    ],
    ids=lambda text: text[:20],
)
def test_templates(refusal, model, source, cause):
    path = model / "tokenizer_config.json"
    path.write_text(json.dumps({"chat_template": source}))
    assert cause in refusal(path, "data", model, "--data", model / "chat.jsonl")


def test_the_size_of_a_templates_file(refusal, model):
    path = model / "chat_template.jinja"
    pad(path, MIB // 4 + 1)
    assert "larger than the limit of 256.0 KiB" in refusal(path, "data", model, "--data", model / "chat.jsonl")
