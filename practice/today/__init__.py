"""What a learner has to do today, over all their decks."""

from practice.today.day import Today, today_of

__all__ = ["Today", "today_of"]
