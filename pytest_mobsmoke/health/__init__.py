"""Probes take readings, and a pure judge turns readings into findings."""
