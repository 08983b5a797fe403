"""Whether a flow runs on a device, and running one in a session that is already open."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.errors import DeviceLostError, MobError
from pytest_mobsmoke.core.phrases import Phrase
from pytest_mobsmoke.core.records import Result
from pytest_mobsmoke.flows.builtins import Whereabouts
from pytest_mobsmoke.flows.flow import Flow, one_error
from pytest_mobsmoke.runner.attempts import OpenAttempt
from pytest_mobsmoke.runner.builds import untested_builds
from pytest_mobsmoke.runner.device_test import DeviceTest, Planned
from pytest_mobsmoke.runner.device_test_run import DeviceTestRun
from pytest_mobsmoke.runner.failure_record import describe_failure
from pytest_mobsmoke.runner.leased_device import LeasedDevice
from pytest_mobsmoke.session.session import Session


class Verdict(NamedTuple):
    """A verdict is a flow's result, with the error to show if it failed."""

    result: Result
    error: MobError | None = None


def why_skipped(flow: Flow, platforms: Collection[str] | None = None) -> str:
    """Why the flow runs on no device, or on none of these platforms. Empty if it runs."""
    if flow.skip_reason:
        return flow.skip_reason
    if not (flow.steps or flow.faults):
        return "the flow has no steps"
    if platforms is not None and flow.platform not in (None, *platforms) and not flow.faults:
        return no_device_reason([str(flow.platform)])
    return ""


def no_device_reason(wanted: Collection[str]) -> str:
    """Why a test for these platforms is skipped."""
    return f"no {' or '.join(wanted)} device is selected"


def run_flow(
    leased: LeasedDevice,
    flow: Flow,
    session: Session,
    where: Whereabouts,
    *,
    folder: Path,
    lines: tuple[int | None, int | None] | None = None,
    retry: bool = True,
    ends_run: bool = True,
) -> Verdict:
    """Run and judge a flow as a test. The session goes on, with the settings that it changed.

    The flow that `ends_run` also answers for the checks that no flow of the run has reached.
    """
    device, name = leased.device, flow.shown_path
    test = DeviceTest(Planned(name, name, name), device.id)
    if reason := why_skipped(flow, [device.platform]):
        return Verdict(test.plan.result("skipped", reason, device.id))
    if faults := flow.check(session.settings):
        error = one_error(faults, session.secrets.mask)
        return Verdict(test.plan.result("failed", error.message, device.id), error)

    def create_folder() -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    started = clock.monotonic()
    if leased.monitor:
        leased.monitor.forget_taken_faults()
    own_log = leased.monitor.log if leased.monitor else None
    test.run = DeviceTestRun(
        leased,
        name,
        where,
        lambda record: OpenAttempt(record, session, create_folder),
        lambda: session.settings,
        flow,
        flow.expects,
        resets_app=lines is None or (lines[0] or 0) <= (flow.steps[0].line or 0),
        lines=lines,
    )
    try:
        failure = _run_attempts(test.run, session, retry=retry)
    finally:
        test.run.end_attempt()
        if leased.monitor and own_log and not leased.lost:
            with suppress(DeviceLostError):  # The session's next command finds that.
                leased.monitor.begin(own_log)
                if session.app:
                    leased.monitor.watch(session.app)
    test.seconds = clock.monotonic() - started
    of_run = _run_failure(leased, ends_run=ends_run)
    if flow.xfail_reason and session.settings.xfail_strict and not (failure or of_run):
        of_run = MobError(f"it passed, and xfail is strict: {flow.xfail_reason}")
    return _verdict(test, flow, failure, of_run)


def _run_attempts(run: DeviceTestRun, session: Session, *, retry: bool) -> MobError | None:
    def attempt() -> BaseException | None:
        try:
            run.play()
        except MobError as error:
            return run.judge(error)
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # `pytest.fail` raises no Exception.
            return run.judge(_as_ours(error, session))
        return run.judge(None)

    error = attempt()
    error = (run.retry(error, attempt) if retry else error) or run.strict_error()
    assert error is None or isinstance(error, MobError)
    return error


def _as_ours(error: BaseException, session: Session) -> MobError:
    """What a user's verb or driver raised, at the line of the flow that was running."""
    failure = describe_failure(error, session.settings.root)
    ours = MobError(failure.message, hint=failure.traceback.strip())
    return session.step.locate(ours) if session.step else ours


def unknown_health(leased: LeasedDevice) -> MobError | None:
    """The error for a health check that was asked for and did not happen."""
    faults = leased.take_health_faults()
    return MobError(Phrase("the app's health is unknown: ", faults[0])) if faults else None


def _run_failure(leased: LeasedDevice, *, ends_run: bool) -> MobError | None:
    """What would fail the run, though no test failed."""
    if ends_run and leased.monitor and not leased.lost:
        leased.monitor.check_coverage()
    untested = untested_builds([leased.apps_used]) if ends_run else []
    return unknown_health(leased) or next(map(MobError, untested), None)


def _verdict(
    test: DeviceTest, flow: Flow, error: MobError | None, of_run: MobError | None
) -> Verdict:
    test.raised = error
    if error and flow.xfail_reason and not test.is_inexcusable:
        test.outcome, test.message = "skipped", f"expected failure: {flow.xfail_reason}"
        test.xfail, error = True, None
    elif error is None:
        test.outcome = "passed"
    if error := error or of_run:
        test.outcome, test.message = "failed", error.message
    return Verdict(test.result(), error)
