"""A deck as the models see it: numbered prompts and numbered, distinct answers."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from models_pkt.errors import ModelError


class ItemLike(Protocol):
    """An item of a deck: any object with these attributes."""

    @property
    def prompt(self) -> str: ...
    @property
    def answers(self) -> Sequence[str]: ...
    @property
    def lemma(self) -> str: ...
    @property
    def tags(self) -> Sequence[str]: ...
    @property
    def quiz(self) -> bool: ...


class DeckLike(Protocol):
    """A deck: any object that has `items`."""

    @property
    def items(self) -> Sequence[ItemLike]: ...


class LexiconItem(NamedTuple):
    """An item as a model file keeps it.

    Attributes:
        answers: Those accepted. The first is shown.
        tags: Its morphemes.
        quiz: Whether it is kept out of training.
    """

    prompt: str
    answers: tuple[str, ...]
    lemma: str = ""
    tags: tuple[str, ...] = ()
    quiz: bool = False


def fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").casefold().split())


@dataclass(frozen=True)
class Lexicon:
    """A deck's `items`, with numbered prompts and answers.

    A prompt's number is its item's position. Items that show the same answer share its number.
    `endings` has each item's, where the deck knows them.
    """

    items: tuple[LexiconItem, ...]
    endings: tuple[str, ...] = field(default=(), compare=False)

    def __post_init__(self) -> None:
        if not all(item.answers for item in self.items):
            raise ModelError("Every item of the deck needs an answer.")
        if len(self.endings) not in (0, len(self.items)):
            raise ValueError("not an ending for each item")

    @classmethod
    def of(cls, deck: DeckLike) -> "Lexicon":
        if isinstance(deck, Lexicon):
            return deck
        items = (
            LexiconItem(i.prompt, tuple(i.answers), i.lemma, tuple(i.tags), bool(i.quiz)) for i in deck.items
        )
        return cls(tuple(items), tuple(getattr(deck, "endings", ())))

    @cached_property
    def answers(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(item.answers[0] for item in self.items))

    @cached_property
    def answer_of(self) -> np.ndarray:
        """The number of each prompt's true answer."""
        return np.array([self._answer_ids[item.answers[0]] for item in self.items], np.int32)

    @cached_property
    def answer_tags(self) -> tuple[tuple[str, ...], ...]:
        """An answer's morphemes: those on which all the items that show it agree."""
        tags: dict[str, tuple[str, ...]] = {}
        for item in self.items:
            agreed = tags.get(item.answers[0], item.tags)
            own = set(item.tags)
            tags[item.answers[0]] = tuple(dict.fromkeys(tag for tag in agreed if tag in own))
        return tuple(tags.values())

    @cached_property
    def every_answer(self) -> np.ndarray:
        return np.arange(len(self.answers), dtype=np.int32)

    def prompt_id(self, prompt: str) -> int:
        found = _look_up(self._prompt_ids, prompt)
        if found is None:
            raise ModelError(f"The prompt “{prompt}” is not in the deck.")
        return found

    def answer_id(self, text: str) -> int | None:
        return _look_up(self._answer_ids, text)

    def option_ids(self, options: Sequence[str]) -> np.ndarray:
        """No options means the whole deck, as in the log."""
        if not options:
            return self.every_answer
        ids = [self.answer_id(option) for option in options]
        if None in ids:
            raise ModelError(f"The option “{options[ids.index(None)]}” is not an answer in the deck.")
        if len(set(ids)) < len(ids):
            raise ModelError(f"The options “{'|'.join(options)}” hold the same answer twice.")
        return np.array(ids, np.int32)

    def accepts(self, prompt: int, text: str) -> bool:
        return fold(text) in map(fold, self.items[prompt].answers)

    @cached_property
    def _prompt_ids(self) -> dict[str, int]:
        return _with_folded({item.prompt: index for index, item in enumerate(self.items)})

    @cached_property
    def _answer_ids(self) -> dict[str, int]:
        shown = {answer: index for index, answer in enumerate(self.answers)}
        others = {other: shown[item.answers[0]] for item in self.items for other in item.answers[1:]}
        return _with_folded(others) | _with_folded(shown)


def _with_folded(ids: dict[str, int]) -> dict[str, int]:
    return {fold(text): index for text, index in ids.items()} | ids


def _look_up(ids: dict[str, int], text: str) -> int | None:
    return ids[text] if text in ids else ids.get(fold(text))
