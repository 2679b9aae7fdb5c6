"""Ranges and recorded regions, as `with` blocks or as decorators."""

from roctx._native import RoctxProfiler, RoctxRange

__all__ = ["RoctxProfiler", "RoctxRange"]
