"""Entering text: giving a field the focus, sending the text, and seeing that it arrived."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import StepError
from pytest_mobsmoke.core.secrets import MASK
from pytest_mobsmoke.screen.changes import News, counterpart, news
from pytest_mobsmoke.screen.describe import describe
from pytest_mobsmoke.screen.geometry import Point
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.session import touching
from pytest_mobsmoke.session.focus import focused_field
from pytest_mobsmoke.session.readback import Verdict, judge
from pytest_mobsmoke.session.targets import Target
from pytest_mobsmoke.session.waiting import UnsettledError

if TYPE_CHECKING:
    from pytest_mobsmoke.session.session import Session


def add_text(session: Session, text: str, delay: float = 0) -> None:
    screen = session.observer.settle()
    tapped = session.observer.timeline.tapped
    # The field just tapped may not have the focus yet.
    _guard_secret(session, text, screen, screen.focused, tapped[1] if tapped else None)
    if screen.focused:
        session.note_resolved(screen, screen.focused)
    _type(session, text, delay)


def focus_field(session: Session, target: Target | Point, text: str) -> tuple[Screen, Node | None]:
    """Tap the target. Returns the field that will get the text, where the tree tells."""
    if isinstance(target, Target):  # Now, since the field may never be found.
        session.secrets.add_for_field(target.text, text)
    (touch,) = touching.take_aim(session, target, promote=False)
    field = _field_at(touch)
    if field:
        _guard_secret(session, text, touch.screen, field)
    touching.send(session, touch, session.driver.tap)
    screen, field = _await_focus(session, touch, field)
    _guard_secret(session, text, screen, field)
    return screen, field


def fill_field(session: Session, target: Target | Point, text: str, delay: float = 0) -> None:
    screen, field = focus_field(session, target, text)
    for last_try in (False, True):
        with session.sending("tap"):
            session.driver.set_text("" if delay else text)
        if delay:
            _type(session, text, delay)
        if field is None:
            return
        verdict, now = _read_back(session, text, screen, field)
        if verdict == "empty":
            session.notes.append(f"{describe(now)} was empty after `fill`, but the app reacted")
        if verdict in ("taken", "empty"):
            return
        if last_try or verdict == "different":
            raise _mismatch(session, text, now)


def _type(session: Session, text: str, delay: float) -> None:
    pieces = text if delay else [text]
    for turn in session.observer.turns(len(pieces), delay):
        with session.sending("tap"):
            session.driver.type_text(pieces[turn])


def _guard_secret(session: Session, text: str, screen: Screen, *fields: Node | None) -> None:
    """Where the tree does not tell which field has the focus, it may be any of them."""
    if any(node and node.password for node in (fields if fields[0] else screen.nodes)):
        session.secrets.add(text)


def _field_at(touch: touching.Touch) -> Node | None:
    if touch.node and touch.node.traits.editable:
        return touch.node
    nodes = touch.node.descendants() if touch.node else touch.screen.nodes
    fields = (node for node in nodes if node.traits.editable and node.shown and not node.system)
    return next((field for field in fields if field.rect.holds(touch.point)), None)


def _await_focus(
    session: Session, touch: touching.Touch, field: Node | None
) -> tuple[Screen, Node | None]:
    """Text goes to whichever field has the focus, which may still be the previous one."""
    observer, before = session.observer, touch.screen
    if field and field.focused:
        return before, field
    patience = Deadline(observer.patience)

    def focus(screen: Screen) -> tuple[Screen, Node | None]:
        now = screen.focused
        wanted = counterpart(field, before, screen) if field else None
        if now is None:
            # On iOS a keyboard that comes up means that the field has it. One that was up does not.
            holder = focused_field(session.driver, screen) if wanted and before.keyboard else None
            if wanted and holder and holder is not wanted and holder.value:
                raise _focus_not_taken(wanted, holder)
            if (screen.platform == "ios" and screen.keyboard) or patience.expired:
                return screen, wanted
            raise UnsettledError("no field has the focus")
        previous = counterpart(before.focused, before, screen) if before.focused else None
        if now is wanted or now is not previous:
            return screen, now
        if wanted or _is_another_field(now, screen, touch.point):
            raise _focus_not_taken(wanted or touch.node, now)
        if not patience.expired:  # What was tapped may be a label, or a hidden field's face.
            raise UnsettledError("the focus has not moved")
        return screen, now

    return observer.poll(focus, what="the field to take the focus")


def _focus_not_taken(tapped: Node | None, holder: Node) -> StepError:
    name = describe(tapped) if tapped else "the point"
    message = f"{name} did not take the focus from {describe(holder)}"
    return StepError(message, reason="focus_not_taken")


def _is_another_field(focused: Node, screen: Screen, point: Point) -> bool:
    """Whether it holds text of its own, while the tap was nearer to some other field."""
    fields = (node for node in screen.nodes if node.editable and not node.system)
    nearest = min(fields, key=lambda node: _gap(node, point), default=focused)
    return bool(focused.value) and _gap(nearest, point) < _gap(focused, point)


def _gap(node: Node, point: Point) -> float:
    rect = node.rect
    inside = min(max(point.x, rect.x), rect.right), min(max(point.y, rect.y), rect.bottom)
    return math.dist(point, inside)


class _Reaction:
    """Tells a field that submitted its text and emptied itself from one that refused it."""

    def __init__(self, before: Screen, patience: float) -> None:
        self._before, self._patience = before, patience
        self._news: News = frozenset()
        self._lasted = Deadline(patience)

    def shows_on(self, screen: Screen) -> bool:
        if news(self._before, screen, numbers_count=False):
            return True
        # A number that changes once is a count. One that goes on changing is a timer.
        if (now := news(self._before, screen, numbers_count=True)) != self._news:
            self._news, self._lasted = now, Deadline(self._patience)
        return bool(now) and self._lasted.expired


def _read_back(session: Session, text: str, before: Screen, field: Node) -> tuple[Verdict, Node]:
    observer = session.observer
    observer.timeline.mark_answered()
    allowance, reaction = Deadline(observer.reaction), _Reaction(before, observer.patience)

    def read(screen: Screen) -> tuple[Verdict, Node]:
        now = counterpart(field, before, screen) or _focused_twin(field, screen)
        if now is None:
            return "taken", field
        verdict = judge(text, field.value, now, screen.platform)
        if verdict == "taken" or (verdict == "lost" and _moved_on(screen, now, text)):
            return "taken", now
        if not allowance.expired:
            raise UnsettledError("the field does not hold the text yet")
        if verdict == "empty" and not reaction.shows_on(screen):
            raise StepError(
                f"{describe(now)} is empty after `fill`, and nothing else on the screen changed",
                hint="The field may not take this text. `press` and `type` do not read it back.",
                reason="fill_mismatch",
            )
        return verdict, now

    return observer.poll(read, what="the field to hold the text")


def _focused_twin(field: Node, screen: Screen) -> Node | None:
    """Fields with no id cannot be told apart once the keyboard has pushed some out of view."""
    now = screen.focused
    return (
        now if now and (now.type, now.id, now.hint) == (field.type, field.id, field.hint) else None
    )


def _moved_on(screen: Screen, field: Node, text: str) -> bool:
    """A code's boxes take one character each, and pass the focus along."""
    if not text.startswith(field.value):
        return False
    following = (node.value for node in screen.nodes[field.index :] if node.traits.editable)
    return screen.focused not in (None, field) or "".join(following).startswith(text)


def _mismatch(session: Session, text: str, field: Node) -> StepError:
    expected, seen = f'"{text}"', f'"{field.value}"'
    if field.password or session.secrets.mask(text) != text:
        session.secrets.add(field.value if set(field.value) - set("•●*") else "")
        expected = f"{MASK} ({len(text)} characters)"
        seen = f"{MASK} ({len(field.value)} characters)"
    return StepError(
        f"the field holds {seen}, not {expected}",
        hint="If it drops characters that come quickly, add --delay-ms 50.",
        reason="fill_mismatch",
        expected=expected,
    )
