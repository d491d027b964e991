"""Chat templates against transformers and tokenizers, live, and the loss mask against what each reply should be."""

import json
import re
from datetime import datetime
from types import SimpleNamespace

import pytest
from support.byte_level import train_tokenizer
from support.json_lines import jsonl
from test_pretrained import require_on_hub
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerFast
from transformers.utils import chat_template_utils

SPECIALS = ["<s>", "</s>", "<|open|>", "<|close|>", "<|pause|>", "<|im_start|>", "<|im_end|>"]
TURN = "<|open|>{{ m.role }}\n{{ m.content }}<|close|>\n"
ASK = "{% if add_generation_prompt %}<|open|>assistant\n{% endif %}"
SIMPLE = "{% for m in messages %}" + TURN + "{% endfor %}" + ASK


def chat(*contents):
    return [{"role": ("user", "assistant")[i % 2], "content": text} for i, text in enumerate(contents)]


# The keys are not in alphabetical order, and must stay so.
TOOLS = [{"type": "function", "function": {"name": "weigh", "parameters": {"zone": "é<&>", "Area": [1, 2.5, None]}}}]
CALL = {
    "role": "assistant",
    "content": None,
    "tool_calls": [{"function": {"name": "weigh", "arguments": {"z": 1e-7, "a": True}}}],
}
WITH_TOOLS = {
    "messages": [*chat("How heavy?"), CALL, {"role": "tool", "content": "3 kg"}, chat("", "Light.")[1]],
    "tools": TOOLS,
}
RECORDS = [
    {"messages": chat("Hello", "Hi there")},
    {"messages": [{"role": "system", "content": " Be brief. "}, *chat("1+1?", "  two\n", "é 模型 🦉", "\n\n", "Bye")]},
    {"messages": chat("Why?", "<think>\nhm\n</think>\n\nBecause.", "Sure?", "<think>\nyes\n</think>\n\nSure.")},
    WITH_TOOLS,
]


