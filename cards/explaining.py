"""Saying which part of a wrong answer was wrong."""

import unicodedata
from collections.abc import Collection
from typing import NamedTuple

from rapidfuzz.distance import OSA

from cards.answers.languages import LEADS
from cards.answers.leads import persons_of, split_lead
from cards.answers.spelling import tidy
from cards.answers.typos import FAR, changes_an_ending, slips
from cards.deck import Deck
from cards.endings import with_endings
from cards.grading import differs_in_accents, grade
from cards.grammar import OTHER, WORD_CLASS, analyse
from cards.item import Item
from cards.paradigms import Paradigms
from cards.protocol import NATURAL, STRICT
from cards.text import normalise, without_accents

CHECK_ACCENTS = "Nearly: check the accents."
_CHECK_ENDING = "Right stem; check the ending."
_MOST_COMPARED = 300  # items, so that an explanation costs the same on any deck; chosen by judgement
# Too ordinary to praise, or too vague.
_UNREMARKABLE = {"indicative", "active", "affirmative", "possessed", "infinitive"}


class Explanation(NamedTuple):
    """What to tell a learner about a wrong response.

    Attributes:
        is_slip: Whether they knew the answer, and mistyped it.
    """

    text: str
    is_slip: bool = False


def explain(deck: Deck, index: int, response: str, grading: str = NATURAL) -> Explanation | None:
    """Why `response` is wrong for this item, in either direction. None where there is nothing to say."""
    item, guess, forms = deck.items[index], normalise(response), deck.paradigms
    graded = grade(deck, index, response, grading)
    if not guess or graded.correct:
        return None
    accents_only = differs_in_accents(deck, index, response, grading)
    named = forms.by_answer.get(normalise(graded.response), []) if graded.in_deck else []
    if others := [other for other in named if other is not item]:
        text = _contrast(forms, item, others)
        return Explanation(f"{text} The accent makes the difference." if accents_only else text)
    if accents_only:
        return Explanation(CHECK_ACCENTS, is_slip=True)
    answers = deck.accepted[index] if grading == STRICT else deck.key.accepted(index).keys
    if grading != STRICT:
        guess = max(deck.key.spelling.keys(response), key=len) or guess
    lead, rest = split_lead(guess)
    if lead in LEADS and rest in answers and deck.key.gap(index, response) is not None:
        extra = "pronoun" if persons_of(lead) else _quoted(lead)
        return Explanation(f"Nearly: the form is right, and this card wants no {extra}.", is_slip=True)
    if any(answer.endswith((f" {guess}", f"'{guess}")) for answer in answers):
        return Explanation(f"{_quoted(tidy(response))} is right; something is missing before it.")
    if forms.forms_are_answers and (fault := _built_wrongly(forms, item, normalise(response))):
        return Explanation(fault)
    if lead in LEADS and any(first in LEADS and rest == last for first, last in map(split_lead, answers)):
        return Explanation(f"{_quoted(split_lead(tidy(response))[1])} is right; check what comes before it.")
    return _misspelt(deck, index, guess, answers)


def _contrast(forms: Paradigms, item: Item, others: list[Item], *, last_word_only: bool = False) -> str:
    """The response belongs to other items. Of those, the learner is taken to have meant the closest."""
    other = min(
        others[:_MOST_COMPARED], key=lambda it: (it.lemma != item.lemma, len(set(it.tags) ^ set(item.tags)))
    )
    wanted, given = analyse(item.tags), analyse(other.tags)
    if forms.fills_several_cells(item) or forms.fills_several_cells(other):
        given = {}  # the tags may not be those of the meaning in question
    noun = wanted.get(WORD_CLASS) or ("verb" if "tense" in wanted or "person" in wanted else "word")
    same_word = bool(item.lemma) and item.lemma == other.lemma
    right = [noun] * same_word + _agreeing(wanted, given)
    # The learner saw the prompt and wrote the answer, so the form to talk about is on one side or the other.
    subject, rival = (other, item) if forms.forms_are_answers else (item, other)
    is_this, not_that = _differences(analyse(subject.tags), analyse(rival.tags))
    word = forms.words(subject)[-1]
    if same_word and given and is_this:
        part = _telling_part(forms, subject, rival, last_word_only)
        wrong = f"{part} is {is_this}, not {not_that}" if not_that else f"{part} is {is_this}"
    elif right and item.lemma and not same_word and subject.lemma not in ("", word):
        wrong = f"wrong {noun}: {_quoted(word)} is a form of {_isolated(subject.lemma)}"
    elif other.quiz:  # naming its prompt would teach a quiz item
        wrong = "that answer belongs to another card"
    else:
        wrong = f"that answer goes with {_quoted(other.prompt)}"
    return f"Right {_listed(right)}; {wrong}." if right else f"{wrong[0].upper()}{wrong[1:]}."


def _agreeing(wanted: dict[str, str], given: dict[str, str]) -> list[str]:
    same = [
        dimension
        for dimension, value in wanted.items()
        if given.get(dimension) == value
        and dimension not in (WORD_CLASS, OTHER)
        and value not in _UNREMARKABLE
    ]
    if "person" not in wanted:
        return same
    # To a learner, "he", "she" and "they" are three persons.
    subject = {"person", "number", "gender"}
    whole = all(wanted.get(dimension) == given.get(dimension) for dimension in subject)
    return [dimension for dimension in same if dimension not in subject or (whole and dimension == "person")]


