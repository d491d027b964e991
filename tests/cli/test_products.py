"""`vernier layout` and `vernier bench gemm`. Nothing here depends on how fast the machine is."""

import json

import pytest

WIDTH, VOCABULARY, TOKENS = 128, 1001, 96


@pytest.fixture
def model(tmp_path):
    config = {"model_type": "gpt2", "n_layer": 2, "n_embd": WIDTH, "n_head": 2, "vocab_size": VOCABULARY}
    (tmp_path / "config.json").write_text(json.dumps(config))
    return [tmp_path / "config.json", "--batch", 2, "--seq", TOKENS // 2]


def size(product):
    return product["m"], product["n"], product["k"]


def changes(advice, kind):
    return [(each, change) for each in advice["products"] for change in each["changes"] if change["kind"] == kind]


@pytest.mark.parametrize(("dtype", "n", "k", "width"), [("fp16", 50264, 776, 2), ("tf32", 50260, 772, 4)])
def test_rows_are_padded_to_the_16_bytes_that_tensor_cores_load(vernier, dtype, n, k, width):
    advice = vernier.json("layout", "--size", "1000x50257x770", "--type", dtype, "--target", "a100")
    [(_, change)] = changes(advice, "padding")
    assert size(change) == (1000, n, k)
    assert change["extra_bytes"] == width * (1000 * (n + k) + n * k - 1000 * (50257 + 770) - 50257 * 770)
    assert change["predicted_gain"] > 1
    assert not change["applied"]
    assert advice["basis"] == "predicted"


def test_a_product_that_suits_the_tiles_is_left_alone(vernier):
    assert "leave as it is" in vernier.run("layout", "--size", 1024, "--type", "bf16", "--target", "h100").stdout
    thin = vernier.json("layout", "--size", "3072x8x1024", "--layout", "tn")
    assert changes(thin, "transposing") == []


def test_fp8_operands_are_best_read_along_the_sum(vernier):
    advice = vernier.json("layout", "--size", 1024, "--layout", "nn", "--type", "fp8", "--target", "h100")
    [(_, change)] = changes(advice, "transposing")
    assert change["layout"] == "nt"


def test_a_models_products_are_those_of_its_step(vernier, model):
    products = vernier.json("layout", *model)["products"]
    weights = 2 * 12 * WIDTH**2 + VOCABULARY * WIDTH
    assert sum(each["count"] * 2 * each["m"] * each["n"] * each["k"] for each in products) == 6 * TOKENS * weights
    shares = [each["share"] for each in products]
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1)


def test_the_compiler_pads_the_vocabulary_and_packs_frozen_weights(vernier, model):
    on_gpu = vernier.json("layout", *model, "--target", "h100", "--policy", "bf16-mixed")
    assert [(each["module"], change["applied"]) for each, change in changes(on_gpu, "padding")] == [
        ("lm_head", True)
    ] * 3
    assert changes(vernier.json("layout", *model), "panels") == []
    packed = changes(vernier.json("layout", *model, "--lora", 4), "panels")
    assert {each["module"].rsplit(".")[-1] for each, _ in packed} == {"c_attn", "c_proj", "c_fc"}
    assert all(change["applied"] and change["extra_bytes"] == 0 for _, change in packed)


def test_only_measuring_gives_a_measured_gain(vernier):
    for flags in [], ["--measure"]:
        [(_, change)] = changes(vernier.json("layout", "--size", "24x128x128", *flags), "panels")
        assert (change["measured_gain"] is not None) == bool(flags)


def test_a_sweep_has_each_size_type_and_kind(vernier):
    flags = ["--sizes", "32,8x48x64", "--types", "fp32,fp16", "--providers", "packed", "--batches", 3]
    rows = vernier.json("bench", "gemm", *flags)["rows"]
    work = {"dense": 1, "sparse": 0.5, "batched": 3}
    sizes = [(32, 32, 32), (8, 48, 64)]
    assert [(row["dtype"], size(row), row["kind"]) for row in rows] == [
        (dtype, each, kind) for dtype in ("fp32", "fp16") for each in sizes for kind in work
    ]
    for row in rows:
        assert row["flops"] == 2 * row["m"] * row["n"] * row["k"] * work[row["kind"]]
        assert row["flops_per_second"] == pytest.approx(row["flops"] / row["seconds"])
        assert row["arithmetic"] == ("native" if row["dtype"] == "fp32" else "emulated")


def test_providers_are_set_against_the_fastest(vernier):
    flags = ["--sizes", 40, "--types", "fp32", "--kinds", "dense", "--providers", "packed,cblas"]
    rows = vernier.json("bench", "gemm", *flags)["rows"]
    assert [row["provider"] for row in rows] == ["packed", "cblas"]
    fastest = min(row["seconds"] for row in rows)
    assert [row["against_best"] for row in rows] == pytest.approx([fastest / row["seconds"] for row in rows])


def test_a_product_that_cannot_run_says_why(vernier):
    flags = ["--sizes", "8x8x6", "--types", "fp32", "--kinds", "sparse", "--providers", "packed"]
    _, sparse = vernier.json("bench", "gemm", *flags)["rows"]
    assert sparse["seconds"] is None
    assert "multiple of 4" in sparse["note"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("layout", "give either a MODEL, or a --size"),
        ("layout --size 4x4", "--size: expected a size like"),
        ("layout --size 4 --layout xy", "--layout: expected nn, nt, tn or tt"),
        ("layout --size 4 --target h100 --measure", "--measure needs the device"),
        ("layout --size 4 --lora 8", "--lora"),
        ("bench gemm --types fp32,int8", "--types: expected fp32"),
        ("bench gemm --providers mkl", "--providers: expected packed"),
        ("bench gemm --kinds dense --batches 4", "--batches applies only with batched"),
    ],
)
def test_a_mistake_names_its_flag(vernier, words, cause):
    assert cause in vernier.error(2, *words.split())
