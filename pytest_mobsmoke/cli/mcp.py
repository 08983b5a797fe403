"""`mobsmoke mcp`: serve a coding agent on stdio."""

from __future__ import annotations

import argparse
from importlib.util import find_spec

from pytest_mobsmoke.cli.device_flags import add_device_flags, given_settings
from pytest_mobsmoke.core.errors import ToolMissingError


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="mobsmoke mcp", description="Serve a coding agent over MCP on stdio."
    )
    add_device_flags(parser)
    parser.add_argument(
        "--enable-tool",
        action="append",
        default=[],
        metavar="NAME",
        help="Start with this tool on. Repeatable.",
    )
    parser.add_argument(
        "--keep-sessions",
        action="store_true",
        help="Leave sessions open when the client disconnects.",
    )
    parser.add_argument("--json", action="store_true", help="Print a start-up error as JSON.")
    arguments = parser.parse_args(argv)
    # The second came with version 2 of the SDK.
    if not (find_spec("mcp") and find_spec("mcp_types")):
        raise ToolMissingError(
            "the MCP server needs version 2 of the `mcp` package",
            hint="Install it with: pip install 'pytest-mobsmoke[mcp]'",
        )
    from pytest_mobsmoke.mcp.server import serve

    serve(given_settings(arguments), arguments.enable_tool, keep_sessions=arguments.keep_sessions)
    return 0
