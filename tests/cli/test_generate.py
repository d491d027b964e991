"""`generate`, and the plan that it runs."""

import json
import shutil
import signal
import subprocess

import pytest

MIB = 2**20
LLAMA = {"vocab_size": 4096, "hidden_size": 576, "intermediate_size": 1536, "num_attention_heads": 9}
LLAMA |= {"num_key_value_heads": 3, "head_dim": 64, "num_hidden_layers": 4}


@pytest.fixture
def config(tmp_path):
    def write(model_type, **changes):
        sizes = {} if model_type == "gpt2" else LLAMA
        (tmp_path / "config.json").write_text(json.dumps({"model_type": model_type} | sizes | changes))
        return tmp_path / "config.json"

    return write


@pytest.fixture
def job(fixtures):
    return ["generate", fixtures / "models/qwen2-window", "--ids", "5,17,3", "--max-new", 12]


def plan(vernier, model, *flags):
    return vernier.json("plan", model, "--mode", "infer", *flags)


@pytest.mark.parametrize(("policy", "size"), [("fp32", 4), ("bf16-lean", 2)])
def test_the_cache_is_a_ring_where_there_is_a_window(vernier, config, policy, size):
    model = config("qwen2", use_sliding_window=True, sliding_window=128, max_window_layers=1)
    for batch, seq in [(1, 100), (3, 1000)]:
        arenas = plan(vernier, model, "--batch", batch, "--seq", seq, "--policy", policy)["arenas"]
        assert arenas["kv_cache"]["bytes"] == 2 * batch * (seq + 3 * min(seq, 128)) * 3 * 64 * size
    assert vernier.json("plan", model, "--mode", "eval")["arenas"]["kv_cache"]["bytes"] == 0


@pytest.mark.parametrize("family", ["gpt2", "llama", "qwen2", "qwen3", "gemma2", "gemma3_text"])
@pytest.mark.parametrize("chunk", [1, 64, 512])
def test_one_tight_workspace_serves_any_depth(vernier, config, family, chunk):
    depth = "n_layer" if family == "gpt2" else "num_hidden_layers"
    shallow, deep = (
        plan(vernier, config(family, **{depth: layers}), "--batch", 1, "--seq", 512, "--chunk", chunk)["arenas"]
        for layers in (12, 24)
    )
    assert deep["activations"]["bytes"] == shallow["activations"]["bytes"]
    assert deep["activations"]["bytes"] <= 1.03 * deep["activations"]["live_peak_bytes"]


def test_the_chunk_is_the_largest_that_fits(vernier, config):
    shape = [config("llama"), "--batch", 1, "--seq", 2000]
    whole = plan(vernier, *shape)
    budget = whole["process_bytes"] - 9 * MIB
    chunk = plan(vernier, *shape, "--budget", budget)["chunk"]
    assert 1 < chunk < whole["chunk"] == 2000
    needs = [plan(vernier, *shape, "--chunk", tokens)["process_bytes"] for tokens in (chunk, chunk + 1)]
    assert needs[0] <= budget < needs[1]
    assert "with a chunk of 1 it needs" in vernier.error(3, "plan", *shape, "--mode", "infer", "--budget", "30MiB")


def test_generate_runs_that_plan_within_its_budget(vernier, config):
    model = config("llama")
    budget = plan(vernier, model, "--batch", 1, "--seq", 604, "--chunk", 250)["process_bytes"]
    ids = ",".join(map(str, range(600)))
    result = vernier.json("generate", model, "--ids", ids, "--max-new", 4, "--budget", budget)
    planned = plan(vernier, model, "--batch", 1, "--seq", 604, "--chunk", 200, "--budget", budget)
    assert planned.pop("auto_policy") is None
    assert result["plan"] == {key: value for key, value in planned.items() if not key.startswith("predicted_")}
    assert result["peak_resident_bytes"] <= budget
    assert result["ids"] == vernier.json("generate", model, "--ids", ids, "--max-new", 4)["ids"]
    assert "does not fit" in vernier.error(3, "generate", model, "--ids", ids, "--budget", "30MiB")


