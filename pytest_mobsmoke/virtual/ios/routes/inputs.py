"""Routes for touches, keys and buttons."""

import math
import re
from collections.abc import Iterator
from typing import Any

from pytest_mobsmoke.virtual.ios.agent import Agent
from pytest_mobsmoke.virtual.ios.routing import AgentError, Call, route
from pytest_mobsmoke.virtual.model.gestures import Path, Sample

_DRAG_POINTS_PER_SECOND = 500
_REST_SECONDS = 0.1
_SPECIAL_KEYS = {"\n": "enter", "\r": "enter", "\b": "delete", "\x7f": "delete"}


@route("POST /wda/tap")
async def tap(call: Call) -> None:
    async with call.agent.acting():
        await call.agent.device.touch.tap(call.number("x"), call.number("y"))


@route("POST /wda/doubleTap")
async def double_tap(call: Call) -> None:
    async with call.agent.acting():
        for _ in range(2):
            await call.agent.device.touch.tap(call.number("x"), call.number("y"), 0.05)


@route("POST /wda/touchAndHold")
async def touch_and_hold(call: Call) -> None:
    async with call.agent.acting():
        await call.agent.device.touch.tap(*map(call.number, ("x", "y", "duration")))


@route("POST /wda/dragfromtoforduration")
async def drag(call: Call) -> None:
    """The duration is that of the press before the move."""
    x, y, to_x, to_y, press = map(call.number, ("fromX", "fromY", "toX", "toY", "duration"))
    arrival = press + math.dist((x, y), (to_x, to_y)) / _DRAG_POINTS_PER_SECOND
    path = [Sample(0, x, y), Sample(press, x, y), Sample(arrival, to_x, to_y)]
    async with call.agent.acting():
        await call.agent.device.touch.play([[*path, Sample(arrival + _REST_SECONDS, to_x, to_y)]])


@route("POST /actions")
async def actions(call: Call) -> None:
    try:
        fingers = [list(_strokes(call.agent, each)) for each in call.argument("actions", list)]
        rounds = list(zip(*fingers, strict=True))
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise AgentError("invalid argument", f"The actions cannot be parsed: {error}") from None
    async with call.agent.acting():
        for paths in rounds:
            await call.agent.device.touch.play(list(paths))


def _strokes(agent: Agent, finger: dict[str, Any]) -> Iterator[Path]:
    """One path for each time that the finger comes down."""
    if finger["type"] != "pointer" or finger["parameters"]["pointerType"] != "touch":
        raise ValueError("only pointers of the type 'touch' are supported")
    now = 0.0
    place: tuple[float, float] | None = None
    path: Path = []
    for item in finger["actions"]:
        step, kind = Call(agent, item), item["type"]
        now += step.number("duration", 0) / 1000
        if kind == "pointerMove":
            x, y = place if place and item.get("origin") == "pointer" else (0, 0)
            place = x + step.number("x"), y + step.number("y")
        elif kind not in ("pointerDown", "pointerUp", "pause"):
            raise ValueError(f"'{kind}' is not a supported action item type")
        if path or kind == "pointerDown":
            if place is None:
                raise ValueError("'pointerDown' must be preceded by 'pointerMove'")
            if not (path and kind == "pointerUp" and len(path) > 1):
                path.append(Sample(now, *place))
        if path and kind == "pointerUp":
            yield path
            path = []


@route("POST /wda/keys")
async def keys(call: Call) -> None:
    """With no field to take them, the keys are lost and the reply is a success."""
    await type_keys(call.agent, "".join(map(str, call.argument("value", list))))


async def type_keys(agent: Agent, text: str) -> None:
    phone = agent.phone
    await phone.delays.spend("gesture", len(text) / (agent.settings["maxTypingFrequency"] or 60))
    for piece in filter(None, re.split(f"([{''.join(_SPECIAL_KEYS)}])", text)):
        if piece in _SPECIAL_KEYS:
            phone.press(_SPECIAL_KEYS[piece])
        else:
            phone.enter_text(piece)


@route("POST /wda/keyboard/dismiss")
async def dismiss_keyboard(call: Call) -> None:
    agent, names = call.agent, call.argument("keyNames", list, [])
    async with agent.acting():
        for keyboard in (each for each in agent.phone.windows() if each.kind == "keyboard"):
            for key in [each for each in keyboard.root.children if each.description in names][:1]:
                await agent.device.touch.tap(*key.rect.center)
    if agent.phone.keyboard_up:
        message = "Did not know how to dismiss the keyboard."
        raise AgentError("invalid element state", message)


@route("POST /wda/homescreen", session="none")
@route("GET /wda/healthcheck", session="none")
def go_home(call: Call) -> None:
    call.agent.phone.press("home")


@route("POST /wda/pressButton")
def press_button(call: Call) -> None:
    name = call.argument("name", str).lower()
    buttons = ["home"] if call.agent.device.simulator else ["home", "volumeup", "volumedown"]
    if name not in buttons:
        raise AgentError(
            "unknown error",
            f"The button '{name}' is not supported. "
            f"The device under test only supports the following buttons: {', '.join(buttons)}",
        )
    call.agent.phone.press(name)
