"""llama.cpp, as `installer/setup test` links it into the build folder."""

import contextlib
import json
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

PROGRAMS = Path(__file__).parents[2] / "build/llama.cpp/bin"
# So that its results can be held to ours.
EXACT = ["--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off"]


def run(program: str, *arguments: Any) -> str:
    command = [str(PROGRAMS / f"llama-{program}"), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert result.returncode == 0, result.stderr[-2000:]
    return result.stdout + result.stderr


class Server:
    def __init__(self, port: int) -> None:
        self.port = port

    def ask(self, path: str, **request: Any) -> Any:
        body = json.dumps(request).encode() if request else None
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://127.0.0.1:{self.port}/{path}", body) as response:
            return json.load(response)

    def is_ready(self) -> bool:
        with contextlib.suppress(OSError):
            return bool(self.ask("health"))
        return False

    def tokens(self, text: str) -> Any:
        return self.ask("tokenize", content=text, add_special=True)["tokens"]

    def greedy(self, ids: list[int], count: int) -> Any:
        return self.ask("completion", prompt=ids, n_predict=count, temperature=0, return_tokens=True)["tokens"]

    def reply(self, question: str) -> Any:
        messages = [{"role": "user", "content": question}]
        return self.ask("v1/chat/completions", messages=messages, temperature=0, max_tokens=60)["choices"][0]


@contextlib.contextmanager
def serving(model: Path, *arguments: Any) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        server = Server(probe.getsockname()[1])
    command = [PROGRAMS / "llama-server", "--model", model, "--port", server.port, "--ctx-size", 256, *arguments]
    command += ["--threads", 1, "--parallel", 1, "--no-warmup"]
    log = model.with_suffix(".log")
    with log.open("w") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as process:
        try:
            while not server.is_ready():
                assert process.poll() is None, log.read_text(errors="replace")[-2000:]
                time.sleep(0.02)
            yield server
        finally:
            process.kill()
