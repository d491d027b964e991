"""The commands, with a graph file as MODEL and arrays as data."""

import gzip
import json
import re
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

FASHION = Path("/usr/share/datasets/fashion-mnist")


@pytest.fixture
def graph(fixtures):
    """A convolution with batch norm, dropout and a head, for images of 6 x 6 in three classes."""
    return fixtures / "graph-v1.json"


@pytest.fixture
def arrays():
    random = np.random.default_rng(0)
    labels = random.integers(3, size=70)
    return {
        "image": (random.integers(100, size=(70, 6, 6)) + 60 * labels[:, None, None]).astype(np.uint8),
        "label": labels,
    }


@pytest.fixture
def data(arrays, tmp_path):
    save_file(arrays, tmp_path / "data.safetensors")
    return tmp_path / "data.safetensors"


def idx(array):
    code = {"u1": 8, "i4": 12, "f8": 14}[array.dtype.str[1:]]
    return (
        struct.pack(f">3xB{array.ndim}I", array.ndim, *array.shape).replace(b"\0\0\0", bytes([0, 0, code]), 1)
        + array.astype(array.dtype.newbyteorder(">")).tobytes()
    )


def test_inspect_lists_each_tensor_and_graphviz_reads_its_dot(vernier, graph):
    found = vernier.json("inspect", graph)
    assert (found["family"], found["parameters"]) == ("network", 4 * 9 + 2 * 4 + 3 * 36 + 3)
    assert found["shapes"]["head.weight"] == "3, 3, 4 -> 3"
    assert "conv.weight [3, 3, 1 -> 4] = parameter" in vernier.run("inspect", graph).stdout
    dot = vernier.run("inspect", graph, "--dot").stdout
    drawn = subprocess.run(["dot", "-Tplain"], input=dot, capture_output=True, text=True, check=True).stdout
    assert drawn.count("\nnode ") == len(found["shapes"])


def test_every_format_of_the_same_arrays_gives_the_same_loss(vernier, graph, arrays, data, tmp_path):
    image, label = arrays["image"], arrays["label"]
    for name in ("npy", "idx"):
        (tmp_path / name).mkdir()
    np.save(tmp_path / "npy/image.npy", image[..., None].astype(">f4"))
    np.save(tmp_path / "npy/label.npy", label.astype(np.float16))
    (tmp_path / "idx/image.idx.gz").write_bytes(gzip.compress(idx(image)))
    (tmp_path / "idx/label.idx").write_bytes(idx(label.astype(np.int32)))
    listed = f"label={tmp_path}/npy/label.npy, image={tmp_path}/idx/image.idx.gz"
    results = [
        vernier.json("eval", graph, "--data", each) for each in (data, tmp_path / "npy", tmp_path / "idx", listed)
    ]
    assert len({(each["loss"], each["accuracy"], each["tokens"]) for each in results}) == 1

    shown = vernier.json("data", graph, "--data", listed)["inputs"]["image"]
    assert (shown["mean"], shown["deviation"], shown["most"]) == pytest.approx((image.mean(), image.std(), image.max()))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"label": np.arange(70)},
            "tensor label: example 4 has 3, but the input label takes whole numbers from 0 to 2",
        ),
        ({"label": np.full(70, 0.5)}, "example 1 has 0.5"),
        ({"label": np.zeros(69)}, "it has 69 examples"),
        ({"label": np.full(70, -1)}, "every label is negative"),
        ({"image": np.zeros((70, 36))}, "its shape is [70, 36], but the input image needs [examples, 6, 6, 1]"),
        ({"image": np.full((70, 6, 6), np.nan)}, "example 1 has nan"),
        ({"image": None}, "there is no array named image"),
    ],
)
def test_bad_arrays_are_refused_before_anything_is_written(vernier, graph, arrays, data, tmp_path, change, words):
    save_file({name: each for name, each in (arrays | change).items() if each is not None}, data)
    message = vernier.error(2, "train", graph, "--data", data, "--out", tmp_path / "run")
    assert str(data) in message
    assert words in message
    assert not (tmp_path / "run").exists()


