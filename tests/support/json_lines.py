"""Files with a JSON value on each line: rows of data, and a run's events."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any


def jsonl(records: Iterable[Any]) -> str:
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def read_jsonl(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def read_events(run: Path, kind: str | None = None) -> list[Any]:
    return [event for event in read_jsonl(run / "events.jsonl") if kind in (None, event["type"])]
