"""Tells when a session would judge a flow by hooks or health settings that are out of date."""

from __future__ import annotations

from pathlib import Path

from pytest_mobsmoke.core.configuration import load_settings
from pytest_mobsmoke.core.errors import InvalidArgsError
from pytest_mobsmoke.runner.copies import digests, project_modules
from pytest_mobsmoke.runner.toolkit import Toolkit

_READ_ONCE = (
    *("plugins", "health", "app", "settle_ms", "counters", "counter_rules"),
    *("beam_node", "max_memory_growth_mb", "max_janky_percent"),
)


class AsOpened:
    """A session imports each module once, and makes its probes when it takes the device."""

    def __init__(self, toolkit: Toolkit) -> None:
        self._toolkit = toolkit
        self._settings = load_settings(cwd=toolkit.settings.root)  # Without the session's flags.
        self._modules = self._digest_modules()
        self._probe_hooks = self._list_probe_hooks()

    def require_current(self, project: Path | None) -> None:
        """Refuse to run this project's flows, or else its own, with other checks than pytest."""
        settings = load_settings(cwd=project or self._settings.root)
        modules = self._digest_modules()
        self._modules = modules | self._modules
        changed = [
            *(f"mob_{n}" for n in _READ_ONCE if getattr(settings, n) != getattr(self._settings, n)),
            *(path for path, digest in modules.items() if digest != self._modules[path]),
            *sorted(self._list_probe_hooks() - self._probe_hooks),
        ]
        if changed:
            raise InvalidArgsError(
                f"the session was started without {changed[0]} as it is now",
                hint="Close it, and start another. Keep probes in the top conftest.py.",
            )

    def _digest_modules(self) -> dict[str, str]:
        root = self._toolkit.settings.root
        return digests(project_modules(root), root)

    def _list_probe_hooks(self) -> set[str]:
        hook = self._toolkit.extensions.hook.mobsmoke_health_probes
        return {each.plugin_name for each in hook.get_hookimpls()}
