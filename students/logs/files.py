"""Reading a response log from a file. Nothing here needs Django."""

import tempfile
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import IO, NamedTuple

from cards.deck import RECOGNITION, Deck
from cards.errors import InputError
from cards.tables import open_file, row_error
from students.logs import authors, limits, log_csv
from students.logs.details import Details
from students.logs.rows import CORE_COLUMNS, LogRow, Setting, quoted
from students.logs.spelling import CORRECTED, Speller
from students.logs.spool import Sitting, Spool

MOST_WARNINGS = 20  # chosen by judgement
_NO_DETAILS, _NO_SETTING = Details(), Setting()

Source = str | Path | IO[bytes]


class Log(NamedTuple):
    """A log file, read and checked.

    Attributes:
        attempts: By learner, then session, card and attempt.
        deck: The one given, facing the way that the log does.
    """

    attempts: list[LogRow]
    warnings: list[str]
    deck: Deck | None


def read_log(
    source: Source,
    name: str = "",
    deck: Deck | None = None,
    *,
    key: str = "",
    encoding: str = "",
    direction: str = "",
) -> Log:
    """What a model can read of the log CSV or the authors' layout, from a path or a binary stream.

    Pages, ratings, cards on other columns and answers that were undone are passed over. With a deck, every
    row is checked against it and spelled as it is, also where its `item` has since been corrected. Where an
    export holds several decks or directions, the others are left out with a warning, unless `direction` has
    chosen.
    `key` is the secret that hides worker ids. The file is UTF-8 unless `encoding` names another.
    """
    name = name or str(source)
    whole, warnings = read_sittings(source, name, key, encoding)
    parts = [part for sitting in whole for part in sitting.by_direction()]
    parts = [part for part in parts if direction in ("", part.setting.direction or RECOGNITION)]
    if not (sittings := [part for part in parts if part.rows()]):
        raise InputError(f"{name} has no cards on a deck's own sides{f' in {direction}' * bool(direction)}.")
    by_deck: dict[tuple[str, ...], list[Sitting]] = {}
    for sitting in sittings:
        by_deck.setdefault(sitting.setting[:3] if deck else (), []).append(sitting)

    faced: Deck | None = None
    played_as: tuple[str, str] | None = None
    kept: dict[int, list[LogRow]] = {}
    misfits: list[tuple[list[Sitting], InputError]] = []
    corrected = False
    for group in sorted(
        by_deck.values(), key=lambda each: (not _has_its_text(deck, each[0]), _is_mute(each))
    ):
        setting = group[0].setting
        speller = Speller(name, faced or (deck and deck.facing(setting.direction)))
        # A copy of a deck has its ids, and so has the other direction. Neither is a correction.
        by_id = played_as in (None, (setting.deck, setting.direction))
        try:
            kept[id(group[0])] = _attempts(speller, group[0], by_id)
        except InputError as error:
            misfits.append((group, error))
            continue
        faced, played_as = speller.deck, played_as or (setting.deck, setting.direction)
        kept |= {id(sitting): _attempts(speller, sitting, by_id) for sitting in group[1:]}
        corrected |= speller.has_corrected
    if not played_as:
        raise misfits[0][1]
    warnings += [f"{name}: {CORRECTED}"] * corrected
    warnings += [_left_out(group, error, played_as[0]) for group, error in misfits]
    return Log([row for sitting in sittings for row in kept.get(id(sitting), ())], warnings, faced)


def _left_out(group: list[Sitting], error: InputError, deck: str) -> str:
    if (setting := group[0].setting).deck == deck and any(each.has_turned for each in group):
        way = setting.direction or RECOGNITION
        return f"Left out the cards asked in {way}, in {len(group):,} session(s). --direction chooses."
    return f"Left out {len(group):,} session(s) on another deck. {error}"


def _is_mute(group: list[Sitting]) -> bool:
    """A design may only show its items one way round, and ask them the other."""
    return not any(row.response for sitting in group for row in sitting.rows())


def _has_its_text(deck: Deck | None, sitting: Sitting) -> bool:
    try:
        Speller("", deck and deck.facing(sitting.setting.direction)).spell(sitting)
    except InputError:
        return False
    return True


def _attempts(speller: Speller, sitting: Sitting, by_id: bool) -> list[LogRow]:
    """With the ids and times that a model can use. The other columns would only take memory."""
    rows = speller.spell(sitting, corrected=by_id)
    return [
        LogRow._make((*row[: len(CORE_COLUMNS)], row.item, _timing(row), _NO_SETTING, None, 0, None))
        for row in rows
    ]


def _timing(row: LogRow) -> Details:
    known = row.details
    if known.served_at is None and known.answered_at is None and known.client_ms is None:
        return _NO_DETAILS
    return Details(served_at=known.served_at, answered_at=known.answered_at, client_ms=known.client_ms)


