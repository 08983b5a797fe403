"""Keeps secrets out of what pytest itself prints: tracebacks, locals, output and logs."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Generator
from typing import Any

import pytest

from pytest_mobsmoke.core.secrets import Secrets
from pytest_mobsmoke.plugin.tracebacks import rewrite_text

# Set on a report whose failure text is drawn from a masked result, with its paths left whole.
MASKED = "mobsmoke_masked"


class Masking:
    def __init__(self, config: pytest.Config, secrets: Secrets) -> None:
        self._secrets = secrets
        # Live logs and --log-file are written before any report exists.
        self._make_record = logging.getLogRecordFactory()
        logging.setLogRecordFactory(self._masked_record)
        config.add_cleanup(lambda: logging.setLogRecordFactory(self._make_record))

    def _masked_record(self, *args: Any, **kwargs: Any) -> logging.LogRecord:
        record = self._make_record(*args, **kwargs)
        if not self._secrets.values:
            return record
        try:
            message = record.getMessage()
        except Exception:
            return record  # Logging reports a bad format string itself.
        if (masked := self._secrets.mask(message)) != message:
            record.msg, record.args = masked, ()
        if record.exc_info and record.exc_info[0]:
            formatted = logging.Formatter().formatException(record.exc_info)
            record.exc_text = self._secrets.mask(formatted)
        return record

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        self._mask_report(report)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collectreport(self, report: pytest.CollectReport) -> Generator[None, None, None]:
        self._mask_report(report)
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage) -> None:
        text = str(warning_message.message)
        if (masked := self._secrets.mask(text)) != text:
            warning_message.message = masked

    def _mask_report(self, report: pytest.TestReport | pytest.CollectReport) -> None:
        if self._secrets.values:
            failure = () if getattr(report, MASKED, False) else ("longrepr",)
            for name in (*failure, "sections", "user_properties", "wasxfail"):
                if getattr(report, name, None):
                    setattr(report, name, rewrite_text(getattr(report, name), self._secrets.mask))
