"""Whether a finger can reach an element, and where it should land."""

from __future__ import annotations

import re
from functools import reduce
from itertools import product

from pytest_mobsmoke.screen.geometry import Point, Rect
from pytest_mobsmoke.screen.tree import Layer, Node, Screen

_CLEARANCE = 12
_MOST_OBSTACLES = 24
_BAR = re.compile("(?:tabbar|toolbar|navigationbar|bottomnavigation(?:view)?)$")
_OVERLAY = re.compile("(?:sheet|dialog|alert|popover|menu)$")


def in_view(screen: Screen, node: Node) -> bool:
    """What `is visible` asks. Being covered plays no part."""
    # iOS calls whatever is behind the keyboard or an alert hidden.
    if not (node.shown or behind_keyboard(screen, node, node.rect.centre) or screen.dialog):
        return False
    frame = next((above.rect for above in node.ancestors() if above.scrollable), screen.viewport)
    return bool(node.rect.overlap(frame).area and node.rect.overlap(screen.viewport).area)


def on_screen(screen: Screen, node: Node) -> bool:
    return screen.viewport.holds(node.rect.centre) and in_view(screen, node)


def unclipped_part(node: Node) -> Rect:
    """iOS gives a row its whole frame, also where it has scrolled out of its list."""
    frames = (above.rect for above in node.ancestors() if above.scrollable and above.rect.area)
    return reduce(Rect.overlap, frames, node.rect)


def behind_keyboard(screen: Screen, node: Node, point: Point) -> bool:
    return not node.system and screen.keyboard is not None and screen.keyboard.holds(point)


def promote(screen: Screen, node: Node) -> Node:
    """The element that takes a tap meant for this one."""
    inner = node
    while len(inner.children) == 1 and _takes_taps(screen, child := inner.children[0]):
        if not child.rect.same_as(inner.rect):
            break
        inner = child
    if inner is not node or node.traits.control or _takes_taps(screen, node):
        return inner
    outer = next((above for above in node.ancestors() if _takes_taps(screen, above)), None)
    if outer is None or outer.scrollable or _fills(screen, outer.rect):
        return node
    return outer


def _takes_taps(screen: Screen, node: Node) -> bool:
    return node.hittable if screen.platform == "android" else node.tappable


def _fills(screen: Screen, rect: Rect) -> bool:
    return screen.viewport.share_in(rect) >= 0.9 and rect.share_in(screen.viewport) >= 0.8


def cover_of(screen: Screen, node: Node) -> Node | None:
    """What a tap on this element would hit in its place, apart from the keyboard."""
    if node.system or not node.rect.area:
        return None
    if screen.dialog and not node.is_within(screen.dialog):
        return screen.dialog
    centre, root = node.rect.centre, node.root
    for other in screen.nodes:
        if not (other.shown and other.rect.holds(centre)) or other.system:
            continue
        if other.rect.same_as(node.rect) or node.is_within(other) or other.is_within(node):
            continue
        if _floats(screen, other, node) if other.root is root else _is_popup(other, root):
            return other
    return None


def _floats(screen: Screen, other: Node, node: Node) -> bool:
    if other.index > node.index:
        # A bar that is as tall as a page only hosts the real one, and lets touches through.
        if _BAR.search(other.traits.leaf) and other.rect.height < screen.viewport.height / 3:
            return True
        if _OVERLAY.search(other.traits.leaf):
            return True
    if not (other.tappable and node.tappable) or other.scrollable:
        return False
    return node.rect.share_in(other.rect) >= 0.9 and _drawn_above(other.layer, node.layer)


def _drawn_above(upper: Layer | None, lower: Layer | None) -> bool:
    for mine, theirs in zip(_from_root(upper), _from_root(lower), strict=False):
        if mine is not theirs:
            # These are decimal numbers as text, so the longer is the greater.
            return bool(theirs[1]) and (len(mine[1]), mine[1]) > (len(theirs[1]), theirs[1])
    return False


def _from_root(layer: Layer | None) -> list[Layer]:
    layers = []
    while layer:
        layers.append(layer)
        layer = layer[0]
    return layers[::-1]


def _is_popup(other: Node, root: Node) -> bool:
    """Of two Android windows, the clearly smaller is on top."""
    if other.parent or other.rect.area >= 0.8 * root.rect.area:
        return False
    return other.hittable or any(part.hittable for part in other.descendants())


def landing_point(node: Node, rect: Rect) -> Point | None:
    """The point nearest the centre of this part of the element that is clear of its controls."""
    centre = rect.centre
    obstacles = [
        part.rect.grown(_CLEARANCE)
        for part in node.descendants()
        if part.traits.control and part.shown and part.rect.area
        if not part.rect.same_as(node.rect)
    ]
    if node.scrollable or all(_is_clear(centre, obstacle) for obstacle in obstacles):
        return centre
    inner = rect.grown(-min(_CLEARANCE, rect.width / 4, rect.height / 4))
    nearby = sorted(obstacles, key=lambda o: _distance(o.centre, centre))[:_MOST_OBSTACLES]
    xs = {centre.x, inner.x, inner.right, *(x for o in nearby for x in (o.x, o.right))}
    ys = {centre.y, inner.y, inner.bottom, *(y for o in nearby for y in (o.y, o.bottom))}
    points = [
        point for x, y in product(sorted(xs), sorted(ys)) if inner.holds(point := Point(x, y))
    ]
    points.sort(key=lambda point: _distance(point, centre))
    return next((p for p in points if all(_is_clear(p, o) for o in obstacles)), None)


def _is_clear(point: Point, obstacle: Rect) -> bool:
    return not (obstacle.x < point.x < obstacle.right and obstacle.y < point.y < obstacle.bottom)


def _distance(a: Point, b: Point) -> float:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2
