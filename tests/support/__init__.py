"""Helpers and stand-in programs that tests share."""
