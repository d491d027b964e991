"""Data files give the rows that the tokenizers library and Python's own readers say that they hold."""

import csv
import io
import json
import os
import random
import resource
import signal
import subprocess

import pytest
from support.byte_level import train_tokenizer
from support.json_lines import jsonl

START, END = 0, 1
TEMPLATE = (
    "{% if tools %}{{ tools | tojson }}{% endif %}{% for m in messages %}[{{ m.role }}]{{ m.content }}"
    "{% for call in m.tool_calls or [] %}{{ call.function | tojson }}{% endfor %}</s>{% endfor %}"
    "{% if add_generation_prompt %}[assistant]{% endif %}"
)
PAIRS = [
    {"prompt": "null", "completion": "NA"},
    {"prompt": ' a "quoted", 5" café; 模型 🦉 ', "completion": "two\nlines\r\nand\ta tab\rtoo"},
    {"prompt": "007", "completion": "1.50"},
    {"prompt": '"', "completion": "[{\\}],"},
]
TURNS = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


class Bench:
    """A small model with a byte-level tokenizer, and a cache of its own."""

    def __init__(self, vernier, folder):
        self.vernier, self.folder, self.cache = vernier, folder, folder / "cache/vernier/tokens"
        self.tokenizer = train_tokenizer("the plan shows where memory goes, café 模型  \n\n", ["<s>", "</s>"])
        self.tokenizer.save(str(folder / "tokenizer.json"))
        self.write("chat_template.jinja", TEMPLATE)
        self.configure()

    def configure(self, **changes):
        config = {"model_type": "gpt2", "n_embd": 8, "n_head": 1, "n_layer": 1, "n_positions": 512}
        config |= {"vocab_size": self.tokenizer.get_vocab_size(), "bos_token_id": START, "eos_token_id": END}
        self.model = self.write("config.json", json.dumps(config | changes))

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def run(self, name, content, *flags, **environment):
        environment = {"XDG_CACHE_HOME": str(self.folder / "cache")} | environment
        return self.vernier.run("data", self.model, "--data", self.write(name, content), *flags, **environment)

    def report(self, name, content, *flags, **environment):
        result = self.run(name, content, *flags, "--json", **environment)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout) | {"warnings": result.stderr}

    def rows(self, name, content, *flags):
        return self.report(name, content, *flags)["rows"]

    def error(self, name, content, *flags):
        result = self.run(name, content, *flags)
        assert result.returncode == 2, result.stderr
        return result.stderr

    def pair(self, prompt, completion):
        first = self.tokenizer.encode(prompt).ids
        second = [*self.tokenizer.encode(completion, add_special_tokens=False).ids, END]
        return {"ids": first + second, "labels": [-100] * len(first) + second}

    def read_and_learned(self, row):
        learned = [label for label in row["labels"] if label != -100]
        return [self.tokenizer.decode(ids, skip_special_tokens=False) for ids in (row["ids"], learned)]


@pytest.fixture
def bench(vernier, tmp_path):
    return Bench(vernier, tmp_path)


def table(records, **dialect):
    text = io.StringIO()
    writer = csv.writer(text, **dialect)
    writer.writerow(records[0])
    writer.writerows([cell if isinstance(cell, str) else json.dumps(cell) for cell in r.values()] for r in records)
    return text.getvalue()


