import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption("--bin", type=Path, default=TESTS.parent / "build/bin", help="the folder of the built programs")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """So that no test meets the user's calibrations or tunings. The hub's downloads and Mesa's shaders stay shared."""
    usual = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    os.environ.setdefault("HF_HOME", str(usual / "huggingface"))
    os.environ.setdefault("MESA_SHADER_CACHE_DIR", str(usual))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Vernier's folder in a cache that only this test uses."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/vernier"


class Vernier:
    def __init__(self, folder):
        self.program = folder / "vernier"
        self.workbench = folder / "vernier-workbench"

    def run(self, *arguments, **environment):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)

    def json(self, *arguments, **environment):
        result = self.run(*arguments, "--json", **environment)
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def error(self, status, *arguments, **environment):
        result = self.run(*arguments, **environment)
        assert result.returncode == status, result.stderr
        return result.stderr


@pytest.fixture(scope="session")
def vernier(request):
    return Vernier(request.config.getoption("--bin"))


@pytest.fixture(scope="session")
def fixtures():
    return TESTS / "fixtures"


@pytest.fixture
def copy_model(fixtures, tmp_path):
    """Copies a fixture's model, with some keys of its config changed."""

    def copy(name, **changes):
        folder = Path(shutil.copytree(fixtures / "models" / name, tmp_path / name))
        config = json.loads((folder / "config.json").read_text())
        (folder / "config.json").write_text(json.dumps(config | changes))
        return folder

    return copy


@pytest.fixture(scope="session")
def shared_data():
    folder = TESTS.parents[1] / "shared/data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture(scope="session")
def probe(vernier):
    return vernier.program.with_name("networks_probe")


@pytest.fixture(scope="session")
def graphs(probe, tmp_path_factory):
    """A folder with a graph file for each block and each demo."""
    folder = tmp_path_factory.mktemp("graphs")
    subprocess.run([probe, "write", folder], check=True)
    return folder
