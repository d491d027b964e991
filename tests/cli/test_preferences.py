"""Preferences and teachers, as a user meets them: reading the data, choosing the objective, resuming and reporting."""

import csv
import json
import math
import shutil

import pytest
from support.block_models import save_model
from support.json_lines import jsonl, read_events
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tokenizers import Tokenizer

COLOURS = ["red", "green", "blue", "black", "white", "grey"]
PAIRS = [
    {"prompt": f"Is the {thing} {colour}?", "chosen": f" Yes, {colour}.", "rejected": " I cannot tell you that."}
    for thing in ("sea", "road", "old house", "cat", "first page of the book")
    for colour in COLOURS
]
VERDICTS = [
    {"prompt": pair["prompt"], "completion": pair[side], "label": side == "chosen"}
    for pair in PAIRS
    for side in ("chosen", "rejected")
]


def said(*texts, first="user"):
    roles = ["user", "assistant"][:: 1 if first == "user" else -1]
    return [{"role": roles[i % 2], "content": text} for i, text in enumerate(texts)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model("llama3", tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    return save_model("llama3", tmp_path_factory.mktemp("teacher"), hidden_size=96, vocab_size=448)


@pytest.fixture
def data(tmp_path):
    def write(records):
        (tmp_path / "data.jsonl").write_text(jsonl(records))
        return ["--data", tmp_path / "data.jsonl"]

    return write


@pytest.fixture
def job(model, teacher, data):
    def of(objective):
        flags = ["--teacher", teacher] if objective == "distill" else ["--objective", objective]
        return [model, *data(VERDICTS if objective == "kto" else PAIRS), *flags]

    return of


def sides(model, row):
    """Each answer's text, with its targets in brackets."""
    tokenizer = Tokenizer.from_file(str(model / "tokenizer.json"))

    def text(side):
        pieces = [tokenizer.decode([each], skip_special_tokens=False) for each in side["ids"]]
        marked = (f"[{piece}]" if label >= 0 else piece for piece, label in zip(pieces, side["labels"], strict=True))
        return "".join(marked).replace("][", "")

    return [row[name] and text(row[name]) for name in ("chosen", "rejected")]


ASKED = said("Hi", "Hello", "2+3?")
IN_CHAT = "<s><|user|>Hi<|stop|><|bot|>Hello<|stop|><|user|>2+3?<|stop|><|bot|>"
WHOLE = {"chosen": [*ASKED, *said("5", first="assistant")], "rejected": [*ASKED, *said("6", first="assistant")]}
SHAREGPT = [{"from": "human" if each["role"] == "user" else "gpt", "value": each["content"]} for each in ASKED]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": ASKED, "chosen": said("5", first="assistant"), "rejected": said("6", first="assistant")},
        {"prompt": ASKED, "chosen": "5", "rejected": "6"},
        WHOLE,
        WHOLE | {"prompt": "2+3?", "messages": WHOLE["chosen"]},
        {"prompt": ASKED, "chosen": said("2+3?", "5"), "rejected": "6"},
        {"conversations": SHAREGPT, "chosen": {"from": "gpt", "value": "5"}, "rejected": {"from": "gpt", "value": "6"}},
        {"instruction": "2+3?", "history": [["Hi", "Hello"]], "chosen": "5", "rejected": "6"},
        {"question": "2+3?", "history": [["Hi", "Hello"]], "system": "", "chosen": "5", "rejected": "6"},
    ],
    ids=["explicit", "mixed", "shared", "repeated", "partly repeated", "sharegpt", "alpaca", "orca"],
)
def test_each_form_of_a_pair_gives_the_same_two_sides(vernier, model, data, record):
    result = vernier.run("data", model, *data([record]), "--json")
    report = json.loads(result.stdout)
    assert result.stderr == ""
    assert report["objectives"] == ["dpo", "orpo", "kto", "sft", "distill"]
    assert sides(model, report["rows"][0]) == [IN_CHAT + "[5<|stop|>]", IN_CHAT + "[6<|stop|>]"]


@pytest.mark.parametrize(
    "record",
    [
        {"prompt": "It is", "chosen": " so", "rejected": " not"},
        {"prompt": "It is", "chosen": "It is so", "rejected": "It is not"},
    ],
)
def test_text_goes_through_no_template(vernier, model, data, record):
    (row,) = vernier.json("data", model, *data([record]))["rows"]
    assert sides(model, row) == ["<s>It is[ so</s>]", "<s>It is[ not</s>]"]
    shown = vernier.run("data", model, *data([record])).stdout
    assert "chosen:\n  « so</s>»\n rejected:\n  « not</s>»" in shown


def test_texts_with_no_prompt_share_their_start(vernier, model, data):
    (row,) = vernier.json("data", model, *data([{"chosen": "It is, yes", "rejected": "It is; no"}]))["rows"]
    assert sides(model, row) == ["<s>It is[, yes</s>]", "<s>It is[; no</s>]"]
    unnamed = [{"query": "Is it?", "chosen": "Yes", "rejected": "No"}]
    assert "line 1: there is no prompt" in vernier.error(2, "data", model, *data(unnamed))