WRITERS = {
    "jsonl": jsonl,
    "json": lambda records: json.dumps(records, indent=2),
    "csv": table,
    "tsv": lambda records: table(records, delimiter="\t"),
}
CSV = table(PAIRS)
BODY = CSV.split("\r\n", 1)[1]
SAVED = {
    **{f"clean.{extension}": write(PAIRS) for extension, write in WRITERS.items()},
    "bom.csv": CSV.encode("utf-8-sig"),
    "bom.jsonl": jsonl(PAIRS).encode("utf-8-sig"),
    "utf-16.tsv": WRITERS["tsv"](PAIRS).encode("utf-16"),
    "big-endian.json": ("\ufeff" + json.dumps(PAIRS, ensure_ascii=False)).encode("utf-16-be"),
    "utf-32.jsonl": jsonl(PAIRS).encode("utf-32"),
    "capitals.CSV": CSV,
    "old-mac.csv": table(PAIRS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no-last-line-end.csv": CSV.removesuffix("\r\n"),
    "semicolons.csv": table(PAIRS, delimiter=";"),
    "tabs.csv": WRITERS["tsv"](PAIRS),
    "sep.csv": "sep=^\r\n" + table(PAIRS, delimiter="^"),
    "header.csv": " Prompt ,COMPLETION \r\n" + BODY,
    "title.csv": "My data,\r\nExported,today\r\n\r\n" + CSV,
    "blank-rows.csv": CSV.replace("NA\r\n", "NA\r\n\r\n  \r\n,\r\n") + ",\r\n\r\n",
    "more-columns.csv": table([{"": "1", **pair, "a\nnote": "x", " ": ""} for pair in PAIRS]),
    "padded.csv": "".join(
        ", ".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n"
        for row in [PAIRS[0], *(pair.values() for pair in PAIRS)]
    ),
    "crlf.jsonl": jsonl(PAIRS).replace("\n", "\r\n \r\n"),
    "keys.jsonl": jsonl({"Completion ": p["completion"], "id": 1, "PROMPT": p["prompt"]} for p in PAIRS),
    "array.jsonl": json.dumps(PAIRS),
    "lines.json": jsonl(PAIRS),
    "indented.jsonl": "\n".join(json.dumps(pair, indent=1) for pair in PAIRS),
    "last-comma.json": json.dumps(PAIRS)[:-1] + ",]",
}


@pytest.mark.parametrize("name", SAVED)
def test_text_is_kept_exactly_however_the_file_is_saved(bench, name):
    assert bench.rows(name, SAVED[name]) == [bench.pair(**pair) for pair in PAIRS]


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_random_tables_are_read_as_python_reads_them(bench, delimiter):
    draw = random.Random(0)
    cells = ("x" + "".join(draw.choices('",;\t\r\n aé', k=draw.randrange(9))) for _ in range(24_000))
    pairs = [{"prompt": cell[::-1], "completion": next(cells)} for cell in cells]
    content = table(pairs, delimiter=delimiter).encode("utf-16")  # Of several blocks.
    assert bench.rows("a.csv", content) == [bench.pair(**pair) for pair in pairs]


HI = ["[user]Hi</s>[assistant]Hello</s>", "Hello</s>"]
TOOLS = [{"type": "function", "function": {"name": "f", "about": "z"}}]
CALL = '{"name": "f", "arguments": {"y": 1, "x": 2}}'
SHAPES = [
    ({"text": "Hi"}, ["<s>Hi</s>"] * 2),
    ({"prompt": "Hi", "completion": 42}, ["<s>Hi42</s>", "42</s>"]),
    ({"input_ids": [START, END, END], "labels": [-100, END, END], "attention_mask": [1, 1, 0]}, ["<s></s>", "</s>"]),
    ({"messages": TURNS}, HI),
    ({"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Hello"}]}, HI),
    ({"conversations": TURNS}, HI),
    ({"prompt": TURNS[:1], "completion": TURNS[1:]}, HI),
    ({"prompt": TURNS[:1], "completion": "Hello"}, HI),
    ({"instruction": "Hi", "input": "", "output": "Hello", "system": ""}, HI),
    ({"instruction": "Hi", "input": "you", "output": "Hello"}, [HI[0].replace("Hi", "Hi\n\nyou"), HI[1]]),
    (
        {"instruction": "Hi", "output": "Hello", "system": "Be kind", "tools": TOOLS},
        [json.dumps(TOOLS) + "[system]Be kind</s>" + HI[0], HI[1]],
    ),
    (
        {"conversations": [TURNS[0], {"from": "function_call", "value": CALL}, {"from": "observation", "value": "3"}]},
        [f"[user]Hi</s>[assistant]{CALL}</s>[tool]3</s>", CALL + "</s>"],
    ),
]


@pytest.mark.parametrize("extension", WRITERS)
@pytest.mark.parametrize(("record", "expected"), SHAPES)
def test_each_shape_in_each_format(bench, extension, record, expected):
    (row,) = bench.rows(f"a.{extension}", WRITERS[extension]([record]))
    assert bench.read_and_learned(row) == expected