def test_sampling_follows_the_seed(vernier, job):
    def sample(*flags):
        return vernier.json(*job, "--ignore-eos", *flags)["ids"]

    warm = ["--temperature", 2]
    assert sample(*warm, "--seed", 1) == sample(*warm, "--seed", 1) != sample(*warm, "--seed", 2)
    assert sample(*warm, "--top-k", 1) == sample(*warm, "--top-p", 0) == sample() != sample("--top-k", 40)
    assert "--min-p are not applied" in vernier.error(0, *job, "--temperature", 0, "--top-k", 40)


def test_stop_ids_come_from_the_flag_and_both_files(vernier, job, copy_model):
    free = vernier.json(*job, "--ignore-eos")
    assert (len(free["ids"]), free["end"], free["text"]) == (12, "length", None)
    stop = free["ids"][2]
    expected = free["ids"][: free["ids"].index(stop) + 1]
    assert vernier.json(*job, "--ignore-eos", "--stop-ids", stop)["ids"] == expected

    job[1] = folder = copy_model("qwen2-window", eos_token_id=stop)
    assert vernier.json(*job)["ids"] == expected
    assert vernier.run(*job, "--ignore-eos").stdout == ",".join(map(str, free["ids"])) + "\n"

    settings = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(settings | {"eos_token_id": None}))
    (folder / "generation_config.json").write_text(json.dumps({"eos_token_id": [stop], "num_beams": 2}))
    result = vernier.run(*job, "--json")
    assert (json.loads(result.stdout)["ids"], json.loads(result.stdout)["end"]) == (expected, "stop_id")
    assert "num_beams: not applied" in result.stderr


@pytest.mark.parametrize("policy", ["tf32", "bf16-mixed", "fp16-mixed", "fp8-mixed", "bf16-lean"])
def test_every_preset_generates(vernier, job, policy):
    result = vernier.run(*job, "--ignore-eos", "--chunk", 2, "--policy", policy, "--json")
    assert len(json.loads(result.stdout)["ids"]) == 12
    assert "warning" not in result.stderr


def test_a_run_generates_from_its_saved_model(vernier, fixtures, tmp_path):
    model, run = fixtures / "models/gpt2", tmp_path / "run"
    vernier.json("train", model, "--data", model / "rows.jsonl", "--out", run, "--steps", 5, "--lr", 0.05)
    assert not {"prompt", "chunk", "max_new"} & json.loads((run / "run.json").read_text()).keys()
    before, after, saved = (vernier.json("generate", each, "--ids", 1)["ids"] for each in (model, run, run / "model"))
    assert before != after == saved
    shutil.rmtree(run / "model")
    assert "no saved model" in vernier.error(2, "generate", run, "--ids", 1)


def test_output_is_streamed_and_can_be_interrupted(vernier, config):
    command = [vernier.program, "generate", config("llama"), "--ids", "1", "--max-new", "2000", "--ignore-eos"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.read(1).isdigit()
        process.send_signal(signal.SIGINT)
        assert b"stopped on request after" in process.communicate()[1]
    assert process.returncode == 3


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ([], "either --prompt or --ids"),
        (["--prompt", "a", "--ids", 1], "either --prompt or --ids"),
        (["--prompt", "a"], "no tokenizer.json"),
        (["--ids", "1,,2"], "--ids: expected ids like 1,2,3, but item 2 is ''"),
        (["--ids", "1,999"], "--ids: token 999 is outside"),
        (["--ids", 1, "--stop-ids", 999], "--stop-ids: token 999 is outside"),
        (["--ids", 1, "--max-new", 5000], "exceed the model's context"),
        (["--ids", "1,2", "--max-new", 3, "--seq", 4], "exceed the --seq of 4"),
        (["--ids", 1, "--top-p", 1.5], "--top-p: expected at most 1"),
        (["--ids", 1, "--chat"], "--chat takes the user's message as --prompt"),
        (["--prompt", "a", "--system", "b", "--raw"], "--system takes the user's message as --prompt, and does not go"),
        (["--ids", 1, "--chunk", 0], "--chunk: expected at least 1"),
        (["--ids", 1, "--batch", 2], "unexpected arguments"),
    ],
)
def test_bad_requests(vernier, fixtures, flags, words):
    assert words in vernier.error(2, "generate", fixtures / "models/gpt2", *flags)


def test_only_inference_has_a_chunk(vernier, fixtures):
    assert "--chunk applies only with --mode infer" in vernier.error(2, "plan", fixtures / "models/gpt2", "--chunk", 2)
