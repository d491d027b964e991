"""Downloads, against a stand-in for the hub on the loopback interface."""

import contextlib
import hashlib
import json
import re
import shutil
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

COMMIT = "c0ffee" + "0" * 34
TOKEN = "hf_made_up_for_this_test"


class Handler(BaseHTTPRequestHandler):
    """Like the hub, it sends weights by way of a redirect to another server, and small files itself."""

    def log_message(self, *arguments):
        pass

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body), "Retry-After": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            with contextlib.suppress(ConnectionError):  # Vernier hangs up on an answer that is too long.
                self.wfile.write(body)

    def send_weights(self, hub, content):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if hub.honours_ranges else 0
        end = hub.cuts.pop(0) if hub.cuts else len(content)
        hub.starts.append(start)
        body = content[::-1] if hub.corrupts else content
        self.reply(206 if start else 200, {"Content-Length": len(content) - start}, body[start:end])

    def do_GET(self):
        hub = self.server.hub
        hub.requests.append((self.server is hub.storage, self.path, self.headers.get("Authorization")))
        path = hub.folder / re.sub(r".*/resolve/[^/]+/|^/", "", self.path)
        commit = {"X-Repo-Commit": COMMIT if COMMIT in self.path else hub.main}
        if answer := hub.override(self):
            self.reply(*answer)
        elif hub.error:
            echo = f"bad credentials: {self.headers['Authorization']}"
            self.reply(hub.error[0], {"X-Error-Code": hub.error[1], "X-Error-Message": echo}, echo.encode())
        elif "/old-name/" in self.path:
            self.reply(307, {"Location": self.path.replace("old-name", "tiny")})
        elif self.path.startswith("/api/models/"):
            files = [str(each.relative_to(hub.folder)) for each in hub.folder.rglob("*")]
            self.reply(200, {}, json.dumps([{"type": "file", "path": name} for name in files]).encode())
        elif not path.exists():
            self.reply(404, commit | {"X-Error-Code": "EntryNotFound"})
        elif self.server is hub.storage:
            self.send_weights(hub, path.read_bytes())
        elif path.suffix == ".safetensors":
            etag = hashlib.sha256(path.read_bytes()).hexdigest()
            linked = {"X-Linked-Etag": f'"{etag}"', "X-Linked-Size": path.stat().st_size}
            self.reply(302, commit | linked | hub.claims | {"Location": f"{hub.storage.url}/{path.name}"})
        else:
            etag = hashlib.sha1(b"blob %d\0" % path.stat().st_size + path.read_bytes()).hexdigest()
            self.reply(200, commit | {"ETag": f'W/"{etag}"'} | hub.claims, path.read_bytes())

    def do_HEAD(self):
        self.do_GET()


class Hub:
    def __init__(self, folder, cache):
        self.folder, self.cache, self.main = folder, cache, COMMIT
        self.error, self.corrupts, self.honours_ranges = None, False, True
        self.cuts, self.starts, self.requests = [], [], []
        self.claims = {}  # Headers that replace the true ones.
        self.override = lambda request: None  # Gives the status, headers and body of another answer.
        self.servers = []
        self.front, self.storage = self.serve(), self.serve()
        self.environment = {
            "HF_ENDPOINT": self.front.url,
            "HF_HUB_CACHE": str(cache),
            "HF_TOKEN": TOKEN,
            "HF_HUB_OFFLINE": "",
            "no_proxy": "127.0.0.1,127.0.0.2",
        }

    def serve(self, host="127.0.0.1", port=0, tls=None):
        server = ThreadingHTTPServer((host, port), Handler)
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.hub, server.url = self, f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        self.servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return server

    def evaluation(self, name="acme/tiny"):
        return ["eval", name, "--data", self.folder / "rows.jsonl"]


