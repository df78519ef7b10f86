"""Finding the trials among a table's rows."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from students.logs.foreign import values
from students.logs.foreign.mapping import FLAG, ColumnMap
from students.logs.foreign.tables import Record, Source, plain
from students.logs.rows import quoted

_CROSSES = {"+", "＋", "✚", "•"}
_BETWEEN = re.compile(r"(?:^|_)(fixation|feedback|instructions?|blank|mask|break|iti|isi)(?:_|\d|$)")
_NAMING_A_SCREEN = ("screen", "screen_name")


@dataclass(slots=True)
class FoundTrial:
    """A row that may be a trial.

    Attributes:
        prompt, answer, options: As they were shown. The answer is empty where the row has none.
        response: As it was given, or the text of the button.
        sort: Its block and the name of its trial.
    """

    record: Record
    prompt: str
    answer: str
    options: list[str]
    response: str
    correct: bool | None
    sort: tuple[str, str]


class Finder:
    """Reads a table's rows by a map.

    Attributes:
        left_out: How many rows, by what they are.
    """

    def __init__(self, source: Source, columns: ColumnMap) -> None:
        self._source, self._tool, self._map = source, source.tool, columns
        self.left_out = Counter[str]()

    def sessions(self) -> dict[tuple[str, str], list[FoundTrial]]:
        """By learner and session, in order."""
        found: dict[tuple[str, str], list[Record]] = {}
        for record in self._source.records:
            if what := self._no_trial(record):
                self.left_out[what] += 1
            else:
                found.setdefault((self._learner(record), self._map.cell(record, "session")), []).append(
                    record
                )
        return {key: list(map(self._read, self._one_each(self._in_order(own)))) for key, own in found.items()}

    def _learner(self, record: Record) -> str:
        if not self._map.columns["learner"]:
            return PurePath(record.file).stem
        if not (learner := self._map.cell(record, "learner")):
            raise record.error(f"{self._map.columns['learner'][0]} is empty, so whose row is this?", FLAG)
        return learner.removesuffix(".0") if learner[:-2].isdecimal() else learner  # as pandas writes an id

    def _no_trial(self, record: Record) -> str:
        if what := self._tool.no_trial(record.cells):
            return what
        if "only" in self._map.rows:
            if not self._map.is_of("only", record):
                return f"not {self._map.rows['only']}"
        elif not self._map.cell(record, "correct") or not self._tool.is_response(record.cells):
            names = (
                self._map.cell(record, "trial"),
                *(record.cells.get(each, "") for each in _NAMING_A_SCREEN),
            )
            if not self._map.cell(record, "response") and (name := _BETWEEN.search(plain(" ".join(names)))):
                return name[1]
        prompt = values.shown(self._map.cell(record, "prompt"))
        if prompt in _CROSSES and not self._map.cell(record, "response"):
            return "fixation"
        return "" if prompt else "no prompt"

    def _in_order(self, records: list[Record]) -> list[Record]:
        advice = "If these are other people or another sitting, name the column that tells them apart."
        places = [values.position(self._map.cell(record, "order")) for record in records]
        if None in places:
            for other in (each for each in records if each.file != records[0].file):
                raise other.error(f"this person and session are in {records[0].file} too. {advice}", FLAG)
            return records
        first: dict[float, Record] = {}
        for place, record in zip(places, records, strict=True):
            if (kept := first.setdefault(place or 0, record)).cells != record.cells:
                column = self._map.columns["order"][0]
                where = f"row {kept.line}" + f" of {kept.file}" * (kept.file != record.file)
                raise record.error(f"{where} has the same person, session and {column}. {advice}", FLAG)
            if kept is not record:
                self.left_out["there twice"] += 1
        return [first[place] for place in sorted(first)]

    def _one_each(self, records: list[Record]) -> Iterator[Record]:
        """Of a trial's rows, the first response, or else the last event."""
        trials: dict[object, list[Record]] = {}
        for record in records:
            trials.setdefault(self._tool.trial_key(record.cells) or id(record), []).append(record)
        for own in trials.values():
            if len(own) > 1:
                self.left_out["further events of a trial"] += len(own) - 1
            yield next((each for each in own if self._tool.is_response(each.cells)), own[-1])

    def _read(self, record: Record) -> FoundTrial:
        cell, tool = self._map.cell, self._tool
        answer = values.shown(cell(record, "answer"))
        given = values.parts(cell(record, "response")) if tool.is_response(record.cells) else []
        if len(given) > 1 and answer:
            raise record.error(f"there are {len(given)} responses in one cell. Name a column with one.", FLAG)
        response = given[0] if given else ""
        listed = (record.cells.get(column, "") for column in self._map.columns["options"])
        options = values.options(list(filter(None, listed)))
        try:
            correct = values.verdict(said) if (said := cell(record, "correct")) else None
        except ValueError as wanted:
            raise record.error(
                f"{self._map.columns['correct'][0]} must be {wanted}, not {quoted(said)}."
            ) from None
        if tool.counts_buttons(record.cells):
            buttons = {str(place): text for place, text in enumerate(options)}
            can_be_judged = options or answer.isdecimal() or correct is not None
            is_asked = answer and not self._map.is_of("examples", record)
            if response.isdecimal() and is_asked and not can_be_judged:
                cause = f"the response {response} is a button's position. Name the column of the options."
                raise record.error(cause, FLAG)
            if cell(record, "response") in (record.cells.get("response"), record.cells.get("button_pressed")):
                response = buttons.get(response, response)
            answer = answer if answer in options else buttons.get(answer, answer)
        sort = cell(record, "block"), cell(record, "trial") or tool.part(record.cells)
        return FoundTrial(
            record, values.shown(cell(record, "prompt")), answer, options, response, correct, sort
        )
