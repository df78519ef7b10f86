"""Creating, opening and closing studies."""

from typing import Any

from django.conf import settings
from django.db import transaction
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from cards.errors import InputError
from studies.access import get_study, visible_studies
from studies.api.base import StaffView, refuse_unknown, replies
from studies.api.paging import PageQuery, page_of, serialized_page
from studies.design import files, lifecycle
from studies.design.faults import faults
from studies.enrolment.places import set_quotas
from studies.links import recruiting_link
from studies.models import Study
from studies.results.progress import progress
from studies.schema import MOST_PLACES

_DESIGN = "The settings of a design file, as JSON."


class ConditionSerializer(serializers.Serializer):
    name = serializers.CharField(source="condition.name")
    quota = serializers.IntegerField(source="condition.quota", allow_null=True)
    completed = serializers.IntegerField(help_text="Within the quota, and not excluded.")
    counted = serializers.IntegerField(help_text="To analyse: the completed, less those whose policy failed.")
    active = serializers.IntegerField()
    abandoned = serializers.IntegerField()
    left_out = serializers.IntegerField(help_text="Excluded, inattentive, over quota or policy failed.")


class StudySerializer(serializers.ModelSerializer):
    link = serializers.SerializerMethodField(help_text="The address to give the recruiting platform.")
    preview_link = serializers.SerializerMethodField()
    conditions = serializers.SerializerMethodField()
    faults = serializers.SerializerMethodField(help_text="What keeps it from opening, or must be corrected.")
    design = serializers.DictField(source="document", help_text=_DESIGN)

    class Meta:
        model = Study
        fields = read_only_fields = [
            *("id", "name", "cohort", "status", "rehearsal", "link", "preview_link"),
            *("created_at", "opened_at", "closed_at", "conditions", "faults", "design"),
        ]

    def get_link(self, study: Study) -> str:
        return recruiting_link(study, self._site())

    def get_preview_link(self, study: Study) -> str:
        return self._site() + study.preview_path

    @extend_schema_field(ConditionSerializer(many=True))
    def get_conditions(self, study: Study) -> Any:
        return ConditionSerializer(progress(study), many=True).data

    def get_faults(self, study: Study) -> list[str]:
        return [each.text for each in faults(study)]

    def _site(self) -> str:
        return settings.PUBLIC_URL or self.context["request"].build_absolute_uri("/").rstrip("/")


class NewStudySerializer(serializers.Serializer):
    name = serializers.CharField(max_length=lifecycle.LONGEST_NAME)
    template = serializers.ChoiceField(list(files.TEMPLATES), required=False)
    design = serializers.DictField(required=False, help_text=f"{_DESIGN} Give this or a template.")


class StudyChangeSerializer(serializers.Serializer):
    design = serializers.DictField(
        required=False,
        help_text=f"{_DESIGN} Once opened, only codes, return addresses and what is at fault may differ.",
    )
    status = serializers.ChoiceField(Study.Status.choices, required=False)
    quotas = serializers.DictField(
        child=serializers.IntegerField(min_value=0, max_value=MOST_PLACES),
        required=False,
        help_text="By condition, for a study that is open or paused. 0 is no limit.",
    )


def _reply(request: Request, study: Study, status: int = 200) -> Response:
    return Response(StudySerializer(study, context={"request": request}).data, status=status)


class Studies(StaffView):
    @extend_schema(
        operation_id="studies_list",
        parameters=[PageQuery],
        responses=replies({200: page_of(StudySerializer)}),
    )
    def get(self, request: Request) -> Response:
        """Your studies and those shared with you. An admin gets all."""
        return serialized_page(request, visible_studies(self.user), StudySerializer)

    @extend_schema(request=NewStudySerializer, responses=replies({201: StudySerializer}, 415))
    def post(self, request: Request) -> Response:
        """Create a draft."""
        given = self.given(NewStudySerializer)
        if ("design" in given) == ("template" in given):
            raise InputError("Give either a template or a design.")
        design = (
            files.from_document(given["design"]) if "design" in given else files.template(given["template"])
        )
        return _reply(request, lifecycle.create_study(given["name"], design, self.user), 201)


class OneStudy(StaffView):
    @extend_schema(responses=replies({200: StudySerializer}))
    def get(self, request: Request, pk: int) -> Response:
        """A study, with its counts by condition."""
        return _reply(request, get_study(self.user, pk))

    @extend_schema(request=StudyChangeSerializer, responses=replies({200: StudySerializer}, 415))
    def patch(self, request: Request, pk: int) -> Response:
        """Change the design, then the status, then the quotas: all that are given, or none."""
        study, given = get_study(self.user, pk), self.given(StudyChangeSerializer)
        with transaction.atomic():
            if "design" in given:
                lifecycle.save_design(study, files.from_document(given["design"]), self.user)
            if "status" in given:
                lifecycle.change_status(study, given["status"], self.user.username, self.user)
            if "quotas" in given:
                refuse_unknown("condition", given["quotas"], study.conditions.values_list("name", flat=True))
                set_quotas(study, given["quotas"], self.user.username)
        return _reply(request, study)

    @extend_schema(responses=replies({204: None}))
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a draft."""
        lifecycle.delete_study(get_study(self.user, pk))
        return Response(status=204)
