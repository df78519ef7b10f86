"""What a group finds hard, counted from its first attempts. No model is involved."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from django.db.models import QuerySet

from cards.text import normalise
from knowledge.morphemes import ENDING, Morpheme, morphology
from students.history import History
from students.models import Session

MOST_DECKS = 4  # chosen by judgement
_MOST_LISTED = 10  # chosen by judgement
# Ranking adds this many right answers, so that one miss in one try does not head the list.
_BENEFIT_OF_DOUBT = 4  # chosen by judgement


class MixUp(NamedTuple):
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
        attempts: How many first attempts were counted.
        hardest: The morphemes missed most, as the bars of a chart.
    """

    title: str
    direction: str
    attempts: int
    hardest: list[dict[str, Any]]
    morpheme_mix_ups: list[MixUp]
    phrase_mix_ups: list[MixUp]


def difficulties_of(sessions: QuerySet[Session]) -> list[Difficulties]:
    """For each of the decks practised last."""
    found = map(_count, islice(History.by_deck(sessions), MOST_DECKS))
    return [each for each in found if each.attempts]


def _count(history: History) -> Difficulties:
    deck = history.deck
    parts, item_of = morphology(deck), deck.item_showing
    asked, missed = Counter[Morpheme](), Counter[Morpheme]()
    shown, phrases, swaps = Counter[int](), Counter[tuple[int, str]](), Counter[tuple[Morpheme, str]]()
    for _, index, kind, response, outcome, times, _ in history.first_attempts():
        if not (kind.is_traced and outcome.is_judged):
            continue
        given = deck.shown_answer.get(normalise(response), response)
        shown[index] += times
        if given and outcome.is_miss and given not in deck.items[index].answers:  # unless corrected since
            phrases[index, given] += times
        for morpheme in parts.of_item[index]:
            asked[morpheme] += times
            if outcome.is_right or given in morpheme.answers:
                continue
            missed[morpheme] += times
            for other in (
                parts.of_item[item_of[given]] if given in item_of and len(morpheme.items) > 1 else ()
            ):
                if other.kind == morpheme.kind and other.answers.isdisjoint(morpheme.answers):
                    by_meaning = other.kind == ENDING and not parts.forms_are_answers
                    swaps[morpheme, other.gloss if by_meaning else other.text] += times

    hardest = sorted(missed, key=lambda part: (-missed[part] / (asked[part] + _BENEFIT_OF_DOUBT), part.text))
    return Difficulties(
        title=deck.title,
        direction=history.skill,
        attempts=shown.total(),
        hardest=[
            {
                "label": f"{part.text} ({part.gloss})" if part.gloss else part.text,
                "value": missed[part] / asked[part],
                "text": f"{missed[part] / asked[part]:.0%} of {asked[part]:,}",
            }
            for part in hardest[:_MOST_LISTED]
        ],
        morpheme_mix_ups=_commonest(
            [
                MixUp(part.text, part.gloss, other, times, asked[part])
                for (part, other), times in swaps.items()
            ]
        ),
        phrase_mix_ups=_commonest(
            [
                MixUp(deck.items[index].prompt, deck.items[index].answer, given, times, shown[index])
                for (index, given), times in phrases.items()
            ]
        ),
    )


def _commonest(mix_ups: list[MixUp]) -> list[MixUp]:
    return sorted(mix_ups, key=lambda mix_up: (-mix_up.times, mix_up))[:_MOST_LISTED]
