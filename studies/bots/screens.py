"""What the card page shows, read from its HTML."""

from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from studies.bots.client import Page, attribute_of, text_of


class SeenCard(NamedTuple):
    """A card. A picture or a sound stands as the name of its stored file.

    Attributes:
        options: The answers that are still open.
        answer: An example's.
        progress: From 0 to 1.
        choices: What its other buttons send: a question's options, or a flip's grades.
        scale: Of the rating that follows it.
    """

    kind: str
    prompt: str
    options: tuple[str, ...]
    answer: str
    progress: float
    quiz: bool = False
    choices: tuple[str, ...] = ()
    scale: tuple[str, ...] = ()


class SeenScreen(NamedTuple):
    step: int
    card: SeenCard | None  # None when the session is over
    # What was said of the last response.
    correct: bool | None
    revealed: str


def read_screen(page: Page) -> SeenScreen:
    html, card = page.html, None
    if stage := html.css_first(".stage:not(.review):not(.finished)"):
        card = SeenCard(
            kind=stage.attributes.get("data-kind") or "",
            prompt=_shown(stage, ".phrase"),
            options=tuple(_shown(each, "bdi") for each in stage.css("[name=option]:not([disabled])")),
            answer=_shown(stage, ".meaning"),
            progress=float(attribute_of(stage, "progress") or 0),
            quiz="quiz" in text_of(stage, ".heading").lower(),
            choices=_values(stage, ".options [name=choice]"),
            scale=_values(stage, "[name=rating]"),
        )
    verdict = html.css_first(".verdict .good, .verdict .bad")
    correct = "good" in (verdict.attributes["class"] or "") if verdict else None
    return SeenScreen(int(attribute_of(html, "[name=step]")), card, correct, _shown(html, ".reveal bdi"))


def _shown(parent: LexborHTMLParser | LexborNode, selector: str) -> str:
    return text_of(parent, selector) or attribute_of(parent, f"{selector} [src]", "src").rpartition("/")[2]


def _values(stage: LexborNode, selector: str) -> tuple[str, ...]:
    return tuple(each.attributes.get("value") or "" for each in stage.css(selector))
