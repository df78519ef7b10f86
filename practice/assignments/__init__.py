"""Homework: a part of a deck, a direction, a goal and a date. Each sitting of it is a script of blocks."""
