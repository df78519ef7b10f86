"""What the bots were told is stored, checked against the log that an admin would export."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from benchmarks.servers import Site


class Answer(NamedTuple):
    learner: str
    visit: str  # empty in practice
    # Sent as the answer's `client_ms`, and the same on every resend, so that a second copy shows in the log.
    serial: int
    typed: str


class AnswerTally(NamedTuple):
    """Of answers and undos together.

    Attributes:
        lost: An answer that is not in its visit as it was typed, or an undo whose answer still counts.
        duplicated: A second copy of either. That of an undo withdraws an answer that nobody meant.
    """

    acknowledged: int
    lost: int
    duplicated: int


class Ledger:
    def __init__(self) -> None:
        self.acknowledged: set[Answer] = set()
        self.undone: set[Answer] = set()  # each was the aim of an undo that was acknowledged
        self._serials = itertools.count(1)

    def new_answer(self, learner: str, visit: str, typed: str) -> Answer:
        return Answer(learner, visit, next(self._serials), typed)

    def check(self, site: Site) -> AnswerTally:
        stored, withdrawn = [], set()
        for row in csv.DictReader(io.StringIO(site.run("log", "export"))):
            stored.append(Answer(row["learner"], row["visit"], int(row["client_ms"]), row["typed"]))
            if row["withdrawn"] == "true":
                withdrawn.add(stored[-1])
        return self.compare(stored, withdrawn, site.call("undos_stored"))

    def compare(self, stored: list[Answer], withdrawn: Collection[Answer], undos: int) -> AnswerTally:
        """The log does not show two undos of one answer, so `undos` is counted in the database."""
        copies = Counter(answer.serial for answer in stored)
        lost = len(self.acknowledged.difference(stored)) + len(self.undone.difference(withdrawn))
        further_undos = max(undos, len(withdrawn)) - len(self.undone.intersection(withdrawn))
        acknowledged = len(self.acknowledged) + len(self.undone)
        return AnswerTally(acknowledged, lost, copies.total() - len(copies) + further_undos)
