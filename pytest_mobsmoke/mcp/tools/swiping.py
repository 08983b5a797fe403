"""swipeOn."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.mcp.connection import Call
from pytest_mobsmoke.mcp.device_session import DeviceSession
from pytest_mobsmoke.mcp.elements import ElementName, selector_of, target_of
from pytest_mobsmoke.mcp.observation import Observation
from pytest_mobsmoke.mcp.refusals import RefusalError
from pytest_mobsmoke.mcp.tool import Targeted, tool
from pytest_mobsmoke.screen.geometry import Rect
from pytest_mobsmoke.session.strokes import DIRECTIONS

_OPPOSITE = {"up": "down", "down": "up", "left": "right", "right": "left"}
# Slow enough not to fling a list past what is looked for.
_PAN_MS = 800
_PAN_SHARE = 0.6


class SwipeOn(Targeted):
    direction: Literal["up", "down", "left", "right"] = Field(
        description="Of the finger: up reveals what is below."
    )
    gesture_type: Literal["swipeFingerTowardsDirection", "scrollTowardsDirection"] = (
        "swipeFingerTowardsDirection"
    )
    container: ElementName | None = Field(
        default=None, description="By default, the screen's main list."
    )
    look_for: ElementName | None = Field(default=None, description="A whole text, or a testTag.")
    max_swipes: int = Field(20, ge=1, le=200)


@tool("action")
def swipe_on(call: Call, arguments: SwipeOn) -> None:
    """Swipe on the screen or inside a container: once, or until lookFor is in view."""
    session, finger = call.session, arguments.direction
    if arguments.gesture_type == "scrollTowardsDirection":
        finger = _OPPOSITE[finger]  # type: ignore[assignment]
    wanted = arguments.look_for
    if wanted and target_of(wanted)[1]:
        raise InvalidArgsError("lookFor takes a text or a testTag, not an observation's elementId")
    if not arguments.container:
        until = {"until": selector_of(wanted), "max_passes": arguments.max_swipes} if wanted else {}
        session.run("scroll", _OPPOSITE[finger], flags=until)
        return
    target, observation_id = target_of(arguments.container)
    found = session.run("get", "attrs", target, observation_id=observation_id, record=False)
    seen = session.observe()
    area = Rect(**found.data["rect"]).overlap(seen.viewport)
    if not area.area:
        raise RefusalError("element_not_found", "the container is off the screen")
    if wanted:
        _search(call, seen, area, finger, wanted, arguments.max_swipes)
    else:
        _pan(session, area, finger)


def _pan(session: DeviceSession, area: Rect, finger: str) -> None:
    """`scroll` cannot be given a container, in our flows or in agent-device's."""
    dx, dy = DIRECTIONS[finger]
    dx, dy = round(dx * area.width * _PAN_SHARE), round(dy * area.height * _PAN_SHARE)
    x, y = round(area.centre.x - dx / 2), round(area.centre.y - dy / 2)
    session.run("gesture", "pan", x, y, dx, dy, _PAN_MS)


def _search(
    call: Call, seen: Observation, area: Rect, finger: str, wanted: ElementName, most: int
) -> None:
    session, selector, unchanged = call.session, selector_of(wanted), 0
    for done in range(most + 1):
        matches = session.run("find", selector, "list", record=False).data
        # At the end of the content, one that is partly in view has to do.
        rects = (Rect(**match["rect"]) for match in matches)
        if any(area.holds(r.centre) or (unchanged and r.overlap(area).area) for r in rects):
            session.run("wait", selector)  # For the saved flow.
            return
        if unchanged == 2 or done == most or call.must_stop():
            break
        _pan(session, area, finger)
        before, seen = seen, session.observe()
        unchanged = unchanged + 1 if _inside(before, area) == _inside(seen, area) else 0
    when = "at the end of the content" if unchanged else f"after maxSwipes ({most})"
    raise RefusalError("element_not_found", f"nothing in the container matches {selector} {when}")


def _inside(seen: Observation, area: Rect) -> list[tuple[str, Rect]]:
    placed = ((element["text"], Rect(**element["rect"])) for element in seen.elements)
    return [(text, rect) for text, rect in placed if area.holds(rect.centre)]


TOOLS = (swipe_on,)
