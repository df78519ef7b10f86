"""Erasing people for good: from the tables, from the files on disk, and from any later restore or import."""
