"""A deck as plain, immutable data."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property

from cards.answers.key import AnswerKey
from cards.ids import free_id
from cards.item import DETAILS, Item
from cards.paradigms import Paradigms
from cards.text import normalise, without_accents

RECOGNITION = "recognition"
PRODUCTION = "production"
OPPOSITE = {RECOGNITION: PRODUCTION, PRODUCTION: RECOGNITION}
MOST_ACCENTED_LETTERS = 16  # chosen by judgement


@dataclass(frozen=True)
class Deck:
    """Items and their settings. Items have distinct ids and prompts, and several may share an answer.

    Attributes:
        prompt_language, answer_language: Codes such as `es`, where known.
        forgive_accents: Whether a typed answer with wrong accents is right.
        with_prompt, after_answer: The columns that are shown beside the prompt, and once the answer is.
        position_of: From an id to an index, in the order in which the deck is listed. Reversing merges items,
            and each one's id leads to the merged.
    """

    items: tuple[Item, ...]
    title: str = ""
    prompt_language: str = ""
    answer_language: str = ""
    forgive_accents: bool = False
    with_prompt: tuple[str, ...] = ()
    after_answer: tuple[str, ...] = ()
    position_of: dict[str, int] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        taken = {item.id for item in self.items}
        items, position_of = list(self.items), dict[str, int]()
        for index, item in enumerate(items):
            if not item.id or item.id in position_of:
                items[index] = replace(item, id=free_id(item.prompt, taken))
            position_of[items[index].id] = index
        vars(self).update(items=tuple(items), position_of=position_of)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        """Caches are keyed on decks, and a look-up must not read every item."""
        settings = self.title, self.prompt_language, self.answer_language, self.forgive_accents
        return hash((self.items, settings, self.with_prompt, self.after_answer))

    @cached_property
    def index_of(self) -> dict[str, int]:
        return {item.prompt: index for index, item in enumerate(self.items)}

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The names of those in which any item has something."""
        details = (name for name in DETAILS if any(getattr(item, name) for item in self.items))
        others = dict.fromkeys(name for item in self.items for name, _ in item.columns)
        return ("prompt", "answer", *details, *others)

    @cached_property
    def training(self) -> tuple[int, ...]:
        return tuple(index for index, item in enumerate(self.items) if not item.quiz)

    @cached_property
    def quiz(self) -> tuple[int, ...]:
        return tuple(index for index, item in enumerate(self.items) if item.quiz)

    @cached_property
    def key(self) -> AnswerKey:
        return AnswerKey(self.items, self.answer_language)

    @cached_property
    def accepted(self) -> tuple[frozenset[str], ...]:
        """Each item's answers as they are written, normalised. Strict grading accepts only these."""
        return tuple(frozenset(map(normalise, item.answers)) for item in self.items)

    @cached_property
    def shown_answer(self) -> dict[str, str]:
        """From any accepted answer, normalised, to the answer as the deck shows it."""
        shown = {normalise(other): item.answer for item in self.items for other in item.answers[1:]}
        return shown | {normalise(item.answer): item.answer for item in reversed(self.items)}

    @cached_property
    def shown_answer_without_accents(self) -> dict[str, str]:
        return {without_accents(guess): shown for guess, shown in self.shown_answer.items()}

    @cached_property
    def item_showing(self) -> dict[str, int]:
        """From an answer as it is shown to the first item that shows it."""
        return {item.answer: index for index, item in reversed(list(enumerate(self.items)))}

    @cached_property
    def paradigms(self) -> Paradigms:
        return Paradigms(self.items, self.accepted)

    @cached_property
    def endings(self) -> tuple[str, ...]:
        """Of each item's inflected side. Empty for an irregular form, and for a word that is no form."""
        return tuple(self.paradigms.ending(item) if item.tags else "" for item in self.items)

    @cached_property
    def sentence_share(self) -> float:
        """Of the items, those that have a sentence for a synonym card."""
        return sum(bool(item.high_context or item.low_context) for item in self.items) / len(self.items)

    @cached_property
    def accented_letters(self) -> tuple[str, ...]:
        """The commonest Latin letters of the answers that an English keyboard lacks."""
        counts = Counter(unicodedata.normalize("NFC", "".join(item.answer for item in self.items).lower()))
        special = [
            letter
            for letter, _ in counts.most_common()
            if not letter.isascii() and unicodedata.name(letter, "").startswith("LATIN")
        ]
        return tuple(sorted(special[:MOST_ACCENTED_LETTERS]))

    @cached_property
    def views(self) -> dict[object, "Deck"]:
        """Where `cards.blocks.sides` keeps the decks that it makes of this one, so that they go with it."""
        return {}

    def facing(self, direction: str) -> "Deck":
        return self._reversed if direction == PRODUCTION else self

    @cached_property
    def _reversed(self) -> "Deck":
        """Answers become prompts, and each accepts every prompt that had it as a meaning."""
        sharing: dict[str, list[Item]] = {}
        meaning: dict[str, list[Item]] = {}
        for item, accepted in zip(self.items, self.accepted, strict=True):
            sharing.setdefault(item.answer, []).append(item)
            for answer in accepted:
                meaning.setdefault(answer, []).append(item)
        items = tuple(
            Item(
                prompt=answer,
                answers=tuple(dict.fromkeys(map(self.unnumbered, group + meaning[normalise(answer)]))),
                lemma=group[0].lemma,
                tags=group[0].tags,
                quiz=any(item.quiz for item in group),
                prompt_html=group[0].answer_html,
                answer_html=group[0].prompt_html,
                columns=group[0].columns,
                id=group[0].id,
            )
            for answer, group in sharing.items()
        )
        turned = replace(
            self,
            items=items,
            prompt_language=self.answer_language,
            answer_language=self.prompt_language,
            with_prompt=(),  # a reading of the prompt would now give the answer away
            after_answer=self.with_prompt + self.after_answer,
        )
        turned.position_of.clear()
        turned.position_of.update((item.id, turned.index_of[item.answer]) for item in self.items)
        return turned

    def unnumbered(self, item: Item) -> str:
        """The importer numbers a repeated prompt, as in "banco (2)". Nobody should have to type that."""
        word, _, number = item.prompt.removesuffix(")").rpartition(" (")
        return word if number.isdecimal() and word in self.index_of else item.prompt