def read_sittings(source: Source, name: str, key: str, encoding: str = "") -> tuple[list[Sitting], list[str]]:
    """The file's sessions, each learner's together and in order, and warnings about it."""
    if isinstance(source, str | Path):
        with open_file(source) as stream:
            return read_sittings(stream, name, key, encoding)
    if not source.seekable():
        with seekable(source) as copy:
            return read_sittings(copy, name, key, encoding)
    encoding = encoding or "utf-8-sig"
    limits.check_size(source, name, encoding)
    if separator := authors.separator_of(source, name, encoding):
        rows = authors.read_rows(source, name, separator, key, encoding)
    else:
        rows = log_csv.read_rows(source, name, encoding)
    # The authors' files are as they were published, so nobody can be asked to settle a clash in them.
    sittings, warnings = sittings_of(rows, name, forgiving=bool(separator))
    if not sittings:
        raise InputError(f"{name} has a header and no rows.")
    return sittings, warnings


def seekable(stream: IO[bytes]) -> IO[bytes]:
    """Itself, or a copy of a pipe, which stops just past the largest log."""
    if stream.seekable():
        return stream
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (the caller closes it)
    while copy.tell() <= limits.MOST_MEGABYTES * limits.MEGABYTE and (part := stream.read(limits.MEGABYTE)):
        copy.write(part)
    copy.seek(0)
    return copy


def sittings_of(
    rows: Iterable[LogRow], name: str, *, forgiving: bool = False
) -> tuple[list[Sitting], list[str]]:
    repeats = _Repeats(name, forgiving=forgiving)
    sittings = [sitting for own in _gather(rows, name) for sitting in _by_time(own, repeats)]
    return sittings, repeats.warnings()


def _gather(rows: Iterable[LogRow], name: str) -> list[list[Sitting]]:
    """Each learner's sessions."""
    learners: dict[str, dict[str, Sitting]] = {}
    spool, sessions = Spool(), 0
    for count, row in enumerate(rows, 1):
        learner, label = row.learner, row.session
        own = learners.setdefault(learner, {})
        if label not in own:
            if own and (not label or "" in own):
                cause = f"learner {quoted(learner)} has rows with a session and rows without one. Fill it in."
                raise row_error(name, row.line, cause)
            if (sessions := sessions + 1) > limits.MOST_SESSIONS:
                raise limits.too_large(name, f"{limits.MOST_SESSIONS:,} sessions")
            own[label] = Sitting(learner, label, row.setting, row.line, spool)
        sitting = own[label]
        if row.setting != sitting.setting:
            raise row_error(name, row.line, _changed_setting(sitting, row))
        spool.add(sitting, row)
        if count > limits.MOST_ROWS:  # stray quotation marks can hide rows from the first count
            raise limits.too_large(name, f"{limits.MOST_ROWS:,} rows")
        if sitting.size > (most := limits.MOST_ROWS_IN_A_SESSION):
            raise row_error(name, row.line, f"a session can have at most {most:,} rows.")
    return [list(own.values()) for own in learners.values()]


def _changed_setting(sitting: Sitting, row: LogRow) -> str:
    pairs = zip(Setting._fields, map(str, row.setting), map(str, sitting.setting), strict=True)
    column, here, there = next(pair for pair in pairs if pair[1] != pair[2])
    return f"{column} is {quoted(here)}, but {quoted(there)} in row {sitting.line} of the same session."


class _Repeats:
    """Rows that a file has twice. Two that differ are an error, unless it is `forgiving`."""

    def __init__(self, name: str, *, forgiving: bool) -> None:
        self._name, self._forgiving = name, forgiving
        self._first: list[str] = []
        self._count = 0

    def check(self, rows: list[LogRow]) -> None:
        seen: dict[tuple[int, int], LogRow] = {}
        for row in rows:
            if (kept := seen.setdefault(row.place, row)) is not row:
                self._note(row, kept.line, first_difference(row, kept))

    def _note(self, row: LogRow, first: int, column: str) -> None:
        if column and not self._forgiving:
            cause = f"{row} is also in row {first}, with a different {column}."
            advice = "Remove one, or tell their sessions apart in a session column."
            raise row_error(self._name, row.line, f"{cause} {advice}")
        self._count += 1
        if self._count <= MOST_WARNINGS:
            how = f", with a different {column}" if column else ""
            place = f"{self._name}, row {row.line}"
            self._first.append(f"{place}: {row} was submitted twice{how}. Kept row {first}.")

    def warnings(self) -> list[str]:
        more = self._count - len(self._first)
        return self._first + ([f"{self._name}: {more:,} more rows were there twice."] if more else [])


def _by_time(sittings: list[Sitting], repeats: _Repeats) -> list[Sitting]:
    """A spreadsheet's sort may have shuffled a learner's sessions. With no times, the file's order stands."""
    timed: list[tuple[datetime, int]] = []
    for index, sitting in enumerate(sittings):
        if not sitting.is_in_order:
            repeats.check(sitting.as_written())
        if sitting.start:
            timed.append((sitting.start, index))
    return [sittings[index] for _, index in sorted(timed)] if len(timed) == len(sittings) else sittings


def first_difference(one: LogRow, other: LogRow) -> str:
    """The first column in which two records of an attempt differ, ids aside. Empty if none does."""
    pairs = zip(CORE_COLUMNS[2:], one[2:], other[2:], strict=False)
    return next((column for column, here, there in pairs if here != there), "")