def test_a_file_that_is_cut_anywhere_is_refused(vernier, graph, arrays, tmp_path):
    np.save(tmp_path / "image.npy", arrays["image"])
    np.save(tmp_path / "label.npy", arrays["label"])
    for whole in ((tmp_path / "image.npy").read_bytes(), idx(arrays["image"]), gzip.compress(idx(arrays["image"]))):
        for length in (0, 1, 3, 7, 11, 60, len(whole) - 1):
            (tmp_path / "image.npy").write_bytes(whole[:length])
            assert "image.npy: " in vernier.error(2, "eval", graph, "--data", tmp_path)
    np.save(tmp_path / "image.npy", np.asfortranarray(arrays["image"]))
    assert "Fortran" in vernier.error(2, "eval", graph, "--data", tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"version": 1', '"version": 2', "a newer Vernier wrote this graph"),
        ('"op":"relu"', '"op":"reloo"', "there is no op named 'reloo'"),
        ('"rate":0.1', '"rate":2', "its rate is 2"),
        ('"rate":0.1', '"rate":0.1,"ratio":1', "it has no attribute 'ratio'"),
        ('"operands":["image"', '"operands":["picture"', 'no earlier step is named "picture"'),
        ('"init":"he"', '"init":"she"', "its init is 'she'"),
        ("3, 3, ? -> 4", "3, 3, 2 -> 4", "input axis 2 of conv.weight (parameter) is 2"),
    ],
)
def test_a_wrong_graph_is_refused_with_its_place(vernier, graph, tmp_path, old, new, words):
    assert old in graph.read_text()
    (tmp_path / "edited.json").write_text(graph.read_text().replace(old, new))
    message = vernier.error(2, "inspect", tmp_path / "edited.json")
    assert "edited.json" in message
    assert words in message


def test_what_is_for_language_models_is_refused(vernier, graph, data):
    for flags in (["--seq", 8], ["--lora", 2], ["--pack"], ["--sparsity", "2:4"], ["--largest", "seq"]):
        assert "language model" in vernier.error(2, "plan", graph, *flags)
    assert "language model" in vernier.error(2, "generate", graph, "--ids", "1")
    assert "language model" in vernier.error(2, "parity", graph, "--data", data)


@pytest.mark.parametrize("policy", ["fp32", "bf16-mixed", "fp16-mixed", "fp8-mixed", "bf16-lean"])
def test_it_learns_under_every_preset(vernier, graph, data, tmp_path, policy):
    flags = ["--data", data, "--batch", 16, "--policy", policy]
    vernier.json("train", graph, *flags, "--steps", 80, "--lr", 0.02, "--out", tmp_path / "run")
    assert vernier.json("eval", tmp_path / "run", *flags)["accuracy"] > 0.95
    assert np.all(load_file(tmp_path / "run/model/model.safetensors")["norm.running_var"] != 1)


def test_a_batch_norm_of_many_values_does_not_overflow_fp16(vernier, graphs, tmp_path):
    random = np.random.default_rng(0)
    save_file(
        {"image": random.integers(2, size=(64, 28, 28)) * 255, "label": np.arange(64) % 10},
        tmp_path / "data.safetensors",
    )
    variances = []
    for policy in ("fp32", "fp16-mixed"):
        flags = ["--data", tmp_path / "data.safetensors", "--batch", 64, "--val-fraction", 0, "--policy", policy]
        assert "warning: in the policy" not in vernier.error(
            0, "train", graphs / "resnet.json", *flags, "--out", tmp_path / policy
        )
        variances.append(load_file(tmp_path / policy / "model/model.safetensors")["stem.norm.running_var"])
    # A square of a value that was rounded three times.
    assert variances[1] == pytest.approx(variances[0], rel=6 * 2**-11)


def test_a_batch_norm_is_never_cut_into_passes_or_given_one_value(vernier, graphs, tmp_path):
    resnet = ["plan", graphs / "resnet.json", "--batch", 64]
    least = re.search(r"that it fits is (\w+)", vernier.error(3, *resnet, "--budget", "1MiB"))[1]
    assert "passes a step" not in vernier.run(*resnet, "--budget", least).stdout
    assert vernier.json(*resnet, "--budget", least)["savings"]["passes"] == 1
    (tmp_path / "pixel.json").write_text((graphs / "batch_norm.json").read_text().replace("9, 8, 3", "1, 1, 3"))
    assert "a batch norm needs two values" in vernier.error(2, "plan", tmp_path / "pixel.json", "--batch", 1)


