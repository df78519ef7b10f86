"""What the card page shows, read from its HTML."""

from typing import NamedTuple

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
            prompt=text_of(stage, ".phrase"),
            options=tuple(
                each.attributes["value"] or "" for each in stage.css(".options button:not([disabled])")
            ),
            answer=text_of(stage, ".meaning"),
            progress=float(attribute_of(stage, "progress") or 0),
            quiz="quiz" in text_of(stage, ".heading").lower(),
        )
    verdict = html.css_first(".verdict .good, .verdict .bad")
    correct = "good" in (verdict.attributes["class"] or "") if verdict else None
    return SeenScreen(int(attribute_of(html, "[name=step]")), card, correct, text_of(html, ".reveal bdi"))
