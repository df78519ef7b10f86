"""A grid and its sentences as a reader finds them on a page, and a clock to move between cards."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser


class Sentence(NamedTuple):
    text: str
    names: list[str]


class Shown(NamedTuple):
    """The percent of each named cell, those of the dashed ones, and the sentences."""

    cells: dict[str, int]
    dashed: list[int]
    sentences: list[Sentence]

    @property
    def text(self):
        return " ".join(sentence.text for sentence in self.sentences)

    def named(self, phrase):
        return [name for sentence in self.sentences if phrase in sentence.text for name in sentence.names]


def shown(html):
    page, cells, dashed = LexborHTMLParser(html), {}, []
    for cell in page.css(".heat [class^=level], .heat .unseen"):
        percent = int(cell.css_first("b").text().removesuffix("%"))
        if "unseen" in cell.attributes["class"]:
            dashed.append(percent)
        else:
            cells[cell.css_first("small").text()] = percent
    sentences = [
        Sentence(" ".join(line.text().split()), [name.text() for name in line.css("i")])
        for line in page.css(".statements li > :last-child")
    ]
    return Shown(cells, dashed, sentences)


class Clock:
    def __init__(self):
        self.at = datetime.now(UTC)

    def __call__(self):
        return self.at

    def wait(self, **span):
        self.at += timedelta(**span)
