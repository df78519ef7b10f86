"""A study's results, as `study results --json` prints them."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from studies.access import get_study
from studies.api.base import StaffView, replies
from studies.results.report import StudyReport


def _rows(help_text: str) -> serializers.ListField:
    return serializers.ListField(child=serializers.DictField(), help_text=help_text)


class StudyResultsSerializer(serializers.Serializer):
    contrasts = _rows("Each has name, estimate, low, high, effect_size and more. Null where there is none.")
    as_frozen = _rows("The planned contrasts as they were frozen, where those above are exploratory.")
    means = _rows("Of each outcome, by condition and cards.")
    flow = _rows("From arrivals to the counted sample.")
    drop_out = _rows("By condition.")


class StudyResults(StaffView):
    @extend_schema(responses=replies({200: StudyResultsSerializer}))
    def get(self, request: Request, pk: int) -> Response:
        """The numbers of the Results tab."""
        return Response(StudyReport(get_study(self.user, pk)).to_json())