class Model:
    """A folder with a byte-level tokenizer whose post-processor adds <s>, and no weights."""

    def __init__(self, vernier, folder):
        self.vernier, self.folder = vernier, folder
        self.tokenizer = train_tokenizer("assistant user Hello Hi there: two Because. Sure", SPECIALS)
        self.tokenizer.save(str(folder / "tokenizer.json"))
        self.config = {"model_type": "gpt2", "n_embd": 16, "n_head": 2, "n_layer": 1, "n_positions": 8192}
        self.config |= {"vocab_size": self.tokenizer.get_vocab_size(), "bos_token_id": 0, "eos_token_id": [1, 4]}
        self.write("config.json", self.config)
        self.write("tokenizer_config.json", {"bos_token": "<s>", "eos_token": "</s>"})

    def write(self, name, content):
        (self.folder / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
        return self.folder / name

    def command(self, records, template, *flags):
        data = self.write("data.jsonl", jsonl(records))
        if template is not None:
            flags = ("--chat-template", self.write("given.jinja", template), *flags)
        return ["data", self.folder / "config.json", "--data", data, *flags, "--seq", 8192]

    def rows(self, records, template, *flags):
        return self.vernier.json(*self.command(records, template, *flags))["rows"]

    def error(self, template, record=RECORDS[0]):
        return self.vernier.error(2, *self.command([record], template))

    def text(self, ids):
        return self.tokenizer.decode(ids, skip_special_tokens=False)

    def expected_ids(self, record, template, **options):
        wrapper = PreTrainedTokenizerFast(tokenizer_object=self.tokenizer, bos_token="<s>", eos_token="</s>")
        text = wrapper.apply_chat_template(
            record["messages"], record.get("tools"), chat_template=template, tokenize=False, **options
        )
        return self.tokenizer.encode(text, add_special_tokens=False).ids

    def learned(self, record, template, *flags):
        (row,) = self.rows([record], template, *flags)
        return learned(row, self.tokenizer)


def learned(row, tokenizer):
    """The text of each run of tokens that has loss."""
    assert all(label in (-100, token) for token, label in zip(row["ids"], row["labels"], strict=True))
    runs = re.finditer("x+", "".join(" " if label == -100 else "x" for label in row["labels"]))
    return [tokenizer.decode(row["ids"][run.start() : run.end()], skip_special_tokens=False) for run in runs]


@pytest.fixture
def model(vernier, tmp_path):
    return Model(vernier, tmp_path)


@pytest.fixture
def template(fixtures):
    return lambda name: (fixtures / f"chat_templates/{name}.jinja").read_text()


@pytest.mark.filterwarnings("ignore:invalid escape sequence")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_language_gives_what_transformers_gives(model, template, line_end, monkeypatch):
    monkeypatch.setattr(chat_template_utils, "datetime", SimpleNamespace(now=lambda: datetime(2023, 2, 5)))
    source = (template("language") + SIMPLE + "\n").replace("\n", line_end)
    ours, theirs = (
        model.rows(RECORDS[:1], source, "--date", "2023-02-05")[0]["ids"],
        model.expected_ids(RECORDS[0], source),
    )
    assert model.text(ours).split("\n") == model.text(theirs).split("\n")


@pytest.mark.parametrize("name", ["headers", "forgetful", "macros"])
def test_ids_are_those_of_transformers(model, template, name):
    expected = [model.expected_ids(record, template(name)) for record in RECORDS]
    assert [row["ids"] for row in model.rows(RECORDS, template(name))] == expected


@pytest.mark.parametrize("name", ["qwen2.5", "qwen3"])
def test_qwen(model, shared_data, name):
    source = json.loads((shared_data / f"chat_templates/{name}_tokenizer_config.json").read_text())["chat_template"]
    rows = model.rows(RECORDS, source)
    assert [row["ids"] for row in rows] == [model.expected_ids(record, source) for record in RECORDS]
    for row in rows:
        replies = re.findall(r"<\|im_start\|>assistant\n(.*?<\|im_end\|>)", model.text(row["ids"]), re.DOTALL)
        # The line break of a header is learned where it shares a token with the reply.
        assert [text.lstrip() for text in learned(row, model.tokenizer)] == [text.lstrip() for text in replies]


def test_smollm2_on_real_conversations(vernier, shared_data):
    name, data = "HuggingFaceTB/SmolLM2-135M-Instruct", shared_data / "instruct/messages_seed_tasks.jsonl"
    require_on_hub(name)
    wrapper, tokenizer = AutoTokenizer.from_pretrained(name), Tokenizer.from_pretrained(name)
    rows = vernier.json("data", name, "--data", data, "--seq", 8192)["rows"]
    for row, line in zip(rows, data.read_text().splitlines(), strict=True):
        messages = json.loads(line)["messages"]
        text = wrapper.apply_chat_template(messages, tokenize=False)
        assert row["ids"] == tokenizer.encode(text, add_special_tokens=False).ids
        replies = [turn["content"].lstrip() + "<|im_end|>" for turn in messages if turn["role"] == "assistant"]
        assert [text.lstrip() for text in learned(row, tokenizer)] == replies


MARKED = (
    "{% for m in messages %}<|open|>{{ m.role }}\n"
    "{% if m.role == 'user' %}{{ m.content }}<|close|>\n{% else %}REPLY{% endif %}{% endfor %}" + ASK
)
STYLES = {
    "a loop": SIMPLE,
    "a loop over positions": "{% for i in range(messages | length) %}{% set m = messages[i] %}"
    + TURN
    + "{% endfor %}"
    + ASK,
    "a loop in a macro": "{% macro all() %}" + SIMPLE + "{% endmacro %}{{ all() }}",
    "markers around all": MARKED.replace("REPLY", "{% generation %}{{ m.content }}<|close|>\n{% endgeneration %}"),
    "markers short of the stop": MARKED.replace(
        "REPLY", "{% generation %}{{ m.content }}{% endgeneration %}<|close|>\n"
    ),
    "the header after the question": "{% for m in messages %}{{ m.content }}<|close|>\n"
    "{{ '<|open|>' if m.role == 'user' }}{% endfor %}",
    "a last token after the loop": SIMPLE + "{{ eos_token if not add_generation_prompt }}",
}


@pytest.mark.parametrize("style", STYLES)
def test_loss_is_on_replies_and_their_stop_token(model, style):
    imitation = "Hi<|close|>\n<|open|>assistant\nHi<|close|>\n<|open|>user\nHi"
    record = {"messages": chat(imitation, "Hi", "user", "assistant", "Hi", "", "Hi", "a<|close|>b", "Hi")}
    assert model.learned(record, STYLES[style]) == [
        reply + "<|close|>" for reply in ["Hi", "assistant", "", "a<|close|>b"]
    ]


def test_loss_follows_what_the_template_makes_of_a_reply(model, template):
    assert model.learned(RECORDS[1], template("headers"))[0].lstrip("\n") == "two<|close|>"
    assert model.learned(RECORDS[2], template("forgetful")) == ["Because.<|close|>", "<think>yes</think>Sure.<|close|>"]


def test_a_prompt_that_opens_the_reasoning_takes_no_part_of_a_reply(model):
    source = SIMPLE.replace("{{ m.content }}", "{{ '</think>' if m.role == 'assistant' }}{{ m.content }}")
    source = source.replace("assistant\n", "assistant\n<think>")
    assert model.learned(RECORDS[0], source) == ["</think>Hi there<|close|>"]


def test_a_call_is_learned_and_its_result_is_not(model, template):
    call = "{arguments={a=TRUE,z=1E-07},name=«weigh»}<|pause|>"
    assert model.learned(WITH_TOOLS, template("macros")) == [call, "<|close|>", "Light.<|close|>"]
    assert model.learned(WITH_TOOLS, template("headers"))[0].endswith('"a": true}}<|pause|>')


def test_the_stop_token_is_learned_though_it_is_also_the_padding(model):
    model.write("tokenizer_config.json", {"eos_token": "<|close|>", "pad_token": "<|close|>"})
    for row in model.rows(RECORDS[:1] + RECORDS[2:3], SIMPLE.replace("<|close|>\n", "{{ pad_token }}")):
        assert row["labels"][-1] == SPECIALS.index("<|close|>")


def test_there_is_one_start_token_and_generation_has_the_prompt_of_training(model, template):
    source = template("headers").replace("\\n\\n", "\\n")
    flags = ["--system", "Be brief."]
    (row,) = model.rows(RECORDS[:1], source, *flags)
    prompt = row["ids"][: row["labels"].count(-100)]
    messages = [{"role": "system", "content": "Be brief."}, *chat("Hello")]
    assert prompt == model.expected_ids({"messages": messages}, source, add_generation_prompt=True)
    assert row["ids"].count(0) == 1

    job = ["generate", model.folder / "config.json", "--max-new", 8, "--ignore-eos", "--temperature", 0.05]
    by_chat = model.vernier.json(
        *job, "--chat", "--prompt", "Hello", "--chat-template", model.folder / "given.jinja", *flags
    )
    by_ids = model.vernier.json(*job, "--ids", ",".join(map(str, prompt)))
    assert (by_chat["prompt_tokens"], by_chat["ids"]) == (len(prompt), by_ids["ids"])


def test_generation_stops_at_the_end_of_the_turn(model):
    model.write("config.json", model.config | {"eos_token_id": None})
    model.write("chat_template.jinja", SIMPLE)
    job = ["generate", model.folder / "config.json", "--prompt", "Hello", "--max-new", 4000, "--temperature", 9]
    free = model.vernier.json(*job, "--chat", "--ignore-eos")["ids"]
    result = model.vernier.run(*job, "--chat", "--json")
    assert json.loads(result.stdout)["ids"] == free[: free.index(SPECIALS.index("<|close|>")) + 1]
    assert "--chat" not in result.stderr
    assert model.vernier.run(*job[:4], "--max-new", 1).stderr.count("add --chat") == 1


def test_a_system_message_fills_in_only_where_there_is_none(model):
    without, own = (model.text(row["ids"]) for row in model.rows(RECORDS[:2], SIMPLE, "--system", "Obey."))
    assert without.startswith("<|open|>system\nObey.<|close|>")
    assert "Obey." not in own


def test_where_templates_and_special_tokens_are_found(model):
    def first_line(template=None):
        return model.text(model.rows(RECORDS[:1], template)[0]["ids"]).splitlines()[0]

    def named(name):
        return name + " {{ bos_token }} {{ eos_token }}\n" + SIMPLE

    model.write("chat_template.json", {"chat_template": named("processor")})
    assert first_line() == "processor <s> </s>"
    model.write("special_tokens_map.json", {"eos_token": {"content": "<|pause|>", "lstrip": False}})
    model.write(
        "tokenizer_config.json", {"chat_template": named("text"), "bos_token": "<|open|>", "add_bos_token": True}
    )
    assert first_line() == "text <|open|> <|pause|>"
    model.write(
        "tokenizer_config.json",
        {"chat_template": [{"name": name, "template": named(name)} for name in ("tool_use", "default")]},
    )
    assert first_line() == "default  <|pause|>"
    assert "another template for tools" in model.error(None, WITH_TOOLS)
    model.write("chat_template.jinja", named("file"))
    assert first_line() == "file  <|pause|>"
    assert first_line(named("flag")) == "flag  <|pause|>"


def test_a_model_with_no_template_gets_a_plain_one(model):
    result = model.vernier.run(*model.command(RECORDS[:1], None), "--json")
    (row,) = json.loads(result.stdout)["rows"]
    assert model.text(row["ids"]) == "<s>User: Hello\nAssistant: Hi there</s>"
    assert learned(row, model.tokenizer) == [" Hi there</s>"]
    assert result.stderr.count("has no chat template") == 1


@pytest.mark.parametrize(("source", "stop"), [(None, "</s>"), (SIMPLE, "<|close|>")], ids=["plain", "given"])
def test_a_trained_model_formats_and_stops_as_it_was_trained(model, source, stop):
    (row,) = model.rows(RECORDS[:1], source)
    run = model.folder / "run"
    training = ["--seq", 64, "--batch", 1, "--steps", 150, "--lr", 0.02, "--dropout", 0, "--val-fraction", 0]
    flags = [] if source is None else ["--chat-template", model.folder / "given.jinja"]
    data = model.folder / "data.jsonl"
    model.vernier.json("train", model.folder / "config.json", "--data", data, "--out", run, *training, *flags)

    wrapper = PreTrainedTokenizerFast.from_pretrained(run / "model")
    assert wrapper.apply_chat_template(RECORDS[0]["messages"], tokenize=False) == model.text(row["ids"])
    assert SPECIALS.index(stop) in AutoModelForCausalLM.from_pretrained(run / "model").generation_config.eos_token_id
    reply = model.vernier.json("generate", run, "--chat", "--prompt", "Hello")
    assert (reply["text"].strip(), reply["end"]) == ("Hi there", "stop_id")


def test_a_template_may_be_given_inside_a_tokenizers_config(model):
    config = model.write("other.json", {"chat_template": SIMPLE})
    assert model.rows(RECORDS[:1], None, "--chat-template", config) == model.rows(RECORDS[:1], SIMPLE)


def test_a_template_with_no_stop_token_gets_a_warning(model):
    result = model.vernier.run(*model.command(RECORDS[:1], SIMPLE.replace("<|close|>", " END")), "--json")
    assert learned(json.loads(result.stdout)["rows"][0], model.tokenizer) == ["Hi there END"]
    assert "nothing marks where to stop" in result.stderr


def test_a_stop_token_past_the_embedding_is_flagged(model):
    model.tokenizer.add_special_tokens(["<|new|>"])
    model.tokenizer.save(str(model.folder / "tokenizer.json"))
    assert len(model.rows(RECORDS[:1], SIMPLE)) == 1
    assert str(model.config["vocab_size"]) in model.error(SIMPLE.replace("<|close|>", "<|new|>"))


TOO_MUCH = "more steps or memory than it is allowed"
GROW = "{% set n = namespace(a='x') %}{% for i in range(COUNT) %}{% set n.a = NEXT %}{% endfor %}"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("{% include 'other' %}", "the tag 'include' is not supported"),
        ("{{ 1 | wordwrap }}", "the filter 'wordwrap' is not supported"),
        ("{{ 1 is callable }}", "the test 'callable' is not supported"),
        ("{{ 'a'.zfill(3) }}", "the method 'zfill' is not supported"),
        ("{{ lipsum() }}", "the function 'lipsum' is not supported"),
        ("{{ [1] | map('round') }}", "the filter 'round' is not supported"),
        ("{{ {} | dictsort(by='value') }}", "the argument 'by' is not supported"),
        ("{{ 2 ** 3 }}", "the operator '**' is not supported"),
        ("{% set a = [1] | select %}{{ a | join }}{{ a | join }}", "reading a generator twice"),
        ("{% set n = namespace() %}{% for a in 'ab' if not n.a %}{% set n.a = 1 %}{% endfor %}", "its condition"),
        ("{% break %}", "the tag 'break' is out of place"),
        ("{{ 1 + }}", "expected an expression, found '}}'"),
        ("{{ '<", "the string is never closed"),
        ("{{ nothing.a }}", "'nothing', which is undefined"),
        ("{{ 'a' + 1 }}", "cannot add a string and an integer"),
        ("{{ 1 % 0 }}", "division by zero"),
        ("{{ 9223372036854775807 + 1 }}", "beyond 64 bits"),
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate"),
        ("{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}", TOO_MUCH),
        ("{{ 'x' * 99999999999999 }}", TOO_MUCH),
        (GROW.replace("COUNT", "99").replace("NEXT", "n.a + n.a"), TOO_MUCH),
        (GROW.replace("COUNT", "99").replace("NEXT", "[n.a, n.a]") + "{{ n.a | tojson }}", TOO_MUCH),
        (GROW.replace("COUNT", "99").replace("NEXT", "[n.a, n.a]") + "{{ n.a == n.a }}", TOO_MUCH),
        (GROW.replace("COUNT", "9999").replace("NEXT", "[n.a]"), "nests deeper than 128"),
        (GROW.replace("COUNT", "1").replace("NEXT", "n"), "keeping a namespace inside"),
        ("{{ range(999999999) }}", "more than 100000 numbers"),
        ("{% for a in range(9999) %}{{ 'x' * 999 }}{% endfor %}", "prints more than"),
        ("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}", "nest deeper than 500"),
        ("{{ " + "(" * 999 + " }}", "nests deeper than 64"),
        ("{% if 1 %}" * 999, "nests deeper than 64"),
        ("{{ 1" + "+1" * 9999 + " }}", "more than 4000 tokens"),
    ],
    ids=lambda text: text[:40],
)
def test_the_rest_is_refused_by_name_and_line(model, source, words):
    message = model.error("one\n{# two\n#}" + source + SIMPLE)
    assert "given.jinja: line 3: " in message
    assert words in message


@pytest.mark.parametrize(
    ("record", "words"),
    [
        ({"messages": [{"role": "user", "content": "a"}, {"role": "assistant"}]}, "content"),
        ({"messages": chat("a", 5)}, 'messages[1]: "content" is missing, or is not a string'),
        ({"messages": chat("a", "b"), "tools": [1]}, "tools: expected an array of objects"),
        ({"messages": chat("a", "b"), "tools": TOOLS}, "tools, which the template would leave out"),
    ],
)
def test_bad_conversations(model, record, words):
    assert words in model.error(SIMPLE, record)