@pytest.mark.parametrize("extension", ["jsonl", "csv"])
def test_columns_are_mapped_by_flag(bench, extension):
    name, content = f"a.{extension}", WRITERS[extension]([{"Q, long": "Hi", "input": "you", "A": "Hello"}])
    assert "'Q, long'" in bench.error(name, content)
    report = bench.report(name, content, "--columns", "prompt=q, long,completion=A")
    assert report["rows"] == [bench.pair("Hi", "Hello")]
    assert (report["columns"], report["unread_columns"]) == ({"prompt": "Q, long", "completion": "A"}, ["input"])
    (row,) = bench.rows(name, content, "--columns", "instruction=Q, long,input=,output=A")
    assert bench.read_and_learned(row) == HI
    (row,) = bench.rows(name, content, "--columns", "instruction=input,output=A")
    assert bench.read_and_learned(row)[0] == HI[0].replace("Hi", "you")


def test_flags_settle_what_a_file_cannot(bench):
    legacy = "prompt,completion\ncafé,€\n".encode("cp1252")
    assert "line 2: byte 0xE9 is not UTF-8" in bench.error("a.csv", legacy)
    assert bench.rows("a.csv", legacy, "--encoding", "windows-1252") == [bench.pair("café", "€")]
    raw = 'prompt\tcompletion\n"Hi" she said\t"no\n'
    assert "--no-quotes" in bench.error("a.tsv", raw)
    assert bench.rows("a.tsv", raw, "--no-quotes") == [bench.pair('"Hi" she said', '"no')]
    assert "--delimiter" in bench.error("a.csv", "id,text\n1,one, two\n")
    assert bench.rows("a.csv", "text\none, two\n", "--delimiter", ";") == bench.rows("a.csv", 'text\n"one, two"\n')
    assert len(bench.rows("a.csv", "Exported,today\nid,text\n1,a\n", "--columns", "text=text")) == 1
    assert bench.rows("a.dat", CSV, "--data-format", "csv") == bench.rows("a.csv", CSV)


GOOD = '{"text": "a"}\n'


@pytest.mark.parametrize(
    ("name", "content", "flags", "cause"),
    [
        ("a.csv", "prompt,completion\n", [], "the file has no records"),
        ("a.csv", "question,kind\nwhy,text\nhow,text\n", [], "the columns are 'question', 'kind'"),
        ("a.csv", "```csv\n" + CSV + "```", [], "line 10: this is a Markdown code fence"),
        ("a.json", "// mine\n[]", [], "line 1: JSON has no comments"),
        ("a.jsonl", '{"text": "a"},\n' + GOOD, [], "line 1: a comma follows the record"),
        ("a.csv", "text,Text\na,b\n", [], "line 1: two columns are named"),
        ("a.csv", 'text\na\n"b\nc\n', ["--skip-bad-rows"], "line 3: a quote in the row that starts here is never"),
        ("a.csv", "messages\n\"[{'role': 'user'}]\"\n", [], "line 2: messages: this is how Python prints a list"),
        ("a.csv", CSV, ["--columns", "prompt=question"], "--columns names 'question', but the columns are"),
        ("a.json", '[{"text": "a"},\n{"text": "b', ["--skip-bad-rows"], "line 2, record 2: the record never ends"),
        ("a.json", '[{"text": "a"},\n', [], "line 2: the array is never closed"),
        ("a.json", '[{"text": "a"}]\n[{"text": "b"}]', [], "line 2: expected nothing after the records"),
        ("a.json", '[{"text": "a"}, "b"]', [], "line 1, record 2: expected a record"),
        ("a.json", '{"data": [{"text": "a"}]}', [], "the columns are 'data'"),
        ("a.jsonl", GOOD + '{"text": null}', [], "line 2: text: expected a string, found null"),
        ("a.jsonl", GOOD + '{"text": 1.50}', [], "line 2: text: expected a string"),
        ("a.jsonl", GOOD + "[" * 5000, [], "line 2: the JSON nests deeper"),
        ("a.jsonl", jsonl([{"messages": TURNS[:1]}]), [], "there are no targets"),
        ("a.jsonl", jsonl([{"messages": TURNS}]), ["--seq", 4], "there are no targets left"),
        ("a.jsonl", '{"conversations": [{"from": "bob", "value": ""}]}', [], "line 1: messages[0]: from: exp"),
        ("a.jsonl", '{"text": []}', ["--skip-bad-rows"], "every record is bad, from line 1"),
        ("a.jsonl", GOOD, ["--delimiter", ";"], "--delimiter or --no-quotes applies only to CSV and TSV"),
        ("a.jsonl", GOOD, ["--encoding", "runes"], "there is no encoding named 'runes'"),
        ("a.jsonl", GOOD.encode("utf-16-le"), [], "the file is full of zero bytes"),
        ("a.jsonl", GOOD.encode("utf-16") + b"\x00\xd8", [], "line 2: the UTF-16LE text is damaged"),
        ("a.jsonl.gz", b"\x1f\x8b\x08", [], "the file cannot be unpacked: it is cut short"),
        ("a.txt", "a b", ["--columns", "text=a"], "--columns applies only to records"),
        pytest.param("a.txt", b"a b\r\n" * 30_000 + b"\xe9", [], "line 30001: byte 0xE9", id="far into a text"),
    ],
)
def test_refusals(bench, name, content, flags, cause):
    assert f"{bench.folder / name}: {cause}" in bench.error(name, content, *flags)