def test_a_run_resumes_to_the_same_bits_and_exports(vernier, graph, data, tmp_path):
    flags = ["--data", data, "--batch", 8, "--accumulate", 2, "--schedule", "constant", "--lr", 0.01]
    vernier.json("train", graph, *flags, "--steps", 12, "--out", tmp_path / "whole")
    vernier.json("train", graph, *flags, "--steps", 7, "--out", tmp_path / "broken")
    vernier.json("train", "--resume", tmp_path / "broken", "--steps", 12)
    vernier.json("export", tmp_path / "broken", "--checkpoint", "last", "--to", tmp_path / "export")
    folders = ("whole/model", "broken/model", "export")
    assert len({(tmp_path / folder / "model.safetensors").read_bytes() for folder in folders}) == 1
    assert vernier.json("inspect", tmp_path / "export")["config"] == json.loads(graph.read_text())


def test_frozen_weights_stay(vernier, graph, data, tmp_path):
    vernier.json("export", graph, "--to", tmp_path / "start")
    vernier.json("train", tmp_path / "start", "--data", data, "--freeze", "conv", "--out", tmp_path / "run")
    before, after = (load_file(tmp_path / folder / "model.safetensors") for folder in ("start", "run/model"))
    assert [name for name in before if np.array_equal(before[name], after[name])] == ["conv.weight"]


def test_a_divergence_is_diagnosed(vernier, graph, data, tmp_path):
    text = graph.read_text().replace('"value":255', '"value":0.001')
    (tmp_path / "large.json").write_text(text)
    message = vernier.error(
        3, "train", tmp_path / "large.json", "--data", data, "--policy", "fp16-mixed", "--out", tmp_path / "run"
    )
    assert "beyond fp16" in message
    vernier.json(
        "train",
        tmp_path / "large.json",
        "--data",
        data,
        "--policy",
        tmp_path / "run/fixed-policy.json",
        "--steps",
        1,
        "--out",
        tmp_path / "fixed",
    )


def test_plans_profiles_and_tuning_take_it(vernier, graphs, graph, data, tmp_path):
    resnet = [graphs / "resnet.json", "--batch", 64]
    plain = vernier.json("plan", *resnet)
    assert vernier.json("plan", *resnet, "--mode", "infer")["total_bytes"] < plain["total_bytes"] / 2
    assert vernier.json("plan", *resnet, "--target", "h100", "--policy", "bf16-mixed")["device_bytes"] > 0
    budget = plain["process_bytes"] - plain["total_bytes"] // 3
    assert vernier.json("plan", *resnet, "--budget", budget)["process_bytes"] <= budget

    cache = {"XDG_CACHE_HOME": str(tmp_path)}
    assert any("convolution" in op["name"] for op in vernier.json("profile", graph, **cache)["ops"])
    tuned = vernier.json("tune", "kernels", graph, "--time", 1, **cache)
    assert 0 < tuned["tuned_step_seconds"] <= tuned["baseline_step_seconds"]
    found = vernier.json(
        "tune", "precision", graph, "--data", data, "--max-error", 0.05, "--out", tmp_path / "policy.json"
    )
    assert found["error"] <= 0.05


@pytest.mark.parametrize("name", ["moons", "seq2seq"])
def test_a_demo_reaches_its_score(vernier, tmp_path, name):
    result = vernier.json("demo", name, "--out", tmp_path / "run")
    assert result["accuracy"] >= result["stated_accuracy"] >= 0.95
    assert vernier.json("plan", "--config", tmp_path / "run/run.json")["family"] == "network"


def test_lenet_reaches_its_score_on_fashion_mnist(vernier):
    if not FASHION.is_dir():
        pytest.skip("dataset-fashion-mnist is not installed")
    assert vernier.json("demo", "lenet")["accuracy"] >= 0.89


def test_a_demo_says_which_images_are_missing(vernier, tmp_path):
    assert "train-images-idx3-ubyte.gz is missing" in vernier.error(
        2, "demo", "resnet", "--data", tmp_path, "--out", tmp_path / "run"
    )
    assert not (tmp_path / "run").exists()
    assert "--data applies only" in vernier.error(2, "demo", "moons", "--data", tmp_path)
