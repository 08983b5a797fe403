"""What goes into the reports of pytest and of pytest-html."""

from __future__ import annotations

import base64
import re
from pathlib import Path
from typing import Any

from pytest_mobsmoke.core.records import Result
from pytest_mobsmoke.report.wording import inert


def inert_in_colour(text: str) -> str:
    """Like `inert`, but the colours of pytest's own diffs stay."""
    parts = re.split(r"(\x1b\[[0-9;]*m)", text)
    return "".join(part if number % 2 else inert(part) for number, part in enumerate(parts))


def drop_arguments(longrepr: Any) -> None:
    """Take the frames' arguments out of a traceback, since a verb's words may be secrets."""
    for traceback, *_ in getattr(longrepr, "chain", ()):
        for entry in traceback.reprentries:
            entry.reprfuncargs = None


def screenshot_extras(result: Result, artifacts: Path) -> list[object]:
    """The failure's screenshot, as pytest-html shows it."""
    from pytest_html import extras

    attempt = result.first_failed_attempt
    if attempt is None or "screenshot" not in attempt.artifacts:
        return []
    try:
        image = (artifacts / attempt.artifacts["screenshot"]).read_bytes()
    except OSError:  # Another host's could not be saved here, which has been said.
        return []
    return [extras.png(base64.b64encode(image).decode(), "screenshot")]
