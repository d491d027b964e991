"""What differs from one device to the next: its kind, its limits, its subgroups, and being lost."""

import json

import pytest
from support.json_lines import read_events

VULKAN = ["--device", "vulkan"]


def weights(run):
    return (run / "model/model.safetensors").read_bytes()


@pytest.fixture(scope="module")
def training(fixtures, tmp_path_factory):
    """With dropout and stochastic rounding, so that the random words count too."""
    folder = tmp_path_factory.mktemp("model")
    config = json.loads((fixtures / "models/llama-sharded/config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 12}))
    flags = ["--batch", 2, "--steps", 4, "--policy", "bf16-lean", "--dropout", 0.1, "--val-fraction", 0]
    return [
        "train",
        folder / "config.json",
        "--data",
        fixtures / "models/llama-sharded/rows.jsonl",
        *flags,
        "--checkpoint-every",
        1,
        *VULKAN,
    ]


@pytest.fixture(scope="module")
def usual(validated, training, tmp_path_factory):
    run = tmp_path_factory.mktemp("usual") / "run"
    validated.json(*training, "--out", run)
    return run


def test_subgroups_of_four_give_the_bits_of_subgroups_of_eight(lavapipe, training, usual, tmp_path):
    # Mesa's cache does not tell the widths apart, and would hand over the code for eight.
    narrow = lavapipe.but(LP_NATIVE_VECTOR_WIDTH="128", MESA_SHADER_CACHE_DISABLE="true")
    assert "128 bits" in narrow.device()["description"]
    assert "128 bits" not in lavapipe.device()["description"]
    narrow.json(*training, "--out", tmp_path / "run")
    assert weights(tmp_path / "run") == weights(usual)


def test_arenas_of_several_buffers_on_the_least_device_give_the_same_bits(validated, training, usual, tmp_path):
    small = validated.playing(buffer=1 << 16, portable=1)
    arenas = small.json("plan", *training[1:])["arenas"]
    assert min(arenas[name]["bytes"] for name in ("weights", "activations")) > 1 << 16
    # The tensors' statistics take a KiB each, outside the arenas, and so would outgrow no real buffer but this one.
    small.json(*training, "--streams", 1, "--numerics-every", 0, "--out", tmp_path / "run")
    assert weights(tmp_path / "run") == weights(usual)


def test_a_tensor_beyond_the_largest_buffer_is_refused(lavapipe, copy_model):
    config = copy_model("llama-sharded", vocab_size=4096) / "config.json"
    refusal = lavapipe.playing(buffer=1 << 16).error(3, "plan", config, *VULKAN)
    assert "embed_tokens" in refusal
    assert "64.0 KiB" in refusal


def test_a_lost_device_leaves_a_run_that_resumes_exactly(lavapipe, training, usual, tmp_path):
    for submission in range(40, 400, 20):
        run = tmp_path / str(submission)
        refusal = lavapipe.playing(lose_at=submission).error(3, *training, "--out", run)
        assert "the device was lost" in refusal
        if (run / "events.jsonl").exists() and len(read_events(run)) > 2:
            break
    assert not (run / "model").exists()
    lavapipe.json("train", "--resume", run)
    assert weights(run) == weights(usual)


def test_a_run_records_its_gpu_and_is_planned_again_without_it(lavapipe, usual):
    target = json.loads((usual / "run.json").read_text())["target"]
    assert (target["backend"], target["version"]) == ("vulkan", 2)
    assert lavapipe.but(VERNIER_VULKAN_DEVICE="none").json("plan", "--config", usual / "run.json")["card"] == target


def test_memory_that_is_the_hosts_counts_once(lavapipe, job):
    shared, own = (lavapipe.playing(kind=kind).json("plan", *job, *VULKAN) for kind in ("integrated", "discrete"))
    assert shared["device_bytes"] == 0
    assert own["device_bytes"] > own["total_bytes"]
    assert shared["process_bytes"] == own["process_bytes"] + own["device_bytes"]


def test_auto_takes_no_software_renderer(lavapipe, job, cache):
    result = lavapipe.run("plan", *job, "--json")
    assert json.loads(result.stdout)["device"] == "cpu"
    assert "GPU" not in result.stderr
    assert not (cache / "verdicts").exists()


def test_auto_takes_an_integrated_gpu_only_if_it_is_measured_faster(lavapipe, job, cache):
    laptop = lavapipe.playing(kind="integrated")
    result = laptop.run("plan", *job, "--json")
    assert json.loads(result.stdout)["device"] == "cpu"
    assert "times the CPU's speed" in result.stderr
    (verdict,) = (cache / "verdicts").iterdir()
    assert json.loads(verdict.read_text())["failure"] == ""
    verdict.write_text(json.dumps({"failure": "", "speedup": 3}))
    assert laptop.json("plan", *job)["device"] == "vulkan"
    assert laptop.json("plan", *job, "--threads", 1)["device"] == "cpu"
    too_large = laptop.run("plan", job[0] / "config.json", "--budget", "200MiB", "--json")
    assert json.loads(too_large.stdout)["device"] == "cpu"
    assert "there the job needs at least" in too_large.stderr
    assert "using the CPU" not in laptop.run("generate", job[0], "--ids", "1,2", "--max-new", 1).stderr


@pytest.mark.parametrize(
    ("environment", "words"),
    [({"VK_ICD_FILENAMES": "/nowhere"}, "no Vulkan driver"), ({"VERNIER_VULKAN_DEVICE": "Radeon"}, "llvmpipe")],
)
def test_without_a_device_it_says_why(lavapipe, job, environment, words):
    assert words in lavapipe.but(**environment).error(3, "plan", *job, *VULKAN)
    assert lavapipe.but(**environment).json("plan", *job)["device"] == "cpu"


def test_a_missing_feature_is_named(lavapipe):
    assert "lacks bufferDeviceAddress" in lavapipe.playing(lacks=1).device()["reason"]


def test_an_option_of_any_gpu_is_refused_with_each_backends_reason(lavapipe, job):
    refusal = lavapipe.error(3, "plan", *job, "--streams", 2)
    assert "for cuda, " in refusal
    assert "for vulkan, there is only a software renderer" in refusal
