"""Counters that an app of any stack serves as JSON on the device's loopback."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, TypeGuard

from pytest_mobsmoke.core import clock
from pytest_mobsmoke.core.deadline import Deadline
from pytest_mobsmoke.core.errors import InvalidArgsError, ProbeSetupError
from pytest_mobsmoke.core.phrases import Phrase, setting
from pytest_mobsmoke.core.records import Finding
from pytest_mobsmoke.core.settings import Settings
from pytest_mobsmoke.core.text import one_line
from pytest_mobsmoke.health.probe import Moment, Probe, ProbeUnreachableError, Reading, Span
from pytest_mobsmoke.session.launching import STOCK_SETTINGS_APPS

if TYPE_CHECKING:
    from pytest_mobsmoke.devices.driver import Driver

MAX_DOCUMENT_BYTES = 1 << 20
MAX_NAME_LENGTH = 500
SERVER_START_SECONDS = 3.0
_POLL_SECONDS = 0.05
_NAMES_SHOWN = 12
_HEADERS = {"Accept": "application/json"}
_ADDRESS = re.compile(r"([0-9]{1,5})(/[!-~]*)")


def check_counter_settings(settings: Settings) -> None:
    """Raises `InvalidArgsError` for settings with which no counter could ever be checked."""
    if not settings.counters:
        return
    _address(settings.counters)
    if not settings.counter_rules and settings.health == "on":
        raise InvalidArgsError(
            Phrase(setting("counters"), " is set, but no rule says which counters must not rise"),
            hint="Add a line such as `mob_counter_rules = stores.*.lost` to the ini file.",
        )


def counter_probes(driver: Driver, settings: Settings) -> list[Probe]:
    """The counters probe, if it is configured."""
    check_counter_settings(settings)
    return [CountersProbe(driver, settings)] if settings.counters else []


class CountersProbe(Probe):
    """The counters probe fetches the app's document, and picks what the rules name."""

    name = "counters"
    timeout = 5.0 + SERVER_START_SECONDS
    overtime = 30.0  # A request to the device may stall for 20 s.

    def __init__(self, driver: Driver, settings: Settings) -> None:
        self._driver = driver
        self._settings = settings
        self._port, self._path = _address(settings.counters)
        self._app = ""
        self._pid: int | None = None
        self._counted: set[str] = set()  # The names that have been counters.
        self._server_due = Deadline(0)
        self._unmatched = list(settings.counter_rules)
        self._names: list[str] | None = None  # Of the latest document's numbers.

    def read(self, moment: Moment) -> Reading:
        """Fetch the counters, giving a new process time to start its server."""
        self._app = self._server_among(moment.apps)
        # The pid comes first, so that an old process's counts never meet a new one's zero.
        while self._is_running(self._app):
            try:
                document = self._fetch(moment.deadline)
                self._check_source(document)
                return Reading(counters=self._pick(document), process=str(self._pid))
            except ConnectionError as error:
                if self._server_due.expired:
                    raise ProbeUnreachableError(
                        f"nothing answers on the device's port {self._port}"
                    ) from error
                clock.sleep(_POLL_SECONDS)
        return Reading(running=False)

    def compare(self, before: Reading | None, after: Reading, span: Span) -> Iterable[Finding]:
        """Fail the run if a rule has lost its last counter."""
        gone = before.counters.keys() - after.counters.keys() if before else set()
        if not all(_matching(after.counters, rule) for rule in self._rules_for(gone)):
            raise ProbeSetupError(f"no longer served: {_listed(sorted(gone))}")
        return ()

    def check_coverage(self) -> None:
        """Fail the run if a rule never matched a number."""
        if self._unmatched and self._names is not None:
            raise ProbeSetupError(
                f"mob_counter_rules: {_listed(self._unmatched)} matched no number"
                f" in {self._settings.counters}.",
                hint=f"Its numbers are: {_listed(self._names) or 'none'}.",
            )

    def _rules_for(self, names: Iterable[str]) -> list[str]:
        return [rule for rule in self._settings.counter_rules if _matching(names, rule)]

    def _server_among(self, apps: Sequence[str]) -> str:
        """The app that served them before, unless the test has opened a likelier one."""
        is_third_party = self._driver.apps.is_third_party
        likely = list(filter(is_third_party, apps))
        if self._app and (self._app in likely or (is_third_party(self._app) and not likely)):
            return self._app
        for app in (*likely, *apps):
            if app not in STOCK_SETTINGS_APPS:
                return app
        raise ProbeUnreachableError("no app was open that could serve them")

    def _is_running(self, app: str) -> bool:
        pid = self._driver.apps.pid(app)
        if pid != self._pid:
            self._pid = pid
            self._server_due = Deadline(self._settings.scaled(SERVER_START_SECONDS))
        return pid is not None

    def _fetch(self, deadline: Deadline) -> object:
        """Raises `ConnectionError` if there is no server, which adb shows as an empty reply."""
        from pytest_mobsmoke.core import http
        from pytest_mobsmoke.core.stream import DeadlineStream

        where = self._settings.counters
        try:
            connection = self._driver.system.connect(self._port, deadline.socket_timeout())
        except OSError as error:
            raise ConnectionError(error) from error
        try:
            stream, host = DeadlineStream(connection, deadline), f"127.0.0.1:{self._port}"
            status, body = http.request(
                stream, "GET", self._path, host=host, headers=_HEADERS, limit=MAX_DOCUMENT_BYTES
            )
            if status != 200:
                raise ProbeUnreachableError(f"{where} answered with HTTP {status}")
            return json.loads(body, parse_int=_integer)
        except ConnectionError:
            raise
        except TimeoutError:
            raise ProbeUnreachableError(f"{where} did not answer in time") from None
        except (OSError, ValueError, RecursionError) as error:
            reason = one_line(str(error))[:200]
            raise ProbeUnreachableError(f"{where} is not JSON over HTTP: {reason}") from None

    def _check_source(self, document: object) -> None:
        system = self._driver.system
        if self._pid and (doubt := system.doubt_about_port(self._port, self._pid, document)):
            raise ProbeUnreachableError(f"the counters may be another app's: {doubt}")

    def _pick(self, document: object) -> dict[str, float]:
        values = dict(_values(document))
        values.pop("pid", None)  # It says whose the counters are.
        self._names = [name for name, value in values.items() if _is_number(value)]
        counters = {}
        for rule in self._settings.counter_rules:
            for name in _matching(values, rule):
                if _is_number(value := values[name]):
                    counters[name] = value
                elif name in self._counted or _is_meant_as_number(value):
                    shown = "no number" if isinstance(value, dict | list) else json.dumps(value)
                    raise ProbeSetupError(one_line(f"the counter {name} is {shown:.40}"))
        self._counted.update(counters)
        self._unmatched = [rule for rule in self._unmatched if not _matching(counters, rule)]
        return counters


