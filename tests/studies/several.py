"""Studies of several visits, each of one card."""

from studies.enrolment import steps
from tests.studies.helpers import answer_cards, make_study

TRIALS = {"recall": {"respond": "type"}}
TEST = {"name": "test", "trial": "recall", "role": "test", "sample": 1}
PROLIFIC = {"platform": "prolific"}


def visit(name, after_days=0, window_days=0, blocks=(TEST,), **more):
    return {"name": name, "after_days": after_days, "window_days": window_days, "blocks": list(blocks)} | more


def study_of(*visits, **changes):
    """The first visit is made for them unless it is among `visits`."""
    first = [] if visits[0]["name"] == "first" else [visit("first")]
    return make_study(format=2, trials=TRIALS, visits=[*first, *visits], **changes)


def attend(person, name, cards=None, right=None):
    answer_cards(steps.begin_visit(person, name), cards, right)
    person.refresh_from_db()
    return steps.caught_up(person)
