"""What is learned is what the file says, in whichever style it says it, and whatever the template makes of that."""

import json
import shutil
from datetime import date

import pytest
from test_chat import ASK, SIMPLE, TURN, Model, chat, learned

SYSTEM = {"role": "system", "content": "Answer in French."}
TOOL = {"name": "tide", "parameters": {"type": "object"}}
BREST, CORK = ({"name": "tide", "arguments": {"port": port}} for port in ("Brest", "Cork"))


def loop(turn):
    return "{% for m in messages %}" + turn + "{% endfor %}" + ASK


def printing(content):
    return loop(TURN.replace("{{ m.content }}", content))


CALLS = "{% for t in tools or [] %}Tool: {{ t.function.name }}\n{% endfor %}" + printing(
    "{{ m.content }}{% for c in m.tool_calls %}{{ c.function.name }} {{ c.function.arguments | tojson }}{% endfor %}"
)
CUTS_REASONING = printing("{{ m.content.split('</think>')[-1] | trim }}")
MODE = "Mode: {{ 'direct' if enable_thinking is sameas false else 'thinking' }}\n" + SIMPLE


def calling(*calls):
    return {"messages": [*chat("Tide?"), {"role": "assistant", "tool_calls": [{"function": each} for each in calls]}]}


def in_sharegpt(call):
    return {
        "conversations": [{"from": "human", "value": "Tide?"}, {"from": "function_call", "value": json.dumps(call)}]
    }


@pytest.fixture
def model(vernier, tmp_path):
    return Model(vernier, tmp_path)


