"""A row for each person. Learners outside a study have one too, with the study's columns empty."""

from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

from django.db.models import OuterRef, Subquery, Value
from django.db.models.functions import Coalesce

from students.logs.stored import sessions_by_id
from students.models import Learner, Session
from studies.exports.selection import Selection, Status
from studies.exports.tables.answers import PageQuestions, question_column
from studies.exports.tables.further import condition_values, value_columns
from studies.exports.tables.log import CELL, CONDITION, LEARNER, PREVIEW, SIMULATED, STUDY
from studies.exports.tables.origins import Origins
from studies.exports.tables.table import Column, Row, Table, TimeText, table_of
from studies.models import Attendance, Participant
from studies.results import blocks, flags, samples
from studies.results.samples import Standing
from studies.upgrading import DELAYED

_FLAG_COUNTS = {
    "questions": "First attempts at cards other than examples.",
    "fast_answers": "Those of them answered in under a second.",
    "tab_aways": "Answers during which the page was left.",
    "pastes": "Answers into which text was pasted.",
}
_FROM_PARTICIPANT = (
    Column("status", "text", f"One of: {', '.join(Status.values)}."),
    Column("stage", "text", f"The furthest page reached: {', '.join(Participant.Stage.values)}."),
    Column("over_quota", "boolean", "Whether they finished after their place had been given away."),
    Column("exclusion_reason", "text", "Why an experimenter excluded them."),
    Column("ruled_out", "text", "The exclusion rule that they meet, if any."),
    Column("attention_failures", "integer", "Attention checks failed."),
    Column("arrived_at", "time", "When they first followed the link, in UTC."),
    Column("consented_at", "time", "When they consented, in UTC."),
    Column("ended_at", "time", "When the study ended for them, in whichever way, in UTC."),
)
_TIMES = [column.name for column in _FROM_PARTICIPANT if column.kind == "time"]
COUNTED = Column("counted", "boolean", "Whether their standing is counted: the sample to analyse.")
STANDING = Column(
    "standing", "text", f"Counted, or the first reason why not. One of: {', '.join(Standing.values)}."
)
COLUMNS = (
    *(LEARNER, STUDY, CONDITION, PREVIEW),
    COUNTED,
    Column("excluded", "boolean", "Whether an experimenter excluded them."),
    *_FROM_PARTICIPANT,
    Column("cards_done", "integer", "Cards finished in all visits but one that is named delayed."),
    Column("quiz_answered", "integer", "Quiz questions answered."),
    Column(
        "quiz_correct",
        "integer",
        "Quiz questions answered correctly; a synonym counts when scored 3 or 4. "
        "Empty if none was answered, or some are not scored yet.",
    ),
    Column("quiz_level", "number", "The mean score of the quiz's synonyms, from 1 to 4."),
    Column("delayed_answered", "integer", "Test questions answered in the visit named delayed."),
    Column("delayed_correct", "integer", "As quiz_correct, for the delayed test."),
    Column("delayed_level", "number", "As quiz_level, for the delayed test."),
    *(Column(f"flag_{name}", "boolean", f"{rule} In any one visit.") for name, rule in flags.RULES.items()),
    *(Column(name, "integer", description) for name, description in _FLAG_COUNTS.items()),
    STANDING,
    Column(
        "policy_failed",
        "boolean",
        "Whether their condition's policy failed, so that the paper's chose some of their cards.",
    ),
    SIMULATED,
    CELL,
)
IDENTIFYING = (
    Column("recruiter_id", "text", "The person's id on the recruiting platform."),
    Column("assignment_id", "text", "The platform's id for their submission."),
    Column("delayed_assignment_id", "text", "The same, for the delayed test."),
    Column("project_id", "text", "The platform's id for the study."),
)


