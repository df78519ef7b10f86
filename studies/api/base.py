"""What the staff's routes share: who may call them, and how their replies are described."""

from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.decorators import method_decorator
from django.views.decorators.cache import never_cache
from django.views.defaults import page_not_found
from rest_framework import serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.views import APIView

from cards.errors import InputError
from students.api.play import ProblemSerializer


class _AnyAccept(DefaultContentNegotiation):
    """Each route has one kind of reply. `Accept: text/csv` must not be refused by the one that sends CSV."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


@method_decorator(never_cache, "dispatch")
class StaffView(APIView):
    """The base of the staff API's views. Only staff get past the default permission class."""

    content_negotiation_class = _AnyAccept

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    def given(self, serializer: type[serializers.Serializer]) -> dict[str, Any]:
        """The request's body, checked."""
        body = serializer(data=self.request.data)
        body.is_valid(raise_exception=True)
        refuse_unknown("field", self.request.data, body.fields)
        return dict(body.validated_data)


def refuse_unknown(what: str, given: Any, known: Any) -> None:
    """A misspelt name that was passed over would read as a success: everybody's rows, or nothing changed."""
    for name in given:
        if name not in known:
            raise InputError(f"There is no {what} {name[:40]!r}. There are: {', '.join(known)}.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    """The site's reply to an address that matches no route."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "There is no such route. /api/v1/schema/ lists them."}, status=404)
    return page_not_found(request, exception)


def replies(successes: dict[Any, Any], *problems: int) -> dict[Any, Any]:
    return successes | dict.fromkeys((400, 401, 403, 404, *problems), ProblemSerializer)
