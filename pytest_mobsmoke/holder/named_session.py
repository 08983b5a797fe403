"""A named session: a station, the steps that were run on it, and what its health has shown."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.errors import (
    AppFailedError,
    DeviceLostError,
    MobError,
    StepError,
    UnsupportedError,
)
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.text import counted
from pytest_mobsmoke.health.chart import Chart
from pytest_mobsmoke.holder.wire import Address
from pytest_mobsmoke.replay.recording import Recorder
from pytest_mobsmoke.replay.saving import require_writable, save_atomically
from pytest_mobsmoke.runner.station import Station
from pytest_mobsmoke.screen import reach
from pytest_mobsmoke.screen.describe import shown_text
from pytest_mobsmoke.script.step import Step
from pytest_mobsmoke.session.command import Output
from pytest_mobsmoke.session.table import look_up

_REF_OF_SNAPSHOT = re.compile(r"@e[0-9]+~s([0-9]{1,9})")


@dataclass(frozen=True, slots=True)
class Destination:
    """Where `--save-script` writes, and from which of the recorder's entries on."""

    path: Path
    force: bool
    start: int = 0


class NamedSession:
    def __init__(self, address: Address, station: Station) -> None:
        self.address, self.station = address, station
        self.settings = station.toolkit.settings
        self.folder = self.settings.artifacts / "sessions" / address.full_name.replace(":", "-")
        self.session = station.new_session(artifact_path=self.folder.joinpath)
        self.recorder = Recorder(self.session)
        self.destination: Destination | None = None
        self.ending = False  # The holder exits once the request in hand is done.
        self.shut_down = False
        self.observation = 0  # The number of the latest snapshot.
        self.findings: list[Finding] = []  # That no reply has carried yet.
        self._created = round(time.time() * 1000)
        self._said: set[str] = set()
        self.recorder.name_secrets(self.settings.variables_for(station.device.platform))
        station.lease.set_details({"session": address.name, "tenant": address.tenant})
        if station.monitor:
            station.monitor.begin(Chart(address.full_name))

    def describe(self) -> dict[str, Any]:
        device, address = self.station.device, self.address
        row = {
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
        }
        simulator_set = device.simulator_set or None
        apple = {"device_udid": device.id, "ios_simulator_device_set": simulator_set}
        return {**row, **apple} if device.platform == "ios" else row

    def run(self, step: Step, *, record: bool = True) -> Output:
        session = self.session
        if look_up(session.commands, step.verb).needs_app:
            self._adopt_front_app()
        refs = session.observer.refs
        output = self.recorder.run(step) if record else session.run(step)
        if session.observer.refs and session.observer.refs is not refs:
            self.observation += 1
        if step.verb == "snapshot":
            output.data["observation"] = self.observation
        return output

    def observe(self) -> Output:
        """A snapshot, with what a program needs to tell which rows it can act on."""
        output = self.run(Step("snapshot"))
        assert self.session.observer.refs
        screen, nodes = self.session.observer.refs
        refs = {node: row["ref"] for node, row in zip(nodes, output.data["nodes"], strict=True)}
        for node, row in zip(nodes, output.data["nodes"], strict=True):
            row["parent"] = next((refs[above] for above in node.ancestors() if above in refs), None)
            row["text"], row["scrollable"] = shown_text(node), node.scrollable
            takes_input = node.tappable or node.traits.editable or node.scrollable
            row["actionable"] = takes_input and node.enabled and reach.on_screen(screen, node)
        output.data.update(viewport=screen.viewport._asdict(), keyboard=bool(screen.keyboard))
        return output

    def require_observation(self, number: int) -> None:
        if number != self.observation or not self.session.observer.refs:
            raise StepError(
                f"snapshot {number} is no longer the current one",
                hint="Refs last until the next action or snapshot. Take a new one.",
                reason="stale_observation",
            )

    def require_current_refs(self, words: list[str]) -> None:
        """`@e3~s2` is a ref that says which snapshot it came from."""
        for ref in filter(None, map(_REF_OF_SNAPSHOT.fullmatch, words)):
            self.require_observation(int(ref[1]))

    def clear_failed_app(self) -> None:
        """Set the findings aside for the reply, and stop an app that has crashed or frozen."""
        monitor = self.station.monitor
        while monitor and monitor.chart.findings:
            chart, monitor.cases.current.chart = monitor.chart, Chart(self.address.full_name)
            for finding in chart.findings:
                if finding.kind != "not_checked" or self._is_news(finding.message):
                    self.findings.append(finding)
            if monitor.cases.broken_apps and not self.station.lost:
                self.session.observer.reset()
                with suppress(AppFailedError, DeviceLostError):
                    self.station.stop_broken_apps()
                    # Until this reading, any end of the app's process would be excused.
                    monitor.checkpoint()

    def take_notes(self) -> list[str]:
        faults = self.station.monitor.faults if self.station.monitor else []
        notes = [*self.session.notes, *self.station.notes, *filter(self._is_news, faults)]
        self.session.notes.clear()
        self.station.notes.clear()
        return list(dict.fromkeys(notes))

    def record_to(self, path: str, *, force: bool) -> Destination:
        """Checks the place now, so that no work is done in vain."""
        destination = Destination(self.flow_path(path), force, len(self.recorder.entries))
        require_writable(destination.path, force=force)
        return destination

    def flow_path(self, path: str) -> Path:
        default = self.settings.flows / f"{self.address.name}.ad"
        return Path(os.path.expanduser(path)).absolute() if path else default  # noqa: PTH111

    def save(self, destination: Destination) -> Output:
        recording, path = self.recorder.recording(destination.start), destination.path
        save_atomically(path, recording.text.encode(), force=destination.force)
        self.session.notes += recording.warnings
        if self.destination and self.destination.path == path:
            self.destination = Destination(path, True, self.destination.start)
        text = f"Saved {counted(recording.steps, 'step')} to {path}"
        if recording.variables:
            text += f"; set {', '.join(f'AD_VAR_{name}' for name in recording.variables)} to run it"
        data = {"path": str(path), "steps": recording.steps, "variables": recording.variables}
        return Output(text, data)

    def rescue_recording(self) -> str:
        """For an end that nobody asked for. A file that has appeared meanwhile is left alone."""
        if not (wanted := self.destination):
            return ""
        path = wanted.path
        others = (path.with_name(f"{path.stem}-{number}{path.suffix}") for number in count(2))
        if os.path.lexists(path) and not wanted.force:
            path = next(other for other in others if not os.path.lexists(other))
        try:
            return self.save(Destination(path, wanted.force, wanted.start)).text
        except MobError as error:
            return f"The recording was not saved: {error.message}"

    def close(self, step: Step, destination: Destination | None, *, shutdown: bool) -> Output:
        """A recording that cannot be saved keeps the session open. A failed app does not."""
        if shutdown and self.station.device.kind == "device":
            raise UnsupportedError("a phone is never shut down", hint="Leave out --shutdown.")
        if destination:
            require_writable(destination.path, force=destination.force)
        failure = None
        try:
            self.session.watcher.checkpoint()
            self.run(step)
        except AppFailedError as error:
            failure = error
        has_steps = destination and len(self.recorder.entries) > destination.start
        saved = self.save(destination) if destination and has_steps else Output()
        self.destination, self.ending, self.shut_down = None, True, shutdown
        text = "\n".join(filter(None, (saved.text, f"Closed {self.address.full_name}")))
        if failure:
            failure.hint = text
            raise failure
        return Output(text, {"session": self.address.full_name, "savedScript": saved.data})

    def tidy_up(self) -> None:
        """Everything but giving the device back, which closing the station does."""
        with suppress(DeviceLostError):
            while self.session.cleanups:
                self.session.cleanups.pop()()

    def _adopt_front_app(self) -> None:
        """Whoever drives by hand means the screen that they see, so no app is opened for them."""
        session = self.session
        if not session.app and (app := session.driver.apps.foreground()):
            session.app = app
            session.watcher.watch(app)

    def _is_news(self, message: str) -> bool:
        news = message not in self._said
        self._said.add(message)
        return news
