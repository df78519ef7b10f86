"""Importing a table that another tool wrote, by mapping its columns."""
