"""Measurements that take minutes, and are no part of the tests."""

# Turns off telemetry, before any library loads.
import recipes  # noqa: F401