@pytest.fixture
def hub(fixtures, tmp_path):
    hub = Hub(fixtures / "models/gpt2", tmp_path / "cache")
    yield hub
    for server in hub.servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(("model", "name"), [("gpt2", "acme/old-name"), ("llama-sharded", "acme/tiny")])
def test_download_fills_the_standard_cache(vernier, hub, fixtures, model, name):
    hub.folder = fixtures / "models" / model
    expected = vernier.json(*hub.evaluation(hub.folder))["loss"]
    assert vernier.json(*hub.evaluation(name), **hub.environment)["loss"] == expected
    cached = huggingface_hub.hf_hub_download(name, "config.json", cache_dir=hub.cache, local_files_only=True)
    assert cached.endswith(f"snapshots/{COMMIT}/config.json")
    hub.requests.clear()
    assert vernier.json(*hub.evaluation(name), **hub.environment)["loss"] == expected
    assert not hub.requests


@pytest.fixture
def tls(hub, tmp_path):
    """For a server that Vernier trusts."""
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    if not shutil.which("openssl"):
        pytest.skip("there is no openssl program")
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    hub.environment["REQUESTS_CA_BUNDLE"] = str(certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return context


def holders_of_token(folder):
    return [p for p in folder.rglob("*") if TOKEN in p.name or (p.is_file() and TOKEN.encode() in p.read_bytes())]


@pytest.mark.parametrize("other", ["port", "host", "to https", "from https"])
def test_the_token_goes_to_the_hub_alone(vernier, hub, request, other):
    if other == "host":
        try:
            hub.storage = hub.serve("127.0.0.2", hub.front.server_port)
        except OSError:
            pytest.skip("this system has one loopback address")
    elif other == "to https":
        hub.storage = hub.serve(tls=request.getfixturevalue("tls"))
    elif other == "from https":
        hub.environment["HF_ENDPOINT"] = hub.serve(tls=request.getfixturevalue("tls")).url
    hub.cuts = [1000, 5000]
    vernier.json(*hub.evaluation(), **hub.environment)
    assert {(at_storage, token) for at_storage, _, token in hub.requests} == {(False, f"Bearer {TOKEN}"), (True, None)}


@pytest.mark.parametrize("location", ["{storage}/config.json", "//{address}/config.json", "{front}@{address}/a"])
def test_a_description_is_not_sought_on_another_server(vernier, hub, location):
    location = location.format(front=hub.front.url, storage=hub.storage.url, address=hub.storage.url.split("//")[1])
    hub.override = lambda request: (302, {"Location": location})
    assert "no usable commit" in vernier.error(3, *hub.evaluation(), **hub.environment)
    assert not any(at_storage for at_storage, _, _ in hub.requests)


def test_a_redirect_does_not_lead_to_a_local_file(vernier, hub):
    hub.override = lambda request: (
        request.command == "GET" and (302, {"Location": (hub.folder / "config.json").as_uri()})
    )
    assert "the download stopped at 0" in vernier.error(3, *hub.evaluation(), **hub.environment)


@pytest.mark.parametrize("method", ["HEAD", "GET"])
def test_a_redirect_that_holds_the_token_is_not_followed(vernier, hub, method):
    hub.override = lambda request: request.command == method and (302, {"Location": f"{hub.storage.url}/?t={TOKEN}"})
    message = vernier.error(3, *hub.evaluation(), **hub.environment)
    assert "an address that holds the token" in message
    assert TOKEN not in message
    assert not any(at_storage for at_storage, _, _ in hub.requests)


@pytest.mark.parametrize("header", ["X-Repo-Commit", "ETag", "X-Linked-Etag"])
def test_an_echo_of_the_token_names_no_file(vernier, hub, tmp_path, header):
    hub.claims = {header: TOKEN.ljust(40, "0")}
    result = vernier.run(*hub.evaluation(), **hub.environment)
    assert result.returncode == 3
    assert TOKEN not in result.stdout + result.stderr
    assert not holders_of_token(tmp_path)


def test_no_log_or_run_file_has_the_token(vernier, hub, tmp_path):
    training = ["train", "acme/tiny", "--data", hub.folder / "rows.jsonl", "--steps", 2, "--out", tmp_path / "run"]
    environment = hub.environment | {"XDG_CACHE_HOME": str(tmp_path / "own")}
    results = []

    def train(override, cuts=()):
        hub.override, hub.cuts = override, list(cuts)
        results.append(vernier.run(*training, "--checkpoint-every", 1, **environment))
        assert not holders_of_token(tmp_path)

    echo = (500, {"X-Error-Message": TOKEN, "X-Error-Code": TOKEN}, f"bad token {TOKEN}".encode())
    train(lambda request: echo)
    train(lambda request: request.command == "GET" and echo)
    train(lambda request: None, cuts=[1000] * 4)
    train(lambda request: "token" in request.path and echo, cuts=[2000])
    train(lambda request: None)
    assert [result.returncode for result in results] == [3, 3, 3, 3, 0]
    assert not any(TOKEN in result.stdout + result.stderr for result in results)


def test_the_token_is_the_first_line_of_its_file(vernier, hub, tmp_path):
    (tmp_path / "token").write_text(f"{TOKEN}\r\nX-Note: for work\n")
    notes = []
    hub.override = lambda request: notes.append(request.headers["X-Note"])
    from_file = {"HF_TOKEN": "", "HUGGING_FACE_HUB_TOKEN": "", "HF_TOKEN_PATH": str(tmp_path / "token")}
    vernier.json("plan", "acme/tiny", **hub.environment | from_file)
    assert {token for _, _, token in hub.requests} == {f"Bearer {TOKEN}"}
    assert set(notes) == {None}


@pytest.mark.parametrize("header", ["X-Repo-Commit", "ETag", "X-Linked-Etag"])
@pytest.mark.parametrize("name", ["..", "../../../outside", "{scratch}/outside"])
def test_a_commit_or_an_etag_is_no_path(vernier, hub, tmp_path, header, name):
    hub.claims = {header: name.format(scratch=tmp_path)}
    assert "no usable commit, ETag and size" in vernier.error(3, *hub.evaluation(), **hub.environment)
    assert not list(tmp_path.iterdir())


def test_a_cached_revision_is_no_path(vernier, hub, tmp_path):
    shutil.copytree(hub.folder, tmp_path / "outside")
    for folder in ("refs", "snapshots"):
        (hub.cache / "models--acme--tiny" / folder).mkdir(parents=True)
    (hub.cache / "models--acme--tiny/refs/main").write_text("../../../outside")
    assert "not in the hub cache" in vernier.error(2, *hub.evaluation(), **hub.environment | {"HF_HUB_OFFLINE": "1"})


@pytest.mark.parametrize("name", ["acme/../tiny", "acme/..", "acme/a/b", "acme/a%2Fb"])
def test_a_models_name_is_no_path(vernier, hub, name):
    assert "not the name of a hub model" in vernier.error(2, *hub.evaluation(name), **hub.environment)
    assert not hub.requests


@pytest.mark.parametrize("shard", ["../../../../outside", "{scratch}/outside", "a/../../../../../outside", ".."])
def test_a_shard_is_no_path(vernier, hub, copy_model, tmp_path, shard):
    hub.folder = copy_model("llama-sharded")
    index = hub.folder / "model.safetensors.index.json"
    names = json.loads(index.read_text())["weight_map"]
    index.write_text(json.dumps({"weight_map": dict.fromkeys(names, shard.format(scratch=tmp_path))}))
    (tmp_path / "outside").write_text("kept")
    # The index is downloaded, and then it is found in the cache.
    for command in (hub.evaluation(), hub.evaluation(), ["inspect", "acme/tiny"]):
        assert "the name of a file in the" in vernier.error(2, *command, **hub.environment)
    assert (tmp_path / "outside").read_text() == "kept"
    assert not any("outside" in path for _, path, _ in hub.requests)


@pytest.mark.parametrize("has_one_for_tools", [False, True])
def test_a_file_in_a_folder_of_the_model(vernier, hub, copy_model, fixtures, tmp_path, has_one_for_tools):
    hub.folder, name = copy_model("gpt2", vocab_size=1000), "additional_chat_templates/tool_use.jinja"
    shutil.copy(fixtures / "tokenizers/gpt2.json", hub.folder / "tokenizer.json")
    template = "{% for message in messages %}{{ message.content }}{% endfor %}"
    (hub.folder / "chat_template.jinja").write_text(template)
    if has_one_for_tools:
        (hub.folder / name).parent.mkdir()
        (hub.folder / name).write_text(template)
    (tmp_path / "chat.jsonl").write_text('{"instruction": "one two", "output": " three four"}')
    vernier.json("data", "acme/tiny", "--data", tmp_path / "chat.jsonl", **hub.environment)
    kept = hub.cache / "models--acme--tiny" / ("snapshots" if has_one_for_tools else ".no_exist") / COMMIT / name
    assert kept.read_text() == (template if has_one_for_tools else "")


def test_a_config_beyond_the_limit_is_not_downloaded(vernier, hub):
    hub.claims = {"X-Linked-Size": 2**29 + 1}
    message = vernier.error(2, *hub.evaluation(), **hub.environment)
    assert "acme/tiny/config.json: the file is larger than the limit of 512" in message
    assert len(hub.requests) == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((500, {}, bytes(2**21)), "more than 1.00 MiB of headers or of an error"),
        ((200, {f"X-{i}": "a" * 10000 for i in range(110)}), "the download stopped"),
        ((302, {"Location": "/again"}), "(10) redirects"),
        ((200, {}, bytes(5000)), "more than the 816 bytes that it announced"),
    ],
)
def test_an_answer_does_not_go_on_for_ever(vernier, hub, answer, cause):
    hub.override = lambda request: request.command == "GET" and answer
    assert cause in vernier.error(3, *hub.evaluation(), **hub.environment)


