"""`dumpsys activity exit-info`, which explains a death that the log has lost. Android 11 on."""

from __future__ import annotations

import re
from typing import NamedTuple

from pytest_mobsmoke.health.android.journal import Sign

_KINDS = {4: "crash", 5: "native_crash", 6: "anr"}
# A permission change, a force-stop, a stopped user, a changed package, an update.
_REQUESTED = (8, 10, 11, 15, 16)
_VISIBLE_IMPORTANCE = (100, 200)
_RECORD = re.compile(
    r"\bpid=(\d+).*?\bprocess=(\S+)\s+reason=(\d+) \((.*?)\)\s+(?:subreason|status)="
    r".*?\bimportance=(\d+)",
    re.DOTALL,
)


class Exit(NamedTuple):
    pid: int
    process: str
    reason: int
    label: str
    importance: int

    @property
    def kind(self) -> str:
        return _KINDS.get(self.reason, "died")


def parse_exits(output: str) -> list[Exit]:
    matches = map(_RECORD.search, output.split("ApplicationExitInfo #")[1:])
    return [Exit(int(m[1]), m[2], int(m[3]), m[4], int(m[5])) for m in matches if m]


def explain_end(output: str, app: str, pid: int) -> Sign:
    records = [each for each in parse_exits(output) if (each.pid, each.process) == (pid, app)]
    if not records:
        return Sign("died", pid, app, "is gone, and the device does not say why")
    record = min(records, key=lambda each: each.kind == "died")  # A pid can have two records.
    return Sign(
        record.kind,
        pid,
        app,
        f"ended ({record.label.lower()})" if record.kind == "died" else record.label.lower(),
        foreground=record.importance in _VISIBLE_IMPORTANCE,
        maybe_requested=record.reason in _REQUESTED,
    )
