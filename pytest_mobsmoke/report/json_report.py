"""The run as one JSON document, for scripts."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.plain import to_plain
from pytest_mobsmoke.core.records import Result, Run
from pytest_mobsmoke.report.paths import write_atomically
from pytest_mobsmoke.report.tally import tally

SCHEMA = 1


def write_json(run: Run, path: Path) -> None:
    whole = tally(run)
    document = {
        "schema": SCHEMA,
        "ok": whole.ok,
        "started": run.started,
        "ms": run.ms,
        "interrupted": run.interrupted,
        "devices": [to_plain(row.device) | {"status": row.status} for row in whole.devices],
        "results": [_entry(result) for result in run.results],
    }
    # The encoder asks for each record's fields as it meets it, which is faster than `to_plain`.
    write_atomically(path, json.dumps(document, default=_fields).encode() + b"\n")


def _entry(result: Result) -> dict[str, Any]:
    last = result.attempts[-1] if result.attempts else None
    shown = (result.first_failed_attempt if result.failed else None) or last
    return _fields(result) | {
        "attempts": len(result.attempts),
        "flaky": result.flaky,
        "steps": shown.steps if shown else [],
        "failure": shown.failure if shown else None,
        "artifacts": shown.artifacts if shown else {},
        "other_attempts": [attempt for attempt in result.attempts if attempt is not shown],
    }


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}
