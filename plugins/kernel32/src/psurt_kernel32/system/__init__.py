"""Processes, threads, exceptions, memory, modules and time."""
