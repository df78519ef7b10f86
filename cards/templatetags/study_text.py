import re
from functools import lru_cache

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

# Tables and reference links can grow with the square of a text's length. Past these bounds, each about ten
# times what a long consent form needs, they stay plain text.
MOST_CELLS, MOST_REPEATED = 20_000, 1_000_000


@register.filter
def marking_cites(words: str) -> SafeString:
    return mark_safe(re.sub(r"\{([^{}]+)\}", r"<var>\1</var>", escape(words)))


@register.filter
@lru_cache(maxsize=256)
def markdown(text: str) -> SafeString:
    """HTML in the text stays text, and markdown-it makes no link to a script.

    Images are left out because loading one would tell another site who is taking part.
    """
    from markdown_it import MarkdownIt

    lines, parser = re.split("[\r\n]", text), MarkdownIt("js-default").disable("image")
    if len(lines) * max(line.count("|") for line in lines) > MOST_CELLS:
        parser.disable("table")
    if text.count("[") * len(text) > MOST_REPEATED:
        parser.disable("reference")
    html = parser.render(text)
    # A link must not replace the study, least of all inside a recruiter's frame.
    return mark_safe(html.replace("<a href=", '<a target="_blank" rel="noopener noreferrer" href='))
