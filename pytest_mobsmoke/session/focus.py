"""Which field has the focus, also where the tree does not say."""

from __future__ import annotations

from typing import Protocol, runtime_checkable

from pytest_mobsmoke.devices.driver import Driver
from pytest_mobsmoke.screen.geometry import Rect
from pytest_mobsmoke.screen.tree import Node, Screen


@runtime_checkable
class AsksForFocus(Protocol):
    """A driver whose captures leave the focus out, since it costs further requests."""

    def focused_rect(self) -> Rect | None: ...


def focused_field(driver: Driver, screen: Screen) -> Node | None:
    if screen.focused or not isinstance(driver, AsksForFocus):
        return screen.focused
    rect = driver.focused_rect()
    fields = (node for node in screen.nodes if node.traits.editable and node.shown)
    # The tree's frames and an element's own are rounded differently.
    return next((node for node in fields if rect and node.rect.same_as(rect, within=1)), None)
