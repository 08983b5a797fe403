"""Every setting, declared once: its option, ini key, variables, default and help."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

PLATFORM_PREFIX = re.compile(r"([a-z][a-z0-9_-]*):(?!//)")


class Option(NamedTuple):
    """An option says how a setting is written, and where it may be."""

    help: str
    metavar: str = ""
    # "words" are split at commas and line ends; "lines" and "paths" only at line ends.
    kind: Literal["text", "flag", "int", "float", "path", "paths", "words", "lines"] = "text"
    choices: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    minimum: float = 0
    on_command_line: bool = True
    in_ini: bool = True


def _option(default: Any, *args: Any, **kwargs: Any) -> Any:
    return field(default=default, metadata={"option": Option(*args, **kwargs)})


def _choice(help_text: str, *choices: str, **kwargs: Any) -> Any:
    """The first choice is the default."""
    return _option(choices[0], help_text, "|".join(choices), choices=choices, **kwargs)


def _ini(default: Any, *args: Any) -> Any:
    return _option(default, *args, on_command_line=False)


@dataclass(frozen=True, repr=False, eq=False)
class Settings:
    """The field `timeout_scale` is the option `--mob-timeout-scale` and `mob_timeout_scale`."""

    root: Path = Path()  # The project's folder.
    # pytest's own keys `pythonpath` and `xfail_strict`, for the commands that run without it.
    python_path: tuple[Path, ...] = ()
    xfail_strict: bool = False

    devices: tuple[str, ...] = _option(
        (), "auto (default), all, physical, none, or ids and names. Repeatable.", "LIST", "words"
    )
    platform: str = _option("", "Look for devices of one platform only.", "android|ios")
    pool: int | None = _option(
        None, "Take any N free devices per platform from the selection.", "N", "int", minimum=1
    )
    mode: str = _choice("Run every test on each device, or once per platform.", "each", "spread")
    boot: tuple[str, ...] = _option(
        (), "Boot this AVD or simulator for the run. Repeatable.", "NAME", "lines"
    )
    shutdown: bool = _option(False, "Also stop emulators that were already up.", kind="flag")
    virtual: str = _option("off", "Run on a virtual lab, such as android=2,ios=1.", "SPEC|off")
    android_server: str = _choice(
        "Where the automation server listens on a phone.", "loopback", "any", on_command_line=False
    )
    wda: tuple[str, ...] = _option(
        (), "A running WebDriverAgent. Repeatable.", "[UDID=]URL", "words", (), ("MOBSMOKE_WDA",)
    )
    wda_app: Path | None = _option(
        None, "A WebDriverAgent runner to install on simulators.", "PATH", "path"
    )
    wda_team: str = _option("", "The Apple team that signs WebDriverAgent for an iPhone.", "ID")
    wda_source: Path | None = _option(
        None, "WebDriverAgent's source, to build in place of a download.", "DIR", "path"
    )
    animations: str = _choice("Turn the system's animations off for the run.", "keep", "off")
    reverse: tuple[str, ...] = _option(
        (), "Let the device reach this port of the host. Repeatable.", "PORT", "words"
    )

    flows: Path = _option(Path("smoke"), "The folder of flows. Default: smoke.", "DIR", "path")
    maestro: tuple[Path, ...] = _option((), "A Maestro workspace. Repeatable.", "DIR", "paths")
    shard: str = _option("", "Run this job's share of the tests, from 1.", "I/N")
    app: tuple[str, ...] = _option(
        (), "The app to watch, and to open if a test does not.", "[PLATFORM:]ID", "lines"
    )
    install: tuple[Path, ...] = _option(
        (), "A build to install once per device. Repeatable.", "PATH", "paths"
    )
    env: tuple[str, ...] = _option(
        (), "A flow variable. Repeatable.", "[PLATFORM:]KEY=VALUE", "lines"
    )
    reset: str = _choice("Reset the app before every attempt.", "none", "relaunch", "data")
    before: Path | None = _option(None, "A flow to run before every attempt.", "FRAGMENT", "path")
    retries: int | None = _option(None, "Extra attempts; overrides the flow's own.", "N", "int")
    fail_fast: bool = _option(False, "Stop a device at its first failure.", kind="flag")
    strict: bool = _option(
        False, "Also fail on warnings, flaky passes and what was not checked.", kind="flag"
    )
    timeout_scale: float = _option(1.0, "Stretch every timeout.", "X", "float", minimum=0.01)
    engine: str = _choice("What replays the flows.", "native", "agent-device")
    launch_args: tuple[str, ...] = _ini(
        (), "Arguments for every launch.", "[PLATFORM:]ARGS", "lines"
    )
    permissions: tuple[str, ...] = _ini((), "Permissions to grant before launch.", "LIST", "words")
    dismiss: tuple[str, ...] = _ini((), "System dialog buttons to tap away.", "SELECTOR", "lines")
    plugins: tuple[str, ...] = _ini((), "Modules that implement mobsmoke hooks.", "LIST", "words")

    health: str = _choice("Read the app's health around every test.", "on", "off")
    settle_ms: int | None = _ini(
        None, "How long an app is watched after its last input. Default: 300 to 1000.", "MS", "int"
    )
    counters: str = _option("", "JSON counters that the app serves on the device.", "PORT/PATH")
    counter_rules: tuple[str, ...] = _ini((), "Counters that must not rise.", "GLOBS", "words")
    beam_node: str = _option("", "The Mob app's Erlang node.", "NAME")
    beam_cookie: str = _option(
        "", "The Mob app's cookie.", "COOKIE", variables=("MOBSMOKE_BEAM_COOKIE",), in_ini=False
    )
    max_memory_growth_mb: float | None = _ini(None, "Memory budget per test.", "MB", "float")
    max_janky_percent: float | None = _ini(None, "Jank budget per test.", "PERCENT", "float")

    lease_wait: float = _option(0.0, "How long to wait for a held device.", "SECONDS", "float")
    android_allowlist: tuple[str, ...] = _option(
        (),
        "The only Android serials that may be used.",
        "LIST",
        "words",
        variables=("AGENT_DEVICE_ANDROID_DEVICE_ALLOWLIST", "ANDROID_DEVICE_ALLOWLIST"),
    )
    ios_simulator_set: Path | None = _option(
        None,
        "The only simulator set that may be used.",
        "PATH",
        "path",
        variables=("AGENT_DEVICE_IOS_SIMULATOR_DEVICE_SET", "IOS_SIMULATOR_DEVICE_SET"),
    )
    tenant: str = _option("", "The tenant whose reservation to run in.", "NAME", in_ini=False)
    run_id: str = _option("", "The reservation's run.", "ID", in_ini=False)
    lease_id: str = _option("", "The reservation's id.", "ID", in_ini=False)

    artifacts: Path = _option(
        Path("mobsmoke-results"), "Where evidence goes. Default: mobsmoke-results.", "DIR", "path"
    )
    keep: str = _choice(
        "Which attempts keep evidence.", "failed", "all", "none", on_command_line=False
    )
    trace: str = _choice("What a kept attempt has of each step.", "trees", "screens", "off")
    video: str = _choice("Which attempts keep a video.", "off", "failed", "all")
    update_baselines: bool = _option(
        False, "Write the baselines that screenshots are compared with.", kind="flag", in_ini=False
    )
    junit: Path | None = _option(None, "Write one JUnit file per device.", "PATH", "path")
    json: Path | None = _option(None, "Write the run as JSON.", "PATH", "path")
    secrets: tuple[str, ...] = _ini((), "Variables to mask; !NAME exempts one.", "LIST", "words")

    def scaled(self, seconds: float) -> float:
        """A timeout, stretched by `timeout_scale`."""
        return seconds * self.timeout_scale

    def app_for(self, platform: str) -> str | None:
        """The configured app on this platform, if there is one."""
        return next(reversed(for_platform(self.app, platform)), None)

    def variables_for(self, platform: str) -> dict[str, str]:
        """Flow variables from the ini file, `AD_VAR_*` and `--mob-env`; the later wins."""
        pairs = (entry.partition("=") for entry in for_platform(self.env, platform))
        return {name: value for name, _, value in pairs}


OPTIONS: dict[str, Option] = {
    setting.name: setting.metadata["option"] for setting in fields(Settings) if setting.metadata
}


def option_name(setting: str) -> str:
    """The pytest option for a field of `Settings`."""
    return "--mob-" + setting.replace("_", "-")


def for_platform(entries: Iterable[str], platform: str) -> list[str]:
    """The entries that have no prefix or this platform's, with the prefix removed."""
    own = f"{platform}:"
    return [
        entry.removeprefix(own)
        for entry in entries
        if entry.startswith(own) or not PLATFORM_PREFIX.match(entry)
    ]
