"""Checking a log against its deck, and spelling its phrases as the deck does."""

from functools import cached_property, lru_cache

from cards.blocks import sides
from cards.deck import Deck
from cards.errors import InputError
from cards.grading import grade
from cards.kinds import KINDS
from cards.outcomes import INCORRECT
from cards.protocol import STRICT
from cards.tables import row_error
from cards.text import normalise
from students.logs.rows import LogRow, quoted
from students.logs.spool import Sitting

CORRECTED = "some of its items have been corrected since. Their rows have the deck's text."
_PAGE = KINDS["PAGE"]
_TURNED = sides.Sides("answer", "prompt", "", (), (), None)
_normalised = lru_cache(maxsize=16_384)(normalise)


class Speller:
    """Checks a log's rows against a deck, and spells them as it does.

    Attributes:
        deck: With none, the log's own answers and options give the spelling.
        has_corrected: Whether any row so far was known only by its item's id.
    """

    def __init__(self, name: str, deck: Deck | None) -> None:
        self.name, self.deck, self.has_corrected = name, deck, False
        items = deck.items if deck else ()
        self._prompts = {normalise(item.prompt): index for index, item in enumerate(items)}
        self._pairs = {(item.prompt, item.answer): index for index, item in enumerate(items)}
        self._answers = {item.answer for item in items}

    def spell(self, sitting: Sitting, *, corrected: bool = False) -> list[LogRow]:
        """Each row with its item's id. With `corrected`, the log's id finds text that the deck lacks."""
        rows, ids = [], sitting.spool.item_ids if corrected else None
        for row in sitting.rows():
            try:
                if row.has_other_sides:
                    rows.append(self._with_item(row))
                else:
                    rows.append((self._turned if row.is_turned else self)._spelled(row, ids))
            except InputError as cause:
                raise row_error(self.name, row.line, str(cause)) from None
        return rows

    @cached_property
    def _turned(self) -> "Speller":
        return Speller(self.name, self.deck and sides.put(self.deck, _TURNED))

    def _spelled(self, row: LogRow, ids: dict[str, str] | None) -> LogRow:
        if (deck := self.deck) and ids is not None and row.item in deck.position_of:
            row = self._as_corrected(deck, row, ids)
        return _by_options(self._by_deck(deck, row) if deck else row)

    def _with_item(self, row: LogRow) -> LogRow:
        """Its text could be any column's, so it stays as it is. Only a page may have no item."""
        if row.kind == _PAGE:
            return row._replace(item="")
        if self.deck is None or row.item in self.deck.position_of:
            return row
        if (index := self._index(self.deck, row)) is None:
            raise InputError(f"the item of {quoted(row.prompt)} is not in the deck. Is it the right deck?")
        return row._replace(item=self.deck.items[index].id)

    def _index(self, deck: Deck, row: LogRow) -> int | None:
        """Turned around, several items may have one prompt."""
        if (index := deck.position_of.get(row.item)) is not None and deck.items[index].prompt == row.prompt:
            return index
        if (index := self._pairs.get((row.prompt, row.answer))) is not None:
            return index
        return deck.index_of.get(row.prompt, self._prompts.get(_normalised(row.prompt)))

    def _as_corrected(self, deck: Deck, row: LogRow, ids: dict[str, str]) -> LogRow:
        """`ids` leads from an answer in the log to its item."""
        index = self._index(deck, row)
        if index is None or _normalised(row.answer) not in deck.accepted[index]:
            index = deck.position_of[row.item]
            accepted = deck.accepted[index]
            if _normalised(row.prompt) in accepted and _normalised(row.answer) not in accepted:
                return row  # the other direction
            self.has_corrected = True
        item = deck.items[index]

        def today(answer: str) -> str:
            if answer == row.answer:
                return item.answer
            place = None if answer in self._answers else deck.position_of.get(ids.get(answer, ""))
            return answer if place is None else deck.items[place].answer

        response = today(row.response) if KINDS[row.kind].is_traced else row.response
        options = tuple(map(today, row.options))
        return row._replace(prompt=item.prompt, answer=item.answer, options=options, response=response)

    def _by_deck(self, deck: Deck, row: LogRow) -> LogRow:
        index = self._index(deck, row)
        if index is None:
            raise InputError(f"the prompt {quoted(row.prompt)} is not in the deck. Is it the right deck?")
        item = deck.items[index]
        if _normalised(row.answer) not in deck.accepted[index]:
            wanted = f"the deck's answer to {quoted(item.prompt)} is {quoted(item.answer)}"
            raise InputError(f"{wanted}, not {quoted(row.answer)}.")
        if row.details.trial and row.answer in row.options and not self._answers.issuperset(row.options):
            return row._replace(item=item.id, prompt=item.prompt)  # a trial may offer an item's own options
        response = row.response
        # A logged response that is already a deck answer was chosen or graded as that answer.
        if response and KINDS[row.kind].is_traced and response not in self._answers:
            graded = grade(deck, index, response, STRICT)
            is_near_miss = graded.correct and row.feedback == INCORRECT and response == row.details.typed
            response = graded.response if graded.in_deck and not is_near_miss else response
        options = row.options
        if not self._answers.issuperset(options):
            options = tuple(self._option(deck, index, option) for option in options)
        spelled = item.id, item.prompt, item.answer, options, response
        if spelled == (row.item, row.prompt, row.answer, row.options, row.response):  # as in any export
            return row
        return row._replace(
            item=item.id, prompt=item.prompt, answer=item.answer, options=options, response=response
        )

    def _option(self, deck: Deck, index: int, option: str) -> str:
        if option in self._answers:
            return option
        if not (graded := grade(deck, index, option, STRICT)).in_deck:
            raise InputError(f"the option {quoted(option)} is not an answer in the deck.")
        return graded.response


def _by_options(row: LogRow) -> LogRow:
    allowed = row.options or (row.answer,)
    if row.answer not in allowed:
        raise InputError(f"the answer {quoted(row.answer)} is not among the options.")
    if len(set(allowed)) < len(allowed):
        raise InputError("an option is listed twice.")
    if not row.response or row.response in allowed or not KINDS[row.kind].is_traced:
        return row
    for option in allowed:
        if _normalised(option) == _normalised(row.response):
            return row._replace(response=option)
    if row.options:
        raise InputError(f"the response {quoted(row.response)} is not among the options.")
    return row
