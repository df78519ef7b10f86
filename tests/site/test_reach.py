"""A site that others can reach starts closed, or does not start. Every request here goes over loopback."""

import httpx
import pytest
from django.test import Client

from benchmarks.servers import Site
from tutor_site.reach import own_hosts

ANSWER_KEY = "/decks/verbs/export.csv"
SIGN_UP = "/learn/sign-up/"


def is_closed(site):
    with httpx.Client(base_url=site.url) as http:
        assert http.get("/").status_code == 200
        started = http.post("/api/v1/sessions/", json={"deck": "verbs"})
        offers_sign_up = 'name="username"' in http.get(SIGN_UP).text
        return not (started.is_success or offers_sign_up or http.get(ANSWER_KEY).is_success)


@pytest.mark.slow
def test_a_site_on_the_network_is_closed_and_answers_only_to_its_own_names():
    with Site("--no-worker", "--host", "0.0.0.0") as site:
        assert is_closed(site)
        for host in own_hosts():
            assert httpx.get(site.url, headers={"Host": f"{host}:{site.port}"}).status_code == 200
        stranger = httpx.get(site.url, headers={"Host": "elsewhere.example"})
        assert stranger.status_code == 400
        assert "set MELIL_PUBLIC_URL" in stranger.text

        site.env["MELIL_DEBUG"] = "on"
        site.kill()
        with pytest.raises(RuntimeError, match="melil: MELIL_DEBUG must be off"):
            site.start()


@pytest.mark.slow
def test_a_site_for_any_host_is_closed():
    with Site("--no-worker", env={"MELIL_ANY_HOST": "on"}) as site:
        assert is_closed(site)


@pytest.mark.parametrize(
    "trace",
    [
        {"HTTP_X_FORWARDED_FOR": "192.0.2.1"},
        {"HTTP_FORWARDED": "for=192.0.2.1"},
        {"SERVER_PROTOCOL": "HTTP/1"},
        {"REMOTE_ADDR": "192.0.2.1"},
    ],
)
def test_a_site_for_one_computer_serves_no_proxy(client, settings, verbs, trace):
    settings.THIS_COMPUTER_ONLY = True
    assert client.get(ANSWER_KEY).status_code == 200
    assert 'name="username"' in client.get(SIGN_UP).text
    refused = client.get(ANSWER_KEY, **trace)
    assert refused.status_code == 400
    assert "set MELIL_PUBLIC_URL" in refused.text
    assert client.get("/healthz", **trace).status_code == 200


def test_a_refused_form_says_why(db):
    client, login = Client(enforce_csrf_checks=True), "/accounts/login/"
    assert "needs cookies" in client.post(login).text
    client.get(login)
    assert "has expired" in client.post(login).text
    behind_tls = client.post(login, headers={"Origin": "https://melil.example.org"})
    assert behind_tls.status_code == 403
    assert "sent from https://melil.example.org" in behind_tls.text
    assert "set MELIL_PUBLIC_URL" in behind_tls.text
