"""Any stored session, card by card, as its log has it."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from cards import faces
from cards.deck import OPPOSITE
from cards.kinds import KINDS
from cards.text import split_cell
from students.access import UserRequest, staff_required, visible_sessions
from students.models import Event, Session
from students.scores import WITHDRAWN, with_scores
from students.sessions.playing import turn_at
from studies.models import Participant

LISTED = 100  # attempts in the table beside the card: an imported session may have many thousands


@staff_required
@require_safe
def replay(request: UserRequest, pk: int) -> HttpResponse:
    session = get_object_or_404(visible_sessions(request.user).select_related("learner"), pk=pk)
    events = with_scores(session.events.order_by("sequence")).annotate(is_withdrawn=WITHDRAWN)
    step = Paginator(events, 1).get_page(request.GET.get("step"))
    start = (step.number - 1) // LISTED * LISTED
    context = {
        "session": session,
        "person": Participant.objects.filter(learner=session.learner_id).select_related("study").first(),
        "step": step,
        "listed": [
            (number, each, _seconds(each))
            for number, each in enumerate(events[start : start + LISTED], start + 1)
        ],
        "refused_at": set(session.refusals.values_list("sequence", flat=True)),
        # Someone who gives up on a card that refuses them leaves no event for it.
        "unanswered": session.refusals.filter(sequence=session.step).order_by("pk") if session.card else None,
    }
    if step:
        context |= _card(session, step[0])
    return render(request, "monitor/replay.html", context)


def _card(session: Session, event: Event) -> dict[str, Any]:
    deck = session.deck
    place = deck.position_of.get(event.item)
    context = {
        "event": event,
        "kind": KINDS[event.kind],
        "options": split_cell(event.options),
        "sentence": "" if place is None else deck.items[place].sentence(event.context),
        "particulars": (event.particulars or {}).items(),
        "is_turned": event.direction in OPPOSITE,
        "refusals": session.refusals.filter(sequence=event.sequence).order_by("pk"),
        "server_seconds": _server_seconds(event),
        "seconds": _seconds(event),
    }
    return context | _as_designed(session, event) if session.is_scripted else context


def _as_designed(session: Session, event: Event) -> dict[str, Any]:
    """What the card showed that the log does not hold, from the session's own script."""
    play, turn = turn_at(session, event.sequence)
    if turn is None:
        return {}
    scene = play.scene(turn)
    if not event.item:
        return {"page_text": scene.slot.block.text}
    steps, took = scene.trial.steps if scene.trial else (), iter(event.steps_ms or ())
    return {
        "steps": [(step, list(map(scene.cell, step.show)), next(took, None)) for step in steps],
        "beside": faces.beside(scene.shown, scene.deck.with_prompt),
        "after": faces.after_answer(scene.deck, scene.shown),
        "sentence": scene.shown.sentence(event.context),
        "question": scene.question,
    }


def _server_seconds(event: Event) -> float | None:
    return (
        (event.answered_at - event.served_at).total_seconds()
        if event.answered_at and event.served_at
        else None
    )


def _seconds(event: Event) -> float | None:
    return _server_seconds(event) if event.client_ms is None else event.client_ms / 1000
