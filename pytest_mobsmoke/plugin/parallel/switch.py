"""Decides whether a run is parallel, and if so turns xdist on."""

from __future__ import annotations

from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.plugin.context import Context
from pytest_mobsmoke.plugin.results import Results

_SERIAL_OPTIONS = ("usepdb", "trace", "setuponly")


def go_parallel(context: Context, results: Results) -> object | None:
    """Choose the devices now, and add a worker for each. Returns the plugin that steers them."""
    option = context.config.option
    if not hasattr(option, "tx") or context.listing or option.numprocesses == 0:
        return None
    users_workers = list(option.tx) if option.dist != "no" else []
    debugging = any(getattr(option, name, False) for name in _SERIAL_OPTIONS)
    if any(spec.rpartition("*")[2] != "popen" for spec in option.tx):
        if debugging:
            raise InvalidArgsError("--pdb, --trace and --setup-only do not work with --tx hosts")
        from pytest_mobsmoke.plugin.parallel.hosts import gather_from_hosts

        specs, labs = gather_from_hosts(context, option.tx)
    else:
        alone = len(context.selection.seats) < 2
        if not users_workers and (alone or debugging or option.capture == "no"):
            return None
        specs, labs = {"": "popen"}, {"": context.fleet.lab_env}
    from pytest_mobsmoke.plugin.parallel.controller import Controller

    seats = enumerate(context.selection.seats)
    option.tx = [f"{specs[seat.host]}//mobseat={number}" for number, seat in seats]
    option.tx += users_workers or ["popen"]
    option.dist = option.dist if users_workers else "load"
    option.numprocesses = len(option.tx)
    return Controller(context, results, labs)
