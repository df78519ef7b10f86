"""Scores of synonym cards."""

from rest_framework.request import Request
from rest_framework.response import Response

from students.models import Score
from studies.api.tables import TableView, row_serializer, table_schema
from studies.exports.tables.log import SCORE_COLUMNS, Rows
from studies.exports.tables.table import as_records


class Scores(TableView):
    @table_schema("scores", row_serializer("Score", SCORE_COLUMNS))
    def get(self, request: Request) -> Response:
        """Every score, with those that a correction or a rescoring replaced."""
        chosen = self.selection()
        scores, rows = Score.objects.filter(event__session__in=chosen.sessions), Rows(chosen)
        return self.table_page(
            "scores", chosen, scores, lambda ids: as_records(SCORE_COLUMNS, rows.scores(ids))
        )
