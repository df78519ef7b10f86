"""What a real server makes of many connections, and of bodies that are chunked or cut short."""

import asyncio
import socket
import sys

import aiohttp
import httpx
import psutil
import pytest

from benchmarks.servers import MELIL, Site
from tutor_site.open_files import MOST_CONNECTIONS

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not psutil.LINUX, reason="reads a process's limits")]
FORM = "application/x-www-form-urlencoded"


def limited(soft, hard):
    limit = f"import os, resource, sys; resource.setrlimit(resource.RLIMIT_NOFILE, ({soft}, {hard}))"
    return Site(
        "--no-worker", melil=(sys.executable, "-c", f"{limit}; os.execv(sys.argv[1], sys.argv[1:])", *MELIL)
    )


@pytest.fixture(scope="module")
def web():
    with limited(256, 8192) as site, httpx.Client(base_url=site.url, timeout=60) as http:
        yield site, http


def crowd(site, size):
    """Each visitor keeps their connection, as a browser does, until all have been answered."""

    async def visit(session, path):
        async with session.get(site.url + path) as reply:
            await reply.read()
            return reply.status

    async def everyone():
        connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(120)
        async with aiohttp.ClientSession(connector=connector, timeout=timeout) as session:
            return await asyncio.gather(
                *(visit(session, path) for path in ["/", "/static/play.js"] * (size // 2))
            )

    return set(asyncio.run(everyone()))


def test_the_soft_limit_on_open_files_is_raised(web):
    site, _ = web
    assert all(process.rlimit(psutil.RLIMIT_NOFILE)[0] > MOST_CONNECTIONS for process in site.family())
    assert crowd(site, 400) == {200}


def test_past_a_hard_limit_connections_wait_their_turn():
    with limited(256, 256) as site:
        assert crowd(site, 400) == {200}


def start(http):
    return http.post("/api/v1/sessions/", json={"deck": "verbs"}).json()["token"]


def step(http, token):
    return http.get(f"/api/v1/sessions/{token}/").json()["step"]


def chunked(http, path, content_type, *pieces):
    """On a connection that is not used again: the server may drop one whose body it did not read."""
    return http.post(
        path, content=iter(pieces), headers={"Content-Type": content_type, "Connection": "close"}
    )


def test_a_chunked_body_is_read_whole_or_refused(web):
    _, http = web
    token = start(http)
    answers, page = f"/api/v1/sessions/{token}/answers/", f"/play/{token}/"
    multipart = "multipart/form-data; boundary=b"
    field = b'--b\r\nContent-Disposition: form-data; name="step"\r\n\r\n1\r\n'
    assert chunked(http, page, FORM, b"step=1&", b"response=").status_code == 411
    assert chunked(http, page, multipart, field).status_code == 411
    assert chunked(http, answers, "application/json", b'{"step": 1').status_code == 400
    assert chunked(http, answers, "application/json", *[b" " * 2**20] * 3).status_code == 413
    assert step(http, token) == 1
    assert chunked(http, answers, "application/json", b'{"step": 1, ', b'"response": ""}').json()["step"] == 2

    token = start(http)
    chunked(http, f"/play/{token}/", multipart, field, b"--b--\r\n")
    assert step(http, token) == 2


def test_an_answer_that_is_cut_short_is_not_stored(web):
    site, http = web
    token = start(http)
    head = f"POST /play/{token}/ HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM}\r\n"
    head += "Content-Length: 20\r\n\r\n"
    with socket.create_connection(("127.0.0.1", site.port)) as line:
        line.sendall(head.encode() + b"step=1&response=")
        assert step(http, token) == 1  # by when the server waits for the rest
    assert {step(http, token) for _ in range(20)} == {1}
