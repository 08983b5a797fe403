"""Failures as pytest shows them: the user's frames and our own explanation."""

from __future__ import annotations

from collections.abc import Callable
from types import TracebackType
from typing import Any

import pytest

_OUR_PACKAGE = __name__.partition(".")[0]
_PLUMBING = (_OUR_PACKAGE, "_pytest", "pluggy", "contextlib")


def without_our_frames(error: BaseException) -> BaseException:
    """Our errors explain themselves, so only the frames of the user's own code are kept."""
    entries, entry = [], error.__traceback__
    while entry:
        if _package_of(entry) not in _PLUMBING:
            entries.append(entry)
        entry = entry.tb_next
    kept = None
    for entry in reversed(entries):
        kept = TracebackType(kept, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    error.__cause__, error.__suppress_context__ = None, True
    return error.with_traceback(kept)


def has_users_frames(error: BaseException) -> bool:
    entry = error.__traceback__
    while entry and _package_of(entry) in _PLUMBING:
        entry = entry.tb_next
    return entry is not None


def plain_failure(text: str, path: str, line: int | None) -> Any:
    """A `longrepr` that shows the text alone, and gives `--tb=line` a place to name."""
    try:
        pytest.fail(text, pytrace=False)
    except pytest.fail.Exception:
        shown = pytest.ExceptionInfo.from_current().getrepr(style="value", chain=False)
    set_headline(shown, text.partition("\n")[0])
    if shown.reprcrash:
        shown.reprcrash.path, shown.reprcrash.lineno = path, line or 1
    return shown


def set_headline(longrepr: Any, message: str) -> None:
    if getattr(longrepr, "reprcrash", None):
        longrepr.reprcrash.message = message


def rewrite_text(value: Any, rewrite: Callable[[str], str], seen: set[int] | None = None) -> Any:
    """Objects are changed in place: pytest's failure representations are trees of text."""
    seen = set() if seen is None else seen
    if isinstance(value, str):
        return rewrite(value)
    if type(value) in (list, tuple):
        return type(value)(rewrite_text(item, rewrite, seen) for item in value)
    if hasattr(value, "toterminal") and id(value) not in seen:
        seen.add(id(value))
        for name, item in vars(value).items():
            if name != "style":
                vars(value)[name] = rewrite_text(item, rewrite, seen)
    return value


def _package_of(entry: TracebackType) -> str:
    return str(entry.tb_frame.f_globals.get("__name__", "")).partition(".")[0]
