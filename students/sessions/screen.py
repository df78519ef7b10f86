"""A session's current screen. No unrevealed answer gets this far."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from cards.blocks.scenes import Scene, kind_and_options
from cards.outcomes import Outcome
from cards.steps import NO_ITEM, QUIZ, Card, Turn
from cards.templatetags.study_text import markdown
from students.models import Session
from students.sessions.amending import overruling
from students.sessions.drawing import DrawnCell, DrawnItem
from students.sessions.feedback import last_feedback
from students.sessions.playing import as_it_stands
from students.sessions.toolbar import toolbar

SHORTEST_COUNTED_DOWN = 3  # seconds; chosen by judgement


class Option(NamedTuple):
    """An answer on offer.

    Attributes:
        key: The digit that chooses it.
        position: Among those still open, from 1. The page posts this, since a text may be a file's name.
        cell: The answer.
        mark: "right" or "wrong", once it was chosen or revealed.
    """

    key: int
    position: int
    cell: DrawnCell
    mark: str


class Screen(NamedTuple):
    """Up to two stages: the feedback on the last answer, and the next card waiting behind it.

    Attributes:
        html: Both stages.
        first: What the visible one was drawn from, if there is one.
    """

    html: SafeString
    first: dict[str, Any] | None


def screen(
    session: Session, *, with_feedback: bool, notice: str = "", typed: str = "", is_turned: bool = False
) -> Screen:
    """In a study, a flip card has its back only once it `is_turned`."""
    card, (play, turns) = session.card, as_it_stands(session)
    feedback, stages = last_feedback(session), []
    with_feedback = with_feedback and "after" not in session.state
    timed_out = session.state.get("after_time_out", False)
    if feedback and with_feedback and not feedback.retry:
        stage = _stage(session, feedback.scene, turns, feedback.turn, feedback.answer)
        stage |= {"feedback": feedback, "typed": feedback.turn.response, "timed_out": timed_out}
        stages.append(stage | overruling(session, feedback.turn) | toolbar(session, feedback.turn))
    elif with_feedback and turns and not feedback and play.scene(turns[-1]).feedback_seconds(turns[-1].kind):
        stage = _stage(session, play.scene(turns[-1]), turns, turns[-1], None)
        stages.append(stage | {"partial": "kinds/pause.jinja", "timed_out": timed_out})
    if card:
        stage = _stage(session, play.scene(card), turns, card, None)
        stage |= {"notice": notice, "typed": typed, "hidden": bool(stages)} | toolbar(session, card)
        stage |= {"timed_out": timed_out and not (stages or feedback or notice)}
        stages.append(stage | {"withholds_back": session.is_scripted and not is_turned})
    parts = [f'<input type="hidden" name="step" value="{session.step}">']
    # Every answer renders these. docs/figures.md has what Jinja gains here.
    parts += [render_to_string(stage["partial"], stage, using="jinja2") for stage in stages]
    if not card:
        parts.append(render_to_string("students/_finished.html", {"hidden": bool(stages)}))
    return Screen(SafeString("".join(parts)), stages[0] if stages else None)


def _stage(
    session: Session, scene: Scene, turns: Sequence[Turn], shown: Card | Turn, revealed: str | None
) -> dict[str, Any]:
    item, slot = scene.shown, scene.slot
    is_card, steps = isinstance(shown, Card), scene.trial.steps if scene.trial else ()
    seconds = scene.seconds(shown.kind) if is_card else scene.feedback_seconds(shown.kind)
    return {
        **shown.kind.face(item, shown.context),
        "session": session,
        "scene": scene,
        "question": scene.question,
        "step": session.step,
        "django_template": render_to_string,
        "markdown": markdown,
        "prompt_lang": _language(scene.deck.prompt_language),
        "answer_lang": _language(scene.deck.answer_language),
        "seconds": f"{seconds:g}" if seconds else "",
        "steps": steps,
        "is_timed": bool(seconds or (is_card and steps)),
        "timer": _timer(scene, scene.seconds(shown.kind)),  # it keeps its place in the feedback
        "kind": shown.kind,
        "is_typed": shown.kind.is_typed or bool(scene.question and not scene.question.options),
        "partial": shown.kind.partial,
        "task": (scene.trial and scene.trial.task)
        or shown.kind.task(item, scene.direction or scene.protocol.direction),
        "prompt": item.prompt,
        "drawn": DrawnItem(session, scene.deck, item),
        "position": _position(scene),
        "progress": f"{(slot.position - 1) / slot.total:.3f}" if slot.total and _position(scene) else "",
        "opening": slot.block.notice if slot.opens else "",
        "retry": shown.attempt > 1,
        "options": _options(session, scene, turns, shown, revealed) if shown.kind.has_options else (),
    }


def _position(scene: Scene) -> str:
    number, total = scene.slot.position, scene.slot.total
    if scene.item == NO_ITEM:
        return f"Question {number} of {total}" if total > 1 else ""
    return f"{'Quiz' if scene.phase == QUIZ else 'Card'} {number}{f' of {total}' if total else ''}"


def _timer(scene: Scene, seconds: float) -> str:
    """The paper's examples have a dial. A design's own cards have a thin bar, which draws the eye less."""
    if seconds and not scene.trial and scene.item != NO_ITEM:
        return "dial"
    return "bar" if seconds >= SHORTEST_COUNTED_DOWN else ""


@lru_cache(maxsize=256)
def _language(code: str) -> str:
    return format_html('lang="{}"', code) if code else ""


def _options(
    session: Session, scene: Scene, turns: Sequence[Turn], shown: Card | Turn, revealed: str | None
) -> list[Option]:
    """Options that were ruled out keep their place, so that nothing moves."""
    items = scene.deck.items
    attempts = [turn for turn in turns[-shown.attempt :] if turn.number == shown.number]
    marks = {turn.response: turn.outcome for turn in attempts} | {revealed or "": Outcome.RIGHT}
    offered = (attempts[0] if attempts else shown).options
    if scene.trial:  # the log's text cannot be found again among the deck's own answers
        _, offered = kind_and_options(scene, session.seed, shown.number)
    position_of = {option: position for position, option in enumerate(shown.options, 1)}
    return [
        Option(
            key,
            position_of.get(option, 0),
            DrawnItem(session, scene.deck, items[option]).as_option,
            marks.get(items[option].answer, ""),
        )
        for key, option in enumerate(offered, 1)
    ]