class People:
    def __init__(self, selection: Selection) -> None:
        self.columns = COLUMNS + IDENTIFYING if selection.recruiter_ids else COLUMNS
        self._sessions, self._origins = selection.sessions, Origins(selection)
        self._studies = {study.pk: study.name for study in selection.studies}
        self.on_pages = [PageQuestions(study) for study in selection.studies]

    def rows(self, ids: Sequence[int]) -> list[Row]:
        """For these learners: `columns`, and then their answers to questions, by name."""
        people = Participant.objects.filter(learner__in=ids, study__in=self._studies)
        times = {f"{name}_text": TimeText(name) for name in _TIMES}
        people = samples.with_standing(people).annotate(policy_failed=samples.policy_failed(), **times)
        second = Attendance.objects.filter(participant=OuterRef("pk"), name=DELAYED).values("assignment_id")
        people = people.annotate(delayed_assignment_id=Coalesce(Subquery(second), Value("")))
        participants = {person.learner_id: person for person in people}
        found = sessions_by_id(list(self._sessions.filter(learner__in=ids).values_list("pk", flat=True)))
        sessions, raised = defaultdict(list), flags.session_flags(list(found))
        table = blocks.block_table(list(found))
        for session in found.values():
            sessions[session.learner_id].append(session)

        on_pages = {pk: own for questions in self.on_pages for pk, own in questions.answers(ids).items()}
        rows: list[Row] = []
        for learner in Learner.objects.filter(pk__in=ids).order_by("pk"):
            person, own = participants.get(learner.pk), sessions[learner.pk]
            values: dict[str, Any] = {"learner": self._origins.learner_id(learner)}
            values |= _results(own, table[learner.pk]) | _flags([raised[session.pk] for session in own])
            values |= self._enrolment(person) if person else self._outside_a_study(own)
            answers = person.answers | on_pages.get(learner.pk, {}) if person else {}
            rows.append([*(values.get(column.name) for column in self.columns), answers])
        return rows

    def _enrolment(self, person: Any) -> dict[str, Any]:
        """Of a participant, with the annotations that `rows` adds."""
        plain = (CONDITION, PREVIEW, SIMULATED, *_FROM_PARTICIPANT, *IDENTIFYING)
        return {column.name: getattr(person, column.name) for column in plain} | {
            **{name: getattr(person, f"{name}_text") for name in _TIMES},
            "study": self._studies[person.study_id],
            "standing": person.standing,
            "cell": person.cell + 1 if person.condition else None,
            "counted": person.standing == Standing.COUNTED,
            "policy_failed": person.policy_failed,
            "excluded": person.excluded_at is not None,
        }

    def _outside_a_study(self, sessions: list[Session]) -> dict[str, Any]:
        if not sessions:
            return {}
        first = min(sessions, key=lambda session: session.pk)
        return {
            "study": self._origins.study(first),
            "condition": first.condition,
            "cell": self._origins.cell(first),
            "preview": first.preview,
            "simulated": self._origins.is_simulated(first),
        }


def _results(sessions: list[Session], row: blocks.Blocks) -> dict[str, Any]:
    main = [session for session in sessions if session.label != DELAYED]
    values: dict[str, Any] = {"cards_done": sum(session.cards_done for session in main)}
    for test, marks in (("quiz", row.quiz), ("delayed", row.delayed)):
        values[f"{test}_answered"] = marks.answered
        if marks.answered:
            values |= {f"{test}_correct": marks.right, f"{test}_level": marks.level}
    return values


def _flags(by_session: list[flags.Flags]) -> dict[str, Any]:
    raised = {f"flag_{name}": any(getattr(each, name) for each in by_session) for name in flags.RULES}
    return raised | {name: sum(getattr(each, name) for each in by_session) for name in _FLAG_COUNTS}


def participant_table(selection: Selection) -> Table:
    people, studies = People(selection), selection.studies
    described = [
        (each.name, question_column(each.name, each)) for s in studies for each in s.design.questions
    ]
    described += [pair for questions in people.on_pages for pair in questions.columns.items()]
    # Where two studies give one name to a number and to text, the column has to be text.
    texts = {key for key, column in described if column.kind == "text"}
    asked = {key: column._replace(kind="text") if key in texts else column for key, column in described}
    valued = {column.name: column for study in studies for column in value_columns(study)}
    values = {(study.name, name): own for study in studies for name, own in condition_values(study).items()}
    arm = itemgetter(COLUMNS.index(STUDY), COLUMNS.index(CONDITION))

    def spread(row: Row, answers: dict[str, Any]) -> Row:
        given = (str(answers.get(key, "")) if key in texts else answers.get(key) for key in asked)
        return [*row, *given, *(values.get(arm(row), {}).get(name, "") for name in valued)]

    def rows(ids: Sequence[int]) -> list[Row]:
        return [spread(row, answers) for *row, answers in people.rows(ids)]

    return table_of([*people.columns, *asked.values(), *valued.values()], selection.learners, rows)
