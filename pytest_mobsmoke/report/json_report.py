"""The run as one JSON document, for scripts."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.packed import PackedList
from pytest_mobsmoke.core.records import Result, Run
from pytest_mobsmoke.report.paths import write_atomically
from pytest_mobsmoke.report.tally import tally

SCHEMA = 1


def write_json(run: Run, path: Path) -> None:
    write_atomically(path, map(str.encode, _document(run)))


def _document(run: Run) -> Iterator[str]:
    """A result at a time, so that a long run's steps are never all unpacked at once."""
    whole = tally(run)
    head = {
        "schema": SCHEMA,
        "ok": whole.ok,
        "started": run.started,
        "ms": run.ms,
        "interrupted": run.interrupted,
        "devices": [_fields(row.device) | {"status": row.status} for row in whole.devices],
    }
    # The encoder asks for each record's fields as it meets it, which is faster than `to_plain`.
    encode = json.JSONEncoder(default=_plain).encode
    yield encode(head).removesuffix("}") + ', "results": ['
    for index, result in enumerate(run.results):
        yield (", " if index else "") + encode(_entry(result))
    yield "]}\n"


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


def _plain(value: Any) -> Any:
    return [_fields(item) for item in value] if isinstance(value, PackedList) else _fields(value)


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}
