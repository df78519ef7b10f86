"""Checking a log against its deck, and spelling its phrases as the deck does."""

from functools import lru_cache

from cards.attempt import SYN, Attempt
from cards.deck import Deck
from cards.errors import InputError
from cards.grading import grade
from cards.tables import row_error
from cards.text import normalise
from students.logs.entries import Entry, Sitting, quoted

_normalised = lru_cache(maxsize=16_384)(normalise)


class Speller:
    """With no deck, the log's own answers and options give the spelling."""

    def __init__(self, name: str, deck: Deck | None) -> None:
        self.name, self.deck = name, deck
        items = deck.items if deck else ()
        self._prompts = {normalise(item.prompt): index for index, item in enumerate(items)}
        self._answers = {item.answer for item in items}

    def spell(self, sitting: Sitting) -> list[Entry]:
        entries = []
        for entry in sitting.entries:
            try:
                attempt = self._by_deck(self.deck, entry.attempt) if self.deck else entry.attempt
                attempt = _by_options(attempt)
            except InputError as cause:
                raise row_error(self.name, entry.line, str(cause)) from None
            item = self.deck.items[self.deck.index_of[attempt.prompt]].id if self.deck else entry.item
            entries.append(entry._replace(attempt=attempt, item=item))
        return entries

    def _by_deck(self, deck: Deck, row: Attempt) -> Attempt:
        index = deck.index_of.get(row.prompt, self._prompts.get(_normalised(row.prompt)))
        if index is None:
            raise InputError(f"the prompt {quoted(row.prompt)} is not in the deck. Is it the right deck?")
        item = deck.items[index]
        if _normalised(row.answer) not in deck.accepted[index]:
            wanted = f"the deck's answer to {quoted(item.prompt)} is {quoted(item.answer)}"
            raise InputError(f"{wanted}, not {quoted(row.answer)}.")
        response = row.response
        # A logged response that is already a deck answer was chosen or graded as that answer.
        if response and row.kind != SYN and response not in self._answers:
            graded = grade(deck, index, response)
            response = graded.response if graded.in_deck else response
        options = tuple(self._option(deck, index, option) for option in row.options)
        return row._replace(prompt=item.prompt, answer=item.answer, options=options, response=response)

    def _option(self, deck: Deck, index: int, option: str) -> str:
        if option in self._answers:
            return option
        if not (graded := grade(deck, index, option)).in_deck:
            raise InputError(f"the option {quoted(option)} is not an answer in the deck.")
        return graded.response


def _by_options(row: Attempt) -> Attempt:
    allowed = row.options or (row.answer,)
    if row.answer not in allowed:
        raise InputError(f"the answer {quoted(row.answer)} is not among the options.")
    if len(set(allowed)) < len(allowed):
        raise InputError("an option is listed twice.")
    if not row.response or row.response in allowed or row.kind == SYN:
        return row
    for option in allowed:
        if _normalised(option) == _normalised(row.response):
            return row._replace(response=option)
    if row.options:
        raise InputError(f"the response {quoted(row.response)} is not among the options.")
    return row
