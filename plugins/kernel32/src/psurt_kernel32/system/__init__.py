"""Processes, threads, memory, modules, exceptions and time."""
