"""sendKeys and pressButton."""

from __future__ import annotations

from typing import Literal, Self

from pydantic import Field, model_validator

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.mcp.connection import Call
from pytest_mobsmoke.mcp.device_session import DeviceSession
from pytest_mobsmoke.mcp.elements import ElementName, run_on
from pytest_mobsmoke.mcp.refusals import RefusalError
from pytest_mobsmoke.mcp.tool import Arguments, Targeted, tool

_BUTTONS = {
    "back": ("back",),
    "home": ("home",),
    "recent": ("app-switcher",),
    "power": ("hardware-button", "power"),
    "volume_up": ("hardware-button", "volume-up"),
    "volume_down": ("hardware-button", "volume-down"),
}


class KeyCommand(Arguments):
    action: Literal["type", "clear", "key"]
    text: str | None = Field(default=None, max_length=100_000)
    operation: Literal["insert", "replace"] = "insert"
    key: Literal["enter", "done", "go", "search", "send", "next", "escape"] | None = Field(
        default=None, description="escape hides the keyboard. The others all press its action key."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = self.action == "type", self.action == "key"
        if needs != (self.text is not None, self.key is not None):
            raise ValueError("`type` takes text, `key` takes key, and `clear` takes neither")
        return self

    @property
    def replaces(self) -> bool:
        return self.action == "clear" or (self.action == "type" and self.operation == "replace")


class SendKeys(Targeted):
    selector: ElementName | None = Field(default=None, description="By default, the focused field.")
    commands: list[KeyCommand] = Field(default_factory=list, max_length=100)
    text: str | None = Field(
        default=None, max_length=100_000, description="Short for one `type` command."
    )


@tool("action")
def send_keys(call: Call, arguments: SendKeys) -> None:
    """Type into a field, clear it, or press the keyboard's action key, in order. Text for a
    password field is never shown again."""
    if bool(arguments.commands) == (arguments.text is not None):
        raise InvalidArgsError("sendKeys needs either commands or text")
    commands = arguments.commands or [KeyCommand(action="type", text=arguments.text)]
    session, field = call.session, arguments.selector
    call.fields["completedCommands"] = 0
    for command in commands:
        if field and not command.replaces:
            run_on(session, field, "press")
        if call.must_stop():  # After a crash, keys would go to whatever is behind the app.
            return
        if command.replaces:
            run_on(session, field or _focused_field(session), "fill", command.text or "")
        elif command.key:
            session.run("keyboard", "dismiss" if command.key == "escape" else "enter")
        elif command.text:
            session.run("type", command.text)
        field = None  # It has the focus now, and its text or elementId may no longer name it.
        call.fields["completedCommands"] += 1


def _focused_field(session: DeviceSession) -> ElementName:
    seen = session.observe()
    fields = [element for element in seen.elements if element["editable"]]
    focused = [field for field in fields if field["focused"]]
    if not focused and seen.data["keyboard"]:  # iOS does not say which field has the focus.
        focused = fields
    if len(focused) != 1:
        message = "no field is known to have the focus"
        raise RefusalError(
            "element_not_found", message, hint="Pass selector, in a call of its own."
        )
    return ElementName.model_validate({"elementId": f"{seen.id}-{focused[0]['ref']}"})


class PressButton(Targeted):
    button: Literal["back", "home", "recent", "power", "volume_up", "volume_down"]


@tool("action")
def press_button(call: Call, arguments: PressButton) -> None:
    """Press a navigation or hardware button."""
    call.session.run(*_BUTTONS[arguments.button])


TOOLS = (send_keys, press_button)
