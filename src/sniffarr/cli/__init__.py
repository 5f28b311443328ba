"""Flags, settings, wiring and tools."""
