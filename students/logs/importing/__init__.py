"""Storing a log that was read from a file."""

from students.logs.importing.run import ImportedLog, store_log

__all__ = ["ImportedLog", "store_log"]
