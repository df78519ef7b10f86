"""`{{ item|cell:"prompt"|drawn }}`"""

from django import template
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from cards.deck import Deck
from cards.faces import beside
from cards.item import Item
from cards.media.drawing import drawn, mentioned

_LINE = 60  # characters; chosen by judgement

register = template.Library()
register.filter("cell", Item.cell)
register.filter("beside", beside)
register.filter("drawn", drawn)
register.filter("mentioned", mentioned)


@register.filter
def briefly(text: str, deck: Deck) -> str:
    """As `mentioned`, within a line or so."""
    shown = mentioned(text, deck)
    return shown if isinstance(shown, SafeString) else Truncator(shown).chars(_LINE)
