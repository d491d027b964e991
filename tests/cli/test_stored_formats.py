"""Each versioned format has a stored sample, which every release must open. What a later release wrote is refused.

Never regenerate a sample, or what release 0.1 made of them in sample_values.json: a new version of a format gets a new
sample beside it. The workbench's preferences are in gui/preferences_test.cpp.
"""

import hashlib
import json
import re
import shutil

import pytest

GPT2 = "models/gpt2"
RESUME = f"train --resume run-v1-checkpoint {GPT2} --data {GPT2}/rows.jsonl --steps 4"
TUNED = f"{GPT2} --data {GPT2}/rows.jsonl --policy bf16-mixed --batch 2 --seq 16"
CHECKPOINT = "run-v1-checkpoint/checkpoints/step-000003"

# Each sample, with a command that reads it.
READ = [
    ("run-v1/run.json", "report run-v1 --to report.json"),
    ("run-v1-checkpoint/run.json", RESUME),
    ("run-v1-checkpoint/inputs.json", RESUME),
    ("run-v1-checkpoint/memory.json", "report run-v1-checkpoint --to report.json"),
    (f"{CHECKPOINT}/checkpoint.json", RESUME),
    (f"{CHECKPOINT}/checkpoint.json", "report run-v1-checkpoint --to report.json"),
    ("run-v1-diverged/numerics.jsonl", "numerics run-v1-diverged"),
    ("project-v1.vernier", "plan --config project-v1.vernier"),
    ("project-v1.vernier", "train --config project-v1.vernier --val-fraction 0"),
    ("policy-v1.json", f"plan {GPT2} --policy policy-v1.json --tensors"),
    ("tuning-v1.json", f"plan {TUNED} --tuning tuning-v1.json"),
    ("device-v1.json", f"plan {GPT2} --target device-v1.json"),
    ("calibration-v1.json", "report calibration-v1.json --to report.json"),
    ("graph-v1.json", "inspect graph-v1.json"),
]

# Each sample that a command may replace, with that command.
REPLACED = [
    ("policy-v1.json", f"tune precision {GPT2} --data {GPT2}/rows.jsonl --max-error 0.1 --out policy-v1.json"),
    ("tuning-v1.json", f"tune kernels {GPT2} --out tuning-v1.json"),
]

# Only other programs read these. Each sample, with a command that writes such a file. The self-test's is cut to its
# first three rows.
WRITTEN = [
    ("plan-v1.json", f"plan {GPT2} --mode infer"),
    ("trace-v1.json", f"profile {GPT2} --repeats 1 --threads 1 --calibration calibration-v1.json"),
    ("report-v1.json", "report run-v1"),
    ("selftest-v1.json", "selftest --gemm cblas --threads 1"),
]


