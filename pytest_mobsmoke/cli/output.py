"""How commands print results and errors."""

from __future__ import annotations

import json
import sys
from typing import Any

from pytest_mobsmoke.core.errors import InvalidArgsError, MobError
from pytest_mobsmoke.core.text import printable


def print_json(data: Any) -> None:
    print(json.dumps(data), flush=True)


def print_error(error: MobError | OSError, *, as_json: bool) -> None:
    if isinstance(error, FileNotFoundError) and not error.filename:  # From `os.getcwd`.
        error = InvalidArgsError("the current folder no longer exists", hint="Change to another.")
    elif isinstance(error, OSError):
        error = MobError(str(error))
    if as_json:
        fields = {"code": error.code, "message": error.message, "hint": error.hint}
        print_json({"success": False, "error": {**fields, "details": {"reason": error.reason}}})
    else:
        print(printable(f"error ({error.code}): {error}"), file=sys.stderr)
