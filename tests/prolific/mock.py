"""A stand-in for Prolific's API on loopback, written from its reference. It too pays as often as asked."""

import json
import re
import threading
from collections import Counter
from contextlib import suppress
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN, IP_ADDRESS, STRATUM = "a-secret-prolific-token", "203.0.113.77", "a-private-ethnicity"
LOST = "no reply"
PAY, SET_UP = "POST bulk-bonus-payments/", "POST submissions/bonus-payments/"
_AFTER = {"PUBLISH": "ACTIVE", "START": "ACTIVE", "PAUSE": "PAUSED", "STOP": "AWAITING REVIEW"}


def error(status, detail="No."):
    return status, {"error": {"status": status, "title": "Error", "error_code": 1, "detail": detail}}


class MockProlific:
    """One account's side of Prolific.

    Attributes:
        calls: The method and path of each request so far.
        watch: Called with each of those, and whether it has been carried out yet.
        is_slow: Whether bonuses wait for `settle`.
    """

    def __init__(self):
        self.studies, self.submissions, self.orders, self.groups = {}, {}, {}, {}
        self.workspaces = {"w1": ["p1"]}
        self.calls, self.faults, self.unsettled = [], [], []
        self.watch, self.is_slow, self.cents_to_a_unit = lambda call, is_done: None, False, 100
        self._ids, self._lock = count(1), threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _MockHandler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/api/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, start, reply, times=1, done=False):
        """Give this reply to the next calls that begin so. With `done`, they are carried out all the same."""
        self.faults += [(start, reply, done)] * times

    def submit(self, study, person, status="AWAITING REVIEW", code=None):
        row = {"id": f"s-{study}-{person}", "participant_id": person, "status": status, "study_code": code}
        self.submissions[row["id"]] = row | {"study": study, "bonuses": []}
        return self.submissions[row["id"]]

    def settle(self):
        while self.unsettled:
            row, cents = self.unsettled.pop()
            row["bonuses"].append(cents)

    def paid(self):
        """Cents by person, with those that are on their way."""
        paid = Counter()
        settled = [(row, cents) for row in self.submissions.values() for cents in row["bonuses"]]
        for row, cents in settled + self.unsettled:
            paid[row["participant_id"]] += cents
        return dict(paid)

    def count(self, start):
        return sum(call.startswith(start) for call in self.calls)

    def answer(self, call, query, body, authorization):
        self.calls.append(call)
        if authorization not in (f"Token {TOKEN}", f"Token {TOKEN}-2"):
            return error(401, f"Bad header: {authorization}")
        self.watch(call, False)
        with self._lock:
            if fault := next((each for each in self.faults if call.startswith(each[0])), None):
                self.faults.remove(fault)
            reply = self._route(call, query, body) if not fault or fault[2] else None
        self.watch(call, True)
        return fault[1] if fault else reply

    def _route(self, call, query, body):
        routes = {
            "GET users/me/": lambda: (200, {"id": "me"}),
            "GET workspaces/": lambda: _listing(self.workspaces),
            "GET workspaces/ID/projects/": lambda pk: _listing(self.workspaces[pk]),
            "POST studies/": lambda: self._new(self.studies, body | {"status": "UNPUBLISHED"}),
            "GET studies/ID/": lambda pk: (200, self.studies[pk]),
            "PATCH studies/ID/": lambda pk: self.studies[pk].update(body) or (200, self.studies[pk]),
            "DELETE studies/ID/": lambda pk: self.studies.pop(pk) and (204, ""),
            "POST studies/ID/transition/": lambda pk: self._transition(self.studies[pk], body["action"]),
            "GET submissions/": lambda: self._page(self.studies[query["study"]], int(query["page"]), query),
            "GET submissions/ID/": lambda pk: (200, {"bonus_payments": self.submissions[pk]["bonuses"]}),
            "POST submissions/bulk-approve/": lambda: self._approve(body["submission_ids"]),
            "POST submissions/ID/request-return/": lambda pk: self.submissions[pk].update(body) or (200, {}),
            SET_UP: lambda: self._set_up(body["study_id"], body["csv_bonuses"]),
            PAY + "ID/pay/": self._pay,
            "POST participant-groups/": lambda: self._new(self.groups, body | {"people": set()}),
            r"(\w+) participant-groups/ID/participants/": lambda how, pk: self._members(how, pk, body),
        }
        for pattern, act in routes.items():
            if match := re.fullmatch(pattern.replace("ID", "([^/]+)"), call):
                with suppress(KeyError):
                    return act(*match.groups())
        return error(404)

    def _new(self, table, row):
        row["id"] = f"id{next(self._ids)}"
        table[row["id"]] = row
        return 201, row

    def _transition(self, study, action):
        if (action == "PUBLISH") != (study["status"] == "UNPUBLISHED"):
            return error(400)
        study["status"] = _AFTER[action]
        return 200, study

    def _page(self, study, page, query):
        rows = [each for each in self.submissions.values() if each["study"] == study["id"]]
        size = min(int(query.get("page_size", 20)), 100)
        private = {"ip": IP_ADDRESS, "strata": {"ethnicity": STRATUM}}
        shown = [each | private for each in rows[(page - 1) * size : page * size]]
        following = f"{self.url}/elsewhere/" if page * size < len(rows) else None
        if page > 1 and not shown:
            return error(404)
        return 200, {"results": shown, "_links": {"next": {"href": following}}}

    def _approve(self, ids):
        for pk in ids:
            self.submissions[pk]["status"] = "APPROVED"
        return 200, "The request to bulk approve has been made successfully."

    def _set_up(self, study, text):
        lines = [line.split(",") for line in text.splitlines()]
        rows = {each["participant_id"]: each for each in self.submissions.values() if each["study"] == study}
        if len(lines) > 200:
            return error(400, "Too many.")
        if stranger := next((person for person, _ in lines if person not in rows), None):
            return error(400, {"csv_bonuses": [f"{stranger} did not take part in this study."]})
        owed = [(rows[person], int(Decimal(amount) * self.cents_to_a_unit)) for person, amount in lines]
        amount = sum(cents for _, cents in owed)
        _, order = self._new(self.orders, {"owed": owed})
        return 201, {"id": order["id"], "study": study, "amount": amount, "total_amount": amount * 1.4}

    def _pay(self, pk):
        self.unsettled += self.orders[pk]["owed"]
        if not self.is_slow:
            self.settle()
        return 202, "Accepted"

    def _members(self, method, pk, body):
        people = self.groups[pk]["people"]
        if method != "GET":
            (people.update if method == "POST" else people.difference_update)(body["participant_ids"])
        return 200, {"results": [{"participant_id": each} for each in people]}


def _listing(ids):
    return 200, {"results": [{"id": each, "title": each.upper()} for each in ids]}


class _MockHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        call = f"{self.command} {address.path.removeprefix('/api/v1/')}"
        query, body = dict(parse_qsl(address.query)), json.loads(sent or "null")
        reply = self.server.mock.answer(call, query, body, self.headers["Authorization"])
        if reply != LOST:
            status, content = reply
            with suppress(ConnectionError):  # the caller was killed
                self.send_response(status)
                self.end_headers()
                self.wfile.write(
                    (content if isinstance(content, str) else json.dumps(content, default=list)).encode()
                )

    do_POST = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_):
        pass
