"""Launching, stopping, installing and removing apps."""

from __future__ import annotations

from typing import Annotated, TypeAlias

from pydantic import Field

from pytest_mobsmoke.mcp.connection import Call
from pytest_mobsmoke.mcp.tool import Fields, Targeted, Words, tool

# A step would read a leading dash as a flag.
AppId: TypeAlias = Annotated[Words, Field(pattern=r"^[^\s:-][^:]*$")]
Url: TypeAlias = Annotated[Words, Field(pattern=r"^[A-Za-z][A-Za-z0-9+.-]*:\S+$")]


class OneApp(Targeted):
    app_id: AppId = Field(description="A package name or bundle id.")


class LaunchApp(OneApp):
    cold_boot: bool = Field(False, description="Stop it first, so that a saved flow starts afresh.")
    clear_app_data: bool = Field(False, description="Needs the clearAppData tool to be on.")


@tool("action")
def launch_app(call: Call, arguments: LaunchApp) -> None:
    """Bring an app to the front, and watch its health from then on."""
    if arguments.clear_app_data:
        call.connection.gate.require_on(clear_app_data.name)
        clear_app_data.handler(call, arguments)
    call.session.run(
        "open", arguments.app_id, flags={"relaunch": True} if arguments.cold_boot else {}
    )


class OpenLink(Targeted):
    url: Url
    app_id: AppId | None = Field(default=None, description="The app that should open it.")


@tool("action")
def open_link(call: Call, arguments: OpenLink) -> None:
    """Open a URL or a deep link."""
    call.session.run("open", *filter(None, (arguments.app_id, arguments.url)))


@tool("setup")
def terminate_app(call: Call, arguments: OneApp) -> None:
    """Stop an app. This is not reported as a crash."""
    call.session.run("close", arguments.app_id)


@tool("read")
def list_apps(call: Call, arguments: Targeted) -> Fields:
    """The ids of the installed apps."""
    return dict(call.session.run("apps").data)


class InstallApp(Targeted):
    artifact_path: Words = Field(description="An .apk, .app or .ipa on the server's machine.")


@tool("setup")
def install_app(call: Call, arguments: InstallApp) -> None:
    """Install or update an app, keeping its data."""
    call.session.run("install", arguments.artifact_path)


@tool("destructive")
def clear_app_data(call: Call, arguments: OneApp) -> None:
    """Stop an app and erase its data."""
    call.session.run("settings", "clear-app-state", arguments.app_id)


@tool("destructive")
def uninstall_app(call: Call, arguments: OneApp) -> None:
    """Remove an app and its data."""
    call.session.run("uninstall", arguments.app_id)


TOOLS = (
    launch_app,
    open_link,
    terminate_app,
    list_apps,
    install_app,
    clear_app_data,
    uninstall_app,
)
