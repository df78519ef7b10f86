"""What an item has in common with others, so that an answer to one is evidence about the rest."""

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from models_pkt.facets import spelled_out_tags
from models_pkt.lexicon import Lexicon

# "word" is the tags that a word of the prompt spells out, as a pronoun does for person; "tags" is the rest.
PARTS = ("item", "answer", "stem", "word", "tags", "ending")
ITEM, ANSWER, STEM, WORD, TAGS, ENDING = range(len(PARTS))
UNSHARED = 0


class PartTable(NamedTuple):
    """A deck's parts, as numbers that are equal where two items share one.

    Attributes:
        of_item: (items, parts). `UNSHARED` where no other item has that part.
        of_answer: (answers, parts), of the first item that shows each answer.
        size: One more than the largest number.
    """

    of_item: np.ndarray
    of_answer: np.ndarray
    size: int


def part_table(deck: Lexicon) -> PartTable:
    spelled_out, endings = spelled_out_tags(deck), deck.endings or ("",) * len(deck.items)
    has_endings = any(endings)
    values: list[list[Hashable]] = []
    for index, (item, answer, ending) in enumerate(zip(deck.items, deck.answer_of, endings, strict=True)):
        # Where other forms have endings, one without is irregular, and its grammar is no help with it.
        tags = frozenset(item.tags if ending or not has_endings else ())
        grammar = tags & spelled_out, tags - spelled_out, ending and (ending, tags)
        values.append([(index,), (int(answer),), item.lemma, *grammar])
    sharing = Counter(key for own in values for key in enumerate(own) if key[1])
    shared = (key for key, items in sharing.items() if items > 1 or key[0] == ITEM)
    numbers = {key: number for number, key in enumerate(shared, 1)}
    of_item = np.array([[numbers.get(key, UNSHARED) for key in enumerate(own)] for own in values], np.intp)
    return PartTable(of_item, of_item[np.unique(deck.answer_of, return_index=True)[1]], len(numbers) + 1)
