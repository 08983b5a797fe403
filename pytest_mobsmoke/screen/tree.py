"""One capture of a screen, the same for both platforms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

from pytest_mobsmoke.screen.geometry import Rect
from pytest_mobsmoke.screen.roles import Traits

if TYPE_CHECKING:
    from pytest_mobsmoke.screen.selector import Selector

# Android's drawing order, linked up through every view above, even those that are pruned.
Layer: TypeAlias = "tuple[Layer | None, str]"

_RESOURCE_ID = re.compile(r"[\w.]+:id/[\w.-]+")


@dataclass(eq=False, repr=False, slots=True)
class Node:
    type: str
    traits: Traits
    rect: Rect
    id: str = ""
    label: str = ""
    value: str = ""  # Empty while a field shows its hint.
    hint: str = ""
    package: str = ""
    enabled: bool = True
    selected: bool = False
    focused: bool = False
    checked: bool = False
    password: bool = False
    scrollable: bool = False
    hittable: bool = False  # As the selector key means it.
    tappable: bool = False  # Whether it takes taps itself, as far as the tree tells.
    interactive: bool = False  # Whether it is among the nodes that taps look at first.
    shown: bool = True  # False where iOS says that it is hidden, whatever its rectangle claims.
    system: bool = False  # Part of a system bar or the keyboard.
    # What `id=` also finds: "pay" for pkg:id/pay, or an iOS name that may be just the label.
    loose_id: str = ""
    layer: Layer | None = None
    index: int = 0
    depth: int = 0
    parent: Node | None = None
    children: list[Node] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<{self.role} id={self.id!r} text={self.text!r}>"

    @property
    def role(self) -> str:
        return self.traits.kind

    @property
    def editable(self) -> bool:
        return self.traits.editable and self.enabled

    @property
    def own_id(self) -> str:
        """The id, unless it is a resource id, which says nothing to a reader."""
        return "" if not self.id or _RESOURCE_ID.fullmatch(self.id) else self.id

    @property
    def first_text(self) -> str:
        """What `text=` and `is text` compare."""
        return self.label.strip() or self.value.strip() or self.id.strip()

    @property
    def text(self) -> str:
        """What `get text` reads: a field's content, or else the label."""
        content = self.value.strip() if self.traits.editable else ""
        return content or self.label.strip() or self.value.strip() or self.own_id

    def ancestors(self) -> Iterator[Node]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    def descendants(self) -> Iterator[Node]:
        """In document order."""
        stack = self.children[::-1]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))

    def is_within(self, other: Node) -> bool:
        return self is other or other in self.ancestors()

    @property
    def root(self) -> Node:
        return [self, *self.ancestors()][-1]

    def attach(self, parent: Node | None, nodes: list[Node]) -> None:
        """Add it at the end of a tree that is being built in document order."""
        self.index = len(nodes)
        nodes.append(self)
        if parent:
            self.parent, self.depth = parent, parent.depth + 1
            parent.children.append(self)


@dataclass(eq=False, repr=False)
class Screen:
    platform: str
    source: str  # The XML as it came.
    nodes: list[Node]  # In document order.
    viewport: Rect
    window: Rect  # The front app's part of the viewport.
    app: str | None = None  # The package in front, or the root's bundle id.
    pid: int | None = None  # Only iOS tells.
    packages: tuple[str, ...] = ()
    keyboard: Rect | None = None
    dialog: Node | None = None  # One that takes all input.
    blank: bool = False  # No app has drawn anything, or the capture failed silently.
    partial: bool = False  # Cut at the depth limit.

    def __repr__(self) -> str:
        return f"<{self.platform} screen of {self.app or 'an unknown app'}>"

    @property
    def focused(self) -> Node | None:
        """The field that text would go to."""
        fields = (node for node in self.nodes if node.focused and not node.system)
        return next((node for node in fields if node.traits.editable or node.password), None)

    def find(self, selector: str | Selector | None = None, /, **terms: str | bool) -> Node:
        """The node that `get text` would read. Raises `StepError` if there is not just one."""
        from pytest_mobsmoke.screen.resolve import NoMatchError, for_reading
        from pytest_mobsmoke.screen.selector import selector_from

        try:
            return for_reading(self, selector_from(selector, **terms))
        except NoMatchError as error:
            raise error.with_near() from None

    def find_all(
        self, selector: str | Selector | None = None, /, **terms: str | bool
    ) -> list[Node]:
        """What the first alternative that matches anything matches."""
        from pytest_mobsmoke.screen.selector import selector_from

        return selector_from(selector, **terms).matches(self)
