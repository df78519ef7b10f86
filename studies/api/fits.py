"""Queueing fits of the knowledge model, and fetching their results."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cards.errors import InputError
from jobs.models import Job
from knowledge import fits
from knowledge.models import Fit
from models_pkt.registry import DEFAULT_MODEL, available_models
from students.counting import counted_sessions
from studies.api.base import StaffView, replies
from studies.api.paging import PageQuery, page_of, serialized_page
from studies.exports.selection import Selection, Status
from studies.results.samples import Sample


class NewFitSerializer(serializers.Serializer):
    study = serializers.CharField(required=False, help_text="The name of a study, class or import.")
    cohort = serializers.IntegerField(required=False, min_value=1, help_text="Or its id.")
    condition = serializers.CharField(required=False)
    status = serializers.ChoiceField(Status.choices, required=False)
    sample = serializers.ChoiceField(
        Sample.choices,
        required=False,
        help_text="By default the counted sample's first visits are fitted, as on the Live tab. "
        "A sample, a status other than completed, or without_excluded=false chooses others.",
    )
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False)
    without_excluded = serializers.BooleanField(default=True)
    models = serializers.ListField(
        child=serializers.ChoiceField(available_models()),
        min_length=1,
        max_length=50,
        default=[DEFAULT_MODEL],
        help_text="They are cross-validated beside the uniform baseline, and the best is kept.",
    )


class FitSerializer(serializers.ModelSerializer):
    status = serializers.ChoiceField(Job.Status.choices, read_only=True)
    failures = serializers.SerializerMethodField(help_text="Why it failed.")
    deck = serializers.CharField(source="deck_version.deck.name", read_only=True)
    skill = serializers.CharField(read_only=True, help_text="What its cards trained, as in the log.")
    stale = serializers.BooleanField(
        source="is_stale", read_only=True, help_text="Whether it has read someone who does not count now."
    )
    models = serializers.ListField(source="candidates", child=serializers.CharField(), read_only=True)
    comparison = serializers.SerializerMethodField(
        help_text="Held-out figures, in a row for each model. Null until done, and with a single learner."
    )

    class Meta:
        model = Fit
        fields = read_only_fields = [
            *("id", "status", "failures", "deck", "direction", "skill", "cohorts", "models", "model"),
            *("learners", "rows", "created_at", "finished_at", "stale", "comparison"),
        ]

    def get_failures(self, fit: Fit) -> list[str]:
        return [failure] if (failure := fit.failure) else []

    @extend_schema_field(serializers.DictField(allow_null=True))
    def get_comparison(self, fit: Fit) -> Any:
        return fit.results.get("summary")


class Fits(StaffView):
    @extend_schema(
        operation_id="fits_list", parameters=[PageQuery], responses=replies({200: page_of(FitSerializer)})
    )
    def get(self, request: Request) -> Response:
        """Your fits, and those of studies that you share."""
        listed = fits.visible_fits(self.user).select_related("deck_version__deck")
        return serialized_page(request, listed.defer("deck_version__content"), FitSerializer)

    @extend_schema(request=NewFitSerializer, responses=replies({202: FitSerializer}, 415))
    def post(self, request: Request) -> Response:
        """Queue a fit for a worker. Asking again while it runs gives the same fit."""
        filters = self.given(NewFitSerializer)
        models = [*filters.pop("models"), "uniform"]
        chosen = Selection(self.user, filters)
        sessions = chosen.sessions
        if _asks_for_the_counted(filters):
            sessions = counted_sessions(sessions)
        fit = fits.queue_comparison(self.user, sessions, models, [chosen.cohort.pk] if chosen.cohort else [])
        return Response(FitSerializer(fit).data, status=202)


def _asks_for_the_counted(filters: dict[str, Any]) -> bool:
    if "sample" in filters:
        return bool(filters["sample"] == Sample.COUNTED)
    return bool(filters["without_excluded"] and filters.get("status", Status.COMPLETED) == Status.COMPLETED)


class _OfOneFit(StaffView):
    def find(self, pk: int) -> Fit:
        return get_object_or_404(fits.visible_fits(self.user), pk=pk)


class OneFit(_OfOneFit):
    @extend_schema(responses=replies({200: FitSerializer}))
    def get(self, request: Request, pk: int) -> Response:
        """Its status and, when it is done, its figures."""
        return Response(FitSerializer(self.find(pk)).data)

    @extend_schema(responses=replies({204: None}))
    def delete(self, request: Request, pk: int) -> Response:
        """Cancel a fit that has not finished."""
        if (fit := self.find(pk)).finished_at:
            raise InputError("This fit has finished. It is kept, since studies may plan with it.")
        fits.cancel_fit(fit)
        return Response(status=204)


class Retry(_OfOneFit):
    @extend_schema(operation_id="fits_retry", request=None, responses=replies({202: FitSerializer}))
    def post(self, request: Request, pk: int) -> Response:
        """Start a failed fit again."""
        fits.retry_fit(fit := self.find(pk))
        return Response(FitSerializer(fit).data, status=202)


class ModelFile(_OfOneFit):
    @extend_schema(
        operation_id="fits_download", responses=replies({(200, "application/zip"): OpenApiTypes.BINARY})
    )
    def get(self, request: Request, pk: int) -> HttpResponse:
        """The fitted model, as `melil pkt predict` reads it."""
        if not (fit := self.find(pk)).finished_at:
            raise Http404("This fit has not finished.")
        headers = {"Content-Disposition": content_disposition_header(True, f"fit-{pk}.pkt")}
        return HttpResponse(bytes(fit.file), content_type="application/zip", headers=headers)
