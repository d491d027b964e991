import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "installer/bundle"
THE_MACHINES_OWN = re.compile(r"(ld-linux|lib(c|m|dl|rt|pthread|resolv)\.so|libcuda|libcublas|libnv)")


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


def loaded_libraries(bundle, **environment):
    """The files that the loader initialised for the program, rather than for its launcher."""
    result = run(bundle / "vernier", "devices", LD_DEBUG="libs", **environment)
    assert result.returncode == 0, result.stderr
    assert "cpu" in result.stdout
    before_main = result.stderr.partition(f"initialize program: {bundle}/bin/vernier")[0]
    return [Path(path) for path in re.findall(r"calling init: (.+)", before_main.rpartition("transferring control")[2])]


@pytest.fixture(scope="module")
def archive(vernier, tmp_path_factory):
    build = tmp_path_factory.mktemp("a build")
    for folder in ("bin", "app", "engine", "kernels"):
        (build / folder).symlink_to(vernier.program.resolve().parents[1] / folder)
    result = run(SCRIPT, build, PYTHON=sys.executable)
    assert result.returncode == 0, result.stderr
    return build / "vernier-bundle.tar.gz"


@pytest.fixture(scope="module")
def bundle(archive, tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere") / "with spaces"
    folder.mkdir()
    subprocess.run(["tar", "-xzf", archive, "-C", folder], check=True)
    return folder / "vernier-bundle"


def test_it_is_small_and_leaves_out_glibc_nvidia_and_qt(archive, bundle):
    assert archive.stat().st_size < 48 * 2**20
    assert not [path for path in bundle.rglob("*.so*") if THE_MACHINES_OWN.match(path.name) or "Qt" in path.name]


def test_it_loads_its_own_libraries(bundle):
    loaded = {path for path in loaded_libraries(bundle) if not THE_MACHINES_OWN.match(path.name)}
    assert loaded == set(bundle.rglob("*.so*"))


def test_an_older_glibc_gets_the_machines_own_libstdcxx(bundle, tmp_path):
    (tmp_path / "ldd").write_text("#!/bin/sh\necho 'version GLIBC_2.36 not found' >&2\n")
    (tmp_path / "ldd").chmod(0o755)
    loaded = loaded_libraries(bundle, PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert [path.is_relative_to(bundle) for path in loaded if path.name.startswith("libstdc++")] == [False]


def test_the_benchmark_finds_the_launcher(bundle, tmp_path):
    result = run(sys.executable, bundle / "tests/benchmarks/versus_pytorch.py", tmp_path)
    assert result.stderr.startswith(f"{bundle}/vernier failed")  # The folder holds no model.


def test_the_checks_of_a_gpu_go_on_after_a_failure(vernier, bundle, tmp_path):
    emulated = vernier.program.resolve().parents[1] / "tests/simt/backend/vernier"
    if not emulated.exists():
        pytest.skip("the emulated GPU is built only with the CUDA toolkit")
    flags = [
        "--vernier",
        emulated,
        "--family",
        "lfm2-moe",
        "--large",
        tmp_path / "absent.json",
        "--to",
        tmp_path / "report",
    ]
    assert run(sys.executable, bundle / "tests/benchmarks/on_gpu.py", "memory", "parity", *flags).returncode == 1
    assert re.search("== memory: FAILED.*absent.json.*== parity: passed", (tmp_path / "report").read_text(), re.DOTALL)


def test_it_needs_a_build(tmp_path):
    result = run(SCRIPT, tmp_path)
    assert result.returncode == 2
    assert "has not been built" in result.stderr
