"""The log, and the refused guesses and scores that go with it."""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from django.db.models import Exists, Expression, QuerySet, TextField
from django.db.models.functions import Cast

from cards.blocks.scenes import OTHER
from cards.deck import PRODUCTION, RECOGNITION
from cards.kinds import KINDS
from students.logs.details import ABOUT
from students.logs.importing.decks import version_id
from students.logs.log_csv import FORMAT_VERSION
from students.logs.rows import Scored
from students.logs.stored import ATTEMPT_FIELDS, Snapshot, sessions_by_id
from students.models import Event, Refusal, Score, Session
from students.scores import VERDICT, WITHDRAWN, with_scores
from studies.exports.selection import Selection
from studies.exports.tables.further import FurtherColumns
from studies.exports.tables.origins import Origins
from studies.exports.tables.table import Column, Row, Table, TimeText, table_of

LEARNER = Column("learner", "text", "An opaque id for the person.")
SESSION = Column("session", "text", "Tells a learner's sessions apart. In a study it is the visit's name.")
STUDY = Column("study", "text", "The study, class or import. Empty for guests and private practice.")
CONDITION = Column("condition", "text", "The condition of the study.")
PREVIEW = Column("preview", "boolean", "Whether this was a preview, or a bot in a real study.")
SIMULATED = Column("simulated", "boolean", "Whether this was a bot, and no person.")
CARD = Column("card", "integer", "The card's number in its session, from 1. Quiz cards continue the count.")
ATTEMPT = Column("attempt", "integer", "The attempt at the card, from 1.")
PROMPT = Column("prompt", "text", "The phrase that was shown, or a page's question.")
RESPONSE = Column(
    "response", "text", "What was chosen or typed, as the deck spells it. Empty for EX and “I don't know”."
)
CELL = Column("cell", "integer", "The person's counterbalancing cell within their condition, from 1.")
_DETAILS = {name: Column(name, about.kind, about.description) for name, about in ABOUT.items()}
TYPED, ANSWERED_AT = _DETAILS["typed"], _DETAILS["answered_at"]
_SCORED = (
    Column(
        "score_level", "integer", "For SYN: 1 unrelated, 2 weakly related, 3 strongly related, 4 best fit."
    ),
    *(Column(f"score_p{level}", "number", f"The probability of level {level}.") for level in (1, 2, 3, 4)),
    Column("score_confidence", "number", "How sure the scorer was, from 0 to 1."),
    Column("score_note", "text", "A special case: opposite, target, empty or unrecognised."),
    Column("score_model", "text", "The version of the scorer, or staff for a correction."),
)
# Those of the first release, which stay in their places.
_FIRST = (
    LEARNER,
    CARD,
    ATTEMPT,
    Column("phase", "text", "train or quiz."),
    Column("kind", "text", ", ".join(f"{kind} ({kind.description})" for kind in KINDS.values()) + "."),
    PROMPT,
    Column("answer", "text", "The right answer. Empty where there is none."),
    Column("options", "list", "The MC options still open, in the order shown. Empty means the whole deck."),
    RESPONSE,
    Column("feedback", "text", "What the learner was told: correct, incorrect or none."),
    Column("revealed", "boolean", "Whether the answer was shown, on an EX card or after an error."),
    SESSION,
    Column("deck", "text", "The deck's name."),
    Column("deck_version", "text", "The start of a checksum of the deck's content: the same on every site."),
    _DETAILS["direction"],
    STUDY,
    CONDITION,
    PREVIEW,
    Column("item", "text", "The item's lasting id, the deck's melil_id. It outlives corrected text."),
    *itemgetter("typed", "correct", "context", "policy", "probability", "reason")(_DETAILS),
    *itemgetter("served_at", "answered_at", "client_at", "client_ms", "pasted", "tabbed_away")(_DETAILS),
    *_SCORED,
    Column(
        "skill",
        "text",
        "recognition or production. The opposite of direction where the answers are the foreign forms.",
    ),
    SIMULATED,
    Column("log_format", "integer", "The version of this format."),
)
LOG_COLUMNS = (
    *_FIRST,
    Column("session_direction", "text", "The direction of the session's cards, where no trial sets another."),
    CELL,
    Column("visit", "text", "The visit of the study."),
    *(column for column in _DETAILS.values() if column not in _FIRST),
)
_AS_TEXT: dict[str, Callable[[str], Expression]] = {
    "time": TimeText,
    "json": lambda name: Cast(name, TextField()),
}
_SELECTED: dict[str, Expression | Exists] = {
    "correct": VERDICT,
    "withdrawn": WITHDRAWN,
    **{name: _AS_TEXT[about.kind](name) for name, about in ABOUT.items() if about.kind in _AS_TEXT},
    "particulars": Cast("particulars", TextField()),
}
_OF_EVENT = ("direction", "item", "particulars", *ATTEMPT_FIELDS, *Scored._fields)
_OF_EVENT += tuple(name for name in ABOUT if name not in _OF_EVENT)
_OF_SESSION = (
    *("learner", "session", "deck", "deck_version", "study", "condition", "preview", "simulated"),
    *("log_format", "session_direction", "cell", "visit", "direction", "skill"),
)
REFUSAL_COLUMNS = (LEARNER, SESSION, CARD, PROMPT, TYPED, ANSWERED_AT, SIMULATED)
SCORE_COLUMNS = (
    *(LEARNER, SESSION, CARD, ATTEMPT, PROMPT, RESPONSE, *_SCORED),
    Column("score_current", "boolean", "Whether this is the score that the log shows, or one it replaced."),
    Column("scored_at", "time", "When the score was stored, in UTC."),
    SIMULATED,
)