def report(model, records, template, *flags):
    result = model.vernier.run(*model.command(records, template, *flags), "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout) | {"warnings": result.stderr}


PARTS = (
    "{% if m.content is string %}{{ m.content }}"
    "{% else %}{% for part in m.content %}{{ part.text }}{% endfor %}{% endif %}"
)
ONLY_PARTS = "{% for part in m.content if part.type == 'text' %}{{ part.text }}{% endfor %}"


@pytest.mark.parametrize("content", ["{{ m.content | trim }}", PARTS, ONLY_PARTS])
@pytest.mark.parametrize("key", ["text", "value"])
def test_text_in_parts_is_text(model, content, key):
    in_parts = chat(*([{"type": "text", key: word} for word in words] for words in (["River?"], ["The ", "Loire."])))
    rows = model.rows([{"messages": in_parts}, {"messages": chat("River?", "The Loire.")}], printing(content))
    assert rows[0] == rows[1]
    assert learned(rows[0], model.tokenizer) == ["The Loire.<|close|>"]


@pytest.mark.parametrize(
    ("record", "calls"),
    [
        (calling(BREST | {"arguments": json.dumps(BREST["arguments"])}), [BREST]),
        (in_sharegpt(BREST), [BREST]),
        (in_sharegpt([BREST, CORK]), [BREST, CORK]),
    ],
)
@pytest.mark.parametrize("tools", [[TOOL], json.dumps([TOOL]), [{"type": "function", "function": TOOL}]])
def test_calls_and_tools_reach_the_template_as_transformers_takes_them(model, record, calls, tools):
    (row,) = model.rows([record | {"tools": tools}], CALLS)
    canonical = calling(*calls) | {"tools": [{"type": "function", "function": TOOL}]}
    assert row["ids"] == model.expected_ids(canonical, CALLS)
    assert learned(row, model.tokenizer) == ["".join(f"tide {json.dumps(c['arguments'])}" for c in calls) + "<|close|>"]


def test_a_template_that_needs_tools(model):
    record = calling(BREST) | {"tools": [TOOL]}
    assert model.rows([record], CALLS.replace("tools or []", "tools")) == model.rows([record], CALLS)


@pytest.mark.parametrize(
    ("template", "record", "words"),
    [
        (SIMPLE, calling(BREST), "messages[1]: the assistant message has a call"),
        (SIMPLE, in_sharegpt(BREST), "messages[1]: the assistant message has a call"),
        (CALLS.replace("m.tool_calls", "(m.tool_calls or [])[:1]"), calling(BREST, CORK), "has a call"),
        (
            loop("{% if m.role != 'system' %}" + TURN + "{% endif %}"),
            {"messages": [SYSTEM, *chat("Hello", "Bonjour.")]},
            "messages[0]: the system message has content",
        ),
        (printing("{{ m.content[:60] }}"), {"messages": chat("long " * 20, "Yes.")}, "the user message has content"),
    ],
)
def test_a_piece_that_would_be_lost_stops_the_job(model, template, record, words):
    message = model.error(template, record)
    assert words in message
    assert "--chat-template" in message


def test_a_picture_is_refused(model):
    assert "has the type 'image'" in model.error(SIMPLE, {"messages": chat([{"type": "image"}], "A cat.")})


@pytest.mark.parametrize("template", [SIMPLE, CUTS_REASONING])
@pytest.mark.parametrize(
    "reply",
    [
        {"content": "<think>\nCount.\n</think>\n\n5"},
        {"content": "5", "reasoning_content": "Count."},
        {"content": "5", "reasoning_content": "", "thinking": "Count."},
    ],
)
def test_the_last_replys_reasoning_is_learned(model, template, reply):
    record = {"messages": [*chat("2+3?"), {"role": "assistant"} | reply]}
    assert model.learned(record, template) == ["<think>\nCount.\n</think>\n\n5<|close|>"]


def test_earlier_reasoning_that_the_template_cuts_is_counted(model):
    record = {"messages": chat("2+3?", "<think>a</think>5", "Doubled?", "<think>b</think>10")}
    found = report(model, [record] * 3, CUTS_REASONING)
    assert learned(found["rows"][0], model.tokenizer) == ["5<|close|>", "<think>b</think>10<|close|>"]
    assert (found["dropped_reasoning"], report(model, [record], SIMPLE)["dropped_reasoning"]) == (3, 0)


def test_marks_win_over_a_prompt_that_goes_further(model):
    reply = "<think>{% generation %}{{ m.reasoning_content }}</think>{{ m.content }}<|close|>{% endgeneration %}"
    template = printing("{% if m.role == 'user' %}{{ m.content }}<|close|>{% else %}" + reply + "{% endif %}")
    template = template.replace("{% endif %}<|close|>", "{% endif %}").replace(
        "assistant\n", "assistant\n<think></think>"
    )
    record = {"messages": [*chat("2+3?"), {"role": "assistant", "content": "5", "reasoning_content": "Count."}]}
    assert model.learned(record, template) == ["Count.</think>5<|close|>"]
    later = template.replace("{% generation %}{{ m.reasoning_content }}", "{{ m.reasoning_content }}{% generation %}")
    found = report(model, [record], later)
    assert (learned(found["rows"][0], model.tokenizer), found["dropped_reasoning"]) == (["</think>5<|close|>"], 1)


def test_results_inside_a_reply_are_no_targets(model):
    calls = "{% for c in m.tool_calls %}{{ c.function | tojson }}<|pause|>{% endfor %}"
    template = printing(calls + "{% for r in m.tool_responses %}[{{ r.response }}]{% endfor %}{{ m.content }}")
    record = calling(BREST)
    record["messages"][1] |= {"tool_responses": [{"name": "tide", "response": "4 m"}], "content": "High."}
    assert model.learned(record, template) == [json.dumps(BREST) + "<|pause|>", "High.<|close|>"]


CORRECTED = chat("2+3?", "6", "Check it.", "5")


@pytest.mark.parametrize(
    "record",
    [
        {"messages": [CORRECTED[0], CORRECTED[1] | {"weight": 0}, CORRECTED[2], CORRECTED[3] | {"weight": 1}]},
        {"messages": [CORRECTED[0], CORRECTED[1] | {"masked": True}, *CORRECTED[2:]]},
        {"prompt": CORRECTED[:3], "completion": CORRECTED[3:]},
    ],
)
def test_a_reply_that_is_only_context(model, record):
    (row,) = model.rows([record], SIMPLE)
    assert row["ids"] == model.expected_ids({"messages": CORRECTED}, SIMPLE)
    assert learned(row, model.tokenizer) == ["5<|close|>"]


def test_history_comes_first(model):
    record = {"instruction": "Check it.", "input": "", "output": "5", "history": [["2+3?", "6"]]}
    assert model.rows([record], SIMPLE) == model.rows([{"messages": CORRECTED}], SIMPLE)


def test_a_system_column_makes_conversations_wherever_it_is_filled(model):
    pair, system = {"prompt": "Hello", "completion": "Bonjour.", "system": None}, {"system": SYSTEM["content"]}
    turns = chat("Hello", "Bonjour.")
    assert model.rows([pair, pair | system], SIMPLE) == model.rows(
        [{"messages": turns}, {"messages": [SYSTEM, *turns]}], SIMPLE
    )
    assert model.text(model.rows([pair], None)[0]["ids"]) == "<s>HelloBonjour.</s>"
    late = model.command([pair] * 2000 + [pair | system], None)
    assert "line 2001: system: the first records have none" in model.vernier.error(2, *late)


def test_an_empty_reply_is_learned_with_a_warning(model):
    found = report(model, [{"messages": chat("2+3?", "")}], SIMPLE)
    assert learned(found["rows"][0], model.tokenizer) == ["<|close|>"]
    assert "1 of 1 records have an empty reply" in found["warnings"]


@pytest.mark.parametrize("column", ["assistant_masks", "completion_mask"])
def test_a_mask_says_which_ids_are_learned(model, column):
    (row,) = model.rows([{"input_ids": [9, 8, 7, 6, 1], column: [0, 0, 0, 1, 1]}], None)
    assert row["labels"] == [-100, -100, -100, 6, 1]


@pytest.mark.parametrize(
    ("records", "columns"),
    [
        ([{"messages": chat("2+3?", text), "label": text == "5"} for text in "65"], "label=label"),
        ([{"messages": chat("2+3?", text), "label": int(text == "5")} for text in "65"], "label=label"),
        ([{"prompt": chat("2+3?"), "chosen": "5", "rejected": "6"}], "prompt=prompt,completion=chosen"),
        ([{"chosen": chat("2+3?", "5"), "rejected": chat("2+3?", "6")}], "messages=chosen"),
    ],
)
def test_as_examples_preferences_give_their_good_replies(model, records, columns):
    good = model.rows([{"messages": chat("2+3?", "5")}], SIMPLE)
    assert model.rows(records, SIMPLE, "--objective", "sft") == good
    assert model.rows(records, SIMPLE, "--objective", "sft", "--columns", columns) == good


def test_variables_come_from_the_record_or_else_the_flag(model):
    plain = {"messages": chat("Hi", "Hello.")}
    direct, thinking = (plain | {"chat_template_kwargs": {"enable_thinking": on}} for on in (False, True))
    expected = [model.expected_ids(plain, MODE, enable_thinking=on) for on in (False, True)]
    assert expected[0] != expected[1]
    assert [row["ids"] for row in model.rows([direct, plain], MODE)] == expected
    for value in ("false", "False"):
        rows = model.rows([plain, thinking], MODE, "--template-var", f"enable_thinking={value}")
        assert [row["ids"] for row in rows] == expected
    assert "no variable 'think'" in model.vernier.error(2, *model.command([plain], MODE, "--template-var", "think=1"))


def test_a_branch_that_is_not_taken_refuses_nothing(model):
    record = {"messages": chat("Hi", "Hello.")}
    assert model.rows([record], "{% if tools %}{{ 1 | wordwrap }}{% endif %}" + SIMPLE) == model.rows([record], SIMPLE)


def test_the_date_is_the_runs_first_day(model):
    template, record, run = (
        "{{ strftime_now('%Y-%m-%d') }}" + SIMPLE,
        {"messages": chat("Hi", "Yes")},
        model.folder / "r",
    )
    days = {date.today().isoformat()}
    job = model.command([record], template)[1:-2]
    model.vernier.json("train", *job, "--steps", 1, "--out", run)
    days.add(date.today().isoformat())
    options = json.loads((run / "run.json").read_text())
    assert options["date"] in days
    (run / "run.json").write_text(json.dumps(options | {"date": "2001-02-03"}))
    assert model.text(model.vernier.json("data", run, *job[1:])["rows"][0]["ids"]).startswith("2001-02-03")


def test_no_start_token_is_taken_from_the_models_config(model):
    model.write("tokenizer_config.json", {"eos_token": "</s>", "tokenizer_class": "PreTrainedTokenizerFast"})
    assert model.text(model.rows([{"messages": chat("Hi", "Yes")}], "{{ bos_token }}" + SIMPLE)[0]["ids"]).startswith(
        "<|open|>"
    )


def test_a_long_conversation_keeps_its_whole_turns(model):
    record = {"messages": chat("Hi", "First.", "More?", "The second is long.")}
    (whole,) = model.rows([record], SIMPLE)
    job = model.command([record, {"messages": chat("Hi", "long " * 50)}], SIMPLE)[:-2]
    found = model.vernier.json(*job, "--seq", len(whole["ids"]) - 3)
    assert [learned(row, model.tokenizer) for row in found["rows"]] == [["First.<|close|>"]]
    assert (found["truncated"]["rows"], found["left_out"]) == (2, 1)
    cut = model.vernier.json(*job, "--seq", len(whole["ids"]) - 3, "--truncate")["rows"]
    assert (len(cut), cut[0]["ids"]) == (2, whole["ids"][:-3])


def test_long_labels_keep_their_whole_replies(model):
    record = {"input_ids": [9, 8, 1, 7, 6, 5, 1], "labels": [-100, 8, 1, -100, 6, 5, 1]}
    (row,) = model.vernier.json(*model.command([record], None)[:-2], "--seq", 6)["rows"]
    assert row["labels"] == [-100, 8, 1]


def test_a_run_of_the_first_release_goes_on_with_the_right_tokens(model):
    """That release cut the long records, and had none of these keys."""
    run, records = model.folder / "run", [{"messages": chat("Hi", reply)} for reply in ("Yes", "long " * 9)] * 4
    job = model.command(records, SIMPLE)[1:-2]
    model.vernier.json(
        "train", *job, "--seq", 30, "--truncate", "--batch", 1, "--epochs", 1, "--checkpoint-every", 6, "--out", run
    )
    for name, keys in {"run.json": ["keep", "val_split", "truncate"], "inputs.json": ["reading"]}.items():
        stored = json.loads((run / name).read_text())
        (run / name).write_text(json.dumps({key: value for key, value in stored.items() if key not in keys}))
    for later in ("checkpoints/step-000008", "model"):
        shutil.rmtree(run / later)
    other = model.write("other.jsonl", job[2].read_text().replace("Yes", "No"))
    assert "the data has changed" in model.vernier.error(2, "train", "--resume", run, "--data", other)
    grown = shutil.copytree(run, model.folder / "grown")
    for folder, flags in ((run, []), (grown, ["--seq", 99])):
        result = model.vernier.run("train", "--resume", folder, *flags, "--json")
        assert result.returncode == 0, result.stderr
        assert "the run goes on with the new ones" in result.stderr
        assert json.loads(result.stdout)["steps"] == 8
        assert json.loads((folder / "run.json").read_text())["keep"] == "last"


def test_a_long_text_goes_on_in_the_next_row(model):
    records = [{"text": "The river runs past the mill."}, {"text": "Hi"}]
    long, short = (row["ids"] for row in model.rows(records, None))
    found = model.vernier.json(*model.command(records, None)[:-2], "--seq", len(long) - 5)
    assert [row["ids"] for row in found["rows"]] == [long[:-5], long[-5:], short]
    assert (found["continued"], found["truncated"]["rows"]) == (1, 0)


def test_a_table_of_one_column(model):
    def job(table):
        return ["data", model.folder / "config.json", "--data", model.write("a.csv", table)]

    texts = ["The river runs.", "It is steep, and bare."]
    rows = model.vernier.json(*job("\n".join(["text", *texts])))["rows"]
    assert rows == model.rows([{"text": text} for text in texts], None)
    assert "line 4: this is a Markdown code fence" in model.vernier.error(2, *job("```csv\ntext\nIt runs.\n```\n"))
