"""Switches the plugin on: checks the settings and registers the parts that this process needs."""

from __future__ import annotations

import pytest

from pytest_mobsmoke.core.errors import MobError
from pytest_mobsmoke.plugin.choosing import Choosing
from pytest_mobsmoke.plugin.collecting import add_flow_folders, named_paths
from pytest_mobsmoke.plugin.context import CONTEXT, Context
from pytest_mobsmoke.plugin.masking import Masking
from pytest_mobsmoke.plugin.running import Running
from pytest_mobsmoke.plugin.verdicts import Verdicts
from pytest_mobsmoke.runner.interruption import Interruption
from pytest_mobsmoke.runner.project import check_flow_folders, check_settings
from pytest_mobsmoke.runner.toolkit import Toolkit


def activate(config: pytest.Config) -> Context:
    """Switch the plugin on, once."""
    if CONTEXT not in config.stash:
        try:
            _start(config)
        except MobError as error:
            raise pytest.UsageError(str(error)) from None
    return config.stash[CONTEXT]


def _start(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")
    interruption = Interruption(is_worker=is_worker)
    config.add_cleanup(interruption.close)
    if "mobsmoke" in getattr(config, "workerinput", ()):
        from pytest_mobsmoke.plugin.parallel.worker import WorkerContext

        context: Context = WorkerContext(config)
    else:
        context = Context(config)
    config.stash[CONTEXT] = context
    if not (is_worker or context.listing):
        from pytest_mobsmoke.report.publishing import prepare_report_paths

        # First, so that an earlier run's green report does not outlive a refusal.
        prepare_report_paths(context.settings)
    _register(config, Housekeeping(context.toolkit, interruption))
    if not is_worker:
        paths, written = list(named_paths(config)), context.fleet.configuration
        check_settings(written, context.settings, paths, lambda key: _is_declared(config, key))
        check_flow_folders(written, context.settings)
    add_flow_folders(config, context.settings)
    masking = Masking(config, context.toolkit.secrets)
    _register(config, Choosing(context), Running(context), Verdicts(context), masking)
    if not is_worker:
        _start_reporting(context)


def _start_reporting(context: Context) -> None:
    from pytest_mobsmoke.plugin.reporting import Reporting
    from pytest_mobsmoke.plugin.tallying import Tallying

    config, tallying = context.config, Tallying(context)
    # Of two `tryfirst` hooks, the one registered later runs first.
    _register(config, Reporting(context), tallying)
    if config.getoption("tx", None) or context.wants_devices:
        from pytest_mobsmoke.plugin.parallel.switch import go_parallel

        if controller := go_parallel(context):
            _register(config, controller)


def _register(config: pytest.Config, *parts: object) -> None:
    for part in parts:
        config.pluginmanager.register(part, f"mobsmoke-{type(part).__name__.lower()}")


def _is_declared(config: pytest.Config, key: str) -> bool:
    try:
        config.getini(key)
    except ValueError:
        return False
    return True


class Housekeeping:
    """Housekeeping passes on the hooks of `conftest.py` files, and says when the run is ending."""

    def __init__(self, toolkit: Toolkit, interruption: Interruption) -> None:
        self._toolkit, self._interruption = toolkit, interruption

    def pytest_plugin_registered(self, plugin: object) -> None:
        try:
            self._toolkit.extend_from_pytest(plugin)
        except MobError as error:
            raise pytest.UsageError(str(error)) from None

    @pytest.hookimpl(tryfirst=True)
    def pytest_keyboard_interrupt(self) -> None:
        self._interruption.is_tidying = True

    pytest_sessionfinish = pytest_keyboard_interrupt
