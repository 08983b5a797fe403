"""Flows' files in a named session, which the runner judges as it does tests."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.configuration import absolute_path
from pytest_mobsmoke.core.errors import InvalidArgsError, MobError
from pytest_mobsmoke.core.ini_files import find_root
from pytest_mobsmoke.core.phrases import Phrase
from pytest_mobsmoke.core.text import counted
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.flows.authoring.healing import Healer
from pytest_mobsmoke.flows.builtins import Whereabouts
from pytest_mobsmoke.flows.flow import Flow, one_error
from pytest_mobsmoke.flows.loading import load_flow
from pytest_mobsmoke.runner.flow_run import run_flow, why_skipped
from pytest_mobsmoke.runner.flow_search import flows_at, is_yaml
from pytest_mobsmoke.runner.project import open_project
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session.step import Output, Step


@dataclass
class Replay:
    """A replay is some flows that are run in turn. Making one reads and checks them."""

    paths: Sequence[str]
    variables: Sequence[str]  # Each as KEY=VALUE.
    toolkit: Toolkit
    update: bool = False
    record: bool = False
    lines: tuple[int, int | None] | None = None
    must_run_one: bool = False  # Whether it is an error if every flow is skipped.

    def __post_init__(self) -> None:
        self._settings = open_project({"env": [*self.variables]}, paths=self.paths).settings
        named = [absolute_path(path, Path.cwd()) for path in self.paths]
        # As under pytest, a folder may not end with nothing checked, but a skipped file may.
        self.must_run_one |= any(path.is_dir() for path in named)
        files = dict.fromkeys(file for path in named for file in flows_at(path, self._settings))
        if self.update and all(map(is_yaml, files)):
            raise InvalidArgsError("only .ad flows can be healed")
        if self.lines and len(files) > 1:
            raise InvalidArgsError("--from and --to are for one flow")
        if self.lines and self.update:
            hint = "Only the checks of the whole flow show that a healed step does its job."
            raise InvalidArgsError("-u does not go with --from or --to", hint=hint)
        self._flows = list(map(self._load, files))
        # The reply's data, which holds what has been done even if a flow fails.
        self.data: dict[str, Any] = {"replayed": 0, "healed": 0, "changes": [], "flows": []}

    @property
    def platform(self) -> str | None:
        """The one that all the flows are for."""
        platforms = {flow.platform for flow in self._flows if not why_skipped(flow)}
        return platforms.pop() if len(platforms) == 1 else None

    def without_a_device(self) -> Output | None:
        """The whole answer, if every flow is skipped on any device."""
        if not all(map(why_skipped, self._flows)):
            return None
        lines = [self._skipped(flow, why_skipped(flow)) for flow in self._flows]
        return self._output(lines)

    def run(self, named: NamedSession) -> Output:
        """Raises the first flow's error, once all have run."""
        lines: list[str] = []
        errors: list[MobError] = []
        named.as_opened.require_current(project_of(self.paths))
        platforms = [named.leased.device.platform]
        running = [flow for flow in self._flows if not why_skipped(flow, platforms)]
        named.leased.keep_settings("by hand")
        for flow in self._flows:
            if lines:  # No flow inherits the settings of another.
                named.leased.restore_settings()
            try:
                # An earlier flow may have healed a fragment of this one.
                current = self._load(flow.path) if self.update else flow
                lines.append(self._run(named, current, ends_run=running[-1:] == [flow]))
            except MobError as error:
                self._count(flow, "failed", error.message)
                errors.append(error)
                lines.append(f"Failed {flow.shown_path}: {error.message}")
                if named.leased.lost or named.abandoned:
                    raise
        if not errors:
            return self._output(lines)
        if len(lines) > 1:
            errors[0].hint = _joined(errors[0].hint, *lines)
        raise errors[0]

    def _output(self, lines: list[str]) -> Output:
        if self.must_run_one:
            raise MobError("every flow was skipped, so nothing was checked", hint="\n".join(lines))
        return Output("\n".join(lines), self.data)

    def _load(self, path: Path) -> Flow:
        self.toolkit.load_conftests(path.parent)
        flow = load_flow(path, self.toolkit.commands, root=Path.cwd())
        flow.add_secrets_to(self.toolkit.secrets)
        if faults := flow.check(self._settings):
            raise one_error(faults)
        return flow

    def _run(self, named: NamedSession, flow: Flow, *, ends_run: bool) -> str:
        session, ran = named.session, 0
        is_maestro = is_yaml(flow.path)
        healer = Healer(flow, session, Path.cwd()) if self.update and not is_maestro else None
        if self.record and named.flow_file.destination and is_maestro:
            raise InvalidArgsError("a Maestro flow cannot go into the session's recording")
        if flow.fixtures:
            session.note(f"only pytest runs the fixtures of {flow.shown_path}")
        records = self.record and not (named.ending or is_maestro)
        variables = self._settings.variables_for(named.leased.device.platform)
        named.recorder.name_secrets({**flow.env, **variables})

        def around(step: Step, run: Callable[[Step], Output]) -> Output:
            nonlocal ran
            if named.abandoned:
                raise InvalidArgsError("the replay was interrupted")
            ran += bool(step.line)

            def play(step: Step) -> Output:
                return named.recorder.run(step, run) if records else run(step)

            return healer.run(step, play) if healer else play(step)

        settings = replace(self._settings, engine="native") if healer else self._settings
        try:
            with session.lent(settings, self.toolkit.commands, around):
                result, error = run_flow(
                    named.leased,
                    flow,
                    session,
                    Whereabouts(named.address.full_name, flow.shown_path),
                    folder=named.folder,
                    lines=self.lines,
                    retry=not healer,
                    ends_run=ends_run,
                )
        finally:
            if not named.abandoned:
                session.limit_time(math.inf)
        self.must_run_one = self.must_run_one and not result.attempts
        named.findings += [f for f in result.health.findings if error or f.severity != "failure"]
        for note in (*result.notes, *result.warnings):
            session.note(note)
        if error:
            if healer and healer.mends:
                unwritten = "The flow failed, so this was not written:"
                error.hint = _joined(error.hint, unwritten, healer.diff())
            raise error
        if result.outcome == "skipped":
            return self._skipped(flow, result.message)
        if result.flaky:
            session.note(f"{flow.shown_path} passed on attempt {len(result.attempts)}")
        return self._passed(named, flow, ran, healer)

    def _passed(self, named: NamedSession, flow: Flow, steps: int, healer: Healer | None) -> str:
        text = f"Replayed {counted(steps, 'step')}"
        if len(self._flows) > 1:
            text += f" of {flow.shown_path}"
        if healer and healer.mends:
            healer.save()
            for warning in healer.warnings():
                named.session.note(warning)
            text = f"{healer.diff()}\n{text}, and healed {counted(len(healer.mends), 'line')}"
            self.data["changes"] += map(asdict, healer.mends)
            self.data["healed"] += len(healer.mends)
        self.data["replayed"] += steps
        self._count(flow, "passed")
        return text

    def _skipped(self, flow: Flow, reason: str) -> str:
        self._count(flow, "skipped", reason)
        return f"Skipped {flow.shown_path}: {reason}"

    def _count(self, flow: Flow, outcome: str, message: str = "") -> None:
        self.data["flows"].append({"path": flow.shown_path, "outcome": outcome, "message": message})


def project_of(paths: Sequence[str]) -> Path | None:
    """The folder of the ini file that pytest would read for these paths, if there is one."""
    root, file = find_root(Path.cwd(), [absolute_path(path, Path.cwd()) for path in paths])
    return root if file else None


def _joined(hint: str, *lines: str) -> str:
    return Phrase(hint, "\n" * bool(hint), "\n".join(lines))
