"""Routes that find elements, and act on those found."""

import re
import uuid
from collections.abc import Callable
from typing import Any

from pytest_mobsmoke.virtual.ios.elements import Element
from pytest_mobsmoke.virtual.ios.routes.inputs import type_keys
from pytest_mobsmoke.virtual.ios.routing import AgentError, Call, route
from pytest_mobsmoke.virtual.ios.source import attributes

_W3C_KEY = "element-6066-11e4-a52e-4f735466cecf"
_CHAIN = re.compile(r"\*\*/(\w+|\*)(?:\[`(.*)`\])?")
_CLAUSE = re.compile(r"""(\w+) (==|CONTAINS|BEGINSWITH) (?:(['"])(.*)\3|(true|false))""")
_TESTS: dict[str, Callable[[str, str], bool]] = {
    "==": str.__eq__,
    "CONTAINS": str.__contains__,
    "BEGINSWITH": str.startswith,
}
_PROPERTIES = {"displayed": "visible", "enabled": "enabled", "name": "type"}
Clause = tuple[str, str, str]


@route("POST /elements")
async def find_all(call: Call) -> list[dict[str, str]]:
    clauses = _clauses(call.argument("using", str), call.argument("value", str))
    return [
        _reference(key)
        for key, element in (await _elements(call)).items()
        if all(_holds(element, *clause) for clause in clauses)
    ]


@route("POST /element")
async def find_one(call: Call) -> dict[str, str]:
    for reference in await find_all(call):
        return reference
    raise AgentError("no such element", f"unable to find an element using {call.body}")


@route("GET /element/active")
async def focused(call: Call) -> dict[str, str]:
    found, phone = await _elements(call), call.agent.phone
    for key, element in found.items():
        if element.input and element.input is phone.focused_field and phone.keyboard_up:
            return _reference(key)
    raise AgentError("no such element", "An element could not be located on the page")


@route("GET /element/:uuid/rect")
async def rect(call: Call) -> dict[str, int]:
    return (await _referenced(call)).frame


@route("GET /element/:uuid/text")
async def text(call: Call) -> str:
    element = await _referenced(call)
    return element.value or element.label


@route("GET /element/:uuid/attribute/:name")
async def attribute(call: Call) -> Any:
    return attributes(await _referenced(call)).get(call.parameters["name"])


@route(f"GET /element/:uuid/(?P<name>{'|'.join(_PROPERTIES)})")
async def element_property(call: Call) -> Any:
    return attributes(await _referenced(call))[_PROPERTIES[call.parameters["name"]]]


@route("POST /element/:uuid/click")
async def click(call: Call) -> None:
    async with call.agent.acting():
        await call.agent.device.touch.tap(*(await _referenced(call)).rect.center)


@route("POST /element/:uuid/clear")
async def clear(call: Call) -> None:
    await _focus(call)
    call.agent.phone.enter_text("", replace=True)


@route("POST /element/:uuid/value")
async def enter(call: Call) -> None:
    await _focus(call)
    value = call.body.get("value", call.body.get("text", ""))
    await type_keys(call.agent, "".join(map(str, value)) if isinstance(value, list) else str(value))


async def _focus(call: Call) -> None:
    phone = call.agent.phone
    if (await _referenced(call)).input is not phone.focused_field or not phone.keyboard_up:
        await click(call)


async def _elements(call: Call) -> dict[str, Element]:
    """By an id that lasts for as long as the element keeps its place on its screen."""
    process = await call.agent.reach_app()
    screen = f"{process.pid} {id(process.screen)}"
    return {
        str(uuid.uuid5(uuid.NAMESPACE_OID, f"{screen} {path} {each.type}")).upper(): each
        for each, path in call.agent.tree(process).walk()
    }


async def _referenced(call: Call) -> Element:
    key = call.parameters["uuid"]
    if element := (await _elements(call)).get(key):
        return element
    message = f'The element identified by "{key}" is not present in the current view anymore'
    raise AgentError("stale element reference", message)


def _reference(key: str) -> dict[str, str]:
    return {"ELEMENT": key, _W3C_KEY: key}


def _clauses(using: str, value: str) -> list[Clause]:
    if using in ("id", "name", "accessibility id"):
        return [("name", "==", value)]
    if using == "class name":
        return [] if value in ("*", "XCUIElementTypeAny") else [("type", "==", value)]
    if using == "class chain" and (chain := _CHAIN.fullmatch(value)):
        return _clauses("class name", chain[1]) + _clauses("predicate string", chain[2] or "")
    matches = [_CLAUSE.fullmatch(part) for part in value.split(" AND ") if part]
    if using != "predicate string" or not all(matches):
        raise AgentError("invalid selector", f"The virtual lab cannot search by {using} {value!r}")
    return [(m[1], m[2], m[5] or re.sub(r"\\(.)", r"\1", m[4])) for m in matches if m]


def _holds(element: Element, name: str, test: str, wanted: str) -> bool:
    value = attributes(element).get(name)
    shown = value if isinstance(value, str) else str(value).lower()
    return value is not None and _TESTS[test](shown, wanted)
