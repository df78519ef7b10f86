"""A large Anki package brought through the import page, on SQLite, while simulated learners answer.

With --kill, the site is killed while it stores the reviews, and started again.
"""

import argparse
import json
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil
from selectolax.lexbor import LexborHTMLParser

from benchmarks.anki.package import write_large_package
from benchmarks.servers import Site

NOTES, MEDIA_MB, REVIEWS = 5000, 100, 100_000
LEARNERS, PAUSE_SECONDS = 4, 0.25
_PATIENCE_SECONDS = 300
_WITH_HTMX = {"HX-Request": "true"}


@contextmanager
def repeating(*steps: Callable[[], None]) -> Iterator[None]:
    stop = threading.Event()

    def repeat(step: Callable[[], None]) -> None:
        while not stop.wait(PAUSE_SECONDS):
            step()

    threads = [threading.Thread(target=repeat, args=[step]) for step in steps]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def client_of(site: Site, cookies: dict[str, str] | None = None) -> httpx.Client:
    return httpx.Client(base_url=site.url, cookies=cookies, timeout=_PATIENCE_SECONDS, trust_env=False)


def learner(site: Site, waits: list[float], failures: list[str]) -> Callable[[], None]:
    client, state = client_of(site), dict[str, Any](done=True)

    def answer() -> None:
        try:
            if state["done"]:
                state.update(
                    client.post("/api/v1/sessions/", json={"deck": "verbs"}).raise_for_status().json()
                )
            began, sent = time.monotonic(), {"step": state["step"], "response": ""}
            reply = client.post(f"/api/v1/sessions/{state['token']}/answers/", json=sent)
            state.update(reply.raise_for_status().json())
            waits.append(time.monotonic() - began)
        except httpx.HTTPError as error:
            failures.append(repr(error))

    answer()  # a process's first answer loads the deck
    waits.clear()
    return answer


def bring(site: Site, client: httpx.Client, package: Path, kill: bool) -> dict[str, float]:
    """As the page does. Returns the seconds after which each stage ended."""
    client.get("/decks/new/")
    form, began = {"csrfmiddlewaretoken": client.cookies["csrftoken"]}, time.monotonic()
    with package.open("rb") as file:
        preview = client.post("/decks/new/", data=form, files={"file": file}, headers=_WITH_HTMX)
    hidden = LexborHTMLParser(preview.raise_for_status().text).css("input[type=hidden]")
    form |= {str(each.attrs["name"]): str(each.attrs["value"]) for each in hidden}
    ended = {"Upload and preview": time.monotonic() - began}
    saved = client.post("/decks/new/", data=form | {"history": "on", "save": ""}, headers=_WITH_HTMX)
    address = saved.headers["HX-Redirect"]
    while progress := LexborHTMLParser(client.get(address).text).css_first("[hx-trigger^=every] .muted"):
        ended[progress.text() or "Waiting for a worker"] = time.monotonic() - began
        if kill and "reviews" in progress.text():
            site.kill()
            site.start()
            kill = False
        if time.monotonic() - began > _PATIENCE_SECONDS:
            raise TimeoutError(f"{ended}\n{site.output}")
        time.sleep(PAUSE_SECONDS)
    assert not kill, "The reviews were stored before the site could be killed."
    return ended | {"The page with both courses": time.monotonic() - began}


def main(kill: bool, share: float) -> None:
    with Site(env={"MELIL_JOB_LEASE_SECONDS": "5"} if kill else {}) as site:
        package = site.folder / "large.apkg"
        write_large_package(package, *(round(share * size) for size in (NOTES, MEDIA_MB * 2**20, REVIEWS)))
        client = client_of(site, site.call("learner_cookies"))
        waits, failures, memory = list[float](), list[str](), list[list[int]]()

        def weigh() -> None:
            with suppress(psutil.NoSuchProcess):
                memory.append([process.memory_info().rss // 2**20 for process in site.family()] or [0])

        learners = [learner(site, waits, failures) for _ in range(0 if kill else LEARNERS)]
        weigh()
        cpu = -sum(sum(process.cpu_times()[:2]) for process in site.family())
        with repeating(weigh, *learners):
            ended = bring(site, client, package, kill)
        cpu += sum(sum(process.cpu_times()[:2]) for process in site.family())
        figures = site.call("brought")
    for stage, seconds in ended.items():
        print(f"{stage:<42}ended at {seconds:5.1f} s")
    if not kill:
        figures |= {
            "seconds": round(max(ended.values()), 1),
            "cpu_seconds": round(cpu, 1),
            "largest_process_mb": max(map(max, memory)),
            "site_mb_before": sum(memory[0]),
            "site_mb_peak": max(map(sum, memory)),
            "answers": len(waits),
            "failed_answers": len(failures),
            "median_answer_ms": round(1000 * statistics.median(waits)),
            "slowest_answer_ms": round(1000 * max(waits)),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kill", action="store_true")
    parser.add_argument("--share", type=float, default=1, help="of the package's full size")
    main(**vars(parser.parse_args()))
