"""The log as other tools want it: pyBKT and DataShop."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from hashlib import sha256
from itertools import count, groupby
from typing import Any

from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils.text import slugify

from cards.kinds import KINDS
from cards.outcomes import Outcome
from cards.text import shield
from students.logs.stored import Snapshot, counted_so_far
from students.models import Session
from students.scores import VERDICT, with_scores
from studies.exports.selection import Selection
from studies.exports.tables.further import FurtherColumns
from studies.exports.tables.log import LOG_COLUMNS, SIMULATED
from studies.exports.tables.origins import Origins
from studies.exports.tables.table import Column, Row, Table, TimeText
from studies.models import Participant
from studies.results import samples

_PLACE = ("direction", "visit", "block", "trial", "exposure")
PYBKT_COLUMNS = (
    Column("order_id", "integer", "Rises through each learner's responses."),
    Column("user_id", "text", "The learner."),
    Column("skill_name", "text", "The item."),
    Column("correct", "integer", "1 or 0."),
    Column("template_id", "text", "The kind of card, which pyBKT's multigs option reads."),
    Column("lemma", "text", "A coarser skill: the item's lemma, or the item if it has none."),
    Column("deck", "text", "The coarsest skill."),
    Column("phase", "text", "train or quiz."),
    SIMULATED,
    *(column for name in _PLACE for column in LOG_COLUMNS if column.name == name),
)
DATASHOP_COLUMNS = tuple(
    Column(name, "text", "")
    for name in (
        *(
            "Anon Student Id",
            "Session Id",
            "Time",
            "Time Zone",
            "Student Response Type",
            "Tutor Response Type",
        ),
        *("Level (Deck)", "Level (Phase)", "Problem Name", "Problem View", "Step Name", "Outcome"),
        *("Selection", "Action", "Input", "Condition Name", "Condition Type", "KC (Item)", "KC (Lemma)"),
        *("CF (Revealed)", "CF (Time Is Made Up)", "CF (Standing)", "CF (Simulated)"),
        *(f"CF ({name.title()})" for name in _PLACE),
    )
)
# DataShop's limits on a student's id and a condition. The other two are cautious guesses.
_LONGEST_STUDENT_ID, _LONGEST_CONDITION, _LONGEST_LEVEL, _LONGEST_TEXT = 55, 80, 100, 255


@lru_cache(maxsize=4096)
def ascii_id(text: str) -> str:
    """pyBKT reads Latin-1 and treats a skill as a regular expression. The hash keeps `miro` from `miró`."""
    return f"{slugify(text)[:40] or 'x'}_{_digest(text)}"


_DATASHOP_OUTCOMES = {Outcome.RIGHT: "CORRECT", Outcome.WRONG: "INCORRECT", Outcome.PASSED: "INCORRECT"}


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def _lemma(session: Session, item: str, prompt: str) -> str:
    deck = session.deck
    return (deck.items[deck.position_of[item]].lemma or prompt) if item else ""


def pybkt_table(selection: Selection) -> Table:
    """First attempts that were right or wrong. A retry is no new chance to learn."""
    snapshot = Snapshot(selection.sessions, counted_so_far().filter(attempt=1, correct__isnull=False))
    origins, order, places = Origins(selection), count(1), _Places(selection)

    def batches() -> Iterator[list[Row]]:
        for session, events in snapshot.read(VERDICT, "item", "prompt", "kind", "phase", *places.fields):
            learner, deck = origins.learner_id(session.learner), session.deck_version.deck.name
            yield [
                (
                    *(next(order), learner, ascii_id(prompt), int(correct), kind),
                    *(ascii_id(_lemma(session, item, prompt)), deck, phase, origins.is_simulated(session)),
                    *places.of(session, item, *place),
                )
                for correct, item, prompt, kind, phase, *place in events
            ]

    return Table((*PYBKT_COLUMNS, *places.further.columns), snapshot.rows, batches())


def datashop_table(selection: Selection) -> Table:
    """Without pages, which are no problems."""
    snapshot = Snapshot(selection.sessions, counted_so_far().exclude(item=""))
    origins, places = Origins(selection), _Places(selection)
    people = samples.with_standing(Participant.objects.filter(study__in=selection.studies))
    standings = dict(people.values_list("learner", "standing"))
    fields = ("attempt", "phase", "kind", "item", "prompt", "response", "outcome", "revealed")

    def batches() -> Iterator[list[Row]]:
        read = snapshot.read(*fields, TimeText("answered_at"), *places.fields, annotate=with_scores)
        for learner, sessions in groupby(read, lambda each: each[0].learner):
            student = _Student(_cell(origins.learner_id(learner), _LONGEST_STUDENT_ID))
            for session, events in sessions:
                marks = standings.get(learner.pk, ""), str(origins.is_simulated(session)).lower()
                placed = (places.of(session, each[3], *each[len(fields) + 1 :]) for each in events)
                yield [
                    (*row, *marks, *(_cell("" if each is None else str(each)) for each in place))
                    for row, place in zip(student.transactions(session, events), placed, strict=True)
                ]

    further = (Column(f"CF ({column.name})", "text", "") for column in places.further.columns)
    return Table((*DATASHOP_COLUMNS, *further), snapshot.rows, batches())


class _Places:
    """Where each event stands in its design.

    Attributes:
        fields: What to read of an event.
        further: The selection's own columns, which follow those of `_PLACE`.
    """

    fields = ("direction", "block", "trial", "exposure", Cast("particulars", TextField()))

    def __init__(self, selection: Selection) -> None:
        self._origins, self.further = Origins(selection), FurtherColumns(selection)

    def of(self, session: Session, item: str, direction: str, *read: Any) -> Row:
        *place, particulars = read
        further = self.further.of(session)(item, particulars)
        return direction or session.direction, self._origins.visit(session), *place, *further


class _Student:
    """What DataShop counts across one learner's sessions: the views of each problem, and a clock."""

    def __init__(self, name: str) -> None:
        self._name, self._views = name, Counter[tuple[str, str, str]]()
        self._clock: datetime | None = None

    def transactions(self, session: Session, events: list[tuple]) -> Iterator[Row]:
        sitting = _cell(f"{self._name}/{session.label}")
        deck = _cell(session.deck_version.deck.name, _LONGEST_LEVEL)
        condition = _cell(session.condition, _LONGEST_CONDITION), "assigned" if session.condition else ""
        self._clock = max(self._clock or session.started_at, session.started_at)
        for attempt, phase, kind, item, prompt, response, ended, revealed, answered_at, *_ in events:
            name, lemma = _cell(prompt), _cell(_lemma(session, item, prompt))
            problem = deck, phase, name  # DataShop tells problems apart by their levels too
            self._views[problem] += attempt == 1
            # DataShop orders by time and needs one. A log without times gets a row a second.
            self._clock += timedelta(seconds=1)
            time = answered_at or self._clock.isoformat()
            outcome = _DATASHOP_OUTCOMES.get(ended, "STUDY")
            action = KINDS[kind].action
            yield (
                *(self._name, sitting, f"{time[:10]} {time[11:19]}", "UTC", "ATTEMPT", "RESULT", *problem),
                *(str(max(self._views[problem], 1)), kind, outcome, "answer", action, _cell(response)),
                *(*condition, name, lemma, str(bool(revealed)).lower(), str(not answered_at).lower()),
            )


@lru_cache(maxsize=4096)
def _cell(text: str, longest: int = _LONGEST_TEXT) -> str:
    """On one line and within the limit. What is cut ends in a hash, so that different texts stay so."""
    cell = " ".join(text.split())
    bare = cell.lstrip('"')  # a spreadsheet drops these before it looks for a formula
    cell = shield(cell) if shield(bare) == bare else f"'{cell}"
    units = cell.encode("utf-16-le")  # which DataShop, in Java, counts as characters
    if len(units) <= 2 * longest:
        return cell
    ending = f"_{_digest(text)}"
    return units[: 2 * (longest - len(ending))].decode("utf-16-le", "ignore") + ending
