"""A project outside the checkout builds against the installed library, and trains a model."""

import math
import shutil
import subprocess
from pathlib import Path

import pytest


def output_of(*command):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_an_outside_project_trains_with_the_installed_library(vernier, tmp_path):
    output_of(
        "cmake", "--install", vernier.program.parents[1], "--prefix", tmp_path / "first", "--component", "development"
    )
    prefix = (tmp_path / "first").rename(tmp_path / "moved")
    assert sorted(path.name for path in (prefix / "include/vernier").iterdir()) == [
        "array.h",
        "blocks.h",
        "net.h",
        "train.h",
    ]
    source = shutil.copytree(Path(__file__).parents[1] / "outside", tmp_path / "source")
    output_of("cmake", "-S", source, "-B", tmp_path / "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "build")

    lines = output_of(tmp_path / "build/sine", tmp_path / "run").splitlines()
    guesses = [float(line.split("|")[1]) for line in lines[2:5]]
    assert guesses == pytest.approx([math.sin(x) for x in (-1, 0, 2)], abs=0.03)
    by_command = vernier.json("eval", tmp_path / "run", "--data", tmp_path / "run/inputs/data.safetensors")
    assert by_command["loss"] == pytest.approx(float(lines[-1].split(":")[1]), rel=1e-4)

    again = subprocess.run([tmp_path / "build/sine", tmp_path / "run"], capture_output=True, text=True, check=False)
    assert again.returncode == 1
    assert str(tmp_path / "run") in again.stderr
