"""Bringing a deck as a job, and with it what its owner learnt in Anki."""
