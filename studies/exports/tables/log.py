"""The log, and the refused guesses and scores that go with it."""

from collections.abc import Iterator, Sequence

from django.db.models import Expression, QuerySet, TextField
from django.db.models.functions import Cast

from cards.kinds import KINDS
from students.logs.importing.decks import version_id
from students.logs.log_csv import FORMAT_VERSION
from students.logs.rows import Details, Scored
from students.logs.stored import ATTEMPT_FIELDS, Snapshot, sessions_by_id
from students.models import Event, Refusal, Score, Session
from students.scores import VERDICT, with_scores
from studies.exports.selection import Selection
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
PROMPT = Column("prompt", "text", "The phrase that was shown.")
RESPONSE = Column(
    "response", "text", "What was chosen or typed, as the deck spells it. Empty for EX and “I don't know”."
)
TYPED = Column("typed", "text", "The text exactly as it was submitted.")
ANSWERED_AT = Column("answered_at", "time", "When the server received it, in UTC.")
_SCORED = (
    Column(
        "score_level", "integer", "For SYN: 1 unrelated, 2 weakly related, 3 strongly related, 4 best fit."
    ),
    *(Column(f"score_p{level}", "number", f"The probability of level {level}.") for level in (1, 2, 3, 4)),
    Column("score_confidence", "number", "How sure the scorer was, from 0 to 1."),
    Column("score_note", "text", "A special case: opposite, target, empty or unrecognised."),
    Column("score_model", "text", "The version of the scorer, or staff for a correction."),
)
LOG_COLUMNS = (
    LEARNER,
    CARD,
    ATTEMPT,
    Column("phase", "text", "train or quiz."),
    Column("kind", "text", ", ".join(f"{kind} ({kind.description})" for kind in KINDS.values()) + "."),
    PROMPT,
    Column("answer", "text", "The prompt's true translation."),
    Column("options", "list", "The MC options still open, in the order shown. Empty means the whole deck."),
    RESPONSE,
    Column("feedback", "text", "What the learner was told: correct, incorrect or none."),
    Column("revealed", "boolean", "Whether the answer was shown, on an EX card or after an error."),
    SESSION,
    Column("deck", "text", "The deck's name."),
    Column("deck_version", "text", "The start of a checksum of the deck's content: the same on every site."),
    Column("direction", "text", "recognition: the deck as stored. production: turned around. See skill."),
    STUDY,
    CONDITION,
    PREVIEW,
    Column("item", "text", "The item's lasting id, the deck's melil_id. It outlives corrected text."),
    TYPED,
    Column("correct", "boolean", "Whether the response was right, in the quiz too. Empty for EX and SYN."),
    Column("context", "text", "Whether a SYN card's sentence was of high or low constraint."),
    Column("policy", "text", "The policy that chose the card."),
    Column("probability", "number", "The probability with which the policy chose the card."),
    Column("reason", "json", "Why the policy chose it, as JSON. fallback_from names a policy that failed."),
    Column("served_at", "time", "When the server drew the card, in UTC."),
    ANSWERED_AT,
    Column("client_at", "time", "When it was answered by the browser's clock, which may be wrong."),
    Column("client_ms", "integer", "Milliseconds for which the card was up, as the browser measured them."),
    Column("pasted", "boolean", "Whether text was pasted. Empty when no browser reported."),
    Column("tabbed_away", "boolean", "Whether the page was left. Empty when no browser reported."),
    *_SCORED,
    Column(
        "skill",
        "text",
        "recognition or production. The opposite of direction where the answers are the foreign forms.",
    ),
    SIMULATED,
    Column("log_format", "integer", "The version of this format."),
)
_SELECTED: dict[str, Expression | str] = {
    "correct": VERDICT,
    "reason": Cast("reason", TextField()),
    **{column.name: TimeText(column.name) for column in LOG_COLUMNS if column.kind == "time"},
}
_EVENT_FIELDS = [
    _SELECTED.get(name, name) for name in (*ATTEMPT_FIELDS, "item", *Details._fields, *Scored._fields)
]
REFUSAL_COLUMNS = (LEARNER, SESSION, CARD, PROMPT, TYPED, ANSWERED_AT, SIMULATED)
SCORE_COLUMNS = (
    *(LEARNER, SESSION, CARD, ATTEMPT, PROMPT, RESPONSE, *_SCORED),
    Column("score_current", "boolean", "Whether this is the score that the log shows, or one it replaced."),
    Column("scored_at", "time", "When the score was stored, in UTC."),
    SIMULATED,
)


def _log_rows(origins: Origins, session: Session, events: Sequence[Row]) -> list[Row]:
    learner, version, split = origins.learner_id(session.learner), session.deck_version, len(ATTEMPT_FIELDS)
    deck = version.deck.name, version_id(version), session.direction
    setting = session.label, *deck, origins.study(session), session.condition, session.preview
    last = origins.skill(version.pk, session.direction), origins.is_simulated(session), FORMAT_VERSION
    return [(learner, *event[:split], *setting, *event[split:], *last) for event in events]


def log_table(selection: Selection) -> Table:
    snapshot, origins = Snapshot(selection.sessions), Origins(selection)
    read = snapshot.read(*_EVENT_FIELDS, annotate=with_scores)
    return Table(LOG_COLUMNS, snapshot.rows, (_log_rows(origins, each, rows) for each, rows in read))


class Rows:
    """Rows for chosen records of these sessions, which the exports and the API's pages both ask for."""

    def __init__(self, selection: Selection) -> None:
        self._origins = Origins(selection)

    def log(self, ids: Sequence[int]) -> list[Row]:
        events = with_scores(Event.objects.filter(pk__in=ids)).values_list("session_id", *_EVENT_FIELDS)
        return [_log_rows(self._origins, session, [row])[0] for session, row in self._placed(events)]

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
            for session, row in self._placed(records)
        ]

    def _placed(self, records: QuerySet) -> Iterator[tuple[Session, Row]]:
        rows = list(records.order_by("pk"))
        sessions = sessions_by_id({row[0] for row in rows})
        for pk, *row in rows:
            if session := sessions.get(pk):
                yield session, row


def refusal_table(selection: Selection) -> Table:
    refusals = Refusal.objects.filter(session__in=selection.sessions)
    return table_of(REFUSAL_COLUMNS, refusals, Rows(selection).refusals)


def score_table(selection: Selection) -> Table:
    scores = Score.objects.filter(event__session__in=selection.sessions)
    return table_of(SCORE_COLUMNS, scores, Rows(selection).scores)