class LogRows:
    """Turns stored events into rows of the log, or of a table with some of its columns.

    Attributes:
        columns: The fixed ones that were asked for, and then the selection's own.
        fields: What to read of each event, which must have its scores.
    """

    fields = tuple(_SELECTED.get(name, name) for name in _OF_EVENT)

    def __init__(self, selection: Selection, fixed: Sequence[Column] = LOG_COLUMNS) -> None:
        self._origins, self._further = Origins(selection), FurtherColumns(selection)
        self.columns = (*fixed, *self._further.columns)
        # The direction that is exported is the later of the two.
        places = {name: place for place, name in enumerate((*_OF_EVENT, *_OF_SESSION))}
        self._arranged = itemgetter(*(places[column.name] for column in fixed))

    def of(self, session: Session, events: Sequence[tuple]) -> list[tuple]:
        origins, version = self._origins, session.deck_version
        same = (
            *(origins.learner_id(session.learner), session.label, version.deck.name, version_id(version)),
            *(origins.study(session), session.condition, session.preview, origins.is_simulated(session)),
            *(FORMAT_VERSION, session.direction, origins.cell(session), origins.visit(session)),
        )
        ways = {way: (*same, way, origins.skill(version.pk, way)) for way in (RECOGNITION, PRODUCTION)}
        ways |= {"": ways[session.direction], OTHER: (*same, OTHER, "")}
        arranged, further = self._arranged, self._further.of(session)
        return [arranged(event + ways[event[0]]) + further(event[1], event[2]) for event in events]

    def of_events(self, ids: Sequence[int]) -> list[Row]:
        events = with_scores(Event.objects.filter(pk__in=ids)).values_list("session_id", *self.fields)
        return [self.of(session, [row])[0] for session, row in _placed(events)]


def log_table(selection: Selection) -> Table:
    snapshot, rows = Snapshot(selection.sessions), LogRows(selection)
    read = snapshot.read(*rows.fields, annotate=with_scores)
    return Table(rows.columns, snapshot.rows, (rows.of(session, events) for session, events in read))


def _placed(records: QuerySet) -> Iterator[tuple[Session, tuple]]:
    rows = list(records.order_by("pk"))
    sessions = sessions_by_id({row[0] for row in rows})
    for row in rows:
        if session := sessions.get(row[0]):
            yield session, row[1:]


class Rows:
    """Rows for chosen records of these sessions, which the exports and the API's pages both ask for."""

    def __init__(self, selection: Selection) -> None:
        self._origins = Origins(selection)

    def refusals(self, ids: Sequence[int]) -> list[Row]:
        fields = "card", "prompt", "typed", TimeText("answered_at")
        return self._labelled(Refusal.objects.filter(pk__in=ids).values_list("session_id", *fields))

    def scores(self, ids: Sequence[int]) -> list[Row]:
        event = [f"event__{name}" for name in ("session_id", "card", "attempt", "prompt", "response")]
        score = [name.removeprefix("score_") for name in Scored._fields]
        return self._labelled(
            Score.objects.filter(pk__in=ids).values_list(*event, *score, "current", TimeText("created_at"))
        )

    def _labelled(self, records: QuerySet) -> list[Row]:
        origins = self._origins
        return [
            (origins.learner_id(session.learner), session.label, *row, origins.is_simulated(session))
            for session, row in _placed(records)
        ]


def refusal_table(selection: Selection) -> Table:
    refusals = Refusal.objects.filter(session__in=selection.sessions)
    return table_of(REFUSAL_COLUMNS, refusals, Rows(selection).refusals)


def score_table(selection: Selection) -> Table:
    scores = Score.objects.filter(event__session__in=selection.sessions)
    return table_of(SCORE_COLUMNS, scores, Rows(selection).scores)
