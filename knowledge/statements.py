"""Plain statements about what a learner knows.

Each morpheme is probed: the learner's weights are put through the response model on the prompts that contain
it, and the chances of all answers with its meaning are summed. That reads the same from every kind of model.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from cards.deck import Deck
from knowledge.morphemes import ENDING, LEMMA, WORD, Morpheme, morphology

# All these thresholds and limits were chosen by judgement.
KNOWN = 0.55  # of the way from guessing to certainty
# A rival meaning is a mix-up when it is this likely, likelier than a guess, and at least half as likely
# as the true one.
MIXED = 0.2
_MOST_PROBED = 60  # morphemes, those met last
_MOST_PROMPTS = 6  # for each
_MOST_NAMED = 4  # in one statement
_MOST_MIX_UPS = 3


class Statement(NamedTuple):
    """A sentence about what a learner knows.

    Attributes:
        tone: "good", "warn" or "muted".
    """

    tone: str
    html: SafeString


class Reading(NamedTuple):
    """How a learner reads one morpheme.

    Attributes:
        mastery: 0 for guessing, and 1 for certainty.
        rival, rival_chance: What they take it for, if anything, and how likely that is.
    """

    morpheme: Morpheme
    mastery: float
    rival: Morpheme | None
    rival_chance: float


def statements(
    deck: Deck, answers: Sequence[str], met: Sequence[int], chances: Callable[[int], np.ndarray], who: str
) -> list[Statement]:
    """`chances` gives an item's distribution over `answers`. `who` is "You" or "They"."""
    parts = morphology(deck)
    probed = list(dict.fromkeys(part for index in met for part in parts.of_item[index]))[:_MOST_PROBED]
    readings = sorted(_read(probed, answers, chances), key=lambda reading: -reading.mastery)

    found = []
    for kind in (LEMMA, WORD, ENDING):
        known = [
            r.morpheme for r in readings if r.morpheme.kind == kind and r.mastery >= KNOWN and not r.rival
        ]
        if known:
            found.append(Statement("good", _knows(who, known, parts.forms_are_answers)))
    mix_ups: dict[frozenset[frozenset[str]], Statement] = {}
    mixed = set()
    for morpheme, _, rival, _ in sorted(readings, key=lambda reading: -reading.rival_chance):
        if rival and len(mix_ups) < _MOST_MIX_UPS:
            text = _mixes(who, morpheme, rival, parts.forms_are_answers)
            mix_ups.setdefault(frozenset([morpheme.answers, rival.answers]), Statement("warn", text))
            mixed |= {morpheme} if morpheme.kind == ENDING else {morpheme, rival}
    found += mix_ups.values()
    if weakest := [r.morpheme for r in readings[::-1] if r.mastery < KNOWN and r.morpheme not in mixed]:
        named = _listed([_form(morpheme) for morpheme in weakest[:_MOST_NAMED]])
        found.append(Statement("muted", format_html("{} are still learning {}.", who, named)))
    return found


def _read(
    probed: list[Morpheme], answers: Sequence[str], chances: Callable[[int], np.ndarray]
) -> list[Reading]:
    means = np.array([[answer in morpheme.answers for answer in answers] for morpheme in probed], float)
    readings = []
    for own, morpheme in enumerate(probed):
        guess = means.mean(axis=1)
        if guess[own] == 1:
            continue
        prompts = morpheme.items[:: -(-len(morpheme.items) // _MOST_PROMPTS)]
        taken = means @ np.mean([chances(index) for index in prompts], axis=0)
        rivals = [
            other
            for other, rival in enumerate(probed)
            if rival.kind == morpheme.kind
            and rival.answers.isdisjoint(morpheme.answers)
            and taken[other] >= max(MIXED, 1.05 * guess[other], taken[own] / 2)
        ]
        mastery = (taken[own] - guess[own]) / (1 - guess[own])
        likeliest = max(rivals, key=taken.__getitem__, default=None)
        mix_up = (None, 0.0) if likeliest is None else (probed[likeliest], taken[likeliest])
        readings.append(Reading(morpheme, mastery, *mix_up))
    return readings


def _knows(who: str, known: list[Morpheme], writing: bool) -> SafeString:
    named = known[:_MOST_NAMED]
    if known[0].kind == LEMMA:
        more = [format_html("{} more", len(known) - len(named))] * (len(known) > len(named))
        return format_html("{} know {}.", who, _listed([*map(_form, named), *more]))
    verb, link = ("use", "for") if writing else ("read", "as")
    meanings = [format_html("{} {} {}", _form(morpheme), link, morpheme.gloss) for morpheme in named]
    return format_html("{} {} {}.", who, verb, _listed(meanings))


def _mixes(who: str, morpheme: Morpheme, rival: Morpheme, writing: bool) -> SafeString:
    if morpheme.kind != ENDING or writing:
        return format_html("{} tend to mix up {} and {}.", who, _form(morpheme), _form(rival))
    text = "{} tend to read {} as {}, but it marks {}."
    return format_html(text, who, _form(morpheme), rival.gloss, morpheme.gloss)


def _form(morpheme: Morpheme) -> SafeString:
    return format_html('<i><bdi translate="no">{}</bdi></i>', morpheme.text)


def _listed(parts: list[SafeString]) -> SafeString:
    if len(parts) == 1:
        return parts[0]
    return format_html("{} and {}", format_html_join(", ", "{}", zip(parts[:-1])), parts[-1])