@pytest.mark.parametrize("columns", ["question", "answer=a", "text=a,prompt=b", "text=a,text=b"])
def test_bad_mappings(bench, columns):
    assert "--columns: " in bench.error("a.csv", CSV, "--columns", columns)


@pytest.mark.parametrize(
    ("name", "content", "flags", "warning"),
    [
        ("a.txt", "a b", ["--pack"], "--pack changes nothing"),
        ("a.txt", "a b", ["--skip-bad-rows"], "--skip-bad-rows changes nothing"),
        ("a.csv", CSV, ["--system", "x"], "--system changes nothing"),
        ("a.csv", CSV, ["--chat-template", "x"], "--chat-template changes nothing"),
        ("a.txt", CSV, [], "--data-format csv"),
        ("a", json.dumps(PAIRS, indent=1), [], "--data-format json"),
        ("a.csv", SAVED["title.csv"], [], "line 4 is the header"),
        ("a.csv", "instruction,output,text\na,b,c\n", [], "--columns text=text"),
        (
            "a.csv",
            "prompt,completion\na,b\nc,\n",
            [],
            "1 of 2 records have an empty completion; the first is at line 3",
        ),
        ("a.jsonl", jsonl([{"messages": TURNS}, {"messages": TURNS[:1]}]), [], "no targets; the first is row 2"),
    ],
)
def test_nothing_is_passed_over_in_silence(bench, name, content, flags, warning):
    assert warning in bench.report(name, content, *flags)["warnings"]


def test_options_for_reading_need_a_file(bench):
    assert "--columns changes nothing" in bench.vernier.error(0, "plan", bench.model, "--columns", "text=a")
    assert "warning" not in bench.vernier.error(0, "plan", bench.model, "--pack")


def test_bad_rows_are_listed_by_line_and_skipped_only_on_request(bench):
    content = b'prompt,completion\n"a\nb",c\nd\ne,f,g\n"h"i,j\nk,\xff\nprompt,completion\nl,m\n'
    refused = bench.run("a.csv", content)
    assert refused.returncode == 2
    assert "a.csv: line 4: the row has 1 cell," in refused.stderr
    assert "line 6: text follows a cell's closing quote" in refused.stdout
    report = bench.report("a.csv", content, "--skip-bad-rows")
    assert [row["line"] for row in report["bad_rows"]] == [4, 5, 6, 7, 8]
    assert report["rows"] == [bench.pair("a\nb", "c"), bench.pair("l", "m")]
    assert "5 of 7 records are bad" in report["warnings"]
    train = ["train", bench.model, "--data", bench.folder / "a.csv", "--out", bench.folder / "run"]
    assert "a.csv: line 4: " in bench.vernier.error(2, *train)
    assert bench.vernier.json(*train, "--skip-bad-rows", "--epochs", 1)["steps"] == 1


def test_a_bad_first_record_does_not_hide_the_shape(bench):
    assert bench.rows("a.jsonl", '{"prompt": \n{"prompt": "a"}\n' + jsonl(PAIRS[:1]), "--skip-bad-rows") == [
        bench.pair(**PAIRS[0])
    ]


def test_an_id_past_the_embedding_makes_a_bad_row(bench):
    largest = bench.tokenizer.encode(" memory").ids[-1]
    bench.configure(vocab_size=largest)
    content = GOOD + '{"text": " memory"}'
    assert f"line 2: token 2 has id {largest}" in bench.error("a.jsonl", content)
    assert len(bench.rows("a.jsonl", content, "--skip-bad-rows")) == 1
    assert f"a.txt: token 3 has id {largest}" in bench.error("a.txt", "a memory")


