"""What every device that one process drives has in common."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.extensions import Extensions
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.core.settings import PLATFORM_PREFIX, Settings
from pytest_mobsmoke.flows.ad.table import command_table
from pytest_mobsmoke.flows.flow import Flow
from pytest_mobsmoke.flows.loading import load_flow
from pytest_mobsmoke.health import builtin
from pytest_mobsmoke.health.mob.probes import mob_secrets
from pytest_mobsmoke.runner.conftests import conftests_with_hooks
from pytest_mobsmoke.session.command import Command


class Toolkit:
    """A toolkit holds a project's settings, hooks, verbs and secrets."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.notes: list[str] = []  # About hooks that could not be loaded.
        self._stamps: dict[Path, object] = {}
        self.extensions = Extensions(settings)
        self.extensions.add(builtin)
        self.secrets = Secrets(settings.secrets)
        for entry in settings.env:
            prefix = PLATFORM_PREFIX.match(entry)
            name, _, value = entry[prefix.end() if prefix else 0 :].partition("=")
            self.secrets.add_variables({name: value})
        for secret in mob_secrets(settings):
            self.secrets.add(secret)

    @cached_property
    def commands(self) -> Mapping[str, Command]:
        """The table of commands, with the project's own verbs."""
        return command_table(self.extensions)

    def extend(self, module: object) -> None:
        """Add a module's hooks."""
        self.extensions.add(module)
        self.__dict__.pop("commands", None)

    def extend_from_pytest(self, plugin: object) -> None:
        """Add a pytest plugin's hooks, or refuse those that `replay` and sessions would miss."""
        if not (hooks := self.extensions.new_hooks(plugin)):
            return
        if Path(getattr(plugin, "__file__", None) or "").name == "conftest.py":
            self.extend(plugin)
        else:
            name = getattr(plugin, "__name__", type(plugin).__name__)
            raise InvalidArgsError(
                f"only pytest loads {name}, so `mobsmoke replay` would run without {hooks[0]}",
                hint="List the hook's module in the ini key mob_plugins.",
            )

    def load_flow(self, path: Path) -> Flow:
        """Read a flow with every fault that the settings bring out, and learn its secrets."""
        self._stamps[path] = _stamp_of(path)
        flow = load_flow(path, self.commands, root=self.settings.root)
        flow.faults = flow.check(self.settings)
        flow.add_secrets_to(self.secrets)
        flow.release()
        return flow

    def was_edited(self, flow: Flow) -> bool:
        """Whether the flow's file has changed since `load_flow` read it."""
        return flow.path in self._stamps and self._stamps[flow.path] != _stamp_of(flow.path)

    def load_conftests(self, folder: Path) -> None:
        """Add the hooks that pytest would find for a test in this folder."""
        for conftest in conftests_with_hooks(folder, self.settings.root):
            self.extend(conftest)


def _stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
