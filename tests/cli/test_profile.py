"""`vernier profile`, its trace, and the time that `plan` predicts. No test here depends on how fast the machine is."""

import json
from collections import Counter

import pytest

FLOPS, BANDWIDTH, LAUNCH = 1e9, 1e8, 1e-6


def row(kernel, seconds, flops=0, moved=0, exact=True, working_set=0):
    counts = {"flops": flops, "flops_exact": exact, "bytes": moved, "bytes_exact": exact}
    times = {"timings": 3, "seconds": seconds, "median_seconds": seconds}
    what = {"backend": "cpu", "kernel": kernel, "dtype": "fp32", "native": True, "working_set_bytes": working_set}
    return what | times | counts


ROOFS = [row("peak", 1, flops=FLOPS), row("triad", 1, moved=BANDWIDTH, working_set=1 << 30), row("launch", LAUNCH)]

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def calibrated(tmp_path):
    """The flags for a made-up machine, whose roofs are known."""

    def flags(rows=ROOFS):
        machine = {"backend": "cpu", "description": "made up", "threads": 1, "last_cache_bytes": 1 << 20}
        content = {"format": "vernier-calibration", "version": 1, "machine": machine, "sittings": [], "rows": rows}
        (tmp_path / "made-up.json").write_text(json.dumps(content))
        return ["--calibration", tmp_path / "made-up.json"]

    return flags


@pytest.fixture
def job(fixtures):
    return [fixtures / "models/gpt2", "--batch", 2, "--seq", 16]


def planned(vernier, tmp_path, *options):
    """The plan's file, and those of its steps that launch a kernel, each as often as a training step runs it."""
    summary = vernier.json("plan", *options, "--to", tmp_path / "plan.json")
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert summary["predicted_step_seconds"] == plan["predicted_step_seconds"]
    steps = [step for step in plan["steps"] if step["kernel"] != "view"]
    one_pass = [step for step in steps if step["phase"] != "optimizer"]
    return plan, one_pass * (plan["savings"]["passes"] - 1) + steps


def at_the_roofs(step):
    return LAUNCH + step["flops"] / FLOPS + step["bytes"] / BANDWIDTH


@pytest.mark.parametrize("more", [[], ["--accumulate", 3], ["--lora", 2], ["--device", "reference"]])
def test_the_rows_are_the_plans_work_and_add_up_to_the_step(vernier, job, calibrated, tmp_path, more):
    profile = vernier.json("profile", *job, *more, *calibrated(), "--repeats", 3)
    plan, steps = planned(vernier, tmp_path, *job, *more, *calibrated())
    assert profile["predicted_step_seconds"] == plan["predicted_step_seconds"]
    for rows in profile["ops"], profile["modules"]:
        assert sum(each["launches"] for each in rows) == len(steps)
        for count in "flops", "bytes":
            assert sum(each[count] for each in rows) == pytest.approx(sum(step[count] for step in steps))
        seconds = sum(each["seconds"] for each in rows) + profile["between_ops_seconds"]
        assert seconds == pytest.approx(profile["timed_step_seconds"])
        assert all(each["seconds"] > 0 for each in rows)
        recoverable = [each["recoverable_seconds"] for each in rows]
        assert recoverable == sorted(recoverable, reverse=True)
    assert profile["between_ops_seconds"] > 0
    assert "transformer.h.*.mlp.c_fc" in [each["name"] for each in profile["modules"]]
    assert profile["peak_share"] == pytest.approx(profile["useful_flops"] / FLOPS / profile["step_seconds"])


def test_each_op_is_under_its_highest_roof(vernier, job, calibrated):
    ops = vernier.json("profile", *job, *calibrated([row("peak", 10, flops=3 * FLOPS), *ROOFS[1:]]), "--repeats", 1)
    single = [op for op in ops["ops"] if op["launches"] == 1]
    for op in single:
        roofs = {"compute": op["flops"] / (0.3 * FLOPS), "main memory": op["bytes"] / BANDWIDTH, "launch": LAUNCH}
        assert op["roof"] == max(roofs, key=roofs.get)
        assert op["roof_seconds"] == pytest.approx(max(roofs.values()))
        assert op["recoverable_seconds"] == pytest.approx(max(0, op["seconds"] - op["roof_seconds"]))
    assert {op["roof"] for op in single} == {"compute", "main memory", "launch"}


