"""What CPack makes holds what it should, and runs from wherever it is unpacked."""

import json
import subprocess
from pathlib import Path

import pytest


def output_of(*command, **how):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **how)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def packages(vernier, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output_of("cpack", "--config", vernier.program.parents[1] / "CPackConfig.cmake", "-B", folder)
    return folder


def deb(packages, name):
    [path] = packages.glob(f"{name}_*.deb")
    return path


def test_the_command_line_depends_on_no_qt_cuda_or_mpi(packages):
    depends = output_of("dpkg-deb", "--field", deb(packages, "vernier"), "Depends").lower()
    assert "libcurl" in depends
    assert not [word for word in ("qt", "cuda", "nvidia", "mpi") if word in depends]
    assert "include/vernier/net.h" in output_of("dpkg-deb", "--contents", deb(packages, "libvernier-dev"))


def test_the_workbench_has_a_desktop_entry_and_its_icon(vernier, packages, tmp_path):
    if not vernier.workbench.exists():
        pytest.skip("this build has no workbench")
    package = deb(packages, "vernier-workbench")
    assert "libqcustomplot" in output_of("dpkg-deb", "--field", package, "Depends")
    output_of("dpkg-deb", "--extract", package, tmp_path)
    assert output_of("desktop-file-validate", tmp_path / "usr/share/applications/vernier-workbench.desktop") == ""
    assert (tmp_path / "usr/share/icons/hicolor/scalable/apps/vernier.svg").exists()
    assert "GPL-3" in (tmp_path / "usr/share/doc/vernier-workbench/copyright").read_text()


@pytest.mark.parametrize("kind", ["deb", "archive"])
def test_it_trains_from_anywhere(packages, fixtures, tmp_path, kind):
    if kind == "deb":
        output_of("dpkg-deb", "--extract", deb(packages, "vernier"), tmp_path)
    else:
        output_of("tar", "-xf", next(packages.glob("*.tar.gz")), "-C", tmp_path)
    [program] = tmp_path.glob("*/bin/vernier")
    assert json.loads(output_of(program, "demo", "moons", "--json", cwd="/"))["accuracy"] > 0.95
    model = fixtures / "models/gpt2"
    output_of(program, "train", model, "--data", model / "rows.jsonl", "--out", tmp_path / "run", cwd="/")
    assert (tmp_path / "run/model/model.safetensors").exists()
    assert str(Path(__file__).parents[2]).encode() + b"/build" not in program.read_bytes()


def test_the_manual_page_has_every_command_and_no_fault(vernier):
    shown = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou"],
        input=vernier.run("--manual").stdout,
        capture_output=True,
        text=True,
        check=True,
    )
    assert shown.stderr == ""
    for words in ("vernier train", "vernier tune kernels", "--shard-optimizer", "--optimizer adamw|sgd", "EXIT STATUS"):
        assert words in shown.stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("ex", "export"),
        ("tune ", "precision kernels lr --help"),
        ("train runs/a --shard-", "--shard-size --shard-optimizer"),
        ("tune kernels model --optimizer ", "adamw sgd"),
        ("export a --format c", "coreml"),
        ("export a --format = c", "coreml"),
        ("train ru", ""),
    ],
)
def test_bash_completes_commands_options_and_choices(vernier, typed, offered):
    script = (
        vernier.run("--completion").stdout
        + 'COMP_WORDS=(vernier "$@"); COMP_CWORD=$#; _vernier vernier "${!#}"; echo "${COMPREPLY[*]}"'
    )
    assert sorted(output_of("bash", "-c", script, "bash", *typed.split(" ")).split()) == sorted(offered.split())
