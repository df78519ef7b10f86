"""The same session as the pages, as JSON. The token in the address is the only credential."""

from typing import Any

from django.utils.decorators import method_decorator
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cards.kinds import KINDS
from cards.outcomes import FEEDBACKS
from cards.steps import PHASES
from students import scores
from students.access import participant_page
from students.api.cells import CellsSerializer, of_answer, of_card
from students.models import Event, Session
from students.rates import limit_starts
from students.sessions.answers import LONGEST_RESPONSE, submit_answer
from students.sessions.feedback import last_feedback
from students.sessions.opening import open_session
from students.sessions.playing import as_it_stands
from students.sessions.start import start_session, version_for_guest
from students.sessions.timing import Observed


class ProblemSerializer(serializers.Serializer):
    detail = serializers.CharField(required=False, help_text="Or a list of messages under each faulty field.")


class NewSessionSerializer(serializers.Serializer):
    deck = serializers.CharField(max_length=200)


class AnswerSerializer(serializers.Serializer):
    step = serializers.IntegerField(min_value=1)
    response = serializers.CharField(
        allow_blank=True, trim_whitespace=False, max_length=LONGEST_RESPONSE, required=False
    )
    option = serializers.IntegerField(
        min_value=1, required=False, help_text="In place of `response`: a position among the card's options."
    )
    rating = serializers.CharField(required=False, max_length=200, help_text="A point of the card's scale.")
    client_ms = serializers.IntegerField(min_value=0, max_value=10**15, required=False)
    pasted = serializers.BooleanField(required=False)
    tabbed_away = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("response" in attrs) == ("option" in attrs):
            raise serializers.ValidationError({"response": "Give either this or `option`."})
        return attrs


class CardSerializer(serializers.Serializer):
    number = serializers.IntegerField()
    attempt = serializers.IntegerField()
    phase = serializers.ChoiceField(PHASES)
    kind = serializers.ChoiceField(list(KINDS))
    prompt = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())
    answer = serializers.CharField(required=False, help_text="Only on a kind of card that shows it.")
    item = serializers.CharField(required=False, help_text="Its id, in practice on your own deck.")
    sentence = serializers.CharField(required=False, allow_blank=True, help_text="On SYN cards only.")
    text = serializers.CharField(required=False, help_text="A page's Markdown.")
    rating = serializers.CharField(required=False, help_text="The question, where a trial asks for a rating.")
    scale = serializers.ListField(child=serializers.CharField(), required=False)
    cells = CellsSerializer(required=False, help_text="Where the card is more than plain text.")


class FeedbackSerializer(serializers.Serializer):
    result = serializers.ChoiceField(FEEDBACKS)
    retry = serializers.BooleanField()
    answer = serializers.CharField(required=False, help_text="Only when it was revealed.")
    hint = serializers.CharField(required=False)
    cells = CellsSerializer(required=False, help_text="The answer's, where it may be shown.")


class StateSerializer(serializers.Serializer):
    token = serializers.CharField()
    learner = serializers.CharField()
    step = serializers.IntegerField()
    done = serializers.BooleanField()
    feedback = FeedbackSerializer(allow_null=True)
    card = CardSerializer(allow_null=True)


def state(session: Session) -> dict[str, Any]:
    return {
        "token": session.token,
        "learner": session.learner.label,
        "step": session.step,
        "done": session.card is None,
        "feedback": _feedback(session),
        "card": _card(session),
    }


def _card(session: Session) -> dict[str, Any] | None:
    if (card := session.card) is None:
        return None
    scene = as_it_stands(session)[0].scene(card)
    items, question = scene.deck.items, scene.question
    asked = question.options if question and card.kind.answers_question else ()
    return {
        "number": card.number,
        "attempt": card.attempt,
        "phase": card.phase,
        "kind": card.kind,
        "prompt": items[card.item].prompt,
        "options": [items[option].answer for option in card.options] or list(asked),
        **card.kind.face(items[card.item], card.context),
        **of_card(session, scene.deck, card),
        **({"item": items[card.item].id} if session.setup.plan.owns_deck else {}),
        **({"text": scene.slot.block.text} if scene.slot.block.text else {}),
        **({"rating": scene.trial.rating, "scale": scene.trial.scale} if scene.trial and question else {}),
    }


def _feedback(session: Session) -> dict[str, Any] | None:
    if (feedback := last_feedback(session)) is None:
        return None
    turn, scene, retry, answer, hint = feedback
    told = {"result": turn.feedback, "retry": retry, "answer": answer, "hint": hint}
    told = {name: value for name, value in told.items() if value is not None}
    told |= of_answer(session, scene.deck, scene.shown) if feedback.shows_rest else {}
    return (
        told | scores.late_scoring.for_api(session, session.step - 1) if turn.kind.is_scored_later else told
    )


def replies(success: int, *problems: int) -> dict[int, type[serializers.Serializer]]:
    return {success: StateSerializer, **dict.fromkeys(problems, ProblemSerializer)}


@method_decorator(participant_page, "dispatch")
class Sessions(APIView):
    permission_classes = [AllowAny]

    @extend_schema(request=NewSessionSerializer, responses=replies(201, 400, 401, 403, 429), tags=["play"])
    def post(self, request: Request) -> Response:
        """Start a session under the paper's protocol."""
        given = NewSessionSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        limit_starts(request)
        version = version_for_guest(request.user, given.validated_data["deck"])
        return Response(state(start_session(version)), status=201)


@method_decorator(participant_page, "dispatch")
class ByToken(APIView):
    authentication_classes = []
    permission_classes = []


class SessionState(ByToken):
    @extend_schema(responses=replies(200, 404), tags=["play"])
    def get(self, request: Request, token: str) -> Response:
        """The current card, and the feedback on the last answer."""
        return Response(state(open_session(request._request, token)))


class Answers(ByToken):
    @extend_schema(request=AnswerSerializer, responses=replies(200, 400, 404, 409, 429), tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Answer a step. Sending it again is safe: a step already answered stores nothing."""
        session = open_session(request._request, token)
        given = AnswerSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        observed = dict(given.validated_data)
        step, rating = observed.pop("step"), observed.pop("rating", "")
        response = observed.pop("option" if "option" in observed else "response")
        # A 200 would read as an acknowledgement of an answer that was never stored.
        if step > session.step and session.card:
            return Response({"detail": f"The session is at step {session.step}."}, status=409)
        session = submit_answer(session, step, response, Observed(**observed), rating)
        if (
            session.spent_steps
            and not Event.objects.filter(session__in=session.parts, sequence=step).exists()
        ):
            return Response({"detail": f"Step {step} was not used for an answer."}, status=409)
        return Response(state(session))
