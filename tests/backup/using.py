"""Using a stored site as its people would: by API, pages and commands alone, so that any version can run it.

`python -m tests.backup.using NOTES.json` opens the site that the environment names, and prints what it shows.
"""

import csv
import io
import json
import os
import sys
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import django
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

PASSWORD = "a long pass phrase"
_TIMES = ("served_at", "answered_at", "client_at")


def melil(*arguments):
    """What a command prints. Some write bytes, so this stands in for all of standard output."""
    out = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", newline="", write_through=True)
    with patch("sys.stdout", out):
        call_command(*map(str, arguments), stderr=io.StringIO())
    return out.buffer.getvalue().decode()


def table(*arguments):
    return list(csv.DictReader(io.StringIO(melil(*arguments), newline="")))


def browser(username=None):
    client = Client(headers={"host": "localhost"})
    if username:
        reply = client.post("/accounts/login/", {"username": username, "password": PASSWORD})
        assert reply.status_code == 302, f"{username} cannot log in"
    return client


def run_jobs():
    from jobs.running import run_pending

    run_pending()


def response_to(state, key):
    """Right, but for every third step, which is wrong, and every seventh, which is passed."""
    card, step = state["card"], state["step"]
    if card["kind"] == "FLIP":
        return "good" if step % 3 else "again"
    if card["kind"] != "TP" and card["options"] and card["prompt"] not in key:  # a question, or other columns
        return card["options"][0]
    if card["kind"] == "EX" or step % 7 == 0:
        return ""
    right = key[card["prompt"]]
    if step % 3:
        return right
    if card["kind"] == "SYN":
        return "potato"
    return next((other for other in card["options"] or sorted(key.values()) if other != right), right)


def play(token, key, until=lambda state: False):
    """Every state that the session shows, from the present one."""
    client, address = browser(), f"/api/v1/sessions/{token}/"
    if account := get_user_model().objects.filter(learner__sessions__token=token).first():
        client.force_login(account)
    states = [client.get(address).json()]
    while not (states[-1]["done"] or until(states[-1])):
        answer = {"step": states[-1]["step"], "response": response_to(states[-1], key)}
        reply = client.post(f"{address}answers/", answer, "application/json")
        assert reply.status_code == 200, reply.content
        if states[-1]["card"]["kind"] == "SYN":
            run_jobs()
        states.append(reply.json())
    return states


def study_page(reply):
    """Which step a participant is at, and their code if they have one."""
    page = LexborHTMLParser(reply.content)
    stage, code = page.css_first("[name=stage]"), page.css_first("#code")
    seen = {"status": reply.status_code}
    seen |= {"stage": stage.attributes["value"]} if stage else {}
    return seen | ({"code": code.text().strip()} if code else {})


def _without(rows, columns):
    return [{name: cell for name, cell in row.items() if name not in columns} for row in rows]


def _fit(api, pk, log_file):
    described = api(f"fits/{pk}/").json()
    Path(model_file := f"{log_file}.pkt").write_bytes(api(f"fits/{pk}/file/").getvalue())
    chances = [float(row["probability"]) for row in table("pkt", "predict", model_file, log_file)]
    return {"status": described["status"], "model": described["model"], "chances": chances}


def _pages(visits):
    for username, paths in visits.items():
        client = browser(username)
        for path, words in paths.items():
            reply = client.get(path)
            yield f"{username} at {path}", [reply.status_code, words in reply.text]


def _tables(downloads):
    for username, paths in downloads.items():
        for path in paths:
            text = browser(username).get(path).content.decode("utf-8-sig")
            yield path, list(csv.DictReader(io.StringIO(text, newline="")))


def read_site(notes, log_file):
    """First what is stored, then how it goes on."""

    def api(path):
        return browser().get(f"/api/v1/{path}", headers={"authorization": f"Bearer {notes['api token']}"})

    seen = {name: table("log", "export", "--format", name) for name in ("participants", "refusals", "scores")}
    seen["log"] = table("log", "export", "--previews")
    seen["deck versions"] = [table("deck", "export", "animals", "--version", n) for n in (1, 2, 3)]
    seen["payment file"] = melil("study", "bonuses", "paper", "--again", 1)
    seen["bonuses due"] = melil("study", "bonuses", "paper")
    seen["pages"] = dict(_pages(notes["pages"]))
    seen["tables"] = dict(_tables(notes.get("tables", {})))
    seen["participants' pages"] = {
        name: study_page(browser().get(path, follow=True)) for name, path in notes["participants"].items()
    }
    seen["finished fit"] = _fit(api, notes["finished fit"], log_file)
    run_jobs()
    seen["queued fit"] = api(f"fits/{notes['queued fit']}/").json()["status"]
    seen["sessions"] = {name: play(*session) for name, session in notes["sessions"].items()}
    seen["log afterwards"] = _without(table("log", "export", "--previews"), (*_TIMES, "reason"))
    return seen


def set_clock(moment):
    """So that places are as idle, and tests as due, as on the day the site was stored."""
    shift = moment - datetime.now(UTC)

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + shift

    patch("django.utils.timezone.datetime", Shifted).start()


def open_site():
    os.environ.update(DJANGO_SETTINGS_MODULE="tutor_site.settings", MELIL_EMBEDDINGS="off", REDIS_URL="")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    django.setup()


if __name__ == "__main__":
    open_site()
    notes = json.loads(Path(sys.argv[1]).read_text())
    set_clock(datetime.fromisoformat(notes["kept at"]))
    print(json.dumps(read_site(notes, Path(sys.argv[1]).with_name("learner.csv"))))
