"""A real server under a cap on memory, and on the size of its files."""

import httpx
import psutil
import pytest

from benchmarks.servers import Site, wait_until

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="caps a running process, which needs Linux")


@pytest.fixture(scope="module")
def web():
    with Site("--no-worker") as site, httpx.Client(base_url=site.url) as http:
        (process,) = (child for child in site.family() if "spawn_main" in " ".join(child.cmdline()))
        yield site, http, process


def start(http):
    return http.post("/api/v1/sessions/", json={"deck": "verbs"}).json()["token"]


@pytest.mark.slow
def test_oversized_and_deep_requests_are_refused_within_a_cap(web):
    _, http, process = web
    token = start(http)
    http.get(f"/play/{token}/")
    room = process.memory_info().data + 150 * 2**20
    process.rlimit(psutil.RLIMIT_DATA, (room, psutil.RLIM_INFINITY))
    # The system ends the process if refusing takes more than this.
    process.rlimit(psutil.RLIMIT_CPU, (int(sum(process.cpu_times()[:2])) + 6, psutil.RLIM_INFINITY))

    def status(path, content_type, size, piece):
        headers = {"Content-Type": content_type, "Content-Length": str(size * len(piece))}
        return http.post(path, content=(piece for _ in range(size)), headers=headers).status_code

    answers, page = f"/api/v1/sessions/{token}/answers/", f"/play/{token}/"
    form, megabyte = "application/x-www-form-urlencoded", b"a" * 2**20
    assert status(answers, "application/json", 1, b"[" * 900_000) == 400
    assert status(page, form, 1, b"a=1&" * 200_000) == 400
    for path, content_type in [(answers, "application/json"), (page, "multipart/form-data; boundary=a")]:
        assert status(path, content_type, 300, megabyte) == 413

    process.rlimit(psutil.RLIMIT_CPU, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert http.post(answers, json={"step": 1, "response": ""}).json()["step"] == 2


def test_an_answer_that_cannot_be_written_is_not_acknowledged(web):
    site, http, process = web
    token = start(http)

    def answer():
        return http.post(f"/api/v1/sessions/{token}/answers/", json={"step": 1, "response": ""})

    before = len(site.run("log", "export").splitlines())
    process.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))
    assert answer().status_code == 503
    process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    wait_until(lambda: answer().status_code == 200, "the answer to be taken")
    assert len(site.run("log", "export").splitlines()) == before + 1