def _differences(this: dict[str, str], that: dict[str, str]) -> tuple[str, str]:
    """Two descriptions, on the dimensions that both forms have, if any of those tell them apart."""
    differing = [key for key in this | that if key != WORD_CLASS and this.get(key) != that.get(key)]
    told = [key for key in differing if key in this and key in that] or differing
    first, second = (" ".join(form[key] for key in told if key in form) for form in (this, that))
    return (first, second) if first or not second else (f"not {second}", "")


def _telling_part(forms: Paradigms, subject: Item, rival: Item, last_word_only: bool) -> str:
    """The least of the subject's form that sets it apart: an ending, some words, or all of it."""
    words = forms.words(subject)
    own = words[-1:] if last_word_only else [word for word in words if word not in forms.words(rival)]
    if own == words[-1:] and (ending := forms.ending(subject)):
        return _isolated(f"-{ending}")
    return _quoted(" ".join(own or words))


def _built_wrongly(forms: Paradigms, item: Item, guess: str) -> str | None:
    """A response that is no phrase of the deck, though its parts are real: grammar, however near it looks."""
    *lead, word = guess.split()
    wanted = normalise(forms.words(item)[-1])
    siblings = forms.siblings(item)[:_MOST_COMPARED]
    if word == wanted:
        leads = {tuple(map(normalise, forms.words(other)[:-1])) for other in siblings}
        return f"{_quoted(word)} is right; check what comes before it." if tuple(lead) in leads else None
    if others := [other for other in siblings if normalise(forms.words(other)[-1]) == word]:
        return _contrast(forms, item, others, last_word_only=True)
    if not siblings or without_accents(word) == without_accents(wanted):
        return None
    return _borrowed_ending(forms, item, word) or _mismatched_parts(forms, item, word, wanted)


def _borrowed_ending(forms: Paradigms, item: Item, word: str) -> str | None:
    """Whether this is what the lemma would give if it inflected like another one."""
    lemma, own_stem, word = normalise(item.lemma), forms.stem(item), without_accents(word)
    for model in forms.by_tags.get(frozenset(item.tags), [])[: _MOST_COMPARED // 10]:
        stem, ending = forms.stem(model), forms.ending(model)
        dropped = normalise(model.lemma).removeprefix(stem)
        if not (stem and ending) or model.lemma == item.lemma:
            continue
        if own_stem and word == without_accents(own_stem + ending):
            names = _isolated(model.lemma), _isolated(item.lemma)
            return f"Right stem; {_isolated('-' + ending)} is the ending for {names[0]}, not for {names[1]}."
        regular = without_accents(lemma.removesuffix(dropped) + ending)
        if dropped and lemma.endswith(dropped) and word == regular:
            return f"That would be the regular form, but {_isolated(item.lemma)} is irregular here."
    return None


def _mismatched_parts(forms: Paradigms, item: Item, word: str, wanted: str) -> str | None:
    """A stem of this lemma and an ending of this deck, which do not go together here."""
    stems = forms.possible_stems(word)
    if stems & forms.possible_stems(wanted):
        return _CHECK_ENDING
    others = (normalise(forms.words(other)[-1]) for other in forms.siblings(item)[:_MOST_COMPARED])
    known = {without_accents(normalise(item.lemma))}.union(*map(forms.possible_stems, others))
    for stem in sorted(stems & known, key=len, reverse=True):
        if not without_accents(wanted).startswith(stem):
            return f"Right word; {_isolated(word[: len(stem)] + '-')} is not the stem of this form."
    return None


def _misspelt(deck: Deck, index: int, guess: str, answers: Collection[str]) -> Explanation | None:
    """A typo of the answer, unless it is in an ending, or as near to another form of the same word."""

    def slips_from(other: Item) -> tuple[int, int]:
        return slips(guess, map(normalise, other.answers))

    forms, item, own = deck.paradigms, deck.items[index], slips(guess, answers)
    siblings = [other for other in forms.siblings(item)[:_MOST_COMPARED] if other.answers != item.answers]
    nearest = min(siblings, key=slips_from, default=None)
    least = slips_from(nearest) if nearest else FAR
    stem, ending = (forms.stem(item), forms.ending(item)) if forms.forms_are_answers else ("", "")
    if own < least:
        intended = min(sorted(answers), key=lambda answer: OSA.distance(guess, answer))
        if (found := with_endings(deck)) and found.paradigms.forms_are_answers:  # a plain list of forms
            ending = found.paradigms.ending(found.items[index])
        if changes_an_ending(guess, intended, len(ending)):
            return Explanation(_CHECK_ENDING if ending else "Close, but check the ending.")
        return Explanation("Nearly: that looks like a typo.", is_slip=True)
    if stem and guess.split()[-1].startswith(stem) and not guess.endswith(stem + ending):
        return Explanation(_CHECK_ENDING)
    if nearest and least < own:
        meant = min(nearest.answers, key=lambda answer: OSA.distance(guess, normalise(answer)))
        return Explanation(f"That is nearest to {_quoted(meant)}. {_contrast(forms, item, [nearest])}")
    return None if own == FAR else Explanation("Close, but it could also be another form.")


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _quoted(text: str) -> str:
    return f"“{_isolated(text if len(text) <= 80 else text[:79] + '…')}”"


def _isolated(text: str) -> str:
    """Keep right-to-left text from reordering the English around it."""
    return f"\u2068{text}\u2069" if any(unicodedata.bidirectional(c) in ("R", "AL") for c in text) else text
