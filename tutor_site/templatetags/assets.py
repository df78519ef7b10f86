"""`{% static %}`, which works each address out once. A card's page has over twenty."""

from functools import lru_cache

from django import template
from django.templatetags.static import static

register = template.Library()
register.simple_tag(lru_cache(maxsize=1024)(static), name="static")
