"""What a request asks of a daemon. The skin that sent the request reads it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Mention
from pytest_mobsmoke.daemon.named_session import NamedSession
from pytest_mobsmoke.daemon.wire import VERSION, forwarded_variables
from pytest_mobsmoke.runner.toolkit import Toolkit
from pytest_mobsmoke.session.step import Output

Request: TypeAlias = Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Job:
    """A job is a request that has been checked as far as it can be without a device."""

    run: Callable[[NamedSession], Output]
    platform: str | None = None  # The one that it needs.
    # Whether a session that was started for this job goes on after it.
    keeps_session: Literal["never", "if it passes", "always"] = "if it passes"
    # Gives the answer if that takes no device, in which case no session is started.
    without_a_device: Callable[[], Output | None] = lambda: None
    data: dict[str, Any] = field(default_factory=dict)  # What the reply has even after an error.


class Skin(Protocol):
    """A skin is the half of the command line, or of the MCP server, that runs in the daemon."""

    def plan(self, request: Request, toolkit: Toolkit) -> Job:
        """Check the request."""

    def project(self, request: Request) -> Path | None:
        """The project that a new session is for, unless it is that of the current folder."""

    def spell(self, mention: Mention) -> str:
        """A mention as this skin's users write it, or nothing if they cannot."""


def enter_context(request: Request) -> None:
    """Take on the folder and the variables of the command that sent the request."""
    if request["version"] != VERSION:
        raise InvalidArgsError(
            "the session was started by another version of mobsmoke",
            hint=f"End it with `kill {os.getpid()}`, which saves its recording.",
        )
    os.chdir(request["cwd"])
    for name in forwarded_variables().keys() - request["env"].keys():
        if name.startswith("AD_VAR_"):
            del os.environ[name]
    # Leases and claims stay where they were taken.
    os.environ.update({k: v for k, v in request["env"].items() if not k.endswith("_DIR")})
