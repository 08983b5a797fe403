"""A pytest plugin for `mobsmoke test`, loaded with `-p` so that xdist's workers have it too."""

from __future__ import annotations

import glob
from collections.abc import Generator

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, int, int]:
    """A path in `addopts` would be run in place of `testpaths`, which names the flows."""
    (pattern,) = config.getini("testpaths")
    config.args, config.args_source = glob.glob(pattern), config.ArgsSource.TESTPATHS  # noqa: PTH207
    return (yield)
