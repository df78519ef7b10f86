"""The tidy trial table: a row for each card on an item, with all that an analysis needs beside it."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache
from itertools import groupby
from operator import itemgetter
from typing import Any

from django.db.models import OuterRef, Subquery

from cards.outcomes import Outcome
from students.logs.details import ABOUT
from students.logs.stored import Snapshot, counted_so_far
from students.models import Event
from students.scores import with_scores
from studies.exports.selection import Selection
from studies.exports.tables.log import LOG_COLUMNS, LogRows
from studies.exports.tables.participants import COUNTED, STANDING
from studies.exports.tables.table import Column, Row, Table, as_records
from studies.models import Participant, Study
from studies.results import samples
from studies.results.rescoring import Leniencies

_OWN = (
    *(COUNTED, STANDING),
    Column(
        "counted_as_frozen",
        "boolean",
        "Whether they would count with the rules that the study opened with, and nobody excluded by hand.",
    ),
    Column("finished", "boolean", "Whether its session was. Results leave out a visit that was not."),
    Column(
        "correct_lenient",
        "boolean",
        "As correct, which is the strict score, but true also for a response accepted in blind rescoring.",
    ),
    Column(
        "lag_seconds",
        "number",
        "From the first answer to the item's last card until this card appeared. Empty on its first.",
    ),
    Column(
        "feedback_ms", "integer", "Milliseconds for which its feedback was up. Empty on a visit's last card."
    ),
    Column(
        "correct",
        "boolean",
        "Whether the response was right. No answer is wrong, and a synonym is right when scored 3 or 4. "
        "Empty where nothing is judged, or a score is still to come.",
    ),
)
_ORDER = (
    *("learner", "study", "condition", "cell", "counted", "standing", "simulated", "session", "visit"),
    *("block", "round", "trial", "practice", "phase", "card", "kind", "deck", "item", "prompt", "answer"),
    *("direction", "exposure", "lag", "lag_seconds", "response", "typed", "correct", "score_level", "rating"),
    *(name for name, about in ABOUT.items() if about.in_trials),
    *("feedback_ms", "finished", "counted_as_frozen", "correct_lenient"),
)
_BY_NAME = {column.name: column for column in (*LOG_COLUMNS, *_OWN)}
TRIAL_COLUMNS = tuple(_BY_NAME[name] for name in dict.fromkeys(_ORDER))
_FROM_THE_LOG = [column for column in TRIAL_COLUMNS if column not in _OWN]
# An event is stored before its feedback is shown, so the next one has that length.
_NEXT = Event.objects.filter(session=OuterRef("session"), sequence=OuterRef("sequence") + 1)
_FEEDBACK_MS = Subquery(_NEXT.values("prior_feedback_ms"))
_RESPONSE = itemgetter("kind", "item", "answer", "response")
_CORRECT = {outcome.value: outcome.is_right if outcome.is_judged else None for outcome in Outcome}


def trial_rows(study: Study) -> Iterator[dict[str, Any]]:
    """Of everyone but previews, a learner's together and in order."""
    table = trial_table(Selection(None, {"cohort": study.cohort_id}))
    for batch in table.batches:
        yield from as_records(table.columns, batch)


def trial_table(selection: Selection) -> Table:
    """First attempts. Pages and retries are in the log."""
    snapshot = Snapshot(selection.sessions, counted_so_far().filter(attempt=1).exclude(item=""))
    logged = LogRows(selection, _FROM_THE_LOG)
    names = [column.name for column in logged.columns]
    columns = (*TRIAL_COLUMNS, *logged.columns[len(_FROM_THE_LOG) :])
    arranged = itemgetter(*(column.name for column in columns))
    people = samples.with_standing(Participant.objects.filter(study__in=selection.studies))
    standings = dict(people.values_list("learner", "standing"))
    as_frozen = set(samples.counted_as_frozen(people).values_list("learner", flat=True))
    leniencies = cache(Leniencies)

    def batches() -> Iterator[list[Row]]:
        read = snapshot.read(*logged.fields, _FEEDBACK_MS, "outcome", annotate=with_scores)
        for learner, sessions in groupby(read, lambda each: each[0].learner_id):
            standing, spacing = standings.get(learner), _Spacing()
            person = {"standing": standing, "counted": standing and standing == samples.Standing.COUNTED}
            person["counted_as_frozen"] = standing and learner in as_frozen
            for session, events in sessions:
                accepts = leniencies(session.cohort_id).accepts if standing else None
                rows: list[Row] = []
                for event, row in zip(
                    events, logged.of(session, [each[:-2] for each in events]), strict=True
                ):
                    trial = dict(zip(names, row, strict=True), correct=_CORRECT[event[-1]], **person)
                    trial["feedback_ms"], trial["finished"] = event[-2], session.finished_at is not None
                    is_accepted = accepts and trial["correct"] is False and accepts(*_RESPONSE(trial))
                    trial["correct_lenient"] = is_accepted or trial["correct"]
                    spacing.fill_in(trial)
                    rows.append(arranged(trial))
                yield rows

    return Table(columns, snapshot.rows, batches())


class _Spacing:
    """One learner's cards so far. It counts exposures and lags for a log that has none of its own."""

    def __init__(self) -> None:
        self._cards = 0
        self._last: dict[tuple[str, str], tuple[int, int, str | None]] = {}

    def fill_in(self, trial: dict[str, Any]) -> None:
        item = trial["deck"], trial["item"]
        exposures, place, answered_at = self._last.get(item, (0, 0, None))
        if trial["exposure"] is None:
            trial["exposure"], trial["lag"] = exposures + 1, self._cards - place if exposures else None
        trial["lag_seconds"] = _seconds_since(answered_at, trial) if answered_at else None
        self._cards += 1
        self._last[item] = trial["exposure"], self._cards, trial["answered_at"]


def _seconds_since(earlier: str, trial: dict[str, Any]) -> float | None:
    """A card is drawn before the last one's feedback is read, so the browser knows better when it came."""
    onsets = [datetime.fromisoformat(trial["served_at"])] if trial["served_at"] else []
    if trial["answered_at"] and trial["client_ms"] is not None:
        answered, since = datetime.fromisoformat(trial["answered_at"]), datetime.fromisoformat(earlier)
        gap = (answered - since) / timedelta(milliseconds=1)
        on_screen = trial["client_ms"] + (trial["rating_ms"] or 0)
        onsets.append(answered - timedelta(milliseconds=min(on_screen, max(gap, 0))))
    return round((max(onsets) - datetime.fromisoformat(earlier)).total_seconds(), 3) if onsets else None