def test_recomputation_takes_time_and_is_not_useful(vernier, copy_model, calibrated):
    config = copy_model("gpt2", n_embd=96, n_layer=6, n_positions=128) / "config.json"
    job = [config, "--batch", 8, "--seq", 128, *calibrated()]
    free = vernier.json("plan", *job)
    tight = [*job, "--budget", free["process_bytes"] - free["arenas"]["activations"]["bytes"] // 3]
    plain, saving = (vernier.json("profile", *options, "--repeats", 1) for options in (job, tight))
    assert any(op["recomputed"] for op in saving["ops"])
    assert saving["useful_flops"] == pytest.approx(plain["useful_flops"])
    assert saving["predicted_step_seconds"] > plain["predicted_step_seconds"]


def test_the_head_counts_only_the_datas_targets(vernier, job, calibrated, tmp_path):
    (tmp_path / "rows.jsonl").write_text((json.dumps({"input_ids": [3, 4, 5, 6]}) + "\n") * 2)
    options = [*job, *calibrated(), "--repeats", 1]
    full, short = (vernier.json("profile", *options, *data) for data in ([], ["--data", tmp_path / "rows.jsonl"]))
    assert (full["targets"], short["targets"]) == (30, 6)
    [whole], [part] = ([op["flops"] for op in each["ops"] if op["op"] == "head_loss"] for each in (full, short))
    assert part == pytest.approx(whole * 6 / 32)  # A full row is taken whole, with its last token.


def test_the_trace_nests_ops_in_modules_and_phases(vernier, job, calibrated, tmp_path):
    options = [*job, "--accumulate", 2, *calibrated()]
    for _ in range(2):  # It replaces its own kind.
        vernier.json("profile", *options, "--repeats", 1, "--to", tmp_path / "trace.json")
    slices = [event for event in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if event["ph"] == "X"]
    around, ops = [], []
    for event in slices:
        while around and around[-1]["ts"] + around[-1]["dur"] <= event["ts"]:
            around.pop()
        assert all(event["ts"] + event["dur"] <= outer["ts"] + outer["dur"] for outer in around)
        if event["cat"] == "op":
            ops.append((around[1]["name"], around[-1]["name"] if len(around) > 2 else "", event["name"]))
        else:
            around.append(event)
    _, steps = planned(vernier, tmp_path, *options)
    assert ops == [(step["phase"], step["module"], step["op"]) for step in steps]


def test_bad_requests_are_refused_before_any_work(vernier, job, tmp_path):
    other = tmp_path / "config.json"
    other.write_text("{}")
    assert "is no trace" in vernier.error(2, "profile", *job, "--to", other)
    assert other.read_text() == "{}"
    assert "does not exist" in vernier.error(2, "profile", *job, "--to", tmp_path / "nowhere/trace.json")
    assert "--check-memory" in vernier.error(2, "profile", *job, "--check-memory")
    assert str(other) in vernier.error(2, "profile", *job, "--calibration", other)
    assert not (tmp_path / "cache").exists()


def test_the_text_marks_its_numbers_and_keeps_to_top(vernier, job, calibrated):
    text = vernier.run("profile", *job, *calibrated(), "--policy", "fp16-mixed", "--repeats", 1, "--top", 2).stdout
    assert all(mark in text for mark in ("(predicted)", "emulated"))
    assert "(measured" not in text
    assert [len(table.splitlines()) for table in text.split("\n\n") if table.startswith("recoverable")] == [4, 4]


def test_a_first_profile_calibrates_and_plans_then_predict(vernier, job):
    assert vernier.json("plan", *job)["predicted_step_seconds"] is None
    assert "vernier calibrate" in vernier.run("plan", *job).stdout
    first, second = (vernier.run("profile", *job, "--repeats", 1, "--json") for _ in range(2))
    assert "quick one" in first.stderr
    assert "quick one" not in second.stderr
    predicted = vernier.json("plan", *job)["predicted_step_seconds"]
    assert predicted == pytest.approx(json.loads(first.stdout)["predicted_step_seconds"])


def test_the_prediction_counts_every_pass(vernier, job, calibrated, tmp_path):
    plan, steps = planned(vernier, tmp_path, *job, "--accumulate", 3, "--threads", 1, *calibrated())
    clearing = LAUNCH + plan["arenas"]["gradients"]["bytes"] / BANDWIDTH
    assert plan["predicted_step_seconds"] == pytest.approx(sum(map(at_the_roofs, steps)) + clearing)
    assert plan["predicted_from"] == "calibration"


def test_an_op_misses_its_roofs_as_its_nearest_sample_did(vernier, job, calibrated, tmp_path):
    plan, steps = planned(vernier, tmp_path, *job, *calibrated())
    assert Counter(step["op"] for step in steps)["attention"] == 2
    near = next(step for step in steps if step["op"] == "attention")
    far = {"flops": 1e12, "bytes": 1e9}
    samples = [
        row("op:attention", factor * at_the_roofs(cost), cost["flops"], cost["bytes"], False, plan["total_bytes"])
        for factor, cost in ((3, near), (50, far))
    ]
    slower = vernier.json("plan", *job, *calibrated(ROOFS + samples))["predicted_step_seconds"]
    assert slower == pytest.approx(plan["predicted_step_seconds"] + 2 * (3 - 1) * at_the_roofs(near))


def test_a_gpu_is_predicted_from_its_data_sheet(vernier, job, tmp_path):
    plan, steps = planned(vernier, tmp_path, *job, "--target", "h100")
    assert plan["predicted_from"] == "data sheet"
    assert plan["predicted_step_seconds"] == pytest.approx(2e-6 * len(steps), rel=0.01)  # So small, it is all launches.
    assert "data sheet" in vernier.run("plan", *job, "--target", "h100").stdout


def test_a_doubtful_calibration_is_warned_of_and_another_backends_refused(vernier, job, calibrated):
    result = vernier.run("plan", *job, *calibrated(ROOFS[1:]), "--json")
    assert "fp32 arithmetic is unconstrained" in result.stderr
    assert json.loads(result.stdout)["predicted_step_seconds"] is None
    assert "this is a calibration of cpu" in vernier.error(2, "plan", *job, "--target", "h100", *calibrated())


def test_a_calibration_with_no_roofs_predicts_nothing(vernier, job, calibrated):
    profile = vernier.json("profile", *job, *calibrated([row("matmul", 1, 5, 5, exact=False)]), "--repeats", 1)
    assert profile["predicted_step_seconds"] is None
    assert profile["peak_share"] is None
    assert {op["roof"] for op in profile["ops"]} == {None}
