"""`vernier report`, read back by Python's own parsers."""

import csv
import json
import math
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from support.json_lines import read_events

HOSTILE = '=1+1,"</td></svg><script>alert(1)</script>&amp;\n'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source = path.read_text()
        self.tags, self.attributes, self.text = set(), set(), ""
        self.feed(self.source)
        plots = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", self.source, re.DOTALL)]
        self.plots = {plot.findtext("{*}title"): plot for plot in plots}
        assert not self.tags & {"script", "link", "img", "iframe"}
        assert not self.attributes & {"src", "href"}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data + " "


@pytest.fixture
def report(vernier, tmp_path):
    def written(subject, extension):
        path = tmp_path / f"report.{extension}"
        assert vernier.json("report", subject, "--to", path) == {"path": str(path)}
        if extension == "csv":
            with path.open(newline="") as file:
                return list(csv.DictReader(file))
        return Page(path) if extension == "html" else json.loads(path.read_text())

    return written


@pytest.fixture
def calibration(fixtures):
    return json.loads((fixtures / "calibration-v1.json").read_text())


def saved(content, folder):
    (folder / "calibration.json").write_text(json.dumps(content))
    return folder / "calibration.json"


def run_of(steps, fixtures, folder):
    run = shutil.copytree(fixtures / "run-v1", folder / "run")
    usual = {"type": "step", "grad_norm": 1, "lr": 1e-3, "tokens": 8, "seconds": 0.5, "skipped": False}
    lines = (json.dumps(usual | {"step": i + 1} | step) + "\n" for i, step in enumerate(steps))
    (run / "events.jsonl").write_text("".join(lines))
    return run


def test_a_calibration_states_its_machine_method_fit_and_binding_rows(report, fixtures, calibration):
    path = fixtures / "calibration-v1.json"
    page, data, sheet = (report(path, extension) for extension in ("html", "json", "csv"))
    assert list(page.plots) == ["Bandwidth against working set", "Roofline"]
    assert calibration["machine"]["description"] in page.text
    assert calibration["sittings"][0]["method"] in page.text
    assert f"{data['peak_bandwidth'] / 1e9:.1f} GB/s" in page.text
    assert "measured, emulated" in page.text

    assert (data["format"], data["version"], data["subject"]) == ("vernier-report", 1, "calibration")
    for key in ("machine", "rows", "peak_flops"):
        assert data[key] == calibration[key]
    assert [float(line["seconds"]) for line in sheet] == [row["seconds"] for row in calibration["rows"]]
    binding = data["fit"]["levels"][-1]["row"]
    assert sheet[binding]["binds"] == "main memory"
    assert f"row {binding}: {calibration['rows'][binding]['kernel']} over" in page.text


@pytest.mark.parametrize("kernels", [["matmul"], []])
def test_a_leg_with_no_exact_row_is_unconstrained(report, calibration, tmp_path, kernels):
    path = saved(calibration | {"rows": [row for row in calibration["rows"] if row["kernel"] in kernels]}, tmp_path)
    assert report(path, "json")["peak_bandwidth"] is None
    assert "main memory unconstrained" in report(path, "html").text


def test_users_text_stays_text(report, calibration, fixtures, tmp_path):
    calibration["machine"]["description"] = calibration["rows"][-1]["kernel"] = HOSTILE
    calibration["rows"][-1]["backend"] = "\t@SUM(A1)"
    calibration["rows"][-2]["kernel"] = "bell\a"
    path = saved(calibration, tmp_path)
    page = report(path, "html")
    assert HOSTILE in page.text
    assert HOSTILE in page.plots["Bandwidth against working set"].itertext()
    assert report(path, "json")["rows"][-1]["kernel"] == HOSTILE
    last = report(path, "csv")[-1]
    assert (last["kernel"], last["backend"]) == ("'" + HOSTILE, "'\t@SUM(A1)")

    run = shutil.copytree(fixtures / "run-v1", tmp_path / "<img src=x>\udcff")
    assert "Run <img src=x>\ufffd" in report(run, "html").text


def test_a_run_is_reported_as_it_was_logged(vernier, report, fixtures, tmp_path):
    model, run = fixtures / "models/gpt2", tmp_path / "run"
    options = ["--steps", 6, "--val-fraction", 0.2, "--checkpoint-every", 2, "--policy", "fp16-mixed"]
    vernier.json("train", model, "--data", model / "rows.jsonl", *options, "--out", run)
    events = read_events(run)
    losses, validation = ([event["loss"] for event in events if event["type"] == kind] for kind in ("step", "eval"))
    memory = json.loads((run / "memory.json").read_text())

    page, data, sheet = (report(run, extension) for extension in ("html", "json", "csv"))
    assert list(page.plots) == ["Loss", "Gradient norm", "Learning rate", "Speed", "Loss scale"]
    assert f"{losses[-1]:.5g} (measured, emulated)" in page.text
    assert "MiB (predicted)" in page.text
    assert (data["state"], data["steps"], data["options"]["policy"]) == ("finished", 6, "fp16-mixed")
    assert [stretch["loss"]["mean"] for stretch in data["stretches"]] == losses
    assert [event["loss"] for event in data["held_out"]] == validation
    assert [each["step"] for each in data["checkpoints"]] == sorted(
        int(folder.name.removeprefix("step-")) for folder in (run / "checkpoints").iterdir()
    )
    assert (data["predicted_bytes"], data["measured_bytes"]) == (memory["predicted_bytes"], memory["measured_bytes"])
    assert [float(line["loss"]) for line in sheet if line["loss"]] == losses
    assert [float(line["val_loss"]) for line in sheet if line["val_loss"]] == validation


