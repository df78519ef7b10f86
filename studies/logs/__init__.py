"""The Logs page, and what can be done to an imported log."""
