import io
import zipfile
from typing import NamedTuple

from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tutor_site.accounts.tokens import create_token


class Reply(NamedTuple):
    status: int
    text: str
    refused: bool
    wrote: bool
    is_html: bool


class Visitor:
    """Each request is rolled back, so that none changes what the next one meets."""

    def __init__(self, user=None, *, by_token=False):
        self.client = Client(
            headers={"Authorization": f"Bearer {create_token(user, 't')}"} if by_token else {}
        )
        if user and not by_token:
            self.client.force_login(user)

    def request(self, method, address, form=None):
        cache.clear()  # of rate limits
        cookies = self.client.cookies.output(attrs=[], header="", sep=";")
        as_json = {"content_type": "application/json"} if address.startswith("/api/") else {}
        body = {} if method == "get" else {"data": form or {}, **as_json}
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = getattr(self.client, method)(address, **body)
            content = response.getvalue()
            transaction.set_rollback(True)
        self.client.cookies.clear()
        self.client.cookies.load(cookies)

        return Reply(
            status=response.status_code,
            text=_unzipped(content).decode(errors="replace") + str(response.headers),
            refused=_is_refusal(response, content),
            wrote=any(_is_write(query["sql"]) for query in queries),
            is_html=response.get("Content-Type", "").startswith("text/html"),
        )

    def try_every_method(self, route):
        more = ("put", "patch", "delete") if route.address.startswith("/api/") else ()
        return (self.request(method, route.address, route.form) for method in ("get", "post", *more))


def _is_write(sql):
    """Renewing the visitor's own login changes nothing of anybody's."""
    return sql.startswith(("INSERT", "UPDATE", "DELETE")) and not sql.startswith('UPDATE "django_session"')


def _is_refusal(response, content):
    return (
        response.status_code in (401, 403, 404, 405, 415)
        or response.get("Location", "").startswith("/accounts/login/")
        or response.get("HX-Redirect") == "/models/"  # as for a fit that was cancelled
        or b"no public deck named" in content
    )


def _unzipped(content):
    if not zipfile.is_zipfile(io.BytesIO(content)):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(map(archive.read, archive.namelist()))