def test_truncation_is_counted(bench):
    rows = [{"input_ids": [5] * length, "labels": [-100] * 5 + [5] * (length - 5)} for length in (6, 9, 12, 5)]
    report = bench.report("a.jsonl", jsonl(rows), "--seq", 8, "--rows", 2, "--truncate")
    assert [len(row["ids"]) for row in report["rows"]] == [6, 8]
    assert report["truncated"] == {"rows": 2, "tokens": 1 + 4, "targets": 1 + 4}
    assert (report["row_count"], report["tokens"], report["targets"]) == (4, 6 + 8 + 8 + 5, 1 + 3 + 3)
    assert "--seq 12 would keep all" in report["warnings"]


def test_the_mask_shows_without_colour_and_a_file_cannot_drive_the_terminal(bench):
    shown = bench.run("a.jsonl", jsonl([{"prompt": "a\x1b[2J", "completion": "b\nc"}])).stdout
    assert "  <s>a\\x1b[2J«b\\n\n  c</s>»\n" in shown


@pytest.mark.parametrize(
    "name", ["alpaca_identity.json", "alpaca_seed_tasks.jsonl", "sharegpt_dummy_conversation.json"]
)
def test_real_files(bench, shared_data, name):
    text = (shared_data / "instruct" / name).read_text()
    records = json.loads(text) if name.endswith(".json") else [json.loads(line) for line in text.splitlines()]
    replies = [
        [r["output"]] if "output" in r else [turn["value"] for turn in r["conversations"] if turn["from"] == "gpt"]
        for r in records
    ]
    learned = [bench.read_and_learned(row)[1] for row in bench.rows(name, text, "--seq", 10_000)]
    assert learned == ["</s>".join(turns) + "</s>" for turns in replies]


def test_a_run_on_text_with_longer_validation_records_can_be_repeated(bench):
    data = ["--data", bench.write("a.txt", "a " * 400), "--val-data", bench.write("b.csv", "text\n" + "b" * 300)]
    first, second = bench.folder / "first", bench.folder / "second"
    loss = bench.vernier.json("train", bench.model, *data, "--out", first)["loss"]
    assert bench.vernier.json("train", "--config", first / "run.json", "--out", second)["loss"] == loss


def prose(words, seed=0):
    vocabulary = ["the", " plan", " shows", " memory", " café", " 模型", "🦉", ",", "  ", "\n\n", "\r\n", " where"]
    return "".join(random.Random(seed).choices(vocabulary, k=words))


def test_text_has_the_ids_of_the_whole_on_any_threads_and_through_a_pipe(bench):
    text = prose(100_000)
    ids = bench.tokenizer.encode(text).ids
    expected = [ids[first : first + 100] for first in range(0, len(ids) - 1, 100)]
    for threads, encoding in [(1, "utf-8"), (3, "utf-16")]:
        rows = bench.rows("a.txt", text.encode(encoding), "--seq", 100, "--threads", threads)
        assert [row["ids"] for row in rows] == [row["labels"] for row in rows] == expected
    command = [bench.vernier.program, "data", bench.model, "--data", "/dev/stdin", "--seq", "100", "--json"]
    assert json.loads(subprocess.check_output(command, input=text.encode()))["rows"] == rows


# Large enough to be cached, though most of it is not tokenized.
LARGE = [{"prompt": prose(9, i), "completion": prose(i % 7 + 1, -i), "note": "x" * 1000} for i in range(2200)]


def test_a_large_file_is_tokenized_once(bench):
    first = bench.report("a.jsonl", jsonl(LARGE))
    assert first["rows"] == [bench.pair(record["prompt"], record["completion"]) for record in LARGE]
    (cached,) = bench.cache.iterdir()
    identity = cached.stat().st_ino
    assert bench.rows("copy.jsonl", jsonl(LARGE), "--threads", 1) == first["rows"]
    shorter = bench.report("a.jsonl", jsonl(LARGE), "--seq", 20, "--truncate")
    assert [row["ids"] for row in shorter["rows"]] == [row["ids"][:20] for row in first["rows"]]
    assert shorter["digest"] != first["digest"]
    command = [bench.vernier.program, "data", bench.model, "--data", "/dev/stdin", "--json"]
    environment = os.environ | {"XDG_CACHE_HOME": str(bench.folder / "cache")}
    piped = subprocess.check_output(command, input=jsonl(LARGE).encode(), env=environment)
    assert json.loads(piped)["rows"] == first["rows"]
    assert [path.stat().st_ino for path in bench.cache.iterdir()] == [identity]

    small = bench.report("b.csv", table([record | {"note": ""} for record in LARGE]))
    assert small["digest"] == first["digest"]
    assert len(list(bench.cache.iterdir())) == 1


