"""One entry of a deck."""

import unicodedata
from dataclasses import dataclass, field

from cards.cells import Cell

# The fields of an item that a deck file may leave out.
DETAILS = ("lemma", "tags", "quiz", "definition", "high_context", "low_context")
LONGEST_TYPED = 40  # characters; nobody types a longer answer to the letter
LONGEST_OFFERED = 60  # characters; two lines of a button on a phone


@dataclass(frozen=True)
class Item:
    """One thing to learn. Two items are equal when their text is, whatever their ids.

    Attributes:
        answers: Those accepted. The first is shown. On a synonym card, the reference words.
        lemma, tags: The word that it is a form of, and which form.
        quiz: Whether it is kept out of training, for the quiz.
        definition, high_context, low_context: For synonym cards: a gloss, a telling sentence and a vague one.
        prompt_html, answer_html: As in a `Cell`, where that side is more than text.
        columns: The other columns of its file, each with its heading. Empty cells are left out.
        id: Lasts through the versions of a deck. A deck gives one to each item that lacks it.
        known_as: Its id in the file that it is updated from, such as an Anki package, where that differs.
    """

    prompt: str
    answers: tuple[str, ...]
    lemma: str = ""
    tags: tuple[str, ...] = ()
    quiz: bool = False
    definition: str = ""
    high_context: str = ""
    low_context: str = ""
    prompt_html: str = ""
    answer_html: str = ""
    columns: tuple[tuple[str, Cell], ...] = ()
    id: str = field(default="", compare=False)
    known_as: str = field(default="", compare=False)

    @property
    def answer(self) -> str:
        """The accepted answer that is shown and logged."""
        return self.answers[0]

    @property
    def identity(self) -> str:
        """The prompt in one Unicode form. No two items of a deck have the same."""
        return unicodedata.normalize("NFC", self.prompt)

    def cell(self, column: str) -> Cell:
        """Of any column, Melil's own too. Empty where the item has none."""
        if column == "prompt":
            return Cell(self.prompt, self.prompt_html)
        if column == "answer":
            return Cell(self.answer, self.answer_html)
        if column == "tags":
            return Cell(";".join(self.tags))
        if column == "quiz":
            return Cell("true" if self.quiz else "false")
        if column in DETAILS:
            return Cell(getattr(self, column))
        return next((cell for name, cell in self.columns if name == column), Cell())

    def is_label(self, text: str) -> bool:
        """Whether this side only names a cell of a table, as "hablar (present, yo)" does."""
        return bool(self.lemma) and text.startswith(f"{self.lemma} (")

    @property
    def is_in_words(self) -> bool:
        """Whether neither side is a lone picture or sound."""
        if not (self.prompt_html or self.answer_html):
            return True
        return self.cell("prompt").medium == self.cell("answer").medium == "text"

    @property
    def is_beyond_typing(self) -> bool:
        """Whether the answer is too long, a formula, a picture or a sound."""
        if self.answer_html and ("<math" in self.answer_html or not self.cell("answer").words):
            return True
        return min(map(len, self.answers)) > LONGEST_TYPED

    @property
    def can_be_typed(self) -> bool:
        return not (self.is_beyond_typing or self.is_label(self.answer))

    @property
    def can_be_offered(self) -> bool:
        """Whether the answer is short enough to be an option."""
        return len(self.cell("answer").words) <= LONGEST_OFFERED

    def sentence(self, context: str) -> str:
        """The "high" or "low" constraint sentence, or the other where it lacks one. The quiz has none."""
        wanted = self.high_context if context == "high" else self.low_context
        return (wanted or self.high_context or self.low_context) if context else ""