def test_a_label_judges_the_last_reply_and_a_pair_is_two_verdicts(vernier, model, data):
    expected = [[IN_CHAT + "[5<|stop|>]", None], [None, IN_CHAT + "[6<|stop|>]"]]
    labelled = [{"messages": WHOLE[side], "kto_tag": side == "chosen"} for side in WHOLE]
    for records, flags in ((labelled, []), ([WHOLE], ["--objective", "kto"])):
        assert [sides(model, row) for row in vernier.json("data", model, *data(records), *flags)["rows"]] == expected


def test_seq_limits_each_side_and_ties_are_left_out(vernier, model, data):
    records = [PAIRS[0], PAIRS[0] | {"rejected": PAIRS[0]["chosen"]}, PAIRS[0] | {"chosen": " word" * 50}]
    whole = vernier.json("data", model, *data(records[:1]))
    assert whole["seq"] == len(whole["rows"][0]["rejected"]["ids"]) < whole["tokens"]
    report = vernier.json("data", model, *data(records), "--seq", whole["seq"])
    assert (report["row_count"], report["ties"], report["left_out"]) == (1, 1, 1)
    cut = vernier.json("data", model, *data(records), "--seq", whole["seq"], "--truncate")["rows"]
    assert [len(row["chosen"]["ids"]) for row in cut] == [len(whole["rows"][0]["chosen"]["ids"]), whole["seq"]]


@pytest.mark.parametrize(
    ("name", "objective"), [("dpo_en_demo", "dpo"), ("kto_en_demo", "kto"), ("torchtune_hh_rlhf_tiny", "dpo")]
)
def test_published_files_choose_their_objective(vernier, model, shared_data, name, objective):
    report = vernier.json("data", model, "--data", shared_data / f"published/{name}.json", "--seq", 30000)
    assert (report["objectives"][0], report["bad_row_count"], report["unread_columns"]) == (objective, 0, [])


@pytest.mark.parametrize(("records", "objective", "first_loss"), [(PAIRS, "dpo", math.log(2)), (VERDICTS, "kto", 0.5)])
@pytest.mark.parametrize(
    "flags",
    [[], ["--lora", 2], ["--lora", 2, "--dora"], ["--lora", 2, "--policy", "bf16-mixed", "--frozen-dtype", "q4_0"]],
)
def test_the_data_chooses_and_the_model_starts_as_its_reference(
    vernier, model, data, tmp_path, records, objective, first_loss, flags
):
    result = vernier.json(
        "train", model, *data(records), *flags, "--steps", 40, "--lr", 3e-3, "--out", tmp_path / "run"
    )
    assert json.loads((tmp_path / "run/run.json").read_text())["objective"] == objective
    assert read_events(tmp_path / "run", "step")[0]["loss"] == pytest.approx(first_loss, rel=1e-6)
    assert result["metrics"]["rewards/accuracies"] > 0.7
    assert result["metrics"]["rewards/margins"] > 0.1


@pytest.mark.parametrize("flags", [[], ["--lora", 2, "--policy", "fp16-mixed"]], ids=["whole", "scaled lora"])
@pytest.mark.parametrize("objective", ["dpo", "orpo", "kto", "distill"])
def test_a_resumed_run_has_the_same_bits(vernier, job, tmp_path, objective, flags):
    start = ["train", *job(objective), *flags, "--schedule", "constant", "--val-fraction", 0.2, "--eval-every", 3]
    start += ["--keep", "last"]
    vernier.json(*start, "--steps", 15, "--out", tmp_path / "whole")
    vernier.json(*start, "--steps", 3, "--out", tmp_path / "parts")
    vernier.json("train", "--resume", tmp_path / "parts", "--steps", 15)
    whole, parts = (next((tmp_path / run).glob("[am]*/*.safetensors")).read_bytes() for run in ("whole", "parts"))
    assert whole == parts
    assert (tmp_path / "parts/reference.safetensors").exists() == (objective in ("dpo", "kto"))
    vernier.json("export", tmp_path / "parts", "--checkpoint", "best", "--format", "gguf", "--to", tmp_path / "a.gguf")


@pytest.mark.parametrize("objective", ["dpo", "orpo", "kto", "distill"])
def test_micro_batches_change_nothing_and_no_logits_are_stored(vernier, job, tmp_path, objective):
    sized = [*job(objective), "--batch", 30, "--optimizer", "sgd", "--lr", 0.002, "--steps", 3]
    plan = vernier.json("plan", *sized, "--tensors")
    assert not [each for each in plan["tensors"] if each["bytes"] >= 4 * 416 * plan["micro_batch_tokens"]]
    vernier.json("train", *sized, "--out", tmp_path / "whole")
    smallest = int(vernier.error(3, "plan", *sized, "--budget", "1MiB").split("it fits is ")[1].split("MiB")[0])
    tight = vernier.run("train", *sized, "--budget", f"{smallest}MiB", "--check-memory", "--out", tmp_path / "cut")
    assert "micro-batches" in tight.stderr
    for whole, cut in zip(*(read_events(tmp_path / run, "step") for run in ("whole", "cut")), strict=True):
        assert (cut["loss"], cut["grad_norm"]) == pytest.approx((whole["loss"], whole["grad_norm"]), rel=1e-4)