def test_a_large_text_is_cached_whatever_the_length_of_its_rows(bench):
    text = " memory" * 300_001
    for seq in (500, 7):
        report = bench.report("a.txt", text, "--seq", seq, "--rows", 1)
        assert (report["tokens"], report["row_count"]) == (300_002, -(-300_002 // seq))
        assert report["rows"][0]["ids"] == bench.tokenizer.encode(" memory" * (seq - 1)).ids
    assert len(list(bench.cache.iterdir())) == 1


def test_all_that_changes_the_tokens_changes_the_key(bench):
    def digest(content, *flags):
        return bench.report("a.jsonl", content, "--rows", 0, *flags)["digest"]

    content, chat = jsonl(LARGE), ["--columns", "instruction=prompt,output=completion"]
    digests = [digest(content), digest(content.replace("plan", "nalp", 1)), digest(content, *chat)]
    digests += [digest(content, *chat, "--system", "x"), digest(content, "--encoding", "latin1")]
    bench.write("chat_template.jinja", TEMPLATE.replace("[{{", " [{{").replace("[assistant", " [assistant"))
    digests.append(digest(content, *chat))
    bench.configure(eos_token_id=START)
    digests.append(digest(content))
    assert len(set(digests)) == len(digests)
    bench.configure(vocab_size=200)
    assert "outside the model's vocabulary" in bench.error("a.jsonl", content)


def test_a_cache_remembers_bad_rows(bench):
    content = jsonl(LARGE) + "oops\n"
    assert bench.report("a.jsonl", content, "--skip-bad-rows", "--rows", 0)["bad_row_count"] == 1
    evaluate = ["eval", bench.model, "--data", bench.folder / "a.jsonl"]
    assert "line 2201: not valid JSON" in bench.vernier.error(2, *evaluate, XDG_CACHE_HOME=str(bench.folder / "cache"))


def test_a_damaged_cache_is_made_again(bench):
    rows = bench.rows("a.jsonl", jsonl(LARGE))
    (cached,) = bench.cache.iterdir()
    good = cached.read_bytes()
    for damaged in (b"", good[:-1], good[:100] + bytes([good[100] ^ 1]) + good[101:]):
        cached.write_bytes(damaged)
        report = bench.report("a.jsonl", jsonl(LARGE))
        assert report["rows"] == rows
        assert "damaged" in report["warnings"]
        assert cached.read_bytes() == good


def test_a_cache_that_cannot_be_written_stops_nothing(bench):
    rows = bench.rows("a.jsonl", jsonl(LARGE))
    report = bench.report("a.jsonl", jsonl(LARGE), XDG_CACHE_HOME=str(bench.model))
    assert report["rows"] == rows
    assert "not kept for another run" in report["warnings"]

    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    command = [bench.vernier.program, "data", bench.model, "--data", bench.folder / "a.jsonl", "--json"]
    environment = os.environ | {"XDG_CACHE_HOME": str(bench.folder / "full")}
    result = subprocess.run(command, capture_output=True, env=environment, preexec_fn=fill_the_disk, check=True)
    assert json.loads(result.stdout)["rows"] == rows
    assert b"held in memory" in result.stderr
    assert not list((bench.folder / "full/vernier/tokens").iterdir())


def test_the_cache_evicts_what_was_used_longest_ago(bench):
    def use(skipped, limit="1GiB"):
        bench.report("a.jsonl", jsonl(LARGE[skipped:]), "--rows", 0, VERNIER_CACHE_LIMIT=str(limit))
        return set(bench.cache.iterdir())

    (first,) = use(0)
    (second,) = use(1) - {first}
    use(0)
    kept = use(2, limit=2 * first.stat().st_size)
    assert (len(kept), first in kept, second in kept) == (2, True, False)
    assert use(1, limit=1) == {second}