def _matching(names: Iterable[str], rule: str) -> list[str]:
    return [name for name in names if fnmatchcase(name, rule)]


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def _is_meant_as_number(value: object) -> bool:
    return isinstance(value, float) or (isinstance(value, str) and value.isdecimal())


def _address(text: str) -> tuple[int, str]:
    match = _ADDRESS.fullmatch(text)
    if not match or not 0 < int(match[1]) < 65536:
        raise InvalidArgsError(
            Phrase(setting("counters"), f" is {text!r}; use PORT/PATH, such as 8765/health"),
            hint="The port is on the device's loopback, so give no scheme or host.",
        )
    return int(match[1]), match[2]


def _integer(digits: str) -> float:
    """An integer too long for a float becomes infinity, which a counter may not be."""
    return int(digits) if len(digits) < 300 else math.inf


def _values(document: object) -> Iterator[tuple[str, object]]:
    """Each value with its dotted name, in the document's order. A list's keys are 0, 1, ..."""
    pending = [("", document)]
    while pending:
        name, value = pending.pop()
        if len(name) > MAX_NAME_LENGTH:
            raise ProbeUnreachableError(f"a counter's name is over {MAX_NAME_LENGTH} characters")
        if isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            prefix = f"{name}." if name else ""
            pending += reversed([(f"{prefix}{key}", member) for key, member in members])
        yield name, value


def _listed(names: list[str]) -> str:
    more = ", ..." if len(names) > _NAMES_SHOWN else ""
    return one_line(", ".join(names[:_NAMES_SHOWN])) + more
