"""Data as it comes: every container gives the rows of the equal JSONL."""

import datetime
import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from test_hub import COMMIT, TOKEN, hub  # noqa: F401

PAIRS = [{"prompt": f'Say "{i}",\nplease: é中 <&>', "completion": f" null\t{i}"} for i in range(300)]
TURNS = ["--user", r"{Subject}\n{body}", "--assistant", '{"team": "{team}", "urgent": {urgent}, "note": {body}}']


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model("wide", tmp_path_factory.mktemp("model"))


@pytest.fixture
def read(vernier, model):
    return lambda *arguments, **environment: vernier.json("data", model, "--data", *arguments, **environment)


@pytest.fixture
def digest_of(read, tmp_path):
    def digest(records):
        (tmp_path / "equal.jsonl").write_text(jsonl(records))
        return read(tmp_path / "equal.jsonl")["digest"]

    return digest


def chat(question, answer):
    return {"messages": [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]}


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


def in_halves(compress):
    data = jsonl(PAIRS).encode()
    return lambda path: path.write_bytes(compress(data[:999]) + compress(data[999:]))


WRITERS = {
    "pandas.parquet": lambda path: pd.DataFrame(PAIRS, index=[7 * i % 301 for i in range(300)]).to_parquet(path),
    "categories.parquet": lambda path: pd.DataFrame(PAIRS).astype("category").to_parquet(path, compression="gzip"),
    "groups.parquet": lambda path: pq.write_table(pa.Table.from_pylist(PAIRS), path, 70, compression="zstd"),
    "openpyxl.xlsx": lambda path: pd.DataFrame(PAIRS).to_excel(path, engine="openpyxl"),
    "xlsxwriter.xlsx": lambda path: pd.DataFrame(PAIRS).to_excel(path, engine="xlsxwriter", startrow=2, startcol=27),
    "pandas.csv.gz": lambda path: pd.DataFrame(PAIRS).to_csv(path, index=False),
    "members.jsonl.gz": in_halves(gzip.compress),
    "frames.jsonl.zst": in_halves(zstd),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_container_gives_the_rows_of_the_equal_jsonl(vernier, model, read, digest_of, tmp_path, name):
    path = tmp_path / name
    WRITERS[name](path)
    assert read(path)["digest"] == digest_of(PAIRS)
    path.write_bytes(path.read_bytes()[:-40])
    assert str(path) in vernier.error(2, "data", model, "--data", path)


def test_nested_messages_lose_the_keys_that_parquet_gave_them(read, digest_of, tmp_path):
    records = [chat("a", "b"), chat("c", "d")]
    records[0]["messages"][1]["weight"] = 1
    pq.write_table(pa.Table.from_pylist([each | {"image": b"\xff"} for each in records]), tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet")["digest"] == digest_of(records)


@pytest.mark.parametrize("options", [{}, {"constant_memory": True, "date_1904": True}], ids=["shared", "inline"])
def test_cells_are_what_a_spreadsheet_shows(vernier, model, read, digest_of, tmp_path, options):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", options) as book:
        other, sheet = book.add_worksheet("Old"), book.add_worksheet("Cells")
        sheet.activate()
        other.write_column(0, 0, ["text", "old"])
        other.hide()
        sheet.write_row(0, 0, ["prompt", "completion", "more"])
        cells = [
            (sheet.write_number, [0.1 + 0.2], "0.3"),
            (sheet.write_number, [12, book.add_format({"num_format": '0 "days"'})], "12"),
            (sheet.write_boolean, [True], "TRUE"),
            (sheet.write_formula, ['="a"&"b"', None, "ab"], "ab"),
            (sheet.write_datetime, [datetime.date(2024, 2, 29), book.add_format({"num_format": 14})], "2024-02-29"),
            (sheet.write_datetime, [datetime.time(9, 30), book.add_format({"num_format": "hh:mm"})], "09:30:00"),
            (sheet.write_rich_string, ["a", book.add_format({"bold": True}), "b"], "ab"),
            (sheet.write_string, ["_x000D_\x01"], "_x000D_\x01"),
        ]
        for i, (write, arguments, _) in enumerate(cells):
            sheet.write(2 * i + 1, 0, "q")
            write(2 * i + 1, 1, *arguments)
    assert read(tmp_path / "a.xlsx")["digest"] == digest_of({"prompt": "q", "completion": c[2]} for c in cells)
    assert read(tmp_path / "a.xlsx", "--subset", "old")["row_count"] == 1
    assert "one of 'Cells'" in vernier.error(2, "data", model, "--data", tmp_path / "a.xlsx", "--subset", "new")


def test_a_fault_in_a_workbook_has_its_place(vernier, model, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "a.xlsx"
    for row in [["input_ids"], ["[1,\n2]"], [], ["[1, x]"]]:
        book.active.append(row)
    book.save(path)
    assert f"{path}: row 4" in vernier.error(2, "data", model, "--data", path)
    assert "--delimiter" in vernier.error(2, "data", model, "--data", path, "--delimiter", ";")
    book.active["A4"] = "=A2"
    book.save(path)
    assert "cell A4: the formula has no stored result" in vernier.error(2, "data", model, "--data", path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.jsonl", jsonl(PAIRS))
    assert "no .xlsx workbook" in vernier.error(2, "data", model, "--data", path)


@pytest.mark.parametrize("name", ["a.parquet", "a.xlsx", "a.jsonl.gz"])
@pytest.mark.skipif(sys.platform != "linux", reason="it needs GNU's time")
def test_memory_does_not_grow_with_a_container(vernier, model, tmp_path, cache, name):
    def peak(rows):
        frame = pd.DataFrame({"text": [f"{i} " + 300 * "the rest " for i in range(rows)]})
        if name.endswith("parquet"):
            frame.to_parquet(tmp_path / name, row_group_size=rows, max_rows_per_page=256, use_dictionary=False)
        elif name.endswith("xlsx"):
            frame.to_excel(tmp_path / name, engine="xlsxwriter")
        else:
            frame.to_json(tmp_path / name, orient="records", lines=True)
        command = [vernier.program, "data", model, "--data", tmp_path / name, "--rows", "0", "--threads", "1"]
        timed = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
        return 1024 * int(timed.stderr.split()[-1])

    # The second has 21 MB more text.
    assert peak(10_000) - peak(2_000) < 5e6


def test_turns_are_made_of_columns(vernier, model, read, digest_of, tmp_path):
    tickets = [
        {"subject": "Help", "body": 'A "quote",\n\\ and {team}', "team": "a\tb", "urgent": i % 2 == 0} for i in range(2)
    ]
    answers = [{"team": each["team"], "urgent": each["urgent"], "note": each["body"]} for each in tickets]
    expected = digest_of(chat(f"Help\n{each['note']}", json.dumps(each)) for each in answers)
    frame = pd.DataFrame(tickets)
    for name, write in {"a.csv": frame.to_csv, "a.xlsx": frame.to_excel, "a.parquet": frame.to_parquet}.items():
        write(tmp_path / name)
        assert read(tmp_path / name, *TURNS)["digest"] == expected, name
    assert read(tmp_path / "a.csv", "--user", "{{a}} {subject}", "--assistant", "{}{team}")["digest"] == digest_of(
        2 * [chat("{a} Help", "{}a\tb")]
    )
    (tmp_path / "chat.jsonl").write_text(jsonl([chat("a", "b")]))
    frame.assign(team=[None, "a"]).to_csv(tmp_path / "gaps.csv")
    mixed = read(tmp_path / "chat.jsonl", "--data", tmp_path / "gaps.csv", *TURNS)
    assert (mixed["row_count"], mixed["empty_replies"]) == (3, 1)
    job = ["data", model, "--data", tmp_path / "a.csv", "--user", "{body}"]
    assert "names no column" in vernier.error(2, *job, "--assistant", "team")
    assert "go together" in vernier.error(2, *job)
    assert "names {tem}, but the columns are 'subject'" in vernier.error(2, *job, "--assistant", "{tem}")
    assert "starts like JSON" in vernier.error(2, *job, "--assistant", '{{"a": "{team}"}}')


def save_shards(folder):
    for name, records in {"train-0": PAIRS[:100], "train-1": PAIRS[100:200], "test": PAIRS[200:]}.items():
        (folder / "main").mkdir(parents=True, exist_ok=True)
        pd.DataFrame(records).to_parquet(folder / f"main/{name}.parquet")
    (folder / "main/_SUCCESS").touch()
    pd.DataFrame(PAIRS)[:0].to_parquet(folder / "main/train-2.parquet")
    (folder / "few.jsonl").write_text(jsonl(PAIRS[:5]))
    (folder / "README.md").write_text(
        "---\nconfigs:\n- config_name: few\n  data_files: few.jsonl\n- config_name: main\n  default: true\n"
        "  data_files:\n  - {split: train, path: main/train-*}\n  - {split: hard, path: ['**/test.*']}\n---\nA card."
    )
    return folder


def test_a_folder_has_shards_splits_and_subsets(vernier, model, read, digest_of, tmp_path):
    folder = save_shards(tmp_path / "set")
    assert read(folder)["digest"] == read(folder / "main")["digest"] == digest_of(PAIRS[:200])
    assert (
        read(folder, "--split", "hard")["digest"]
        == read(folder / "main", "--split", "test")["digest"]
        == digest_of(PAIRS[200:])
    )
    assert read(folder, "--subset", "few")["digest"] == digest_of(PAIRS[:5])
    job = [model, "--data", folder]
    assert "it has hard, train" in vernier.error(2, "data", *job, "--split", "dev")
    assert "no split is named validation" in vernier.error(2, "data", *job, "--val-data", folder)
    assert "one of few, main" in vernier.error(2, "data", *job, "--subset", "all")
    assert "--split applies only" in vernier.error(2, "data", model, "--data", folder / "few.jsonl", "--split", "test")
    vernier.json("train", *job, "--val-data", folder / "main", "--steps", 1, "--out", tmp_path / "run")
    assert read_events(tmp_path / "run", "eval")[0]["tokens"] == read(folder, "--split", "hard")["targets"]


def test_a_data_set_comes_from_the_hub_and_then_from_the_cache(vernier, model, read, digest_of, hub, tmp_path):  # noqa: F811
    hub.folder = save_shards(tmp_path / "set")
    entries = [
        {"type": "file" if p.is_file() else "directory", "path": str(p.relative_to(hub.folder))}
        for p in hub.folder.rglob("*")
    ]
    link = {"Link": f'<{hub.front.url}/api/datasets/acme/set/tree/main?cursor=1>; rel="next"'}

    def list_pages(request):
        if request.path.startswith("/api/datasets/acme/set/tree/"):
            is_last = "cursor" in request.path
            return 200, {} if is_last else link, json.dumps(entries[is_last::2]).encode()
        return None

    hub.override = list_pages
    name, offline = "hf://datasets/acme/set", hub.environment | {"HF_HUB_OFFLINE": "1"}
    assert "no such data set is in the hub cache" in vernier.error(2, "data", model, "--data", name, **offline)
    assert read(name, **hub.environment)["digest"] == read(name, **offline)["digest"] == digest_of(PAIRS[:200])
    assert {
        path.rsplit("/", 1)[1] for _, path, _ in hub.requests if path.startswith("/datasets/acme/set/resolve/")
    } == {"README.md", "train-0.parquet", "train-1.parquet", "train-2.parquet"}
    assert (hub.cache / f"datasets--acme--set/snapshots/{COMMIT}/main/train-1.parquet").exists()
    assert "test.parquet is not in the hub cache" in vernier.error(
        2, "data", model, "--data", name, "--split", "hard", **offline
    )
    assert read(f"{name}/few.jsonl", **hub.environment)["row_count"] == 5

    link["Link"] = f'<{hub.storage.url}/api/datasets/acme/set/tree/main?cursor=1>; rel="next"'
    fresh = hub.environment | {"HF_HUB_CACHE": str(tmp_path / "fresh")}
    assert "leaves the hub" in vernier.error(3, "data", model, "--data", name, **fresh)
    assert not any(on_storage and TOKEN in str(token) for on_storage, _, token in hub.requests)


def test_several_files_are_weighted_and_their_copies_are_not_held_out(vernier, model, tmp_path):
    # The first has 1 target in each row, and the second 20.
    (tmp_path / "a.jsonl").write_text(jsonl({"input_ids": [i, 1]} for i in range(10)))
    pd.DataFrame({"input_ids": [21 * [i] for i in range(8)]}).to_parquet(tmp_path / "b.parquet")
    (tmp_path / "job.yaml").write_text(
        f"data: [{tmp_path}/a.jsonl, {tmp_path}/b.parquet]\ndata-weights: [3, 0.5]\nlr: 1e-4  # low\n"
    )
    job = ["train", model, "--config", tmp_path / "job.yaml", "--epochs", 1, "--out"]
    vernier.json(*job, tmp_path / "run")
    assert sum(event["tokens"] for event in read_events(tmp_path / "run", "step")) == 30 + 4 * 20
    assert vernier.json("train", "--resume", tmp_path / "run", "--epochs", 2)["steps"] == 18
    vernier.json(*job, tmp_path / "held", "--data-weights", "2,2", "--val-fraction", 0.3, "--pack", "--seq", 32)
    held = read_events(tmp_path / "held", "eval")[0]["tokens"]
    assert sum(event["tokens"] for event in read_events(tmp_path / "held", "step")) == 2 * (170 - held)
    assert "one for each --data" in vernier.error(2, *job, tmp_path / "x", "--data-weights", "1")
    vernier.json("export", tmp_path / "run", "--to", tmp_path / "out")
    assert str(tmp_path) not in (tmp_path / "out/README.md").read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seq: 8\nseq: 9", "line 2, column 1: the key 'seq' is given twice"),
        ("seq: [8", "line 1"),
        ("seq: 8\n---\nseq: 9", "a second document"),
        ("seq: &a [*a]", "too deep"),
        ("sec: 8", "sec: there is no such option"),
    ],
)
def test_a_fault_in_yaml_has_its_place(vernier, model, tmp_path, text, cause):
    (tmp_path / "a.yml").write_text(text)
    error = vernier.error(2, "plan", model, "--config", tmp_path / "a.yml")
    assert str(tmp_path / "a.yml") in error
    assert cause in error


def test_data_finds_what_spoils_a_fine_tune(read, tmp_path):
    def answered(question, team):
        return chat(question, json.dumps({"team": team, "id": question}))

    clean = [answered(f"q{i}", "ab"[i % 2]) for i in range(40)]
    (tmp_path / "clean.jsonl").write_text(jsonl(clean))
    assert read(tmp_path / "clean.jsonl")["findings"] == []
    (tmp_path / "a.jsonl").write_text(jsonl([*clean, clean[3], answered("q5", "c"), chat("q", "")]))
    (tmp_path / "val.jsonl").write_text(jsonl([answered("new", "a"), answered("q9", "a")]))
    found = read(tmp_path / "a.jsonl", "--val-data", tmp_path / "val.jsonl")
    assert [found[key] for key in ("duplicates", "conflicts", "overlap", "empty_replies")] == [1, 1, 1, 1]
    assert found["lopsided"] == {"team": {"a": 20, "b": 21, "c": 1}}
    for sentence, rows in zip(
        found["findings"], ["41, with row 4.", "42, with row 6.", "2, with training row 10."], strict=False
    ):
        assert sentence.endswith(rows)
