"""A session's current screen. No unrevealed answer gets this far."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from cards.outcomes import Outcome
from cards.play import quiz_items
from cards.steps import QUIZ, Card, Turn
from students.models import Session
from students.sessions.feedback import last_feedback
from students.sessions.playing import turns_of

# Prompts longer than these, in characters, are set smaller, to fit a phone.
_SIZES = ((40, "long"), (16, "medium"))


class Option(NamedTuple):
    """An answer on offer.

    Attributes:
        key: The digit that chooses it.
        text: The answer.
        mark: "right" or "wrong", once it was chosen or revealed.
    """

    key: int
    text: str
    mark: str


class Screen(NamedTuple):
    """Up to two stages: the feedback on the last answer, and the next card waiting behind it.

    Attributes:
        html: Both stages.
        first: What the visible one was drawn from, if there is one.
    """

    html: SafeString
    first: dict[str, Any] | None


def screen(session: Session, *, with_feedback: bool, notice: str = "", typed: str = "") -> Screen:
    card, turns = session.card, turns_of(session)
    feedback, stages = last_feedback(session, turns), []
    if feedback and with_feedback and not feedback.retry:
        stage = _stage(session, turns, feedback.turn, feedback.answer)
        stages.append(stage | {"feedback": feedback, "typed": feedback.turn.response})
    if card:
        stage = _stage(session, turns, card, None)
        stages.append(stage | {"notice": notice, "typed": typed, "hidden": bool(stages)})
    parts = [f'<input type="hidden" name="step" value="{session.step}">']
    # Every answer renders these. docs/figures.md has what Jinja gains here.
    parts += [render_to_string(stage["kind"].partial, stage, using="jinja2") for stage in stages]
    if not card:
        parts.append(render_to_string("students/_finished.html", {"hidden": bool(stages)}))
    return Screen(SafeString("".join(parts)), stages[0] if stages else None)


def _stage(
    session: Session, turns: Sequence[Turn], shown: Card | Turn, revealed: str | None
) -> dict[str, Any]:
    setup = session.setup
    item, in_quiz = setup.deck.items[shown.item], shown.phase == QUIZ
    number, total = shown.number, setup.protocol.cards
    if in_quiz:
        number, total = number - total, len(quiz_items(setup, turns))
    return {
        **shown.kind.face(item, shown.context),
        "session": session,
        "step": session.step,
        "django_template": render_to_string,
        "prompt_lang": _language(setup.deck.prompt_language),
        "answer_lang": _language(setup.deck.answer_language),
        "seconds": f"{seconds:g}" if (seconds := setup.protocol.example_seconds) else "",
        "kind": shown.kind,
        "task": shown.kind.task(item, setup.protocol.direction),
        "prompt": item.prompt,
        "size": next((size for least, size in _SIZES if len(item.prompt) > least), ""),
        "position": f"{'Quiz' if in_quiz else 'Card'} {number} of {total}",
        "progress": f"{(number - 1) / total:.3f}",
        "opens_quiz": in_quiz and number == 1,
        "retry": shown.attempt > 1,
        "options": _options(session, turns, shown, revealed) if shown.options else (),
    }


@lru_cache(maxsize=256)
def _language(code: str) -> str:
    return format_html('lang="{}"', code) if code else ""


def _options(
    session: Session, turns: Sequence[Turn], shown: Card | Turn, revealed: str | None
) -> list[Option]:
    """Options that were ruled out keep their place, so that nothing moves."""
    items = session.setup.deck.items
    attempts = [turn for turn in turns[-shown.attempt :] if turn.number == shown.number]
    marks = {turn.response: turn.outcome for turn in attempts} | {revealed or "": Outcome.RIGHT}
    texts = [items[option].answer for option in (attempts[0] if attempts else shown).options]
    return [Option(key, text, marks.get(text, "")) for key, text in enumerate(texts, 1)]