def test_a_diverged_run_shows_its_diagnosis(report, fixtures):
    run = fixtures / "run-v1-diverged"
    diagnosis = read_events(run)[-1]
    page, data = report(run, "html"), report(run, "json")
    assert all(diagnosis[key] in page.text for key in ("tensor", "cause", "advice"))
    assert (data["state"], data["diagnosis"]["tensor"]) == ("diverged", diagnosis["tensor"])


def test_a_long_run_gives_a_small_report_that_keeps_its_spike(report, fixtures, tmp_path):
    steps = [{"loss": 2 + math.sin(i)} for i in range(50_000)]
    steps[31_234]["loss"], steps[77]["loss"] = 90, None
    run = run_of(steps, fixtures, tmp_path)
    page, data = report(run, "html"), report(run, "json")
    assert max(path.stat().st_size for path in tmp_path.glob("report.*")) < 300_000
    assert max(stretch["loss"]["most"] for stretch in data["stretches"]) == 90
    assert data["stretches"][0]["loss"]["mean"] == pytest.approx(2, abs=0.05)
    assert {"80", "100"} <= set(page.plots["Loss"].itertext())
    assert len(report(run, "csv")) == len(steps)


def test_points_lie_where_the_axis_says(report, fixtures, tmp_path):
    plot = report(run_of([{"loss": loss} for loss in (8, 0, 5)], fixtures, tmp_path), "html").plots["Loss"]
    [line, _legend] = [each for each in plot.iterfind("{*}polyline") if each.get("stroke-width")]
    points = [[float(number) for number in point.split(",")] for point in line.get("points").split()]
    labels = {(text.text, text.get("text-anchor")): text for text in plot.iterfind("{*}text")}
    baseline = 4
    assert points == [
        [
            float(labels[str(step), "middle"].get("x")),
            pytest.approx(float(labels[str(loss), "end"].get("y")) - baseline),
        ]
        for step, loss in [(1, 8), (2, 0), (3, 5)]
    ]


@pytest.mark.parametrize("losses", [[], [1], [None], [0, 0], [1e308, -1e308, 5e-324], [1, 1 + 1e-15]])
def test_odd_runs_draw_no_odd_numbers(report, fixtures, tmp_path, losses):
    page = report(run_of([{"loss": loss, "seconds": 0} for loss in losses], fixtures, tmp_path), "html")
    assert not re.search(r"\b(nan|inf)\b", page.source)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"seconds": 0}, "rows[0].seconds: expected a number from"),
        ({"median_seconds": 1e-12}, "rows[0].median_seconds"),
        ({"bytes": -1}, "rows[0].bytes"),
        ({"flops_exact": "yes"}, "rows[0].flops_exact"),
        ({"dtype": "int4"}, "rows[0].dtype"),
    ],
)
def test_a_bad_row_is_named(vernier, calibration, tmp_path, change, cause):
    calibration["rows"][0] |= change
    assert cause in vernier.error(2, "report", saved(calibration, tmp_path), "--to", tmp_path / "report.html")


def test_bad_requests_write_nothing(vernier, fixtures, calibration, tmp_path):
    path = saved(calibration | {"version": 2}, tmp_path)
    to = tmp_path / "report.html"
    assert "a newer Vernier wrote this calibration; this one reads version 1" in vernier.error(
        2, "report", path, "--to", to
    )
    assert "vernier-calibration" in vernier.error(2, "report", fixtures / "policy-v1.json", "--to", to)
    assert "holds no run" in vernier.error(2, "report", tmp_path, "--to", to)
    assert "absent" in vernier.error(2, "report", tmp_path / "absent", "--to", to)
    assert "must end in .html, .json or .csv" in vernier.error(2, "report", path, "--to", tmp_path / "report.pdf")
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("extension", ["html", "json", "csv"])
def test_only_a_report_is_replaced(vernier, report, fixtures, tmp_path, extension):
    for subject in ("run-v1", "calibration-v1.json", "run-v1"):
        report(fixtures / subject, extension)
    path = tmp_path / f"report.{extension}"
    path.write_text("step,loss\n")
    assert "this exists and is no report" in vernier.error(2, "report", fixtures / "run-v1", "--to", path)
    assert path.read_text() == "step,loss\n"
