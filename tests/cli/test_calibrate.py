"""`vernier calibrate`. Nothing here depends on how fast the machine is."""

import json
import os
import signal
import subprocess

import pytest
from support.processor import bf16_unit

STREAM_FLOPS_PER_BYTE = {"copy": 0, "scale": 1 / 8, "add": 1 / 12, "triad": 2 / 12}

pytestmark = pytest.mark.usefixtures("cache")


def test_a_calibration_is_an_envelope_of_its_exact_rows(vernier, tmp_path, cache):
    path = tmp_path / "calibration.json"
    printed = vernier.json("calibrate", "--quick", "--out", path)
    stored = json.loads(path.read_text())
    rows, fit = stored["rows"], printed["fit"]
    samples = [row for row in rows if row["kernel"].startswith("op:")]
    assert {"op:attention", "op:head_loss"} < {row["kernel"] for row in samples}
    assert not any(row["flops_exact"] or row["bytes_exact"] for row in samples)
    kernels = rows[: -len(samples)]
    assert {row["kernel"] for row in kernels} == {*STREAM_FLOPS_PER_BYTE, "peak", "matmul", "launch"}
    for row in kernels:
        assert row["backend"] == "cpu"
        assert row["flops_exact"]
        assert row["native"] == (row["dtype"] == "fp32" or (row["dtype"] == "bf16" and bool(bf16_unit())))
        if (row["kernel"], row["dtype"]) == ("peak", "bf16"):
            assert row["shape"] == bf16_unit()
        if row["kernel"] == "matmul":
            m, n, k = map(int, row["shape"].split(" x "))
            assert (row["flops"], row["bytes_exact"]) == (2 * m * n * k, False)
        elif row["kernel"] in STREAM_FLOPS_PER_BYTE:
            assert (row["bytes"], row["bytes_exact"]) == (row["working_set_bytes"], True)
            assert row["flops"] == pytest.approx(row["bytes"] * STREAM_FLOPS_PER_BYTE[row["kernel"]])

    assert set(fit["compute"]) == {"fp32", "tf32", "bf16", "fp16", "fp8"}
    assert printed["peak_flops"] == max(row["flops"] / row["seconds"] for row in kernels if row["dtype"] == "fp32")
    binding = rows[fit["levels"][-1]["row"]]
    assert printed["peak_bandwidth"] == binding["bytes"] / binding["seconds"]
    assert binding["bytes_exact"]
    assert binding["working_set_bytes"] >= 4 * stored["machine"]["last_cache_bytes"]
    assert fit["launch"]["seconds"] == rows[fit["launch"]["row"]]["seconds"]
    assert [kept.read_text() for kept in (cache / "calibrations").iterdir()] == [path.read_text()]

    assert f"{len(rows)} of them from before" in vernier.run("calibrate", "--quick", "--out", path).stdout
    appended = json.loads(path.read_text())
    assert appended["rows"][: len(rows)] == rows
    assert [calibration_run["rows"] for calibration_run in appended["sittings"]] == [
        len(rows),
        len(appended["rows"]) - len(rows),
    ]


def test_the_reference_device_is_calibrated_into_the_cache(vernier, cache):
    printed = vernier.json("calibrate", "--quick", "--device", "reference")
    assert [str(kept) for kept in (cache / "calibrations").iterdir()] == [printed["path"]]
    assert [name for name, roof in printed["fit"]["compute"].items() if roof["native"]] == ["fp64"]


def test_no_other_file_is_replaced(vernier, fixtures, tmp_path):
    calibration = json.loads((fixtures / "calibration-v1.json").read_text())
    path = tmp_path / "precious.json"
    for text, cause in [
        ("notes", "this exists and is no calibration"),
        ((fixtures / "policy-v1.json").read_text(), "this exists and is no calibration"),
        (json.dumps(calibration | {"version": 2}), "a newer Vernier wrote this calibration"),
        (
            json.dumps(calibration | {"machine": calibration["machine"] | {"description": "Z80"}}),
            "of cpu (Z80, 2 threads)",
        ),
    ]:
        path.write_text(text)
        assert cause in vernier.error(2, "calibrate", "--out", path)
        assert path.read_text() == text
    assert "is no calibration" in vernier.error(2, "calibrate", "--out", tmp_path)
    assert str(path) in vernier.error(2, "calibrate", "--out", path / "below.json")


def test_an_option_that_would_do_nothing_is_refused(vernier):
    assert "--streams does not apply" in vernier.error(2, "calibrate", "--streams", 2)
    assert "unknown instruction set" in vernier.error(2, "calibrate", "--isa", "mmx")


def test_a_stop_writes_nothing(vernier, tmp_path):
    command = [vernier.program, "calibrate", "--out", tmp_path / "calibration.json"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ) as process:
        assert process.stderr.readline().startswith("calibrate: ")
        process.send_signal(signal.SIGINT)
        assert "stopped" in process.stderr.read()
    assert process.returncode != 0
    assert list(tmp_path.iterdir()) == []
