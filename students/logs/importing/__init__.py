"""Storing a log that was read from a file."""

from students.logs.importing.run import GivenDeck, ImportedLog, store_log

__all__ = ["GivenDeck", "ImportedLog", "store_log"]
