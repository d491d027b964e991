"""The whole conformance table, and the shaders as Metal."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

SHADERS = Path(__file__).parents[2] / "kernels/vulkan"


def test_every_case_passes_with_no_message_from_the_layers(validated, tmp_path):
    summary = validated.json("selftest", "--device", "vulkan", "--to", tmp_path / "report.json")
    assert (summary["problems"], summary["warnings"]) == ([], [])
    assert summary["passed"] > 1000


def test_spirv_cross_turns_every_shader_into_metal(vernier, tmp_path):
    """The very words that the program holds. Cooperative matrices are left out, since MoltenVK offers none."""
    if shutil.which("spirv-cross") is None:
        pytest.skip("spirv-cross is not installed")
    for source in set(SHADERS.glob("*.comp")) - {SHADERS / "gemm_cooperative.comp"}:
        words = (vernier.program.parents[1] / f"kernels/spirv/{source.stem}.words").read_text()
        binary = tmp_path / f"{source.stem}.spv"
        binary.write_bytes(b"".join(int(word, 16).to_bytes(4, "little") for word in re.findall(r"0x\w+", words)))
        command = ["spirv-cross", binary, "--msl", "--msl-version", "30000"]
        metal = subprocess.run(command, capture_output=True, text=True, check=False)
        assert metal.returncode == 0, f"{source.name}: {metal.stderr}"
        assert "kernel void main0" in metal.stdout
