"""The run as one JSON document, for scripts and for merging."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from sys import intern
from typing import Any, get_args

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.plain import LARGEST_NUMBER, Record, from_plain
from pytest_mobsmoke.core.records import Attempt, Result, Run, StepRecord, StepStatus
from pytest_mobsmoke.report.paths import write_atomically
from pytest_mobsmoke.report.step_spool import SpooledSteps
from pytest_mobsmoke.report.tally import tally
from pytest_mobsmoke.report.wording import inert_json
from pytest_mobsmoke.runner.shards import MOST_SHARDS

REPORT = "results.json"  # Its name in an artifacts folder.
SCHEMA = 1
# The keys of a result that belong to the one attempt which it shows in full.
_OF_ATTEMPT = ("steps", "failure", "artifacts", "trace_file")
_STEP_STATUSES = get_args(StepStatus)


def write_json(run: Run, path: Path) -> None:
    """Write the report, whose first keys are how `is_json_report` knows it."""
    write_atomically(path, (inert_json(part).encode() for part in _document(run)))


def _document(run: Run) -> Iterator[str]:
    """A result at a time: the whole text of a merged run may not fit in memory."""
    whole = tally(run)
    head = {
        "schema": SCHEMA,
        "ok": whole.ok,
        "merged": run.merged,
        "started": run.started,
        "ms": run.ms,
        "interrupted": run.interrupted,
        "shard": run.shard,
        "devices": [_fields(row.device) | {"status": row.status} for row in whole.devices],
    }
    # The encoder asks for each record's fields as it meets it, which is faster than `to_plain`.
    encode = json.JSONEncoder(default=_encodable, check_circular=False).encode
    yield encode(head).removesuffix("}") + ', "results": ['
    for index, result in enumerate(run.results):
        yield (", " if index else "") + encode(_entry(result))
    yield "]}\n"


def read_json(path: Path) -> Run:
    """The run that a report describes."""
    try:
        document = json.loads(path.read_bytes())
        if (schema := document.pop("schema")) != SCHEMA:
            raise InvalidArgsError(
                f"{path} has schema {schema}, and this version of mobsmoke reads {SCHEMA}",
                hint="Use the version that wrote it.",
            )
        results = list(map(_read_result, _checked(list, document.pop("results"))))
        run = _checked(Run, document | {"ok": document["ok"] is True})
        if not run.started.isprintable():
            raise ValueError(f"{run.started!r:.40} is no time")
        if shard := run.shard:
            if not 1 <= shard.index <= shard.count <= MOST_SHARDS:
                raise ValueError(f"{shard.index}/{shard.count} is no shard")
            shard.tests = list(map(intern, shard.tests))  # Every shard lists every test.
    except OSError as error:
        raise InvalidArgsError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InvalidArgsError(
            f"{path} is not a whole mobsmoke report: {type(error).__name__}: {error}",
            hint="It is damaged, or a later version of mobsmoke wrote it.",
        ) from None
    run.results = results
    return run


def _entry(result: Result) -> dict[str, Any]:
    last = result.attempts[-1] if result.attempts else Attempt(0)
    shown = (result.first_failed_attempt if result.failed else None) or last
    return _fields(result) | {
        "attempts": len(result.attempts),
        "flaky": result.flaky,
        **{name: getattr(shown, name) for name in _OF_ATTEMPT},
        "other_attempts": [attempt for attempt in result.attempts if attempt is not shown],
    }


def _fields(record: Any) -> dict[str, Any]:
    return {name: getattr(record, name) for name in record.__slots__}


def _encodable(record: object) -> object:
    if not isinstance(record, StepRecord):
        return list(record) if isinstance(record, SpooledSteps) else _fields(record)
    # Steps are most of a report, and this is three times as fast.
    return {
        "line": record.line,
        "verb": record.verb,
        "text": record.text,
        "ms": record.ms,
        "status": record.status,
        "path": record.path,
        "output": record.output,
        "depth": record.depth,
        "via": record.via,
        "tree": record.tree,
        "screenshot": record.screenshot,
        "ok": record.ok,
    }


def _checked(kind: type[Record], data: Any) -> Record:
    return from_plain(kind, data, checked=True)


def _read_result(entry: dict[str, Any]) -> Result:
    del entry["flaky"]
    shown = {name: entry.pop(name) for name in _OF_ATTEMPT if name in entry}
    count = _checked(int, entry.pop("attempts"))
    attempts = list(map(_read_attempt, _checked(list, entry.pop("other_attempts"))))
    result = _checked(Result, entry)
    if count:
        taken = {attempt.number for attempt in attempts}
        shown["number"] = min(set(range(1, len(taken) + 2)) - taken)
        shown["ok"] = not (shown["failure"] or result.failed)
        shown["ms"] = max(0, result.ms - sum(attempt.ms for attempt in attempts))
        result.attempts = sorted([*attempts, _read_attempt(shown)], key=lambda each: each.number)
    return result


def _read_attempt(entry: dict[str, Any]) -> Attempt:
    steps = _checked(list, entry.pop("steps"))
    attempt = _checked(Attempt, entry)
    if attempt.failure and any(len(near.box) not in (0, 4) for near in attempt.failure.near):
        raise ValueError("a box is not four numbers")
    attempt.steps = list(map(_read_step, steps))
    return attempt


def _read_step(entry: dict[str, Any]) -> StepRecord:
    """Steps are most of a report, and their words repeat, so each is held once."""
    # Version 0.2.0 wrote `ok`, and neither `status` nor what follows `output`.
    status: Any = intern(entry.get("status") or ("passed" if entry["ok"] else "failed"))
    step = StepRecord(
        entry["line"],
        intern(entry["verb"]),
        entry["text"],  # Python 3.12 never frees what is interned.
        entry["ms"],
        status,
        intern(entry["path"]),
        entry["output"],
        entry.get("depth", 0),
        entry.get("via", []),
        entry.get("tree", ""),
        entry.get("screenshot", ""),
    )
    # `intern` takes only text. This checks the rest much faster than `_checked` would.
    if not (
        type(step.text) is type(step.output) is type(step.tree) is type(step.screenshot) is str
    ):
        raise ValueError("a step's text, output or file is not text")
    for number in (0 if step.line is None else step.line, step.ms, step.depth):
        if type(number) is not int or abs(number) >= LARGEST_NUMBER:
            raise ValueError(f"{number!r:.40} is not a valid int")
    if status not in _STEP_STATUSES:
        raise ValueError(f"{status!r:.40} is no status of a step")
    if step.via != []:
        _checked(list[str], step.via)
    return step
