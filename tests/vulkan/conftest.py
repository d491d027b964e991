"""Runs the command line on Mesa's software renderer, under the validation layers, as some kind of device."""

import json

import pytest

VALIDATION = {
    "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
    "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
}


class OnVulkan:
    def __init__(self, vernier, environment):
        self.vernier, self.environment = vernier, environment

    def but(self, **environment):
        return OnVulkan(self.vernier, self.environment | environment)

    def playing(self, **settings):
        """See stand_in.cpp."""
        folder = self.vernier.program.parents[1] / "tests/vulkan/stand_in"
        named = {f"STAND_IN_{name.upper()}": str(value) for name, value in settings.items()}
        return self.but(LD_LIBRARY_PATH=str(folder), **named)

    def run(self, *arguments):
        return self.vernier.run(*arguments, **self.environment)

    def json(self, *arguments):
        """The layers write to stdout, so any message of theirs fails this."""
        result = self.run(*arguments, "--json")
        assert result.returncode == 0, result.stderr + result.stdout
        assert "Validation" not in result.stdout + result.stderr, result.stdout[:4000]
        return json.loads(result.stdout)

    def error(self, status, *arguments):
        return self.vernier.error(status, *arguments, **self.environment)

    def device(self):
        return next(each for each in self.json("devices")["devices"] if each["name"] == "vulkan")


@pytest.fixture(scope="session")
def lavapipe(vernier):
    plain = OnVulkan(vernier, {"VERNIER_VULKAN_DEVICE": "llvmpipe"})
    if not (device := plain.device())["available"]:
        pytest.skip(f"no software renderer: {device['reason']}")
    return plain


@pytest.fixture(scope="session")
def validated(lavapipe):
    checked = lavapipe.but(**VALIDATION)
    loaded = checked.but(VK_LOADER_DEBUG="layer").run("devices").stderr
    assert any("Insert instance layer" in line and "KHRONOS_validation" in line for line in loaded.splitlines())
    return checked


@pytest.fixture
def job(fixtures):
    folder = fixtures / "models/llama-sharded"
    return [folder, "--data", folder / "rows.jsonl", "--batch", 2]