@pytest.fixture(autouse=True)
def samples(fixtures, tmp_path, monkeypatch):
    """The commands run among copies."""
    shutil.copytree(fixtures / GPT2, tmp_path / GPT2)
    for sample in fixtures.glob("*-v[0-9]*"):
        (shutil.copytree if sample.is_dir() else shutil.copy)(sample, tmp_path / sample.name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def raise_version(path):
    """JSONL has one in each line."""

    def raised(text):
        return json.dumps(json.loads(text) | {"version": 3, "of_a_later_release": True})

    text = path.read_text()
    path.write_text("".join(raised(part) + "\n" for part in (text.splitlines() if path.suffix == ".jsonl" else [text])))


def keys_of(value, place=""):
    """The places of an object's members, where all the items of an array share one."""
    if isinstance(value, list):
        return set().union(*(keys_of(item, place) for item in value))
    members = value.items() if isinstance(value, dict) else ()
    return {place}.union(*(keys_of(member, f"{place}.{key}") for key, member in members))


def assert_holds(found, expected, place=""):
    """`found` may have more keys. The samples' models are tiny, so fp32 sums in any order agree to 1e-5."""
    if isinstance(expected, dict):
        for key, member in expected.items():
            assert_holds(found[key], member, f"{place}.{key}")
    elif isinstance(expected, list):
        for i, (item, wanted) in enumerate(zip(found, expected, strict=True)):
            assert_holds(item, wanted, f"{place}[{i}]")
    else:
        assert found == (pytest.approx(expected, rel=1e-5) if isinstance(expected, float) else expected), place


@pytest.mark.parametrize("command", dict.fromkeys(command for _, command in READ))
def test_a_sample_opens(vernier, fixtures, samples, command):
    result = vernier.run(*command.split(), "--json")
    assert result.returncode == 0, result.stderr
    assert "damaged" not in result.stderr
    found = json.loads((samples / "report.json").read_text() if "report.json" in command else result.stdout)
    if "--tensors" in command:
        found["tensors"] = {f"{tensor['name']} {tensor['class']}": tensor["dtype"] for tensor in found["tensors"]}
    assert_holds(found, json.loads((fixtures / "sample_values.json").read_text())[command])


@pytest.mark.parametrize(("sample", "command"), READ + REPLACED + [(name, f"{to} --to {name}") for name, to in WRITTEN])
def test_a_newer_version_is_refused_and_left_alone(vernier, samples, sample, command):
    raise_version(samples / sample)
    before = contents(samples)
    message = vernier.error(2, *command.split())
    assert re.search(rf"{sample}: .*version: a newer Vernier wrote this .+; this one reads version [12]", message)
    assert contents(samples) == before


def test_a_newer_checkpoint_with_other_files_is_not_taken_for_damage(vernier, samples):
    folder = samples / CHECKPOINT
    raise_version(folder / "checkpoint.json")
    (folder / "state.safetensors").rename(folder / "state-0.safetensors")
    assert "a newer Vernier wrote this checkpoint" in vernier.error(2, *RESUME.split())
    assert folder.exists()


@pytest.mark.parametrize(("sample", "command"), WRITTEN)
def test_what_is_only_written_keeps_its_keys(vernier, samples, sample, command):
    stored = json.loads((samples / sample).read_text())
    vernier.json(*command.split(), "--to", sample)  # It replaces only a file of that format.
    written = json.loads((samples / sample).read_text())
    assert (written["format"], written["version"]) == (stored["format"], stored["version"])
    assert not keys_of(stored) - keys_of(written)


def test_cached_tokens_are_used_or_else_made_again(vernier, samples):
    # Only a large file is cached.
    (samples / "a.jsonl").write_text('{"input_ids": [1, 2, 3], "labels": [-100, 2, 3]}\n' + " " * 2**21)

    def read():
        result = vernier.run("data", GPT2, "--data", "a.jsonl", "--json", XDG_CACHE_HOME=str(samples / "cache"))
        assert json.loads(result.stdout)["rows"] == [{"ids": [1, 2, 3], "labels": [-100, 2, 3]}]
        return result.stderr

    read()
    [cached] = samples.glob("cache/vernier/tokens/*")
    stored = (samples / "tokens-v1.tokens").read_bytes()
    cached.write_bytes(stored)
    assert "made again" not in read()

    newer = stored[:-64].replace(b"vernier-tokens-1", b"vernier-tokens-2")
    cached.write_bytes(newer + hashlib.sha256(newer).hexdigest().encode())
    assert "made again" in read()
    assert cached.read_bytes() == stored


def test_every_format_that_the_sources_name_has_a_sample(fixtures, samples):
    sources = [path for folder in ("engine", "app") for path in (fixtures.parents[1] / folder).rglob("*.[ch]*")]
    named = {name for path in sources for name in re.findall(r'"(vernier-[a-z]+)\\?"', path.read_text())}
    stored = {
        json.loads((samples / name).read_text()).get("format") for name, _ in READ + WRITTEN if "jsonl" not in name
    }
    assert named - {"vernier-workbench"} == stored - {None}
