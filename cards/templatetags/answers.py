from django import template

from cards.deck import Deck
from cards.item import Item

register = template.Library()


@register.filter
def also_accepted(item: Item, deck: Deck) -> list[str]:
    """What may be typed for it, beside the answer that is shown."""
    return [*item.answers[1:], *deck.key.also_accepted(item)] if item.can_be_typed else list(item.answers[1:])
