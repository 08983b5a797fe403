"""`--mob-install`: which builds go to which device, and whether they were the ones tested."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.records import Build
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.devices.device import Device
from pytest_mobsmoke.devices.registry import all_platforms, platform_named


@dataclass(slots=True)
class AppsUsed:
    """The apps that were installed on one device, and those of other makers that tests opened."""

    device: str
    platform: str
    installed: list[Build] = field(default_factory=list)
    opened: list[Build] = field(default_factory=list)

    @property
    def tested(self) -> list[Build]:
        """One entry for each app, for the reports."""
        return list({build.id: build for build in (*self.opened, *self.installed)}.values())


def check_builds(settings: Settings) -> None:
    """Refuse a path that is missing, damaged or of no platform, and two builds of one app."""
    for path in settings.install:
        if not path.exists():
            raise InvalidArgsError(Phrase(setting("install"), f": {path} does not exist"))
    platforms = all_platforms(settings).values() if settings.install else ()
    files: list[Path] = []
    for platform in platforms:
        first_of: dict[str, Path] = {}
        for build in platform.read_builds(settings.install):
            files += build.files
            if build.id and first_of.setdefault(build.id, build.files[0]) != build.files[0]:
                both = f"{first_of[build.id]} and {build.files[0]}"
                raise InvalidArgsError(
                    Phrase(setting("install"), f" has two builds of {build.id}: {both}"),
                    hint="The second would replace the first. Name only the one to test.",
                )
    for path in settings.install:
        if not any(file.is_relative_to(path) for file in files):
            if path.is_dir():
                raise InvalidArgsError(Phrase(setting("install"), f": {path} holds no build"))
            kinds = ", ".join(suffix for each in platforms for suffix in each.build_suffixes)
            raise InvalidArgsError(Phrase(setting("install"), f" takes {kinds}, not {path}"))


def require_a_build(settings: Settings, devices: Sequence[Device]) -> None:
    """Refuse a run that would install none of its builds, and so test whatever was there."""
    names = sorted({device.platform for device in devices}) if settings.install else []
    if names and not any(platform_named(n, settings).read_builds(settings.install) for n in names):
        raise InvalidArgsError(
            Phrase(setting("install"), f" has no {' or '.join(names)} build"),
            hint="Name a build for the selected devices, or select a device for this one.",
        )


def untested_builds(used: Iterable[AppsUsed]) -> Iterator[str]:
    """A message for each platform on which one app was installed and only others were opened."""
    installed: dict[str, set[str]] = {}
    opened: dict[str, set[str]] = {}
    for each in used:
        installed.setdefault(each.platform, set()).update(build.id for build in each.installed)
        opened.setdefault(each.platform, set()).update(build.id for build in each.opened)
    for platform, ids in installed.items():
        if ids and all(ids) and opened[platform] and ids.isdisjoint(opened[platform]):
            yield Phrase(
                setting("install"),
                f" installed {', '.join(sorted(ids))} on {platform}, but the tests opened only"
                f" {', '.join(sorted(opened[platform]))}, so the build was not tested",
            )
