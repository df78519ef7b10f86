from urllib.parse import urlencode

from django.db.models import Q
from django.test import Client
from selectolax.lexbor import LexborHTMLParser

from studies.bots.client import attribute_of, text_of
from studies.models import Participant
from tests.studies.helpers import answer_cards


class Visitor:
    """Someone who follows a study's link, through Django's test client."""

    def __init__(self, study, client=None, path=None, **parameters):
        self.client = client or Client(enforce_csrf_checks=True)
        self.link = f"{path or study.join_path}?{urlencode(parameters)}"
        self.key = ""
        self.enter()

    def enter(self):
        """With the return key, if this browser has been shown one."""
        if self.get(self.link).html.css_first("h1 ~ form #key") and self.key:
            self._see(self.client.post(self.link, {"key": self.key}, follow=True))
        self.home = self.address
        return self

    def get(self, address):
        return self._see(self.client.get(address, follow=True))

    def reload(self):
        return self.get(self.home)

    def post(self, **form):
        return self._see(self.client.post(self.home, form, follow=True))

    def agree(self):
        return self.post(stage="consent", choice="agree")

    def play(self):
        self.post(stage=self.stage)
        answer_cards(self.record.learner.sessions.latest("pk"))
        return self.get(self.address)

    def _see(self, reply):
        self.reply, self.address = reply, reply.request["PATH_INFO"]
        self.html = LexborHTMLParser(reply.content)
        self.text = self.html.css_first("main").text()
        self.stage = attribute_of(self.html, "[name=stage]")
        self.ending = attribute_of(self.html, "#ending", "data-ending")
        self.code = text_of(self.html, "#code")
        self.key = text_of(self.html, "#return-key") or self.key
        self.way_back = attribute_of(self.html, "#return", "href")
        return self

    @property
    def record(self):
        token = self.home.split("/")[-2]
        return Participant.objects.distinct().get(Q(token=token) | Q(attendances__token=token))
