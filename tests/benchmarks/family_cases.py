"""Saves a small model of every family, with ragged rows and what five steps of transformers make of them.

The bundle carries these, so that on_gpu.py needs no transformers. Run it from tests/, with the folder to fill.
"""

import json
import sys
from pathlib import Path

from support import descent
from support.block_models import FAMILIES, MORE_FAMILIES, save_model
from support.json_lines import jsonl
from support.peers import load_model


def main() -> None:
    for family in FAMILIES | MORE_FAMILIES:
        folder = save_model(family, Path(sys.argv[1]) / family)
        (folder / "rows.jsonl").write_text(jsonl(descent.ragged_rows()))
        steps = descent.descend(load_model(folder), descent.ragged_rows())
        (folder / "expected.json").write_text(json.dumps({"flags": descent.FLAGS, "steps": steps}))


if __name__ == "__main__":
    main()
