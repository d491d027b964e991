"""Five steps of a small model of each family, beside transformers'."""

import pytest
from support.block_models import FAMILIES, MORE_FAMILIES, save_model
from support.descent import FLAGS, descend, ragged_rows
from support.json_lines import jsonl, read_events
from support.peers import load_model

PARITY = 1e-4

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("family", FAMILIES | MORE_FAMILIES)
def test_five_steps_are_transformers(lavapipe, family, tmp_path):
    model = save_model(family, tmp_path / "model")
    (tmp_path / "rows.jsonl").write_text(jsonl(ragged_rows()))
    lavapipe.json(
        "train", model, "--data", tmp_path / "rows.jsonl", *FLAGS, "--device", "vulkan", "--out", tmp_path / "run"
    )
    start, theirs = load_model(model).state_dict(), load_model(model)
    steps = [event for event in read_events(tmp_path / "run") if event["type"] == "step"]
    for event, step in zip(steps, descend(theirs, ragged_rows()), strict=True):
        assert (event["loss"], event["grad_norm"]) == pytest.approx(step, rel=PARITY)
    ours, expected = load_model(tmp_path / "run/model").state_dict(), theirs.state_dict()
    apart = sum((ours[name] - expected[name]).double().square().sum() for name in expected)
    moved = sum((expected[name] - start[name]).double().square().sum() for name in expected)
    assert (apart / moved).sqrt() < PARITY