@pytest.mark.parametrize("objective", ["dpo", "kto", "distill"])
def test_the_other_commands_take_an_objective(vernier, job, objective):
    whole = job(objective)
    assert vernier.json("plan", whole[0], *whole[3:], "--seq", 32)["fits"]
    assert vernier.json("train", *whole, "--estimate")["steps"] > 0
    assert vernier.json("tune", "lr", *whole, "--val-fraction", 0.2, "--steps", 8)["lr"] > 0


def test_rewards_reach_every_report_and_falling_answers_are_pointed_out(vernier, model, data, tmp_path):
    alike = [pair | {"rejected": pair["chosen"] + "!"} for pair in PAIRS]
    start = ["train", model, *data(PAIRS), "--objective", "sft", "--lr", 3e-3, "--out", tmp_path / "sft"]
    vernier.json(*start)
    run = tmp_path / "run"
    result = vernier.run("train", tmp_path / "sft", *data(alike), "--lr", 0.02, "--val-fraction", 0.2, "--out", run)
    assert "Both answers have grown less likely" in result.stderr
    last = read_events(run, "eval")[-1]["metrics"]
    assert last["rewards/margins"] == pytest.approx(last["rewards/chosen"] - last["rewards/rejected"])

    board = EventAccumulator(str(run)).Reload()
    assert board.Scalars("eval/rewards/margins")[-1].value == pytest.approx(last["rewards/margins"])
    assert len(board.Scalars("train/rewards/accuracies")) == len(read_events(run, "step"))
    for name in ("report.html", "report.csv"):
        vernier.json("report", run, "--to", tmp_path / name)
    assert "Both answers have grown less likely" in (tmp_path / "report.html").read_text()
    rows = list(csv.DictReader((tmp_path / "report.csv").open()))
    assert float(rows[-1]["val_rewards/chosen"]) == pytest.approx(last["rewards/chosen"])
    compared = vernier.json("compare", tmp_path / "sft", run)["runs"]
    assert [bool(each["metrics"]) for each in compared] == [False, True]
    assert "rewards/accuracies" in vernier.run("compare", tmp_path / "sft", run).stdout


def test_a_teacher_may_be_quantised_or_a_gguf_file_or_a_run(vernier, job, teacher, tmp_path):
    def first_loss(name, *flags):
        vernier.json("train", *job("distill")[:3], "--steps", 1, "--out", tmp_path / name, "--teacher", *flags)
        return read_events(tmp_path / name, "step")[0]["loss"]

    vernier.json("export", teacher, "--format", "gguf", "--dtype", "q8_0", "--to", tmp_path / "teacher.gguf")
    vernier.json("train", teacher, *job("sft")[1:], "--lora", 2, "--lr", 0, "--steps", 1, "--out", tmp_path / "tuned")
    exact = first_loss("exact", teacher)
    assert first_loss("of_run", tmp_path / "tuned") == pytest.approx(exact, rel=1e-5)
    for name, flags in (("file", [tmp_path / "teacher.gguf"]), ("blocks", [teacher, "--frozen-dtype", "q8_0"])):
        assert 0 < abs(first_loss(name, *flags) / exact - 1) < 2**-6  # Two steps of 127 levels.


def test_what_a_run_measures_against_cannot_change(vernier, job, teacher, tmp_path):
    own = shutil.copytree(teacher, tmp_path / "teacher")
    vernier.json("train", *job("distill")[:3], "--teacher", own, "--steps", 2, "--out", tmp_path / "run")
    save_model("llama3", own, hidden_size=96, vocab_size=448, initializer_range=0.03)
    assert "have changed" in vernier.error(2, "train", "--resume", tmp_path / "run", "--steps", 4)


def test_what_cannot_be_honoured_is_refused(vernier, model, job, data, tmp_path):
    other = save_model("gpt2", tmp_path / "other")
    for flags, cause in [
        (["--objective", "ppo"], "expected sft, dpo, orpo, kto or distill"),
        (["--objective", "distill"], "--teacher is required"),
        (["--teacher", other], "a teacher needs the model's vocabulary, but id"),
        (["--objective", "sft", "--beta", 0.2], "--beta applies only with --objective dpo, orpo or kto"),
        (["--objective", "dpo", "--label-weight", 0.2], "applies only with --objective distill"),
        (["--lora", 2, "--lora-dropout", 0.1], "has no dropout"),
        (["--pack"], "--pack does not apply"),
        (["--objective", "kto", "--batch", 1], "at least 2"),
    ]:
        assert cause in vernier.error(2, "train", model, *data(PAIRS), *flags, "--out", tmp_path / "run")
    assert "chosen and rejected" in vernier.error(2, "plan", model, *data(VERDICTS), "--objective", "dpo")
    assert not (tmp_path / "run").exists()
