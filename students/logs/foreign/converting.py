"""From another tool's table to a log, with an account of what was done."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import PurePath

from cards.deck import RECOGNITION, Deck
from cards.errors import InputError
from cards.kinds import EX, MC, TP
from cards.outcomes import NO_FEEDBACK
from cards.steps import QUIZ, TRAIN
from cards.tables import RawRow
from cards.text import join_cell, normalise, shield
from students.logs import further, log_csv
from students.logs.authors import pseudonym
from students.logs.files import sittings_of
from students.logs.foreign import values
from students.logs.foreign.items import ItemFinder, deck_of
from students.logs.foreign.mapping import ColumnMap
from students.logs.foreign.tables import Source
from students.logs.foreign.trials import Finder, FoundTrial
from students.logs.rows import LogRow, quoted

# What recruiters and these tools call the columns that lead back to a person.
_IDENTIFYING = re.compile(
    r"prolific.*|(mturk_)?worker_?id|assignment_?id|session_id|survey_code|sona_?id|ip(_address)?|e_?mail.*"
    r"|participant_(public_id|external_session_id|completion_code)"
)
_GOING_ON = ("", "space", "return", "enter")  # responses that may only have ended a screen
_SHOWN_PROMPTS, _ROWS_PREVIEWED = 3, 12  # chosen by judgement


class Conversion:
    """A table, read as a log.

    Attributes:
        name: Its first file's, for messages.
        deck: The one given, or else one made of its trials.
        sittings: Ready to be stored.
        kinds: How many rows are of each phase and kind.
        kept, withheld: The other columns: those that go with the rows, and those that identify people.
    """

    def __init__(
        self, source: Source, columns: ColumnMap, deck: Deck | None, key: str, title: str = ""
    ) -> None:
        """`key` is the secret that hides recruiters' ids, and `title` is for a new deck."""
        columns.check()
        self._source, self._map, self._key, self._finder = source, columns, key, Finder(source, columns)
        self.name, self.has_new_deck = source.records[0].file, deck is None
        self.kinds, self._unasked = Counter[tuple[str, str]](), Counter[str]()
        sessions = self._finder.sessions()
        if not (trials := [trial for own in sessions.values() for trial in own]):
            raise InputError(f"{self.name} has no trials. {self._left_out()}")
        times = list(filter(None, (columns.cell(trial.record, "rt") for trial in trials)))
        self._check_unit(times)
        self._decimal_marks = values.decimal_marks(times)
        self.deck = deck or deck_of(trials, title or PurePath(self.name).stem)
        self._items = ItemFinder(self.deck)
        self._answered = {
            each.sort for each in trials if each.response.lower() not in _GOING_ON or each.correct
        }

        used = {
            each for role, own in columns.columns.items() if role != "order" and len(own) == 1 for each in own
        }
        filled = {column for trial in trials for column in trial.record.cells}
        others = [each for each in source.columns if each in filled and each not in used]
        self.withheld = [each for each in others if _IDENTIFYING.fullmatch(each)]
        self.kept = further.column_names(
            further.OTHER, (each for each in others if each not in self.withheld)
        )
        self._hides_ids = any(map(_IDENTIFYING.fullmatch, columns.columns["learner"]))
        rows = (row for who, own in sessions.items() for row in self._rows(*who, own))
        self.sittings, _ = sittings_of(log_csv.log_rows(rows), self.name)
        if not self.sittings:
            raise InputError(f"{self.name} has no prompt that is in the deck. Is it the right deck?")

    @property
    def account(self) -> list[str]:
        """In sentences."""
        people = len({sitting.learner for sitting in self.sittings})
        examples, quiz = (
            self.kinds[TRAIN, EX] + self.kinds[QUIZ, EX],
            self.kinds[QUIZ, TP] + self.kinds[QUIZ, MC],
        )
        training = self.kinds.total() - examples - quiz
        said = [
            f"{self.kinds.total():,} trial(s) of {people:,} {'person' if people == 1 else 'people'}: "
            f"{examples:,} showed the answer, {training:,} asked for it in training "
            f"and {quiz:,} in the test.",
            self._left_out(),
            "No column names the person, so each file is one person." * (not self._map.columns["learner"]),
            "The people's ids are a recruiter's, so they are replaced by hashes." * self._hides_ids,
            f"Its {len(self.deck.items):,} item(s) make a deck, unless you have one of just these."
            * self.has_new_deck,
            f"Other columns, kept as other_NAME: {', '.join(self.kept.values())}." * bool(self.kept),
            f"Not kept, since they identify people: {', '.join(self.withheld)}." * bool(self.withheld),
        ]
        return list(filter(None, said))

    @property
    def first_rows(self) -> list[LogRow]:
        return list(islice((row for sitting in self.sittings for row in sitting.rows()), _ROWS_PREVIEWED))

    def _left_out(self) -> str:
        counts = [f"{what} ({count:,})" for what, count in self._finder.left_out.most_common()]
        if self._unasked:
            examples = ", ".join(quoted(prompt) for prompt, _ in self._unasked.most_common(_SHOWN_PROMPTS))
            counts.append(f"no right answer ({self._unasked.total():,}), such as {examples}")
        return f"Rows left out: {'; '.join(counts)}." if counts else ""

    def _check_unit(self, times: Sequence[str]) -> None:
        if not self._map.rt_unit and 2 * sum(map(values.looks_like_seconds, times)) > len(times):
            raise InputError(
                f"{self.name}: response times such as {times[0]} may be seconds. Name their unit.",
                "--rt-unit",
            )

    def _rows(self, learner: str, session: str, trials: Sequence[FoundTrial]) -> Iterator[RawRow]:
        card, cell = 0, self._map.cell
        conditions = list(dict.fromkeys(filter(None, (cell(trial.record, "condition") for trial in trials))))
        same = {
            "learner": pseudonym(learner, self._key) if self._hides_ids else learner,
            **{"session": session, "session_direction": RECOGNITION, "attempt": "1", "feedback": NO_FEEDBACK},
            "condition": conditions[0] if len(conditions) == 1 else "",
        }
        for trial in trials:
            if not (found := self._items.find(trial)):
                self._unasked[trial.prompt] += 1
                continue
            record, card = trial.record, card + 1
            cells = same | self._asked(trial, *found) | self._timed(trial) | {"card": str(card)}
            self.kinds[cells["phase"], cells["kind"]] += 1
            for name, column in self.kept.items():
                cells[name] = "" if (own := record.cells.get(column, "")) in log_csv.MISSING else own
            # One that changes within a session is a factor within the person.
            cells["factor_condition"] = cell(record, "condition") if len(conditions) > 1 else ""
            yield RawRow(record.file, record.line, list(cells), list(map(shield, cells.values())))

    def _asked(
        self, trial: FoundTrial, direction: str, answer: str, accepted: frozenset[str]
    ) -> dict[str, str]:
        cells = {
            **{"prompt": trial.prompt, "answer": answer, "direction": direction},
            **{"block": trial.sort[0], "trial": trial.sort[1] or "imported"},
            "phase": QUIZ if self._map.is_of("quiz", trial.record) else TRAIN,
        }
        if self._is_example(trial):
            unanswered = dict.fromkeys(("correct", "response", "typed", "options"), "")  # as ordered below
            return cells | {"kind": EX.code, "revealed": "true"} | unanswered
        right = normalise(trial.response) in accepted if trial.correct is None else trial.correct
        response = answer if right else trial.response
        is_choice = answer in trial.options and response in ("", *trial.options)
        return cells | {
            **{"kind": (MC if is_choice else TP).code, "revealed": "false", "correct": str(right)},
            **{"response": response, "typed": trial.response},
            "options": join_cell(dict.fromkeys(trial.options)) if is_choice else "",
        }

    def _is_example(self, trial: FoundTrial) -> bool:
        """With no response: where none of its sort ever has one, or where others are marked and it is not."""
        if self._map.is_of("examples", trial.record):
            return True
        is_unmarked = bool(self._map.columns["correct"]) and trial.correct is None
        return trial.response.lower() in _GOING_ON and (trial.sort not in self._answered or is_unmarked)

    def _timed(self, trial: FoundTrial) -> dict[str, str]:
        time = self._map.cell(trial.record, "rt")
        try:
            client_ms = values.milliseconds(time, self._map.rt_unit, self._decimal_marks)
        except ValueError as wanted:
            raise trial.record.error(f"the response time must be {wanted}, not {quoted(time)}.") from None
        return {"client_ms": client_ms, "answered_at": self._map.cell(trial.record, "time")}
