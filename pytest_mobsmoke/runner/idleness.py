"""The failures of a run that ended without checking what it was asked to check."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from pytest_mobsmoke.core.records import Result
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.runner.fleet import Selection
from pytest_mobsmoke.runner.news import run_failure
from pytest_mobsmoke.runner.run_results import RunResults


class Request(NamedTuple):
    """A request is what the user asked a run to do, as far as that can excuse an idle device."""

    wants_devices: bool  # An option or the ini file names some.
    names_devices: bool  # An option does.
    has_paths: bool
    has_filters: bool
    # What is in `addopts` is the project's default, and no choice to leave a device idle.
    typed_paths: bool
    typed_filters: bool
    resumes: bool  # It runs only what is left from an earlier run.
    has_folders: bool
    has_other_tests: bool


def idle_failures(
    request: Request, settings: Settings, selection: Selection | None, results: RunResults
) -> Iterator[Result]:
    """Say why the run checked too little. `selection` is None if no test needed a device."""
    done, planned = results.by_nodeid.values(), bool(results.planned)
    if not (planned or request.wants_devices):
        return
    named = request.has_paths and (planned or not request.names_devices or request.typed_paths)
    excused = named or request.resumes or request.typed_filters
    narrowed = excused or request.has_filters or bool(settings.shard)
    said = any(result.failed and not result.device for result in done)
    if selection and selection.error and (request.names_devices or not narrowed):
        if not said:
            yield run_failure(None, "no-device", selection.error.summary)
        return
    busy = {each.device for each in done if each.attempts or each.failed} | set(results.stops)
    if said and not busy - {""}:
        return  # Nothing ran because the flows are bad, and that has been said.
    if results.collection_failed and not planned:
        return
    explained = set(results.deselected) if request.has_filters else set()
    devices = selection.devices if selection and not excused else []
    if settings.mode == "spread":
        explained |= {each.device.platform for each in devices if each.key in busy}
    idle = [d for d in devices if d.key not in busy and d.device.platform not in explained]
    if results.shard:  # Merging judges the shards together.
        results.shard.idle = sorted({each.device.platform for each in idle})
        return
    for selected in idle:
        hint = f"add flows to {settings.flows.name}/, or leave the device out"
        message = f"{selected.label} was selected and ran no test; {hint}"
        yield run_failure(selected, "idle", message)
    all_skipped = planned and not results.stops and all(map(_was_skipped, done))
    is_pointed = narrowed and (request.has_other_tests or not request.has_folders)
    if all_skipped and not (idle or (is_pointed and not request.names_devices)):
        yield run_failure(None, "idle", "every flow was skipped, so nothing was checked")


def _was_skipped(result: Result) -> bool:
    return result.outcome == "skipped" and not (result.xfail and result.attempts)
