"""An `.ad` file as a flow."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.registry import platform_named
from pytest_mobsmoke.flows.ad.binding import MAX_DEPTH, Binder
from pytest_mobsmoke.flows.ad.header import OTHER_PLATFORMS, PHONES
from pytest_mobsmoke.flows.ad.parser import Mark
from pytest_mobsmoke.flows.ad.sources import Source, Sources
from pytest_mobsmoke.flows.ad.tokens import has_curly_quotes
from pytest_mobsmoke.flows.ad.variables import TOO_LARGE
from pytest_mobsmoke.flows.builtins import device_variables
from pytest_mobsmoke.flows.flow import Flow, one_error, shown_path
from pytest_mobsmoke.session.command import Commands
from pytest_mobsmoke.session.session import Session
from pytest_mobsmoke.session.step import Place, Step, walk
from pytest_mobsmoke.session.targets import CHECKS_NOTHING

MAX_RETRIES = 3
MAX_MARKED_NAMES = 200  # Tags, fixtures and expected findings together.


@dataclass(repr=False, kw_only=True)
class AdFlow(Flow):
    """A flow in agent-device's language."""

    sources: Sources
    platforms_named: dict[str, Step] = field(default_factory=dict)  # With the line that does so.

    @property
    def written(self) -> list[Step]:
        """Every line of the flow's own file that could be split, as it is written."""
        return self.sources.read[self.path].script.steps if self.sources.read else []

    def bind(self, session: Session, variables: Mapping[str, str]) -> list[Step]:
        """The steps with their variables filled in, for the session's platform."""
        if not self.sources.read:
            raise one_error(self.faults)
        # A flow that another runs, or that is run in parts, sees what earlier steps set.
        given = {**session.variables, **variables}
        known = [*self.faults, *self._unknown_platforms(session.settings)]
        return _bind(self.sources, self.sources.read[self.path], session, given, known=known)

    def check(self, settings: Settings) -> list[InvalidArgsError]:
        """The faults, with unknown platforms and the slips in the project's variables."""
        faults = [*self.faults, *self._unknown_platforms(settings)]
        has_values = settings.env or any(s.script.header.env for s in self.sources.read.values())
        if has_values and any(map(self.mentions, "${%")):
            # Other values may come with a run, so only a slip in these ones counts.
            binder = Binder(self.sources, settings.variables_for(self.platform or ""))
            binder.bind(self.sources.read[self.path], self.platform)
            faults += [
                fault for fault in binder.faults if fault.reason in (CHECKS_NOTHING, TOO_LARGE)
            ]
        return _in_order(faults)

    def add_secrets_to(self, secrets: Secrets) -> None:
        """Register the secret values that the flow and its fragments hold."""
        self.sources.add_secrets_to(secrets)

    def release(self) -> None:
        """Keep the text and the first step. Parsed steps are most of a large run's memory."""
        self.sources.set_aside(self.path)
        del self.steps[1:]

    def mentions(self, name: str) -> bool:
        """Whether any step of the flow or its fragments has this text."""
        sources = self.sources.read.values()
        return any(name in step.text for source in sources for step in source.script.steps)

    def _unknown_platforms(self, settings: Settings) -> list[InvalidArgsError]:
        faults = []
        for name, step in self.platforms_named.items():
            try:
                if name not in PHONES and name not in OTHER_PLATFORMS:
                    platform_named(name, settings)
            except InvalidArgsError as error:
                faults.append(step.locate(error))
        return faults


def load_ad_flow(path: Path, commands: Commands, *, root: Path, text: str | None = None) -> AdFlow:
    """Read a flow, or take its `text`, and read its fragments. A bad one only gives `faults`."""
    flow = AdFlow(path, shown_path(path, root), files=[path], sources=Sources(commands, root))
    try:
        source = flow.sources.file(path, text)
    except InvalidArgsError as error:
        error.path = flow.shown_path
        flow.faults.append(error)
        return flow
    binder = Binder(flow.sources)
    flow.steps = binder.bind(source, source.platform)
    flow.files, flow.faults = list(flow.sources.read), binder.faults
    flow.platforms_named = binder.platforms
    _apply_header(flow, source)
    _apply_marks(flow, source)
    flow.faults = _in_order(flow.faults)
    return flow