def test_planning_downloads_no_weights(vernier, hub):
    vernier.json("plan", "acme/tiny", **hub.environment)
    assert {path for _, path, _ in hub.requests} == {"/acme/tiny/resolve/main/config.json"}


def test_files_stay_with_the_cached_commit(vernier, hub):
    vernier.json("plan", "acme/tiny", **hub.environment)
    hub.main = "f" * 40
    vernier.json(*hub.evaluation(), **hub.environment)
    assert f"/acme/tiny/resolve/{COMMIT}/model.safetensors" in [path for _, path, _ in hub.requests]


@pytest.mark.parametrize(("honours_ranges", "starts"), [(True, [0, 1000, 5000]), (False, [0, 0, 0])])
def test_a_cut_transfer_goes_on(vernier, hub, honours_ranges, starts):
    hub.cuts, hub.honours_ranges = [1000, 5000], honours_ranges
    vernier.json(*hub.evaluation(), **hub.environment)
    assert hub.starts == starts


def test_a_later_run_resumes(vernier, hub):
    hub.cuts = [1000] * 4
    assert "run again to resume" in vernier.error(3, *hub.evaluation(), **hub.environment)
    hub.starts.clear()
    vernier.json(*hub.evaluation(), **hub.environment)
    assert hub.starts == [1000]


