"""What a group finds hard, counted from its first attempts. No model is involved."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, product
from typing import Any, NamedTuple

from django.db.models import QuerySet

from cards.deck import Deck
from knowledge.hard_parts import given_answer, hard_parts
from knowledge.morphemes import ENDING, Morpheme, Morphology, morphology
from students.history import History, TurnCount
from students.models import Session

MOST_DECKS = 4  # chosen by judgement
_MOST_LISTED = 10  # chosen by judgement


class GroupMixUp(NamedTuple):
    """A wrong reading that a group gives to a phrase or a morpheme.

    Attributes:
        shown, meant: Its text, and its true meaning.
        taken_for: The wrong one.
        times, asked: How often that was given, and out of how many first attempts.
    """

    shown: str
    meant: str
    taken_for: str
    times: int
    asked: int


class Difficulties(NamedTuple):
    """What a group finds hard on one deck.

    Attributes:
        direction: The skill that it trained.
        attempts, missed: How many first attempts were counted, and how many were wrong.
        hardest: The parts that account for those, as the bars of a chart.
    """

    title: str
    direction: str
    attempts: int
    missed: int
    hardest: list[dict[str, Any]]
    morpheme_mix_ups: list[GroupMixUp]
    phrase_mix_ups: list[GroupMixUp]
    deck: Deck


def difficulties_of(sessions: QuerySet[Session]) -> list[Difficulties]:
    """For each of the decks practised last."""
    found = map(_count, islice(History.by_deck(sessions), MOST_DECKS))
    return [each for each in found if each.attempts]


def taken_for(deck: Deck, count: TurnCount) -> int | None:
    """The item whose answer was wrongly given, if it was one's."""
    return deck.item_showing.get(given) if (given := _wrong_answer(deck, count)) else None


def swapped(parts: Morphology, asked: int, given: int) -> Iterator[tuple[Morpheme, Morpheme]]:
    """Each part of the item that was asked, with the one of its kind that stood in its place."""
    for morpheme, other in product(parts.of_item[asked], parts.of_item[given]):
        is_alike = len(morpheme.items) > 1 and other.kind == morpheme.kind
        if is_alike and other.answers.isdisjoint(morpheme.answers):
            yield morpheme, other


def _wrong_answer(deck: Deck, count: TurnCount) -> str:
    """Empty also where the deck has since been corrected to accept it."""
    given = given_answer(deck, count) if count.outcome.is_miss else ""
    return "" if given in deck.items[count.item].answers else given


def _count(history: History) -> Difficulties:
    deck = history.deck
    parts = morphology(deck)
    counts = [count for count in history.first_attempts() if count.outcome.is_judged]
    asked, shown = Counter[Morpheme](), Counter[int]()
    phrases, swaps = Counter[tuple[int, str]](), Counter[tuple[Morpheme, str]]()
    for count in counts:
        index, given, times = count.item, _wrong_answer(deck, count), count.times
        shown[index] += times
        asked.update(dict.fromkeys(parts.of_item[index], times))
        if given:
            phrases[index, given] += times
        if (mistaken := taken_for(deck, count)) is not None:
            for morpheme, other in swapped(parts, index, mistaken):
                by_meaning = other.kind == ENDING and not parts.forms_are_answers
                swaps[morpheme, other.gloss if by_meaning else other.text] += times

    hardest = sorted(
        islice(hard_parts(deck, counts), _MOST_LISTED), key=lambda part: -part.missed / part.asked
    )
    return Difficulties(
        title=deck.title,
        direction=history.skill,
        attempts=shown.total(),
        missed=sum(count.times for count in counts if count.outcome.is_miss),
        hardest=[
            {
                "label": f"{part.text} ({part.gloss})" if part.gloss else part.text,
                "value": part.missed / part.asked,
                "text": f"{part.missed:,} of {part.asked:,} wrong",
            }
            for part in hardest
        ],
        morpheme_mix_ups=_commonest(
            [
                GroupMixUp(part.text, part.gloss, other, times, asked[part])
                for (part, other), times in swaps.items()
            ]
        ),
        deck=deck,
        phrase_mix_ups=_commonest(
            [
                GroupMixUp(deck.items[index].prompt, deck.items[index].answer, given, times, shown[index])
                for (index, given), times in phrases.items()
            ]
        ),
    )


def _commonest(mix_ups: list[GroupMixUp]) -> list[GroupMixUp]:
    return sorted(mix_ups, key=lambda mix_up: (-mix_up.times, mix_up))[:_MOST_LISTED]
