"""A named session: a leased device, and the steps that are run on it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.errors import (
    AppFailedError,
    DeviceLostError,
    InvalidArgsError,
    MobError,
    StepError,
    UnsupportedError,
)
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.daemon.flow_file import Destination, FlowFile
from pytest_mobsmoke.daemon.staleness import AsOpened
from pytest_mobsmoke.daemon.wire import Address
from pytest_mobsmoke.flows.ad.loader import load_ad_flow
from pytest_mobsmoke.flows.authoring.recording import Recorder
from pytest_mobsmoke.flows.builtins import Whereabouts, flow_variables
from pytest_mobsmoke.flows.player import prepare
from pytest_mobsmoke.health.findings_log import FindingsLog
from pytest_mobsmoke.runner.leased_device import LeasedDevice
from pytest_mobsmoke.session.commands import Close
from pytest_mobsmoke.session.step import Output, Step


class NamedSession:
    """A named session outlasts a command. The name of a `private` one is kept off its lease."""

    def __init__(
        self, address: Address, leased: LeasedDevice, notes: Sequence[str], *, private: bool
    ) -> None:
        self.address, self.leased = address, leased
        self.settings = settings = leased.toolkit.settings
        self.folder = settings.artifacts / "sessions" / address.full_name.replace(":", "-")
        self.session = leased.new_session(artifact_path=self.folder.joinpath)
        for note in notes:
            self.session.note(note)
        self.as_opened = AsOpened(leased.toolkit)
        self.recorder = Recorder(self.session)
        self.flow_file = FlowFile(self.recorder, settings.flows / f"{address.name}.ad", self.folder)
        self.ending = False  # The daemon exits once the request in hand is done.
        self.abandoned = False  # Whether the client of the request in hand has given up.
        self.findings: list[Finding] = []  # Kept until a reply carries them.
        self._shuts_down = False
        self._snapshots = 0
        self._counted_refs: object = None
        self._created = round(clock.time() * 1000)
        self.recorder.name_secrets(settings.variables_for(leased.device.platform))
        if not private:
            leased.lease.set_details({"session": address.name, "tenant": address.tenant})
        if leased.monitor:
            leased.monitor.begin(FindingsLog(address.full_name))

    @property
    def observation(self) -> int:
        """The number of the latest snapshot, whoever took it."""
        if (refs := self.session.observer.refs) and refs is not self._counted_refs:
            self._snapshots, self._counted_refs = self._snapshots + 1, refs
        return self._snapshots

    def describe(self) -> dict[str, Any]:
        """The session's row in `session list`, with agent-device's keys."""
        device, address = self.leased.device, self.address
        return {
            "name": address.full_name,
            "session": address.name,
            "tenant": address.tenant,
            "platform": device.platform,
            "target": "mobile",
            "device": device.name,
            "id": device.id,
            "kind": device.kind,
            "pid": os.getpid(),
            "workspace": str(self.settings.root),
            "createdAt": self._created,
            "device_udid": device.id,
            "ios_simulator_device_set": device.simulator_set or None,
        }

    def name_variables(self) -> None:
        """Learn the secrets in the environment of the command in hand."""
        self.recorder.name_secrets(_environment_variables())

    def run(self, step: Step, *, record: bool = True) -> Output:
        """Run a step that is no block."""
        session = self.session
        step = session.plan(step)
        if step.action and step.action.needs_app:
            self._aim_at_front_app()
        try:
            return self.recorder.run(step) if record else session.run(step)
        finally:
            session.forget_steps()  # No report is made of a session.

    def run_lines(self, text: str) -> None:
        """Run and record lines of a flow, as if they stood in a file in the current folder."""
        session, device = self.session, self.leased.device
        flow = load_ad_flow(Path.cwd() / "(given)", session.commands, root=Path.cwd(), text=text)
        where = Whereabouts(self.address.full_name, flow.shown_path)
        variables = flow_variables(flow, self.settings, device, where, self._create_folder)
        try:
            steps = prepare(flow, session, {**variables, **_environment_variables()})
            _require_steps_only(text, steps)
            self._aim_at_front_app()
            self.recorder.run_lines(text, steps)
        except MobError as error:  # The lines are in no file.
            error.path, error.via = error.path.replace(flow.shown_path, ""), error.via[1:]
            raise
        finally:
            session.forget_steps()

    def require_observation(self, number: int) -> None:
        """Refuse a snapshot's number unless its refs still hold."""
        if number != self.observation or not self.session.observer.refs:
            raise StepError(
                f"snapshot {number} is no longer the current one",
                hint="Refs last until the next action or snapshot. Take a new one.",
                reason="stale_observation",
            )

    def check_health(self) -> None:
        """Raise `AppFailedError` if it has. Before any app is watched, there is nothing to read."""
        if self.leased.monitor and self.leased.monitor.apps:
            self.leased.monitor.checkpoint()

    def set_findings_aside(self) -> list[Finding]:
        """Keep the new findings for the reply, and stop a failed app. Returns the failures."""
        if monitor := self.leased.monitor:
            new = [*monitor.take_findings(), *(late.finding for late in monitor.take_late())]
            if any(finding.severity == "failure" for finding in new):
                self.session.observer.reset()
            self.findings += new
        return [finding for finding in self.findings if finding.severity == "failure"]

    def take_news(self) -> tuple[list[Finding], list[str]]:
        """The findings and the notes that no reply has carried yet."""
        leased = self.leased
        notes = [*self.session.take_remarks(), *leased.notes, *leased.take_health_faults()]
        findings, self.findings = self.findings, []
        leased.notes.clear()
        return findings, list(dict.fromkeys(notes))

    def close(
        self, app: str = "", destination: Destination | None = None, *, shutdown: bool = False
    ) -> Output:
        """A recording that cannot be saved keeps the session open. A failed app does not."""
        if shutdown and self.leased.device.kind == "device":
            raise UnsupportedError("a phone is never shut down", hint="Just end the session.")
        if destination := destination or self.flow_file.destination:
            destination.require_writable()
        failure = None
        try:
            self.check_health()
            self.run(Step.of(Close(app)))
        except AppFailedError as error:
            failure = error
        except DeviceLostError:
            self.flow_file.destination = destination  # The daemon saves it as it ends.
            raise
        saved = self.flow_file.finish(destination)
        self.ending, self._shuts_down = True, shutdown
        text = "\n".join(filter(None, (saved.text, f"Closed {self.address.full_name}")))
        if failure:
            failure.hint = text
            raise failure
        return Output(text, {"session": self.address.full_name, "savedScript": saved.data})

    def tidy_up(self) -> None:
        """Do all that ending takes but to give the device back."""
        with suppress(DeviceLostError):
            self.session.finish(failed=True)
        if self._shuts_down:
            self.leased.shut_down()

    def _aim_at_front_app(self) -> None:
        """Whoever drives by hand means the screen that they see, so no app is opened for them."""
        if not self.session.app:
            self.session.watch_app(self.session.driver.apps.foreground())

    def _create_folder(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder


def _require_steps_only(text: str, steps: Sequence[Step]) -> None:
    """A flow's head could not stand in the middle of a recording."""
    head = text.split("\n")[: (steps[0].line or 1) - 1] if steps else []
    if not steps or any(line.strip()[:1] not in ("", "#") for line in head):
        hint = "Leave out `env` and `context`, or run the whole flow from its file."
        raise InvalidArgsError("the lines must be steps", hint=hint)


def _environment_variables() -> dict[str, str]:
    return {name[7:]: value for name, value in os.environ.items() if name.startswith("AD_VAR_")}
