"""What a learner may do in practice beside answering, as JSON."""

from django.http import QueryDict
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cards.ids import ID_LENGTH
from cards.media.collecting import MediaFiles
from cards.media_store.storing import names_of
from cards.pages.common import version_of
from students.amendments import WISHES, amend
from students.api.play import ByToken, replies, state
from students.models import Session
from students.sessions.acting import KNOW, SUSPEND, UNDO
from students.sessions.amending import act, limit_amendments
from students.sessions.mending import item_form, own_deck, save_item
from students.sessions.opening import open_session

_REPLIES = replies(200, 400, 404, 409, 429)


class StepSerializer(serializers.Serializer):
    step = serializers.IntegerField(min_value=1, max_value=10**9, help_text="The one that is waiting.")


class SuspensionSerializer(StepSerializer):
    answered = serializers.BooleanField(
        default=False, help_text="Whether it is the card last answered, and not the waiting one."
    )


class CorrectionSerializer(serializers.Serializer):
    step = serializers.IntegerField(min_value=1, max_value=10**9, help_text="That of the typed answer.")
    wish = serializers.ChoiceField(list(WISHES), default="right")


class EditSerializer(serializers.Serializer):
    item = serializers.CharField(max_length=ID_LENGTH, help_text="As a card of your own deck gives it.")
    prompt = serializers.CharField(required=False, help_text="As the deck has it, whichever way it is asked.")
    answer = serializers.CharField(required=False, help_text="Accepted answers, joined by |.")


def _act(request: Request, token: str, action: str, body: type[StepSerializer] = StepSerializer) -> Response:
    session, given = open_session(request._request, token), body(data=request.data)
    given.is_valid(raise_exception=True)
    session, is_done = act(session, action, **given.validated_data)
    return Response(state(session)) if is_done else _conflict(session)


def _conflict(session: Session) -> Response:
    return Response({"detail": f"The session is at step {session.step}. Nothing was changed."}, status=409)


class Undo(ByToken):
    @extend_schema(request=StepSerializer, responses=_REPLIES, tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Take back the last answer, "I know this" or suspension. Sending it again is safe."""
        return _act(request, token, UNDO)


class Know(ByToken):
    @extend_schema(request=StepSerializer, responses=_REPLIES, tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Say that the waiting card's item needs no practice for now. Sending it again is safe."""
        return _act(request, token, KNOW)


class Suspend(ByToken):
    @extend_schema(request=SuspensionSerializer, responses=_REPLIES, tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Keep a card's item out of practice until it is brought back. Sending it again is safe."""
        return _act(request, token, SUSPEND, SuspensionSerializer)


class Corrections(ByToken):
    @extend_schema(request=CorrectionSerializer, responses=replies(200, 400, 404, 429), tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Count a typed answer as right, accept it from now on, or take either back. It uses no step."""
        session, given = open_session(request._request, token), CorrectionSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        limit_amendments(session)
        amend(session, **given.validated_data)
        return Response(state(open_session(request._request, token)))


class Edits(ByToken):
    @extend_schema(request=EditSerializer, responses=replies(200, 400, 403, 404, 429), tags=["play"])
    def post(self, request: Request, token: str) -> Response:
        """Correct an item of your own deck, and go on with the new text. Sending it again is safe."""
        session, given = open_session(request._request, token), EditSerializer(data=request.data)
        stored = own_deck(session)
        given.is_valid(raise_exception=True)
        limit_amendments(session)
        changes, posted = dict(given.validated_data), QueryDict(mutable=True)
        form = item_form(posted, version_of(stored, None), changes.pop("item"), MediaFiles(names_of(stored)))
        posted.update({**form.initial, **changes})
        if not form.is_valid():
            return Response(form.errors, status=400)
        save_item(session, stored, form)
        return Response(state(open_session(request._request, token)))
