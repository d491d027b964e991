"""Downloads, against a stand-in for the hub on the loopback interface."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

COMMIT = "c0ffee" + "0" * 34


class Handler(BaseHTTPRequestHandler):
    """Like the hub, it sends weights by way of a redirect to another server, and small files itself."""

    def log_message(self, *arguments):
        pass

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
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
        path = hub.folder / self.path.rsplit("/", 1)[1]
        commit = {"X-Repo-Commit": COMMIT if COMMIT in self.path else hub.main}
        if hub.error:
            self.reply(hub.error[0], {"X-Error-Code": hub.error[1]})
        elif "/old-name/" in self.path:
            self.reply(307, {"Location": self.path.replace("old-name", "tiny")})
        elif not path.exists():
            self.reply(404, commit | {"X-Error-Code": "EntryNotFound"})
        elif self.server is hub.storage:
            self.send_weights(hub, path.read_bytes())
        elif path.suffix == ".safetensors":
            etag = hashlib.sha256(path.read_bytes()).hexdigest()
            linked = {"X-Linked-Etag": f'"{etag}"', "X-Linked-Size": path.stat().st_size}
            self.reply(302, commit | linked | {"Location": f"http://127.0.0.1:{hub.storage.server_port}/{path.name}"})
        else:
            etag = hashlib.sha1(b"blob %d\0" % path.stat().st_size + path.read_bytes()).hexdigest()
            self.reply(200, commit | {"ETag": f'W/"{etag}"'}, path.read_bytes())

    def do_HEAD(self):
        self.do_GET()


class Hub:
    def __init__(self, folder, cache):
        self.folder, self.cache, self.main = folder, cache, COMMIT
        self.error, self.corrupts, self.honours_ranges = None, False, True
        self.cuts, self.starts, self.requests = [], [], []
        self.front, self.storage = self.serve(), self.serve()
        self.environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{self.front.server_port}",
            "HF_HUB_CACHE": str(cache),
            "HF_TOKEN": "hf_secret",
            "HF_HUB_OFFLINE": "",
            "no_proxy": "127.0.0.1",
        }

    def serve(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.hub = self
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return server

    def evaluation(self, name="acme/tiny"):
        return ["eval", name, "--data", self.folder / "rows.jsonl"]


@pytest.fixture
def hub(fixtures, tmp_path):
    hub = Hub(fixtures / "models/gpt2", tmp_path / "cache")
    yield hub
    for server in (hub.front, hub.storage):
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


def test_the_token_goes_to_the_hub_alone(vernier, hub):
    vernier.json(*hub.evaluation(), **hub.environment)
    assert {(at_storage, token) for at_storage, _, token in hub.requests} == {(False, "Bearer hf_secret"), (True, None)}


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


def test_offline_asks_nothing(vernier, hub):
    assert "HF_HUB_OFFLINE" in vernier.error(2, *hub.evaluation(), **hub.environment | {"HF_HUB_OFFLINE": "1"})
    assert not hub.requests


@pytest.mark.parametrize(
    ("error", "status", "cause"),
    [((403, "GatedRepo"), 2, "is gated"), ((401, "RepoNotFound"), 2, "check the name"), ((503, ""), 3, "status 503")],
)
def test_refusals(vernier, hub, error, status, cause):
    hub.error = error
    message = vernier.error(status, *hub.evaluation(), **hub.environment)
    assert cause in message
    assert "hf_secret" not in message