def run_fragment(
    session: Session, path: Path, arguments: Mapping[str, str], caller: Step | None
) -> None:
    """Run a fragment for a step, with the variables that its line sees."""
    sources, device = Sources(session.commands, session.settings.root), session.driver.device
    source = sources.fragment(path)
    source.require_platform(device.platform)
    session.secrets.add_variables(arguments)
    via = (*caller.via, Place(caller.path, caller.line)) if caller and caller.line else ()
    if len(via) > MAX_DEPTH:
        raise InvalidArgsError(f"fragments and verbs run one another more than {MAX_DEPTH} deep")
    seen = (caller and caller.variables) or device_variables(session.settings, device)
    given = {**seen, **session.variables}
    for step in _bind(sources, source, session, given, arguments=arguments, via=via):
        session.run(step)


def _bind(
    sources: Sources,
    source: Source,
    session: Session,
    given: Mapping[str, str],
    *,
    known: list[InvalidArgsError] | None = None,
    arguments: Mapping[str, str] | None = None,
    via: tuple[Place, ...] = (),
) -> list[Step]:
    binder = Binder(sources, given, is_complete=True)
    steps = binder.bind(source, session.driver.device.platform, arguments, via)
    sources.add_secrets_to(session.secrets)  # A variable may have led to a further fragment.
    if faults := _in_order([*(known or ()), *binder.faults]):
        raise one_error(faults, session.secrets.mask)
    for step in walk(steps):
        if has_curly_quotes(step.text):
            session.note(f"{step.path}:{step.line}: the curly quotes are part of the text")
    return steps


def _in_order(faults: list[InvalidArgsError]) -> list[InvalidArgsError]:
    """By the line of the flow that leads to each, and each only once."""

    def lines(fault: InvalidArgsError) -> list[int]:
        return [*(int(place.rpartition(":")[2]) for place in fault.via), fault.line or 0]

    return sorted({(f.path, f.line, f.message): f for f in reversed(faults)}.values(), key=lines)


def _apply_header(flow: AdFlow, source: Source) -> None:
    context = source.script.header.context
    flow.env = source.script.header.env
    flow.retries = min(context.get("retries", 0), MAX_RETRIES)
    if "timeout" in context:
        flow.timeout = context["timeout"] / 1000
    if source.platform in OTHER_PLATFORMS:
        flow.skip_reason = f"the flow is for {source.platform}, not for Android or iOS"
    elif source.platform:
        flow.platform = source.platform
        flow.platforms_named[source.platform] = Step("context", path=flow.shown_path)
    if context.get("target") in ("tv", "desktop"):
        flow.skip_reason = f"the flow is for target={context['target']}, not for a phone"


def _apply_marks(flow: AdFlow, own: Source) -> None:
    """A fragment's marks do not count, apart from the fixtures that it needs."""
    for source in flow.sources.read.values():
        for mark in source.script.marks:
            try:
                if source is own or mark.name == "fixture":
                    _apply_mark(flow, mark)
            except InvalidArgsError as error:
                error.path, error.line = source.shown_path, mark.line
                flow.faults.append(error)
                return


def _apply_mark(flow: Flow, mark: Mark) -> None:
    if mark.name == "skip":
        flow.skip_reason = mark.text or "@skip"
    elif mark.name == "xfail":
        flow.xfail_reason = mark.text or "@xfail"
    elif names := dict.fromkeys(mark.text.replace(",", " ").split()):
        listed = {"tag": flow.tags, "fixture": flow.fixtures, "expect": flow.expects}[mark.name]
        added = [name for name in names if name not in listed]
        if len(added) + len(flow.tags + flow.fixtures + flow.expects) > MAX_MARKED_NAMES:
            raise InvalidArgsError(f"a flow's marks may hold at most {MAX_MARKED_NAMES} names")
        listed += added
    elif mark.name != "tag":
        raise InvalidArgsError(
            f"`@{mark.name}` names nothing", hint=f"Write `# @{mark.name} NAME`."
        )
