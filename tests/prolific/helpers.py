from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from tests.backup.using import melil
from tests.studies.helpers import make_study, take_part

OFFER = ("--places", 10, "--reward", "2.50", "--minutes", 12)


def study_on_prolific(user=None, **changes):
    """Named `pilot`. Its one quiz answer earns 1.10."""
    usual = {"recruiter": {"platform": "prolific"}, "bonus": {"per_quiz_answer": 1.1}}
    return make_study("pilot", user, **usual | changes)


def published(study, *flags):
    melil("study", "recruit", study.name, *OFFER, *flags)
    step(study, "publish", "--yes", *flags)
    return study.postings.last()


def step(study, *arguments):
    return melil("study", "prolific", study.name, *arguments)


def pay(*flags):
    return melil("study", "pay", "pilot", "--yes", *flags)


def hand_in(prolific, posting, person, **more):
    """They take the study, and give its code."""
    row = prolific.submit(posting.reference, person, **{"code": posting.codes[0]} | more)
    return take_part(posting.study, person, assignment=row["id"])


def address(name, *objects):
    return reverse(f"prolific:{name}", args=[each.pk for each in objects])


def text_of(reply):
    return " ".join(LexborHTMLParser(reply.content).css_first("body").text().split())


def agreement(client, page):
    """The form of a page that shows a cost."""
    return {
        "agreed": LexborHTMLParser(client.get(page).content).css_first("[name=agreed]").attributes["value"]
    }
