"""Filling a rehearsal with bots, on a virtual clock."""
