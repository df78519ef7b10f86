"""What the card page shows, read from its HTML."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from studies.bots.client import Page, attribute_of, text_of


class SeenCard(NamedTuple):
    kind: str
    prompt: str
    options: tuple[str, ...]  # those still open
    answer: str  # an example's
    progress: float  # from 0 to 1
    quiz: bool = False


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
            prompt=_perceived(stage.css_first(".phrase")),
            options=tuple(map(_option, stage.css(".options > button:not([disabled])"))),
            answer=_perceived(stage.css_first(".meaning")),
            progress=float(attribute_of(stage, "progress") or 0),
            quiz="quiz" in text_of(stage, ".heading").lower(),
        )
    verdict = html.css_first(".verdict .good, .verdict .bad")
    correct = "good" in (verdict.attributes["class"] or "") if verdict else None
    revealed = _perceived(html.css_first(".reveal bdi"))
    return SeenScreen(int(attribute_of(html, "[name=step]")), card, correct, revealed)


def _option(button: LexborNode) -> str:
    if button.attributes["name"] != "option":
        return button.attributes["value"] or ""
    beside = button.next and button.next.next
    is_sound = beside is not None and beside.css_matches(".listen")
    return _perceived(beside if is_sound else button.css_first("bdi"))


def _perceived(cell: LexborNode | None) -> str:
    """Its words, or else what tells its picture or sound from others: the address."""
    return (cell.text().strip() or attribute_of(cell, "[src]", "src")) if cell else ""
