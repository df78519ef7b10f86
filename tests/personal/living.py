"""A learner whose every card and pause a test decides."""

from datetime import UTC, datetime, timedelta

import numpy as np

from models_pkt.events import AGAIN, EX, FLIP, GOOD, MC, NO_RESPONSE, TP, Observation
from models_pkt.personal import starter
from models_pkt.recall import standing

HOUR, DAY = 3600, 86_400


class Life:
    def __init__(self, deck, model=None):
        self.model = model or starter(deck)
        self.deck, self.recall, self.events = self.model.deck, self.model.recall.start(), []
        self.now = datetime(2026, 3, 1, tzinfo=UTC)

    def item(self, answer):
        return next(index for index, item in enumerate(self.deck.items) if item.answers[0] == answer)

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)

    def card(self, item, kind=TP, right=True, given=NO_RESPONSE, seconds=5, **changes):
        answer, every = int(self.deck.answer_of[item]), self.deck.every_answer
        options = np.unique([answer, max(given, 0), *every[-3:]]) if kind == MC else every
        response = NO_RESPONSE if kind == EX else answer if right else given
        event = Observation(kind, item, answer, options, response, kind != EX, kind == EX or not right)
        graded = (GOOD if right else AGAIN) if kind == FLIP else None
        served, self.now = self.now, self.now + timedelta(seconds=seconds)
        times = {"served_at": served, "answered_at": self.now, "seconds": seconds, "graded": graded}
        self.events.append(event._replace(**times | changes))
        self.recall.extend(self.events[-1:])

    def teach(self, items):
        for kind in EX, MC, TP:
            for item in items:
                self.card(item, kind)

    def chances(self, after=0):
        return standing.chances(
            self.recall, np.arange(len(self.deck.items)), self.recall.moment(self.now) + after
        )

    def days_to_review(self, item, target=0.9):
        due = standing.due_moments(self.recall, np.array([item]), target)[0]
        return (due - self.recall.moment(self.now)) / DAY
