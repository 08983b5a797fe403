"""Checks that many verbs make of their positionals."""

from __future__ import annotations

import json
import os
from collections.abc import Collection
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.text import did_you_mean
from pytest_mobsmoke.script.step import Step


def require_count(step: Step, usage: str, least: int, most: int | None = None) -> None:
    if len(step.args) < least:
        raise InvalidArgsError(f"`{step.verb}` needs more arguments", hint=f"Write `{usage}`.")
    if most is not None and len(step.args) > most:
        raise InvalidArgsError(
            f"`{step.verb}` has too many arguments",
            hint=f"Write `{usage}`, and put double quotes around an argument with spaces.",
        )


def choice(word: str, choices: Collection[str], after: str) -> str:
    """The word in lower case, which must be one of the choices."""
    if word.lower() in choices:
        return word.lower()
    problem = f"does not take {word!r}" if word else "needs another word"
    hint = f"{did_you_mean(word, choices)} Use one of: {', '.join(choices)}."
    raise InvalidArgsError(f"`{after}` {problem}", hint=hint.strip())


def word_at(step: Step, index: int, default: str = "") -> str:
    return step.args[index] if index < len(step.args) else default


def json_object(text: str) -> str:
    """The payload in its compact form."""
    try:
        data = json.loads(text)
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise InvalidArgsError(
            "the payload must be a JSON object", hint="""Write it as '{"key": "value"}'."""
        )
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def local_path(word: str) -> Path:
    """Relative to the working directory, as in agent-device."""
    return Path(os.path.expanduser(word))  # noqa: PTH111 - pathlib's raises for `~nobody-here`.
