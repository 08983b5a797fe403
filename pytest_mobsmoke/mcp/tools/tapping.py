"""tapOn and tapAt."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.mcp.connection import Call
from pytest_mobsmoke.mcp.elements import ElementName, Names, run_on
from pytest_mobsmoke.mcp.tool import Fields, Targeted, tool

_WHOLE_SCREEN = {"normalized": 1, "percent": 100}


class Tap(Targeted):
    action: Literal["tap", "doubleTap", "longPress", "focus"] = "tap"
    duration: int | None = Field(
        default=None, ge=1, le=60_000, description="Of a long press, in ms."
    )

    def step(self) -> tuple[str, list[str], Fields]:
        """The verb, the words after the target, and the flags."""
        if self.action == "longPress":
            return "longpress", [str(self.duration)] if self.duration else [], {}
        return "press", [], {"double_tap": True} if self.action == "doubleTap" else {}


class TapOn(Tap, Names):
    selector: ElementName | None = Field(
        default=None, description="Another place for the same three."
    )


@tool("action")
def tap_on(call: Call, arguments: TapOn) -> None:
    """Tap the one element with this text, elementId or testTag, waiting for it to appear."""
    if len(arguments.given()) + bool(arguments.selector) != 1:
        raise InvalidArgsError("tapOn needs just one of text, elementId and testTag")
    verb, rest, flags = arguments.step()
    run_on(call.session, arguments.selector or arguments, verb, *rest, flags=flags)


class TapAt(Tap):
    x: float = Field(ge=0)
    y: float = Field(ge=0)
    coordinate_space: Literal["absolute", "normalized", "percent"] = "absolute"
    observation_id: str | None = Field(
        None,
        pattern=r"^[0-9a-f]{4}-[0-9]{1,9}$",
        description="Where the point came from. By default, the last one returned.",
    )


@tool("action")
def tap_at(call: Call, arguments: TapAt) -> None:
    """Tap a point, in the units of an observation's bounds. Prefer tapOn: a saved point fits only
    one size of screen."""
    session, x, y = call.session, arguments.x, arguments.y
    seen = session.latest or session.observe()
    view = seen.viewport
    if whole := _WHOLE_SCREEN.get(arguments.coordinate_space):
        x, y = x / whole * (view.width - 1), y / whole * (view.height - 1)
    if x >= view.right or y >= view.bottom:
        raise InvalidArgsError(f"the point is off the screen of {view.width:g} by {view.height:g}")
    verb, rest, flags = arguments.step()
    source = arguments.observation_id or seen.id
    session.run(verb, int(x), int(y), *rest, flags=flags, observation_id=source)


TOOLS = (tap_on, tap_at)
