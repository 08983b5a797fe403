"""fill and type."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import StepError
from pytest_mobsmoke.core.secrets import MASK
from pytest_mobsmoke.screen.changes import counterpart
from pytest_mobsmoke.screen.describe import describe
from pytest_mobsmoke.screen.geometry import Point
from pytest_mobsmoke.screen.tree import Node, Screen
from pytest_mobsmoke.script.grammar import Flag
from pytest_mobsmoke.script.regroup import fill_words
from pytest_mobsmoke.script.step import Step
from pytest_mobsmoke.session import touching
from pytest_mobsmoke.session.arguments import int_flag, is_point, misuse
from pytest_mobsmoke.session.command import Action, command
from pytest_mobsmoke.session.readback import Verdict, judge
from pytest_mobsmoke.session.targets import Target, element_or_point
from pytest_mobsmoke.session.waiting import UnsettledError

if TYPE_CHECKING:
    from pytest_mobsmoke.session.session import Session

_DELAY = Flag("--delay-ms", "int")


@command(
    "fill",
    "fill SELECTOR | @REF | X Y TEXT [--delay-ms MS]",
    _DELAY,
    Flag("--record-as", "text"),
    regroup=fill_words,
)
def fill(step: Step) -> Action:
    size = 2 if is_point(step.args) else 1
    if len(step.args) <= size:
        raise misuse('fill needs a target and text; "" clears the field', fill.usage)
    target, text = element_or_point(step, step.args[:size]), " ".join(step.args[size:])
    delay = int_flag(step, "delay_ms", 0, 0, 10_000) / 1000
    return lambda session: fill_field(session, target, text, delay)


@command("type", "type TEXT [--delay-ms MS]", _DELAY)
def type_(step: Step) -> Action:
    text = " ".join(step.args)
    if not text:
        raise misuse("type needs text", type_.usage)
    if re.fullmatch(r"@e[0-9]+(?:~s[0-9]+)?", step.args[0]):
        raise misuse("type takes no target: it adds to the focused field", fill.usage)
    delay = int_flag(step, "delay_ms", 0, 0, 10_000) / 1000
    return lambda session: add_text(session, text, delay)


def add_text(session: Session, text: str, delay: float = 0) -> None:
    screen = session.observer.settle()
    tapped = session.observer.timeline.tapped
    # The field just tapped may not have the focus yet.
    _guard_secret(session, text, screen, screen.focused, tapped[1] if tapped else None)
    if screen.focused:
        session.note_resolved(screen, screen.focused)
    _type(session, text, delay)


def fill_field(session: Session, target: Target | Point, text: str, delay: float = 0) -> None:
    if isinstance(target, Target):  # Now, since the field may never be found.
        session.secrets.add_for_field(target.text, text)
    (touch,) = touching.take_aim(session, target, promote=False)
    field = _field_at(touch)
    if field:
        _guard_secret(session, text, touch.screen, field)
    touching.send(session, touch, session.driver.tap)
    screen, field = _await_focus(session, touch, field)
    _guard_secret(session, text, screen, field)
    for last_try in (False, True):
        with session.sending("tap"):
            session.driver.set_text("" if delay else text)
        if delay:
            _type(session, text, delay)
        if field is None:
            return
        verdict, now = _read_back(session, text, screen, field)
        if verdict == "empty":
            session.notes.append(f"{describe(now)} was empty after `fill`")
        if verdict in ("taken", "empty"):
            return
        if last_try or verdict == "different":
            raise _mismatch(session, text, now)


def _type(session: Session, text: str, delay: float) -> None:
    for position, piece in enumerate(text if delay else [text]):
        session.observer.pause(delay if position else 0)
        with session.sending("tap"):
            session.driver.type_text(piece)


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
            # WebDriverAgent does not report the focus, but a keyboard means that a field has it.
            if (screen.platform == "ios" and screen.keyboard) or patience.expired:
                return screen, wanted
            raise UnsettledError("no field has the focus")
        previous = counterpart(before.focused, before, screen) if before.focused else None
        if now is wanted or now is not previous:
            return screen, now
        if wanted:
            message = f"{describe(wanted)} did not take the focus from {describe(now)}"
            raise StepError(message, reason="focus_not_taken")
        if not patience.expired:  # What was tapped may be a label, or a hidden field's face.
            raise UnsettledError("the focus has not moved")
        return screen, now

    return observer.poll(focus, what="the field to take the focus")


def _read_back(session: Session, text: str, before: Screen, field: Node) -> tuple[Verdict, Node]:
    observer = session.observer
    observer.timeline.mark_answered()
    reaction = Deadline(observer.reaction)

    def read(screen: Screen) -> tuple[Verdict, Node]:
        now = counterpart(field, before, screen)
        if now is None:
            return "taken", field
        verdict = judge(text, field.value, now, screen.platform)
        if verdict == "taken" or (verdict == "lost" and _moved_on(screen, now, text)):
            return "taken", now
        if not reaction.expired:
            raise UnsettledError("the field does not hold the text yet")
        return verdict, now

    return observer.poll(read, what="the field to hold the text")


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


COMMANDS = [fill, type_]
