"""`mobsmoke setup`: do ahead of time what a platform's first run would do."""

from __future__ import annotations

from pytest_mobsmoke.cli.flags import command_parser
from pytest_mobsmoke.cli.output import print_result, remark
from pytest_mobsmoke.core.settings import OPTIONS
from pytest_mobsmoke.devices.registry import platform_named
from pytest_mobsmoke.runner.conftests import settings_with_platforms

_SETTINGS = ("wda_team", "wda_source")


def main(argv: list[str]) -> int:
    """Set the platform up, with progress on stderr."""
    parser = command_parser("setup", "Build what a first run would build.")
    parser.add_argument("platform", metavar="ios", help="The platform to set up.")
    for name in _SETTINGS:
        flag, option = name.replace("_", "-"), OPTIONS[name]
        parser.add_argument(f"--{flag}", f"--mob-{flag}", metavar=option.metavar, help=option.help)
    arguments = parser.parse_args(argv)
    settings = settings_with_platforms(
        {name: value for name in _SETTINGS if (value := vars(arguments)[name])}
    )
    done = platform_named(arguments.platform, settings).set_up(settings, remark)
    print_result({"message": done}, done, as_json=arguments.json)
    return 0
