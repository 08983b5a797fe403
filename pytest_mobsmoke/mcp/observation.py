"""A holder's snapshot, cut down to what an agent needs in order to choose its next action."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from pytest_mobsmoke.screen.geometry import Rect

Element: TypeAlias = Mapping[str, Any]  # One of the `nodes` of `Client.observe`.

ELEMENT_ID = re.compile(r"(?P<observation>[0-9a-f]{4}-[0-9]{1,9})-(?P<ref>e[0-9]{1,9})")
_TOGGLES = ("switch", "checkbox", "radio", "toggle")


@dataclass(frozen=True, slots=True)
class Observation:
    session_tag: str  # Keeps one session's ids from working in another.
    data: Mapping[str, Any]

    @property
    def id(self) -> str:
        return f"{self.session_tag}-{self.data['observation']}"

    @property
    def elements(self) -> list[Element]:
        return list(self.data["nodes"])

    @property
    def viewport(self) -> Rect:
        return Rect(**self.data["viewport"])

    def summary(self) -> dict[str, Any]:
        skeleton, context = self._rows()
        return {
            "observationId": self.id,
            "appId": self.data["app"],
            "screenSize": [round(self.viewport.width), round(self.viewport.height)],
            **({"keyboard": True} if self.data["keyboard"] else {}),
            "skeleton": skeleton,
            "context": context,
        }

    def _rows(self) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        skeleton, context = [], []
        controls: dict[str, dict[str, Any] | None] = {}  # The row that a tap on each would reach.
        for element in self.data["nodes"]:
            ref, text = element["ref"], element["text"]
            control = controls[ref] = controls.get(element["parent"])
            if element["actionable"]:
                row = {"elementId": f"{self.id}-{ref}", **_content(element), **_handles(element)}
                skeleton.append(row)
                controls[ref] = None if element["scrollable"] else row
            elif not text or (control and control.get("label") == text):
                continue
            elif control and "label" not in control:
                control["label"] = text
            else:
                context.append(_content(element))
        return skeleton, context


def short_id(element: Element) -> str:
    """Selectors also find `com.example:id/pay` by `pay`."""
    return str(element["id"]).rpartition(":id/")[2]


def _content(element: Element) -> dict[str, Any]:
    text, value, tag = element["text"], element["value"], short_id(element)
    row: dict[str, Any] = {"label": text} if text else {}
    if value and (value != text or element["editable"]):
        row["value"] = value
    if tag and tag != text:
        row["testTag"] = tag
    if not element["enabled"]:
        row["enabled"] = False
    return row


def _handles(element: Element) -> dict[str, Any]:
    rect = Rect(**element["rect"])
    toggles = any(word in element["role"] for word in _TOGGLES)
    others = {"input": element["editable"], "scroll": element["scrollable"], "toggle": toggles}
    return {
        "bounds": [round(edge) for edge in (rect.x, rect.y, rect.right, rect.bottom)],
        "affordances": [name for name, has in others.items() if has] or ["tap"],
        **{state: True for state in ("checked", "selected", "password") if element[state]},
        **({"focused": True} if element["focused"] and element["editable"] else {}),
    }
