"""The shape of a daemon's replies. No text leaves a daemon but through here."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.core.phrases import Mention, mentions, reworded
from pytest_mobsmoke.core.plain import to_plain
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.session.step import Output


@dataclass(frozen=True, slots=True)
class Unmasked:
    """Unmasked data is what programs go by, such as an id or a picture. No secret may alter it."""

    value: Any


@dataclass
class Replies:
    """Replies words outcomes for a skin, and masks them."""

    log: str
    spell: Callable[[Mention], str] = str  # Of the skin that is being answered.
    secrets: Secrets = field(default_factory=Secrets)

    def of(
        self,
        outcome: Output | Exception,
        findings: Sequence[Finding] = (),
        notes: Sequence[str] = (),
        data: Any = None,
    ) -> dict[str, Any]:
        """The reply as JSON data. `data` is for an outcome that has none of its own."""
        reply: dict[str, Any]
        if isinstance(outcome, Output):
            reply = {"text": outcome.text, "data": data if outcome.data is None else outcome.data}
        else:
            reply = {"error": self._described(self.explain(outcome)), "data": data}
        reply["findings"] = [replace(f, message=self._worded(f.message)) for f in findings]
        reply["notes"] = list(map(self._worded, notes))
        masked: dict[str, Any] = self._masked(reply)
        return masked

    def explain(self, error: BaseException) -> MobError:
        """The error as one of ours. The traceback of any other goes to the log."""
        if isinstance(error, MobError):
            return error
        trace = "".join(traceback.format_exception(error))
        print(self.secrets.mask(trace), file=sys.stderr, flush=True)
        return MobError(f"{type(error).__name__}: {error}", hint=f"The traceback is in {self.log}.")

    def _described(self, error: MobError) -> dict[str, Any]:
        details: dict[str, Any] = {"reason": Unmasked(error.reason)}
        if error.near:
            details["near"] = [match.selector for match in error.near]
        if error.path or error.line:
            details.update(path=error.path, line=error.line)
        if error.via:
            details["via"] = error.via
        can_be_followed = all(map(self.spell, mentions(error.hint)))
        return {
            "code": Unmasked(error.code),
            "message": self._worded(error.message),
            "hint": self._worded(error.hint) if can_be_followed else "",
            "details": details,
        }

    def _worded(self, text: str) -> str:
        return reworded(text, lambda mention: self.spell(mention) or str(mention))

    def _masked(self, value: Any) -> Any:
        if isinstance(value, Unmasked):
            return value.value
        if isinstance(value, dict):
            return {key: self._masked(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self._masked, value))
        return to_plain(value, self.secrets.mask)
