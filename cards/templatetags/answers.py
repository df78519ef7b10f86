from django import template

from cards.deck import Deck
from cards.endings import with_endings
from cards.grammar import OTHER, WORD_CLASS, analyse
from cards.item import Item

register = template.Library()


@register.filter
def also_accepted(item: Item, deck: Deck) -> list[str]:
    """What may be typed for it, beside the answer that is shown."""
    return [*item.answers[1:], *deck.key.also_accepted(item)] if item.can_be_typed else list(item.answers[1:])


@register.filter
def found_form(deck: Deck) -> Item | None:
    """An example of what finding its stems and endings would give, if it has any to find."""
    found = with_endings(deck)
    return next(item for item in found.items if item.lemma) if found else None


@register.filter
def described(tags: tuple[str, ...]) -> str:
    return " ".join(name for dimension, name in analyse(tags).items() if dimension not in (WORD_CLASS, OTHER))