def test_a_corrupt_download_is_discarded(vernier, hub):
    hub.corrupts = True
    assert "model.safetensors: the download does not match" in vernier.error(3, *hub.evaluation(), **hub.environment)
    assert len(list(hub.cache.glob("*/blobs/*"))) == 1  # the config


@pytest.mark.parametrize("variable", ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])
def test_offline_asks_nothing(vernier, hub, variable):
    assert variable in vernier.error(2, *hub.evaluation(), **hub.environment | {variable: "1"})
    assert not hub.requests


def test_the_token_can_be_withheld(vernier, hub):
    vernier.json(*hub.evaluation(), **hub.environment, HF_HUB_DISABLE_IMPLICIT_TOKEN="1")
    assert {token for _, _, token in hub.requests} == {None}


@pytest.fixture
def chat_job(vernier, hub, copy_model, fixtures, tmp_path):
    """For a model whose template is in a file that it need not have."""
    hub.folder = tmp_path / "model"
    vernier.json("export", copy_model("gpt2", vocab_size=1000) / "config.json", "--to", hub.folder)
    shutil.copy(fixtures / "models/gpt2/rows.jsonl", hub.folder)
    shutil.copy(fixtures / "tokenizers/gpt2.json", hub.folder / "tokenizer.json")
    (hub.folder / "chat_template.jinja").write_text("{% for m in messages %}{{ m.content }}{% endfor %}")
    (tmp_path / "chat.jsonl").write_text('{"instruction": "one two", "output": " three four"}')
    return ["--data", tmp_path / "chat.jsonl"]


