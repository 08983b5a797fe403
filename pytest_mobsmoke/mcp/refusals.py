"""Errors as agents see them: one stable code each, and what to do next."""

from __future__ import annotations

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


class RefusalError(MobError):
    def __init__(self, code: str, message: str, *, hint: str = "") -> None:
        super().__init__(message, hint=hint)
        self.code = code


def describe_error(error: MobError) -> dict[str, Any]:
    code = _BY_REASON.get(error.reason) or _BY_CODE.get(error.code) or error.code.lower()
    described: dict[str, Any] = {"code": code, "message": error.message}
    if hint := _HINTS.get(code, error.hint):
        described["hint"] = hint
    if error.near:
        described["near"] = [match.selector for match in error.near]
    if code in _PERMANENT:
        described.update(retryable=False, nextAction="acquire_new_session")
    return described
