"""What every device that one process drives has in common."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from pytest_mobsmoke.core.extensions import Extensions
from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.health import builtin
from pytest_mobsmoke.health.mob.probes import mob_secrets
from pytest_mobsmoke.session.command import Command
from pytest_mobsmoke.session.table import command_table


class Toolkit:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.extensions = Extensions(settings)
        self.extensions.add(builtin)
        self.secrets = Secrets(settings.secrets)
        for platform in ("android", "ios"):
            self.secrets.add_variables(settings.variables_for(platform))
        for secret in mob_secrets(settings):
            self.secrets.add(secret)

    @cached_property
    def commands(self) -> Mapping[str, Command]:
        return command_table(self.extensions)

    def extend(self, module: object) -> None:
        self.extensions.add(module)
        self.__dict__.pop("commands", None)
