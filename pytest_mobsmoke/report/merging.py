"""Several jobs' results as one run, which fails if a shard or a test is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.records import DeviceRecord, DeviceStatus, Result, Run
from pytest_mobsmoke.core.text import counted
from pytest_mobsmoke.report.jobs import Job
from pytest_mobsmoke.report.tally import run_fault, tally

_NOWHERE = "it ran in no job, since none had a device for it"
_LEFT = "the shard that it was dealt to did not run it"


def refuse_mismatch(jobs: list[Job]) -> None:
    """Raise unless the jobs are parts of one run."""
    first = jobs[0]
    for job in jobs[1:]:
        both, one, other = f"{first.report} and {job.report}", first.run.shard, job.run.shard
        if (one and one.count) != (other and other.count):
            raise InvalidArgsError(
                f"{both} are from different splits: {_share(first)} and {_share(job)}",
                hint="Give every job the same number of shards.",
            )
        if one and other and one.tests != other.tests:
            raise InvalidArgsError(
                f"{both} are from different splits: only one of them knows "
                f"{min(set(one.tests) ^ set(other.tests), default='a test')}",
                hint="Run every shard from the same commit, with the same paths and filters.",
            )
        if one and other and one.digest != other.digest:
            raise InvalidArgsError(
                f"{both} ran different flows or tests",
                hint="Run every shard from the same commit.",
            )
    _refuse_other_builds(jobs)
    # One shard may come once for each platform, from a matrix of platforms and shards.
    seen: dict[tuple[int, str], Job] = {}
    for job in jobs:
        if not job.run.shard:
            continue
        for platform in {device.platform for device in job.run.devices}:
            if (earlier := seen.setdefault((job.run.shard.index, platform), job)) is not job:
                raise InvalidArgsError(
                    f"{earlier.report} and {job.report} are both {_share(job)}",
                    hint="Leave out the results of the earlier try.",
                )


def _refuse_other_builds(jobs: list[Job]) -> None:
    first: dict[str, tuple[str, Job]] = {}
    for job in jobs:
        for app, version in job.run.shard.installed.items() if job.run.shard else ():
            known, earlier = first.setdefault(app, (version, job))
            if known != version:
                raise InvalidArgsError(
                    f"{earlier.report} and {job.report} installed different builds of {app}:"
                    f" {known} and {version}",
                    hint="Build once, and give every shard that build.",
                )


def merge(jobs: list[Job]) -> Run:
    """The run that the jobs make together. Their results become its own."""
    jobs = sorted(jobs, key=lambda job: job.run.shard.index if job.run.shard else 0)
    devices = _unite_devices(jobs)
    results = _with_those_that_ran_nowhere(list(_results(jobs)), jobs)
    results.sort(key=lambda result: (not result.is_test, result.name))
    results += _missing_shards(jobs)
    if jobs[0].run.shard and (why := _why_idle(results, devices, jobs)):
        results.append(run_fault("idle", why))
    run = Run(
        devices,
        results,
        min(job.run.started for job in jobs),
        max(job.run.ms for job in jobs),
        any(job.run.interrupted for job in jobs),
        merged=True,
    )
    run.ok = tally(run).ok
    return run


def _why_idle(results: list[Result], devices: list[DeviceRecord], jobs: list[Job]) -> str:
    """What would fail one whole run for checking too little. A shard leaves that to the merge."""
    if results and all(map(_is_idle, results)):
        return "every flow was skipped, so nothing was checked"
    busy = {result.device for result in results if result.attempts or result.failed}
    idle = {platform for job in jobs if job.run.shard for platform in job.run.shard.idle}
    idle -= {device.platform for device in devices if device.id in busy}
    return f"no {' or '.join(sorted(idle))} device ran a test in any shard" if idle else ""


def _is_idle(result: Result) -> bool:
    return result.outcome == "skipped" and not (result.xfail and result.attempts)


def _share(job: Job) -> str:
    shard = job.run.shard
    return f"shard {shard.index}/{shard.count}" if shard else "a whole run"


def _unite_devices(jobs: list[Job]) -> list[DeviceRecord]:
    """Jobs' devices that look alike are one. Others get ids and names of their own."""
    united: dict[tuple[str, ...], DeviceRecord] = {}
    worst_last = get_args(DeviceStatus)
    for number, job in enumerate(jobs, 1):
        ids = {}
        for own in job.run.devices:
            key = (own.id, own.name, own.platform, own.kind, own.os_version, str(own.virtual))
            if key not in united:
                distinct = replace(own)
                if any(device.id == own.id for device in united.values()):
                    distinct.id += f"@job{number}"
                if any(device.name == own.name for device in united.values()):
                    distinct.name += f"@job{number}"
                united[key] = distinct
            device = united[key]
            if worst_last.index(own.status) > worst_last.index(device.status):
                device.status, device.message = own.status, own.message
            device.builds = device.builds + [one for one in own.builds if one not in device.builds]
            ids[own.id] = device.id
        for result in job.run.results:
            result.device = ids.get(result.device, result.device)
    return list(united.values())


def _results(jobs: list[Job]) -> Iterator[Result]:
    said = set()  # Every job reports a flow that does not load, or a failed ordinary test.
    for job in jobs:
        for result in job.run.results:
            key = (result.nodeid, result.outcome, result.message)
            if result.device or key not in said:
                said.add(key)
                yield result
        if not job.run.ok and not any(result.failed for result in job.run.results):
            how = "was interrupted" if job.run.interrupted else "failed outside its device tests"
            yield run_fault("run", f"the job of {job.report} {how}; see its output")


def _with_those_that_ran_nowhere(results: list[Result], jobs: list[Job]) -> list[Result]:
    kept = [result for result in results if not result.no_device]
    known = {result.name for result in kept}
    unplaced = {
        name: Result(name, name, "", "skipped", path=name.partition("::")[0])
        for job in jobs
        for name in (job.run.shard.own if job.run.shard else ())
    } | {result.name: result for result in results if result.no_device}
    # Where every job asked for the same platform, one whole run would skip the others' tests too.
    platforms = {job.run.shard.platform if job.run.shard else "" for job in jobs}
    is_one_platform = len(platforms) == 1 and "" not in platforms
    return kept + [
        result
        if is_one_platform and result.no_device
        else replace(result, outcome="failed", message=_NOWHERE if result.no_device else _LEFT)
        for name, result in unplaced.items()
        if name not in known
    ]


def _missing_shards(jobs: list[Job]) -> list[Result]:
    shards = [job.run.shard for job in jobs if job.run.shard]
    if not shards:
        return []
    count, seen = shards[0].count, Counter(shard.index for shard in shards)
    ((fullest, most),) = seen.most_common(1)

    def message(index: int) -> str:
        if not seen[index]:
            return f"the results of shard {index}/{count} are missing"
        return (
            f"shard {index}/{count} came from {counted(seen[index], 'job')}, and shard"
            f" {fullest}/{count} from {most}; a job is missing, or one is there twice"
        )

    return [
        run_fault(f"shard-{index}", message(index))
        for index in range(1, count + 1)
        if seen[index] < most
    ]
