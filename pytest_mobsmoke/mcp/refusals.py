"""Errors as agents see them: one stable code each, and what to do next."""

from __future__ import annotations

import re
from typing import Any

from pytest_mobsmoke.core.errors import MobError

_PERMANENT = ("session_ownership_lost", "no_active_device_session")
_BY_REASON = {
    "selector_not_found": "element_not_found",
    "ref_not_found": "element_not_found",
    "ref_expired": "stale_observation",
    "stale_observation": "stale_observation",
}
_BY_CODE = {"DEVICE_IN_USE": "device_owned_by_other_session"}
# The steps' own hints speak of flags and selectors, which tools do not have.
_HINTS = {
    "ambiguous_match": "Call observe, and pass the elementId of the one that you mean.",
    "stale_observation": "Call observe, and use what it returns.",
    "device_owned_by_other_session": "Choose another device; mobsmoke:devices/booted lists them.",
    "session_ownership_lost": "Call getAndroid or getApple for a new session.",
    "no_active_device_session": "Call getAndroid or getApple first.",
}
_HINTS_BY_REASON = {
    "file_exists": "Name another file, or set force to replace it.",
    "offscreen_selector": "Bring it into view with swipeOn and lookFor.",
    "ambiguous": "Name one by its deviceId; mobsmoke:devices/booted lists them.",
}
_IN_OUR_WORDS = {
    "--max-passes": "maxSwipes",
    "`mobsmoke devices`": "mobsmoke:devices/booted",
    "Leave out --shutdown": "Use releaseDevice",
    "Put `open APP` first": "Call launchApp first",
    "Write `open APP URL`": "Pass appId",
    "or use `fill`": "or pass selector",
}
_FLAG = re.compile(r"(?<![\w-])--[a-z]")
# Advice on what a person can run in a shell stays as it is.
_SHELL_LINE = re.compile(r"\b(?:adb|xcrun|curl|mobsmoke|agent-device) \S+ ")


class RefusalError(MobError):
    def __init__(self, code: str, message: str, *, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.code = code


def for_agents(advice: str) -> str:
    """In the words of the tools, and without sentences about flags that no tool has."""
    for theirs, ours in _IN_OUR_WORDS.items():
        advice = advice.replace(theirs, ours)
    sentences = re.split(r"(?<=\.)\s+", advice)
    return " ".join(s for s in sentences if _SHELL_LINE.search(s) or not _FLAG.search(s))


def describe_error(error: MobError) -> dict[str, Any]:
    code = _BY_REASON.get(error.reason) or _BY_CODE.get(error.code) or error.code.lower()
    described: dict[str, Any] = {"code": code, "message": error.message}
    if hint := _HINTS.get(code) or _HINTS_BY_REASON.get(error.reason) or for_agents(error.hint):
        described["hint"] = hint
    if error.near:
        described["near"] = [match.selector for match in error.near]
    if code in _PERMANENT:
        described.update(retryable=False, nextAction="acquire_new_session")
    return described
