"""What the bots were told is stored, checked against the log that an admin would export."""

import csv
import io
import itertools
from collections import Counter
from typing import NamedTuple

from benchmarks.servers import Site


class Answer(NamedTuple):
    learner: str
    # Sent as the answer's `client_ms`, and the same on every resend, so that a second copy shows in the log.
    serial: int
    typed: str


class AnswerTally(NamedTuple):
    acknowledged: int
    lost: int
    duplicated: int


class Ledger:
    def __init__(self) -> None:
        self.acknowledged: set[Answer] = set()
        self._serials = itertools.count(1)

    def new_answer(self, learner: str, typed: str) -> Answer:
        return Answer(learner, next(self._serials), typed)

    def check(self, site: Site) -> AnswerTally:
        rows = csv.DictReader(io.StringIO(site.run("log", "export")))
        return self.compare([Answer(row["learner"], int(row["client_ms"]), row["typed"]) for row in rows])

    def compare(self, stored: list[Answer]) -> AnswerTally:
        copies = Counter(answer.serial for answer in stored)
        lost = self.acknowledged.difference(stored)
        return AnswerTally(len(self.acknowledged), len(lost), copies.total() - len(copies))
