"""An import: each session of the file is new, already here, a continuation, or a conflict."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePath
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db import IntegrityError

from cards.errors import InputError
from cards.models import DeckVersion
from cards.short_writes import ShortWrites
from cards.tables import row_error
from cards.text import split_cell
from students.access import visible_sessions
from students.erasure.erasing import erased_among
from students.erasure.models import Erasure
from students.logs.cells import LONGEST_LABEL
from students.logs.files import first_difference
from students.logs.importing.additions import Additions
from students.logs.importing.decks import DeckChooser, Fitted
from students.logs.importing.hiding import SESSIONS_PER_WRITE, changing_imports, hidden_if_new, show_hidden
from students.logs.importing.writing import Writer
from students.logs.rows import LogRow, Setting
from students.logs.spool import ROWS_IN_MEMORY, Sitting, batches
from students.logs.stored import ATTEMPT_FIELDS, Snapshot, qualified_label
from students.models import AuditRecord, Cohort, Learner, Session, new_label

SITTINGS_PER_BATCH = SESSIONS_PER_WRITE
# For a log with no session column. It is the same on every site, so their exports of that log agree.
_ONLY_SESSION = "main"
_APART = "Nothing was imported. If these are other people, give their ids a prefix."

# A deck, or what stores one. If that is new, it comes with the log's rows or not at all.
GivenDeck = DeckVersion | Callable[[], DeckVersion]


@dataclass
class ImportedLog:
    """What an import stored.

    Attributes:
        rows: How many were new.
        sessions: How many were new or continued.
        already_here: How many rows were passed over.
        cohorts: Those that it made, by name.
    """

    rows: int = 0
    sessions: int = 0
    already_here: int = 0
    cohorts: dict[str, Cohort] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.rows:
            known = f": all {self.already_here:,} rows were already here" if self.already_here else ""
            return f"Nothing new{known}."
        into = f" as {', '.join(self.cohorts)}" if self.cohorts else ""
        known = f" {self.already_here:,} more were already here." if self.already_here else ""
        return f"Imported {self.rows:,} row(s) of {self.sessions:,} session(s){into}.{known}"


class Stored(NamedTuple):
    """A session that is already here.

    Attributes:
        rows: The `ATTEMPT_FIELDS` of each of its events.
    """

    session: Session
    rows: list[tuple[Any, ...]]


def store_log(
    sittings: Sequence[Sitting],
    name: str,
    *,
    user: User | None = None,
    decks: Sequence[GivenDeck] = (),
    title: str = "",
    prefix: str = "",
) -> ImportedLog:
    """Store all of a file's sessions, or none. With no user this has an admin's rights.

    The file is compared only with what the user may see, so it neither touches nor reveals others' data.
    Call it outside a transaction, or on SQLite answers wait until it ends.
    """
    with changing_imports():
        versions = [hidden_if_new(each) if callable(each) else each for each in decks]
        run = _Run(name, user, versions, title, prefix)
        erased = _Erased({sitting.learner for sitting in sittings}, name)
        run.result.warnings += erased.warnings()
        sized = ((each, each.size) for each in sittings if each.learner not in erased.labels)
        try:
            for batch in batches(sized, SITTINGS_PER_BATCH, ROWS_IN_MEMORY):
                run.store([sitting for sitting, _ in batch])
        except IntegrityError:
            erased.refuse_more()
            raise
        with run.writes.atomic():
            erased.refuse_more()
            run.finish()
    return run.result


class _Erased:
    """The learners of a file who were erased here."""

    def __init__(self, learners: set[str], name: str) -> None:
        self._learners, self._name, self._marks = learners, name, Erasure.objects.count()
        self.labels = erased_among(learners)

    def warnings(self) -> list[str]:
        who = f"{len(self.labels):,} learner(s) who withdrew or were erased here"
        return [f"{self._name}: left out the rows of {who}."] if self.labels else []

    def refuse_more(self) -> None:
        if Erasure.objects.count() != self._marks and erased_among(self._learners) != self.labels:
            cause = "one of its learners was erased while it was being imported"
            raise InputError(f"{self._name}: {cause}. Nothing was imported. Import it again.")


def _origin(setting: Setting) -> dict[str, Any]:
    # An export says which study a session was in, even if none. That outlasts the import's own name.
    study = {"study": setting.study} if setting.study or setting.deck_version else {}
    return study | {name: said for name in ("simulated", "visit", "cell") if (said := getattr(setting, name))}


def _as_row(event: Sequence[Any]) -> LogRow:
    """From its `ATTEMPT_FIELDS`."""
    row = LogRow("", "", *event)
    return row._replace(options=tuple(split_cell(event[ATTEMPT_FIELDS.index("options")])))


class _Run:
    """One import under way, which stores a batch of sessions at a time."""

    def __init__(
        self, name: str, user: User | None, decks: Sequence[DeckVersion], title: str, prefix: str
    ) -> None:
        self.name, self.user, self.title, self.prefix = name, user, title, prefix
        self.chooser = DeckChooser(name, user, decks)
        self.learners: dict[str, Learner] = {}
        self.result, self.writes, self.additions = ImportedLog(), ShortWrites(), Additions()
        # An id means the same person again only in one's own imports. The admins' are one pool.
        imports = Cohort.objects.filter(kind=Cohort.Kind.IMPORT)
        if user and not user.is_superuser:
            imports = imports.filter(members=user)
        else:
            imports = imports.exclude(members__is_superuser=False)
        self.own_imports = set(imports.values_list("pk", flat=True))

    def store(self, sittings: Sequence[Sitting]) -> None:
        known = self._known_sessions({self.prefix + sitting.learner for sitting in sittings})
        writer = Writer()
        for sitting in sittings:
            own = known[self.prefix + sitting.learner]
            rivals = own.get(sitting.label, []) if sitting.label else list(chain(*own.values()))
            fitted = self.chooser.fit(sitting, rivals[0].session if sitting.label and rivals else None)
            match = self._match(sitting, fitted, rivals)
            last = match.rows[-1][:2] if match else (0, 0)
            new = [row for row in fitted.rows if row.place > last]
            self.result.already_here += len(fitted.rows) - len(new)
            self.result.rows += len(new)
            self.result.sessions += bool(new)
            if not match:
                writer.add_events(self._new_session(sitting, fitted, own), new)
            elif match.session.token is None:
                self.additions.catch_up(match.session, fitted.rows)
                if new:
                    writer.add_events(self._sequel(sitting, match.session), new)
        writer.write(self.writes)

    def finish(self) -> None:
        """Everything comes into sight at once."""
        self.additions.join()
        if self.result.rows:
            show_hidden()
            AuditRecord.objects.create(
                actor=self.user.get_username() if self.user else "command line",
                action="import",
                cohort=next(iter(self.result.cohorts.values()), None),
                detail={"rows": self.result.rows, "sessions": self.result.sessions},
            )

    def _sequel(self, sitting: Sitting, stored: Session) -> Session:
        if self.additions.continues(stored):
            cause = "another learner id in this file continues the same session. Keep one of them."
            raise row_error(self.name, sitting.line, cause)
        return self.additions.sequel_to(stored)

    def _known_sessions(self, labels: set[str]) -> dict[str, dict[str, list[Stored]]]:
        """By the learner's id in the file, then by the session's label."""
        visible = visible_sessions(self.user) if self.user else Session.objects.all()
        stems = {label.rpartition("@")[0] for label in labels}
        known: dict[str, dict[str, list[Stored]]] = defaultdict(dict)
        snapshot = Snapshot(visible.filter(learner__label__in=labels | stems))
        for session, rows in snapshot.read(*ATTEMPT_FIELDS):
            for label in (session.learner.label, qualified_label(session.learner)):
                known[label].setdefault(session.label, []).append(Stored(session, rows))
                if session.learner.source_id in self.own_imports:
                    self.learners.setdefault(label, session.learner)
        return known

    def _match(self, sitting: Sitting, fitted: Fitted, rivals: list[Stored]) -> Stored | None:
        """The stored session that this one repeats or continues."""
        if not sitting.label:  # then the learner's sessions on other decks are no rivals
            prompt, first = ATTEMPT_FIELDS.index("prompt"), fitted.rows[0].prompt
            rivals = [
                each
                for each in rivals
                if each.rows[0][prompt] in fitted.deck.index_of or each.rows[0][prompt] == first
            ]
        conflicts = []
        for rival in rivals:
            if not (conflict := self._conflict(fitted.rows, rival)):
                return rival
            conflicts.append(conflict)
        if conflicts:
            raise conflicts[0]
        return None

    def _conflict(self, given: list[LogRow], stored: Stored) -> InputError | None:
        rows = {row[:2]: row for row in stored.rows}
        last = max(rows)
        for new in given:
            if row := rows.get(new.place):
                if not (column := first_difference(new, _as_row(row))):
                    continue
                cause = f"{new} is already here with a different {column}."
            elif stored.session.token:
                cause = f"{new} is not in the session that was played on this site."
            elif new.place < last:
                cause = f"{new} falls before rows that are already here, and a log only grows at its end."
            else:
                continue
            return row_error(self.name, new.line, f"{cause} {_APART}", "--prefix")
        return None

    def _new_session(self, sitting: Sitting, fitted: Fitted, taken: Container[str]) -> Session:
        setting, label = sitting.setting, self.prefix + sitting.learner
        if len(label) > LONGEST_LABEL:
            cause = f"with the prefix, learner has more than {LONGEST_LABEL} characters."
            raise row_error(self.name, sitting.line, cause)
        if (warning := self.chooser.warning(setting, fitted)) and warning not in self.result.warnings:
            self.result.warnings.append(warning)
        cohort = self._cohort(self.title or setting.study or PurePath(self.name).stem)
        if label not in self.learners:
            self.learners[label] = Learner(label=label, source=cohort)
        return Session(
            learner=self.learners[label],
            label=sitting.label or (new_label() if _ONLY_SESSION in taken else _ONLY_SESSION),
            cohort=cohort,
            condition=setting.condition,
            preview=setting.preview,
            deck_version_id=fitted.version,
            direction=fitted.direction,
            origin=_origin(setting),
            is_hidden=True,
        )

    def _cohort(self, name: str) -> Cohort:
        if name not in self.result.cohorts:
            with self.writes.atomic():
                cohort = Cohort.objects.create(
                    name=name[:LONGEST_LABEL], kind=Cohort.Kind.IMPORT, is_hidden=True
                )
                cohort.members.set([self.user] if self.user else [])
            self.result.cohorts[name] = cohort
        return self.result.cohorts[name]
