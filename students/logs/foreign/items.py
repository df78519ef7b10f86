"""The item that each trial asked: in a deck that was given, or in one made from the trials."""

from collections.abc import Sequence

from cards.deck import PRODUCTION, RECOGNITION, Deck
from cards.errors import InputError
from cards.importing.limits import MAX_ITEMS, MAX_TEXT
from cards.item import Item
from cards.text import normalise
from students.logs.foreign.mapping import FLAG
from students.logs.foreign.trials import FoundTrial
from students.logs.rows import quoted


def deck_of(trials: Sequence[FoundTrial], title: str) -> Deck:
    """A pair that is asked both ways round is one item. With no answers, right responses stand for them."""
    first: dict[str, tuple[str, FoundTrial]] = {}
    for trial in sorted(trials, key=lambda each: not each.answer):
        if not (answer := trial.answer or (trial.response if trial.correct else "")):
            continue
        if answer in first and first[answer][0] == trial.prompt and trial.prompt not in first:
            continue
        if max(len(trial.prompt), len(answer)) > MAX_TEXT:
            raise trial.record.error(f"a prompt or an answer can have at most {MAX_TEXT:,} characters.")
        known, other = first.setdefault(trial.prompt, (answer, trial))
        if trial.answer and normalise(known) != normalise(answer):
            there = f"{quoted(known)} in {other.record.file}, row {other.record.line}"
            cause = f"the answer to {quoted(trial.prompt)} is {quoted(answer)} here, but {there}."
            raise trial.record.error(
                f"{cause} Name the columns that tell items apart, and their answers.", FLAG
            )
    if not first:
        raise InputError("No row has a right answer. Choose a deck, or name the column that has them.", FLAG)
    if len(first) > MAX_ITEMS:
        raise InputError(f"There are {len(first):,} different prompts, and a deck can have {MAX_ITEMS:,}.")
    return Deck(tuple(Item(prompt, (first[prompt][0],)) for prompt in sorted(first)), title=title)


class ItemFinder:
    """Looks prompts up on both sides of a deck."""

    def __init__(self, deck: Deck) -> None:
        self._sides = [
            (direction, faced, {normalise(item.prompt): index for index, item in enumerate(faced.items)})
            for direction in (RECOGNITION, PRODUCTION)
            for faced in [deck.facing(direction)]
        ]

    def find(self, trial: FoundTrial) -> tuple[str, str, frozenset[str]] | None:
        """Its direction, its answer and all that are accepted. None for a row that asked for nothing."""
        prompt, misfit = normalise(trial.prompt), ""
        for direction, deck, prompts in self._sides:
            if (index := deck.index_of.get(trial.prompt, prompts.get(prompt))) is None:
                continue
            if not trial.answer or normalise(trial.answer) in deck.accepted[index]:
                return direction, trial.answer or deck.items[index].answer, deck.accepted[index]
            misfit = misfit or deck.items[index].answer
        if misfit:
            wanted = f"the deck's answer to {quoted(trial.prompt)} is {quoted(misfit)}"
            raise trial.record.error(f"{wanted}, not {quoted(trial.answer)}.")
        if trial.answer:
            raise trial.record.error(
                f"the prompt {quoted(trial.prompt)} is not in the deck. Is it the right deck?"
            )
        if trial.correct is not None and trial.response:
            cause = f"the answer to {quoted(trial.prompt)} is not known."
            raise trial.record.error(
                f"{cause} Choose a deck that has it, or name the column of answers.", FLAG
            )
        return None
