"""Whether the Mob probe is on. The rest of the package is imported only if it is."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.health.probe import Probe

if TYPE_CHECKING:
    from pytest_mobsmoke.devices.driver import Driver
    from pytest_mobsmoke.health.mob.project import Project


def mob_probes(driver: Driver, settings: Settings) -> list[Probe]:
    project = _project(settings)
    if not (project or settings.beam_node or settings.beam_cookie):
        return []
    from pytest_mobsmoke.health.mob.beam import MobProbe

    return [MobProbe(driver, settings, project, _cookie(settings, project))]


def mob_secrets(settings: Settings) -> list[str]:
    """The cookie, which lets whoever has it run code in the app."""
    cookie = _cookie(settings, _project(settings))
    return [cookie] if cookie else []


def _cookie(settings: Settings, project: Project | None) -> str:
    return settings.beam_cookie.strip() or (project.cookie() if project else "")


def _project(settings: Settings) -> Project | None:
    # In a larger repository, the ini file may lie above the app.
    for folder in (settings.root, Path.cwd()):
        if (folder / "mix.exs").is_file():
            from pytest_mobsmoke.health.mob.project import find_project

            if project := find_project(folder):
                return project
    return None
