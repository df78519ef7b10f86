"""The layout in which Renduchintala, Koehn and Eisner published their study. docs/logs.md describes it."""

import csv
import hmac
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from cards.errors import InputError
from cards.kinds import EX, MC, TP
from cards.outcomes import CORRECT, INCORRECT, NO_FEEDBACK
from cards.steps import QUIZ, TRAIN
from cards.tables import HEADER_WITHIN, csv_cause, read_lines, row_error
from students.logs import limits
from students.logs.details import Details
from students.logs.rows import LogRow, Setting, quoted

_SETTING = Setting(deck="verbs")
_COLUMNS = 11  # as in their published files
_KINDS = {"EX": EX, "MC": MC, "MCR": MC, "TP": TP, "TPR": TP}
_REVEALED, _UNTOLD = "revealed", "nofeedback"
_ROW = re.compile(
    r'^[^\t;,\n]{1,200}([\t;,])[^\t;,\n]{0,20}\1[" ]*(?:EX|MCR?|TPR?)[" ]*\1[" ]*\d', re.I | re.M
)
_STEP = re.compile(r"([1-9]\d{0,4})(?:[.,](\d)0?)?")
_PLACEHOLDER = re.compile(r"NULL|_*[A-Z]+(?:_[A-Z]+)+_*")


def separator_of(stream: IO[bytes], name: str, encoding: str) -> str | None:
    """The separator, if the file is in the authors' layout. The stream is left where it was."""
    position = stream.tell()
    start = "".join(islice(read_lines(stream, name, encoding), HEADER_WITHIN)).replace("\r", "\n")
    stream.seek(position)
    match = _ROW.search(start)
    return match[1] if match and "learner" not in start[: match.start()].lower() else None


def pseudonym(worker: str, key: str) -> str:
    return "w" + hmac.new(key.encode(), b"worker:" + worker.encode(), "sha256").hexdigest()[:12]


def read_rows(stream: IO[bytes], name: str, separator: str, key: str, encoding: str) -> Iterator[LogRow]:
    """A reveal has a row of its own there. Here it is a mark on the error before it."""
    rows: list[LogRow] = []
    reveals: dict[tuple[str, int], LogRow] = {}
    for line, cells in _rows(read_lines(stream, name, encoding), name, separator):
        try:
            row = _attempt(cells, key)
        except InputError as cause:
            raise row_error(name, line, str(cause)) from None
        row = row._replace(line=line, setting=_SETTING, details=Details(typed=row.response))
        if row.revealed and row.kind != EX:
            reveals[row.learner, row.card] = row
        else:
            rows.append(row)
        if len(rows) + len(reveals) > limits.MOST_AUTHORS_ROWS:
            raise limits.too_large(name, f"{limits.MOST_AUTHORS_ROWS:,} rows in the authors' layout")

    last_attempts: dict[tuple[str, int], int] = {}
    for row in rows:
        card = row.learner, row.card
        last_attempts[card] = max(row.attempt, last_attempts.get(card, 0))
    for row in rows:
        card = row.learner, row.card
        yield row._replace(revealed=True) if card in reveals and row.attempt == last_attempts[card] else row
    yield from (row for card, row in reveals.items() if card not in last_attempts)


def _rows(lines: Iterator[str], name: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, strict=True)
    started = False
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            started = started or (len(cells) > 2 and cells[2].upper() in _KINDS)  # past any title
            if started and any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise row_error(name, reader.line_num, csv_cause(error)) from error


def _attempt(cells: list[str], key: str) -> LogRow:
    if len(cells) < _COLUMNS - 1 or any(cells[_COLUMNS:]):
        raise InputError(f"the authors' layout has {_COLUMNS} cells in a row, and this one has {len(cells)}.")
    worker, _, kind, step, _, prompt, answer, options, response, feedback = cells[:10]
    feedback = feedback.lower()
    if not worker:
        raise InputError("the worker id is empty.")
    if kind.upper() not in _KINDS:
        raise InputError(f"the kind of card must be one of {', '.join(_KINDS)}, not {quoted(kind)}.")
    if not (numbers := _STEP.fullmatch(step)):
        raise InputError(f"the step must be a card and an attempt, such as 2.1, not {quoted(step)}.")
    if feedback not in (CORRECT, INCORRECT, _REVEALED, _UNTOLD):
        raise InputError(
            f"feedback must be correct, incorrect, revealed or nofeedback, not {quoted(feedback)}."
        )

    kind, card, part = _KINDS[kind.upper()], int(numbers[1]), int(numbers[2] or 0)
    quiz = feedback == _UNTOLD and kind == TP
    revealed = kind == EX or feedback == _REVEALED
    offered = (
        tuple(option.strip() for option in options.split(",")) if kind == MC and options != "ALL" else ()
    )
    if kind == EX or feedback == _UNTOLD:
        feedback = NO_FEEDBACK
    return LogRow(
        learner=pseudonym(worker, key),
        session="",
        card=card + part if quiz else card,  # the quiz is one card there, with a part for each question
        attempt=1 if quiz else part + 1,
        phase=QUIZ if quiz else TRAIN,
        kind=kind,
        prompt=prompt,
        answer=answer,
        options=offered,
        response="" if revealed or _PLACEHOLDER.fullmatch(response) else response,
        feedback=INCORRECT if feedback == _REVEALED else feedback,
        revealed=revealed,
    )
