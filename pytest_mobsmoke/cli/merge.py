"""`mobsmoke merge`: one verdict and one set of reports from several jobs' results."""

from __future__ import annotations

import gc
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pytest_mobsmoke.cli.flags import command_parser
from pytest_mobsmoke.cli.output import print_json, say
from pytest_mobsmoke.core.records import Run
from pytest_mobsmoke.core.text import counted, one_line
from pytest_mobsmoke.report.github import job_summary_path, write_job_summary
from pytest_mobsmoke.report.html import write_html
from pytest_mobsmoke.report.jobs import Job, read_jobs, require_free
from pytest_mobsmoke.report.json_report import REPORT, write_json
from pytest_mobsmoke.report.junit import write_one_junit
from pytest_mobsmoke.report.merging import merge, refuse_mismatch
from pytest_mobsmoke.report.paths import check_writable
from pytest_mobsmoke.report.publishing import clear_results
from pytest_mobsmoke.report.terminal import summary_lines
from pytest_mobsmoke.runner.artifacts import ArtifactStore

_LISTED_FAILURES = 50
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """Results hold no cycles, and looking for some would take a fifth of a large merge's time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_collecting_rarely()
def main(argv: list[str]) -> int:
    """Run the command, and return 0 only if the merged run passed."""
    parser = command_parser("merge", "Make one report of several jobs' results.")
    parser.add_argument(
        "results", nargs="+", type=Path, help="Artifacts folders, or a folder that holds them."
    )
    parser.add_argument("--out", required=True, type=Path, metavar="DIR")
    options = parser.parse_args(argv)
    check_writable(options.out, folder=True)
    require_free(options.out, options.results)
    clear_results(options.out)  # An earlier green report must not outlive a refusal.
    with closing(ArtifactStore(options.out)) as store, tempfile.TemporaryFile() as spool:
        jobs = read_jobs(options.results, options.out, spool)
        refuse_mismatch(jobs)
        for job in jobs:
            job.copy_artifacts(store)
        run = merge(jobs)
        files = _write(run, store)
    if options.json:
        print_json({"ok": run.ok, "jobs": len(jobs), **files})
    else:
        say("\n".join(_summary(run, jobs, files)))
    return 0 if run.ok else 1


def _write(run: Run, store: ArtifactStore) -> dict[str, str]:
    page, report, junit = map(store.claim, ("index.html", REPORT, "junit.xml"))
    write_json(run, report)
    write_one_junit(run, junit, store.root)
    write_html(run, page)
    if summary := job_summary_path():
        write_job_summary(run, summary)
    files = {"report": page, "json": report, "junit": junit}
    return {kind: str(store.root / file.name) for kind, file in files.items()}


def _summary(run: Run, jobs: list[Job], files: dict[str, str]) -> list[str]:
    failed = [each for each in run.results if each.failed and each.is_test and each.device]
    lines = [one_line(f"FAILED {each.nodeid}: {each.message}") for each in failed]
    if len(lines) > _LISTED_FAILURES:
        lines[_LISTED_FAILURES:] = [f"and {len(lines) - _LISTED_FAILURES} more"]
    return [
        *lines,
        *summary_lines(run),
        *(f"{kind}: {file}" for kind, file in files.items()),
        f"{counted(len(jobs), 'job')} merged: {'passed' if run.ok else 'FAILED'}",
    ]