@pytest.mark.parametrize("status", [429, 503])
def test_only_a_404_means_that_a_file_is_absent(vernier, hub, chat_job, status):
    refusals = [(status, {})] * 8
    hub.override = lambda request: "chat_template.jinja" in request.path and refusals and refusals.pop()
    assert f"status {status}" in vernier.error(3, "data", "acme/tiny", *chat_job, **hub.environment)
    assert len(refusals) == 2  # The first request, and five more.
    rows = vernier.json("data", "acme/tiny", *chat_job, **hub.environment)["rows"]
    assert rows == vernier.json("data", hub.folder, *chat_job)["rows"]


def test_offline_a_file_that_is_not_cached_is_not_taken_for_absent(vernier, hub, chat_job, tmp_path):
    job, offline = ["data", "acme/tiny", *chat_job], hub.environment | {"HF_HUB_OFFLINE": "1"}
    vernier.json("tokenize", "acme/tiny", "--text", "one", **hub.environment)
    vernier.json(*hub.evaluation(), **hub.environment)
    for command in (
        job,
        ["generate", "acme/tiny", "--prompt", "one"],
        ["export", "acme/tiny", "--to", tmp_path / "out"],
    ):
        assert "chat_template.jinja is not in the hub cache" in vernier.error(2, *command, **offline)
    assert vernier.json(*job, **hub.environment) == vernier.json(*job, **offline)


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [((403, "GatedRepo"), 2, "is gated"), ((401, "RepoNotFound"), 2, "check the name"), ((503, ""), 3, "status 503")],
)
def test_refusals(vernier, hub, error, status, cause):
    hub.error = error
    message = vernier.error(status, *hub.evaluation(), **hub.environment)
    assert cause in message
    assert TOKEN not in message


def test_a_gguf_file_is_named_by_its_type(vernier, hub, fixtures, tmp_path):
    rows = hub.folder / "rows.jsonl"
    hub.folder = tmp_path / "repository"
    for name, dtype in [("tiny-F16", "fp16"), ("wide/tiny.BF16", "bf16"), ("mmproj-F16", "fp32")]:
        vernier.json(
            "export",
            fixtures / "models/gpt2",
            "--format",
            "gguf",
            "--dtype",
            dtype,
            "--to",
            hub.folder / f"{name}.gguf",
        )
    for tag, file in [("f16", "tiny-F16.gguf"), ("BF16", "wide/tiny.BF16.gguf")]:
        expected = vernier.json("eval", hub.folder / file, "--data", rows)["loss"]
        for offline in ("", "1"):
            environment = hub.environment | {"HF_HUB_OFFLINE": offline}
            assert vernier.json("eval", f"acme/tiny:{tag}", "--data", rows, **environment)["loss"] == expected
    assert "tiny-F16.gguf" in vernier.error(2, "inspect", "acme/tiny:Q4_K_M", **hub.environment)
