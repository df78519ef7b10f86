from django import template

from cards.deck import Deck
from cards.endings import with_endings
from cards.grammar import OTHER, WORD_CLASS, analyse
from cards.item import Item

register = template.Library()


@register.filter
def also_accepted(item: Item, deck: Deck) -> list[str]:
    """What may be typed for it, beside the answer that is shown."""
    derived = deck.key.also_accepted(item) if item.can_be_typed else ()
    return list(dict.fromkeys([*item.answers[1:], *derived]))


@register.filter
def found_form(deck: Deck) -> tuple[str, tuple[str, ...]] | None:
    """A form and its tags, as an example of what finding stems and endings would give, if there are any."""
    if not (found := with_endings(deck)):
        return None
    item = next(item for item in found.items if item.lemma)
    return item.answer if found.paradigms.forms_are_answers else item.prompt, item.tags


@register.filter
def described(tags: tuple[str, ...]) -> str:
    return " ".join(name for dimension, name in analyse(tags).items() if dimension not in (WORD_CLASS, OTHER))
