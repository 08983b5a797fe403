"""The system's standard dialogs, recognised by their ids in a raw dump."""

from __future__ import annotations

import re
from typing import NamedTuple

from pytest_mobsmoke.core.errors import DriverError, InvalidArgsError
from pytest_mobsmoke.screen.document import read_document
from pytest_mobsmoke.screen.geometry import Point

_PERMISSIONS = r"[\w.]+\.(?:permissioncontroller|packageinstaller):id/"
_BUTTON = re.compile(rf"android:id/(?:button[123]|aerr_\w+)|{_PERMISSIONS}permission_\w+_button")
_TEXT = re.compile(rf"[\w.]+:id/alertTitle|android:id/message|{_PERMISSIONS}permission_message")


class Dialog(NamedTuple):
    text: str
    buttons: dict[str, Point]


def parse_nodes(xml: str) -> list[dict[str, str]]:
    try:
        return [node.attrib for node in read_document(xml).iter("node")]
    except InvalidArgsError as error:
        raise DriverError(error.message) from error


def find_dialog(xml: str) -> Dialog | None:
    texts, buttons = [], {}
    for node in parse_nodes(xml):
        identifier, text = node.get("resource-id", ""), node.get("text", "")
        edges = [int(edge) for edge in re.findall(r"-?\d+", node.get("bounds", ""))]
        if text and len(edges) == 4 and _BUTTON.fullmatch(identifier):
            buttons[text] = Point((edges[0] + edges[2]) / 2, (edges[1] + edges[3]) / 2)
        elif text and _TEXT.fullmatch(identifier):
            texts.append(text)
    return Dialog("\n".join(texts), buttons) if buttons else None
