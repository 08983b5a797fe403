"""The run as one page, which needs no network and no scripts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from pytest_mobsmoke.core.records import Result, Run, StepRecord
from pytest_mobsmoke.core.text import counted, printable
from pytest_mobsmoke.report.paths import write_atomically
from pytest_mobsmoke.report.tally import Tally, tally
from pytest_mobsmoke.report.terminal import remark_sections
from pytest_mobsmoke.report.wording import (
    device_details,
    duration,
    flaky_message,
    place,
    short_name,
)
from pytest_mobsmoke.runner.artifact_claims import PAGE_MARK

if TYPE_CHECKING:
    from jinja2 import Template

_PAGE = Path(__file__).with_name("page")
# Past this many, a test with nothing to explain is only a cell of the grid.
_CLEAN_TESTS_IN_FULL = 500
_PIECES_PER_WRITE = 100
_TO_EXPLAIN = ("failed", "error", "flaky", "warning")


class _Entry(NamedTuple):
    result: Result
    state: str
    device: str
    anchor: str  # Empty when the page holds no details of it.
    message: str


def write_html(run: Run, path: Path) -> Path:
    """Write the page to `path`, which lies at the top of the artifacts folder."""
    whole = tally(run)
    entries = _entries(whole)
    grid = _grid(entries, [row.device.id for row in whole.devices])
    page = _template().stream(
        css=(_PAGE / "page.css").read_text(encoding="utf-8"),
        mark=PAGE_MARK,
        run=run,
        whole=whole,
        virtual=any(device.virtual for device in run.devices),
        totals=_totals(entries),
        grid=grid,
        remarks=remark_sections(whole),
        failures=sorted(
            (entry for entry in entries if entry.result.failed),
            key=lambda entry: not entry.result.is_test,
        ),
        others=[entry for entry in entries if entry.anchor and not entry.result.failed],
    )
    page.enable_buffering(_PIECES_PER_WRITE)
    write_atomically(path, (printable(chunk).encode() for chunk in page))
    return path


def _entries(whole: Tally) -> list[_Entry]:
    names = {row.device.id: row.device.name for row in whole.devices}
    entries = []
    clean = 0
    for index, result in enumerate(whole.results):
        state = _state(result)
        notable = state in _TO_EXPLAIN or any(attempt.artifacts for attempt in result.attempts)
        clean += not notable
        shown = notable or clean <= _CLEAN_TESTS_IN_FULL
        message = flaky_message(result) if result.flaky else result.message
        device = names.get(result.device, result.device)
        entries.append(_Entry(result, state, device, f"r{index}" if shown else "", message))
    return entries


def _state(result: Result) -> str:
    if result.outcome != "passed":
        return result.outcome.replace("_", " ")
    if result.flaky:
        return "flaky"
    if any(finding.severity == "warning" for finding in result.health.findings):
        return "warning"
    return "not checked" if result.health.status == "not_checked" else "passed"


def _totals(entries: list[_Entry]) -> list[tuple[str, str]]:
    """States with their counts. A flaky or unchecked test is among the passed ones too."""
    seen = Counter(entry.state for entry in entries)
    seen["passed"] = sum(entry.result.outcome == "passed" for entry in entries)
    phrases = {"error": counted(seen["error"], "error"), "warning": f"{seen['warning']} warned"}
    states = ("failed", "error", "passed", "flaky", "warning", "not checked", "not run", "skipped")
    return [
        (state, phrases.get(state, f"{seen[state]} {state}")) for state in states if seen[state]
    ]


def _grid(entries: list[_Entry], devices: list[str]) -> dict[str, list[list[_Entry]]]:
    """Tests by devices. A late finding shares the cell of the test that it names."""
    columns = {device: index for index, device in enumerate(devices)}
    grid: dict[str, list[list[_Entry]]] = {}
    for entry in entries:
        result = entry.result
        if result.device in columns and (result.is_test or result.name in grid):
            row = grid.setdefault(result.name, [[] for _ in devices])
            row[columns[result.device]].append(entry)
    return grid


def _timeline(records: Iterable[StepRecord]) -> Iterator[tuple[StepRecord, str]]:
    """Each step with the style that places its bar along the attempt."""
    steps = list(records)
    percent = 100 / max(1, sum(step.ms for step in steps))
    start = 0
    for step in steps:
        yield step, f"left:{start * percent:.1f}%;width:{step.ms * percent:.1f}%"
        start += step.ms


def _outline(box: list[float]) -> str:
    """The style that lays a box over the screenshot, cut to the screen's edges."""
    x, y, width, height = box
    edges = (y, 1 - x - width, 1 - y - height, x)
    return "inset:" + " ".join(f"{min(1, max(0, edge)):.2%}" for edge in edges)


def _link(relative: str) -> str:
    """A relative URL, whatever the name holds."""
    return quote(relative.lstrip("/"), errors="replace")


def _template() -> Template:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # Folding constants costs more than it saves in one rendering.
    )
    environment.filters.update(
        details=device_details,
        duration=duration,
        link=_link,
        outline=_outline,
        place=place,
        short=short_name,
        timeline=_timeline,
    )
    return environment.get_template("page.html")
