from django.db import connection, models
from django.http import HttpRequest, HttpResponse
from django.urls import include, path


class BareRow(models.Model):
    response = models.TextField()

    class Meta:
        app_label = "bare"

    def __str__(self) -> str:
        return self.response


def create_table() -> None:
    with connection.schema_editor() as editor:
        editor.create_model(BareRow)


def commit_a_row(request: HttpRequest) -> HttpResponse:
    row = BareRow(response=request.POST["response"])
    row.save()
    return HttpResponse(str(row.pk))


# `serve` needs Melil's routes to start, and they come after the one that is timed.
urlpatterns = [path("row/", commit_a_row), path("", include("tutor_site.urls"))]
