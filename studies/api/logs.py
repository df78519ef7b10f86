"""The log: a page at a time, as a whole file, and importing one."""

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from students.access import visible_cohorts
from students.logs.forms import ENCODINGS, ImportForm
from students.models import Cohort, Event, Refusal
from studies.api.base import StaffView, refuse_unknown, replies
from studies.api.paging import PageQuery, page_of, serialized_page
from studies.api.tables import FILTERS, TableView, row_serializer, table_schema
from studies.exports.download import ROWS_HEADER, Download
from studies.exports.formats import FORMATS
from studies.exports.selection import FilterForm
from studies.exports.tables.log import LOG_COLUMNS, REFUSAL_COLUMNS, LogRows, Rows
from studies.exports.tables.table import as_records


class CohortSerializer(serializers.ModelSerializer):
    class Meta:
        model = Cohort
        fields = read_only_fields = ["id", "name", "kind", "created_at"]


class UploadSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="The log CSV, or the layout of the paper's authors.")
    deck = serializers.CharField(required=False, help_text="A stored deck's name, if the log names none.")
    encoding = serializers.ChoiceField(ENCODINGS[1:], required=False, help_text="If it is not UTF-8.")
    name = serializers.CharField(required=False, help_text="What to list it as.")
    prefix = serializers.CharField(required=False, help_text="Put before each learner's id.")


class ImportedSerializer(serializers.Serializer):
    rows = serializers.IntegerField(help_text="Rows stored now.")
    sessions = serializers.IntegerField(help_text="Sessions begun or continued.")
    already_here = serializers.IntegerField(help_text="Rows that were stored before.")
    cohorts = CohortSerializer(many=True)
    warnings = serializers.ListField(child=serializers.CharField())


class Cohorts(StaffView):
    @extend_schema(
        operation_id="cohorts_list",
        parameters=[PageQuery],
        responses=replies({200: page_of(CohortSerializer)}),
    )
    def get(self, request: Request) -> Response:
        """The studies, classes and imports whose sessions you may read."""
        return serialized_page(request, visible_cohorts(self.user), CohortSerializer)


class Logs(TableView):
    parser_classes = [MultiPartParser]

    @table_schema("logs", row_serializer("LogRow", LOG_COLUMNS))
    def get(self, request: Request) -> Response:
        """A row for each attempt at a card, in the order stored. It also has a text field for each factor,
        value of a condition and column of a deck, as the log CSV does."""
        chosen = self.selection()
        events, rows = Event.objects.filter(session__in=chosen.sessions), LogRows(chosen)
        return self.table_page(
            "log", chosen, events, lambda ids: as_records(rows.columns, rows.of_events(ids))
        )

    @extend_schema(
        operation_id="logs_import",
        request=UploadSerializer,
        responses=replies({200: ImportedSerializer, 201: ImportedSerializer}, 415),
    )
    def post(self, request: Request) -> Response:
        """Import a log: all of it or none. The status is 200 when it held nothing new."""
        form = ImportForm(self.user, request.data, request.FILES)
        refuse_unknown("field", request.data, form.fields)
        if not form.is_valid():
            raise ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
        imported = form.save()
        reply = vars(imported) | {"cohorts": imported.cohorts.values()}
        return Response(ImportedSerializer(reply).data, status=201 if imported.rows else 200)


class Refusals(TableView):
    @table_schema("refusals", row_serializer("Refusal", REFUSAL_COLUMNS))
    def get(self, request: Request) -> Response:
        """What was typed and turned down as not in the deck."""
        chosen = self.selection()
        refusals, rows = Refusal.objects.filter(session__in=chosen.sessions), Rows(chosen)
        return self.table_page(
            "refusals", chosen, refusals, lambda ids: as_records(REFUSAL_COLUMNS, rows.refusals(ids))
        )


class ExportView(TableView):
    @extend_schema(
        operation_id="exports_download",
        parameters=[
            OpenApiParameter("layout", str, "path", enum=list(FORMATS)),
            *FILTERS,
            OpenApiParameter(ROWS_HEADER, int, "header", description="Rows to expect.", response=[200]),
        ],
        responses=replies(
            {(200, each.media_type.partition(";")[0]): OpenApiTypes.BINARY for each in FORMATS.values()}, 429
        ),
    )
    def get(self, request: Request, layout: str) -> HttpResponseBase:
        """A whole export, streamed, as the log stood when it began."""
        refuse_unknown("parameter", request.query_params, FilterForm.base_fields)
        return Download(self.selection(), layout)
