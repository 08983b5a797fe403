"""What happened in a run. Every report is drawn from these records and nothing else.

The runner masks secrets in a result before it hands it on.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Platform = str  # "android", "ios", or the name that a plugin gives its own.
DeviceKind = Literal["emulator", "simulator", "device"]
DeviceStatus = Literal["ok", "failed", "blocked", "lost"]
Severity = Literal["failure", "warning", "note"]
Outcome = Literal["passed", "failed", "error", "skipped", "not_run"]
StepStatus = Literal["passed", "failed", "skipped"]
HealthStatus = Literal["ok", "failed", "not_checked", "off"]


@dataclass(slots=True)
class Finding:
    """A finding is something that a probe saw of the app's health."""

    severity: Severity
    kind: str
    message: str  # One line.
    probe: str = ""
    app: str = ""
    trace: str = ""
    line: int | None = None  # Of the last input before it was found.
    path: str = ""
    # The device's own report, such as an `.ips`. A probe gives its path on this host; in a result
    # it is relative to the artifacts folder.
    file: str = ""
    late: bool = False  # It surfaced after its test had ended.


@dataclass(slots=True)
class Health:
    """Health is what the readings of one test came to."""

    status: HealthStatus = "off"
    findings: list[Finding] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # Why each missed reading was missed.

    @property
    def failures(self) -> list[Finding]:
        """The findings that fail the test."""
        return [finding for finding in self.findings if finding.severity == "failure"]

    @property
    def shown_findings(self) -> list[Finding]:
        """Without the notes that only repeat what `unchecked` says."""
        repeats = ("note", "not_checked")
        return [each for each in self.findings if (each.severity, each.kind) != repeats]


@dataclass(slots=True)
class StepRecord:
    """A step record is a step that has ended."""

    line: int | None
    verb: str
    text: str
    ms: int
    status: StepStatus = "passed"
    path: str = ""  # The flow, fragment or Python file that holds the step.
    output: str = ""
    depth: int = 0  # How many blocks and includes it lies in.
    via: list[str] = field(default_factory=list)  # Each include's `path:line`, outermost first.
    # The files of the trace, where they were kept. Paths are as in `Attempt.artifacts`.
    tree: str = ""
    screenshot: str = ""

    @property
    def ok(self) -> bool:
        """Whether it passed or was skipped."""
        return self.status != "failed"


@dataclass(slots=True)
class NearMatch:
    """A near match is an element that a failed selector may have meant."""

    selector: str  # Ready to paste.
    box: list[float] = field(default_factory=list)  # x, y, width, height, as screen fractions.


@dataclass(slots=True)
class SourceLine:
    """A source line is one of those around a failure."""

    number: int
    text: str


@dataclass(slots=True)
class Failure:
    """Why an attempt's steps stopped."""

    code: str
    message: str
    hint: str = ""
    path: str = ""
    line: int | None = None
    step: str = ""
    expected: str = ""
    source: list[SourceLine] = field(default_factory=list)
    on_screen: list[str] = field(default_factory=list)
    near: list[NearMatch] = field(default_factory=list)
    via: list[str] = field(default_factory=list)  # As in `StepRecord`.
    traceback: str = ""  # Of an error in Python code.
    fixture: str = ""  # The fixture that raised it.
    # Of a picture check: "expected", "actual" and "difference", each a key of `Attempt.artifacts`.
    pictures: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Attempt:
    """An attempt is one run of a test's steps."""

    number: int
    ok: bool = True
    ms: int = 0
    steps: list[StepRecord] = field(default_factory=list)
    failure: Failure | None = None  # None also when only health failed it.
    # Keys: "screenshot", "tree", "log", "steps", and the name of each file that a step wrote.
    # Values are POSIX paths relative to the artifacts folder.
    artifacts: dict[str, str] = field(default_factory=dict)
    trace_file: str = ""  # The file from which the report draws each step's screen.


