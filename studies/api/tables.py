"""The exports' tables as pages of JSON, with the same filters, columns and descriptions."""

from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import QuerySet
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.response import Response

from students.logs.details import Kind
from students.models import AuditRecord
from studies.api.base import StaffView, replies
from studies.api.paging import PageQuery, page, page_of
from studies.exports.selection import FilterForm, Selection, Switch, choices_of
from studies.exports.tables.table import Column

# A script that reads a thousand pages, or polls, leaves one audit record in this time.
ONE_READING = timedelta(hours=1)

_FIELDS: dict[Kind, Callable[..., serializers.Field]] = {
    "text": serializers.CharField,
    "integer": serializers.IntegerField,
    "number": serializers.FloatField,
    "boolean": serializers.BooleanField,
    "time": serializers.DateTimeField,
    "list": lambda **options: serializers.ListField(child=serializers.CharField(), **options),
    "json": serializers.JSONField,
}
_TYPES: dict[type, Any] = {Switch: bool, forms.DateField: OpenApiTypes.DATE, forms.IntegerField: int}
FILTERS = [
    OpenApiParameter(
        name,
        _TYPES.get(type(field), str),
        description=str(field.label),
        enum=choices_of(field),
    )
    for name, field in FilterForm.base_fields.items()
]


def row_serializer(
    name: str, columns: Sequence[Column], sometimes: Sequence[Column] = ()
) -> type[serializers.Serializer]:
    """For the schema. The rows themselves are written by the exports' quicker code."""
    fields = {
        column.name: _FIELDS[column.kind](
            help_text=column.description, allow_null=True, required=column not in sometimes
        )
        for column in (*columns, *sometimes)
    }
    return type(f"{name}Serializer", (serializers.Serializer,), fields)


def table_schema(name: str, row: type[serializers.Serializer]) -> Callable[..., Any]:
    responses = replies({200: page_of(row)})
    return extend_schema(operation_id=f"{name}_list", parameters=[*FILTERS, PageQuery], responses=responses)


class TableView(StaffView):
    def selection(self) -> Selection:
        return Selection(self.user, self.request.query_params)

    def table_page(
        self,
        table: str,
        selection: Selection,
        records: QuerySet[Any],
        results_for: Callable[[list[int]], Iterable[Any]],
    ) -> Response:
        response = page(self.request, records, results_for, FilterForm.base_fields)
        audit_reading(selection, table)
        return response


def audit_reading(selection: Selection, table: str) -> None:
    record = selection.audit("export", format="api", table=table)
    same = AuditRecord.objects.filter(actor=record.actor, action=record.action, cohort=record.cohort)
    if record.detail not in same.filter(at__gt=record.at - ONE_READING).values_list("detail", flat=True):
        record.save()
