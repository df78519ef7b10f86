"""`{{ item|cell:"prompt"|drawn }}`"""

from django import template

from cards.item import Item
from cards.media.drawing import drawn

register = template.Library()
register.filter("cell", Item.cell)
register.filter("drawn", drawn)
