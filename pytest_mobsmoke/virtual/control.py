"""The control port, through which a test looks inside the lab and plants faults."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pytest_mobsmoke.virtual.errors import LabError
from pytest_mobsmoke.virtual.wire.link import Link

if TYPE_CHECKING:
    from pytest_mobsmoke.virtual.host import LabHost

Function = TypeVar("Function", bound=Callable[..., Any])
_ACTIONS: dict[str, dict[str, Callable[..., Any]]] = {"lab": {}, "device": {}}


def action(scope: str = "device", name: str = "") -> Callable[[Function], Function]:
    """Register a control action, plain or async, for "lab", any "device", or one platform.

    It is called with the lab or the device, then the caller's keywords, and returns JSON data.
    """

    def register(function: Function) -> Function:
        _ACTIONS.setdefault(scope, {})[name or function.__name__] = function
        return function

    return register


def one_of(value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        raise LabError(f"expected one of {', '.join(choices)}; got {value!r}")
    return value


async def serve(lab: LabHost, link: Link) -> None:
    line = await link.reader.readline()
    try:
        request = json.loads(line)
        result = await run_action(lab, request["device"], request["action"], request["args"])
        reply = {"result": result}
    except LabError as error:
        reply = {"error": str(error)}
    except (ValueError, TypeError, KeyError) as error:
        reply = {"error": f"bad control request: {error!r}"}
    link.write(json.dumps(reply).encode() + b"\n")


async def run_action(lab: LabHost, device_id: str | None, name: str, args: dict[str, Any]) -> Any:
    choices: dict[str, Callable[..., Any]]
    choices = {key: partial(function, lab) for key, function in _ACTIONS["lab"].items()}
    if device_id:
        if device_id not in lab.devices:
            raise LabError(f"no device {device_id!r} in the lab; it has {', '.join(lab.devices)}")
        device = lab.devices[device_id]
        functions = _ACTIONS["device"] | _ACTIONS.get(device.platform, {})
        choices |= {key: partial(function, device) for key, function in functions.items()}
    if name not in choices:
        raise LabError(f"no control action {name!r}; there are {', '.join(sorted(choices))}")
    result = choices[name](**args)
    return await result if inspect.isawaitable(result) else result
