"""How commands print results and errors."""

from __future__ import annotations

import json
import sys
from typing import Any

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.core.text import printable


def print_json(data: Any) -> None:
    print(json.dumps(data), flush=True)


def print_error(error: MobError, *, as_json: bool) -> None:
    if as_json:
        fields = {"code": error.code, "message": error.message, "hint": error.hint}
        print_json({"success": False, "error": {**fields, "details": {"reason": error.reason}}})
    else:
        print(printable(f"error ({error.code}): {error}"), file=sys.stderr)