@dataclass(slots=True)
class Result:
    """One test on one device, or a fault of the run itself, such as a blocked device."""

    nodeid: str
    name: str  # The node id without its device: a row of the flows-by-devices grid.
    device: str  # A `DeviceRecord.id`; empty when no device is involved.
    outcome: Outcome
    message: str = ""  # One line.
    path: str = ""
    ms: int = 0
    attempts: list[Attempt] = field(default_factory=list)
    health: Health = field(default_factory=Health)
    notes: list[str] = field(default_factory=list)
    # False for a fault of the run, a late finding, and a failed test that uses no device.
    is_test: bool = True
    warnings: list[str] = field(default_factory=list)  # About the flow; the app's are findings.
    xfail: bool = False  # It failed as expected. Its outcome is "skipped", as in pytest.
    no_device: bool = False  # It was skipped because no selected device could run it.

    @property
    def failed(self) -> bool:
        """Whether it fails the run."""
        return self.outcome in ("failed", "error")

    @property
    def flaky(self) -> bool:
        """Whether it passed only on a retry."""
        return self.outcome == "passed" and len(self.attempts) > 1

    @property
    def first_failed_attempt(self) -> Attempt | None:
        """The attempt that explains a failure, since later ones start from what it left."""
        return next((attempt for attempt in self.attempts if not attempt.ok), None)

    @property
    def files(self) -> list[str]:
        """Every file that it names in the artifacts folder, once."""
        named = [finding.file for finding in self.health.findings]
        for attempt in self.attempts:
            named += [*attempt.artifacts.values(), attempt.trace_file]
            for step in attempt.steps if attempt.trace_file else ():
                named += [step.tree, step.screenshot]
        return list(dict.fromkeys(filter(None, named)))

    def move_files(self, new_path: Callable[[str], str]) -> None:
        """Give each of its `files` the path that it has after a copy, or none if it is gone."""
        moved = {"": ""} | {path: new_path(path) for path in self.files}
        for finding in self.health.findings:
            finding.file = moved[finding.file]
        for attempt in self.attempts:
            attempt.artifacts = {
                name: moved[path] for name, path in attempt.artifacts.items() if moved[path]
            }
            for step in attempt.steps if attempt.trace_file else ():
                step.tree, step.screenshot = moved[step.tree], moved[step.screenshot]
            attempt.trace_file = moved[attempt.trace_file]


@dataclass(slots=True)
class Build:
    """An app as it was installed on a device."""

    id: str
    version: str = ""


@dataclass(slots=True)
class DeviceRecord:
    """A device record says how a selected device fared."""

    id: str  # Unique in the run: another host's device has that host added.
    name: str  # As in test ids.
    platform: Platform
    kind: DeviceKind
    os_version: str = ""
    virtual: bool = False
    status: DeviceStatus = "ok"
    message: str = ""  # Why it is blocked or lost.
    builds: list[Build] = field(default_factory=list)  # The apps that were tested on it.


@dataclass(slots=True)
class Shard:
    """One job's share of a run, with what is needed to tell that the shares belong together."""

    index: int  # From 1.
    count: int
    tests: list[str] = field(default_factory=list)  # Every `Result.name` before the split, sorted.
    own: list[str] = field(default_factory=list)  # Those that were dealt to this job.
    digest: str = ""  # Of the contents of every flow, fragment, test file and conftest file.
    platform: str = ""  # The job's `--mob-platform`.
    # The platforms whose devices ran nothing here, and so must have run something in another job.
    idle: list[str] = field(default_factory=list)
    installed: dict[str, str] = field(default_factory=dict)  # Versions, by `APP on PLATFORM`.


@dataclass(slots=True)
class Run:
    """Whatever fails a run is a failed result in it, or one of the ordinary tests."""

    devices: list[DeviceRecord] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    started: str = ""  # ISO 8601.
    ms: int = 0
    interrupted: bool = False
    ok: bool = True  # Whether the exit status is zero.
    shard: Shard | None = None
    merged: bool = False  # Whether it was made of several jobs' runs.
