"""Every page, fit, API reply and export counts the same people, and gives them the same scores."""

import csv
import io

import pytest
from django.urls import reverse
from selectolax.lexbor import LexborHTMLParser

from knowledge.models import Fit
from students.models import Session
from studies import payments
from studies.enrolment import steps
from studies.models import Participant
from studies.monitor import exclusion
from synonyms import scores
from tests.api.conftest import Api
from tests.studies.helpers import SHORT, answer_cards, condition, enrol, make_study, take_part


def exported(client, study, layout, **filters):
    reply = client.get("/exports/download/", {"study": study.name, "format": layout, **filters})
    text = b"".join(reply.streaming_content).decode()
    reply.close()
    how = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if layout == "datashop" else {}
    return list(csv.DictReader(io.StringIO(text), **how))


def page_of(client, view, *arguments, **query):
    return client.get(reverse(view, args=arguments), query)


def with_a_failing_policy(study, name):
    person = take_part(study, name)
    person.session.events.filter(card=2).update(reason={"fallback_from": "planner", "error": "KeyError"})
    return person


@pytest.mark.django_db(transaction=True)
def test_with_one_of_eleven_excluded_everything_counts_ten(staff, staff_client):
    study = make_study(user=staff, bonus={"per_quiz_answer": 1}, delayed_test={"after_days": 1e-9})
    excluded, *counted = (take_part(study, f"p{number}") for number in range(11))
    exclusion.exclude(excluded, "took notes", "test")
    answer_cards(steps.begin_visit(counted[0], "delayed"))
    take_part(study, "unfinished", cards=2)
    fell_back = with_a_failing_policy(study, "fell back")
    labels, api = {str(person) for person in counted}, Api(staff)

    live = page_of(staff_client, "monitor:live", study.pk)
    html = LexborHTMLParser(live.text)
    assert [int(each.text()) for each in html.css(".stats dd")[:4]] == [10, 1, 0, 2]
    assert [int(each.text()) for each in html.css(".standings td")] == [10, 1, 0, 1, 0, 0, 1]
    results = page_of(staff_client, "monitor:results", study.pk).context
    assert (results["panels"][0].people, results["curves"].people) == (10, 10)
    rows = page_of(staff_client, "monitor:participants", study.pk, status="counted").context["rows"]
    assert {str(person) for person, _ in rows} == labels

    staff_client.post(reverse("monitor:fit", args=[study.pk]), {"deck": next(iter(live.context["decks"]))})
    api.post("fits/", {"study": study.name, "models": ["rng+vm"]})
    fitted = [set(fit.sessions.all()) for fit in Fit.objects.all()]
    assert fitted == [{person.session for person in counted}] * 2

    assert page_of(staff_client, "knowledge:cohort", study.cohort_id).context["learners_counted"] == 10
    assert api.get(f"studies/{study.pk}/").json()["conditions"][0]["counted"] == 10

    for layout, column in (("csv", "learner"), ("participants", "learner"), ("datashop", "Anon Student Id")):
        assert {row[column] for row in exported(staff_client, study, layout, sample="counted")} == labels
    everyone = exported(staff_client, study, "participants")
    assert {row["learner"] for row in everyone if row["counted"] == "true"} == labels
    listed = api.get("participants/", {"study": study.name}).json()["results"]
    assert {row["learner"] for row in listed if row["counted"]} == labels
    assert {str(each.participant) for each in payments.dues(study).payments} == labels | {str(fell_back)}

    assert [fit["stale"] for fit in api.get("fits/").json()["results"]] == [False, False]
    exclusion.exclude(counted[1], "took notes too", "test")
    assert [fit["stale"] for fit in api.get("fits/").json()["results"]] == [True, True]
    assert page_of(staff_client, "monitor:live", study.pk).text.count(">Stale<") == 2


def test_a_fit_may_ask_for_others(staff):
    study = make_study(user=staff, conditions=[condition(protocol={"cards": 0})])
    take_part(study, "counted")
    exclusion.exclude(take_part(study, "excluded"), "took notes", "test")
    take_part(study, "unfinished", cards=2)

    def fitted(**filters):
        fit = Fit.objects.get(pk=Api(staff).post("fits/", {"study": study.name, **filters}).json()["id"])
        return set(fit.sessions.values_list("learner__participant__recruiter_id", flat=True))

    assert fitted(status="active") == {"unfinished"}
    assert fitted(sample="kept") == {"counted", "unfinished"}
    assert fitted(without_excluded=False) == {"counted", "excluded", "unfinished"}


@pytest.mark.django_db(transaction=True)
def test_a_failed_policy_is_marked_everywhere_and_keeps_its_place(staff, staff_client):
    study = make_study(user=staff, conditions=[condition(quota=1)])
    person = with_a_failing_policy(study, "fell back")
    assert "policy failed for" in page_of(staff_client, "monitor:results", study.pk).text
    assert "policy failed, so" in page_of(staff_client, "monitor:participant", study.pk, person).text
    listed = page_of(staff_client, "monitor:participants", study.pk, status="policy_failed")
    assert [each for each, _ in listed.context["rows"]] == [person]
    record = Api(staff).get(f"participants/{person}/").json()
    assert (record["standing"], record["policy_failed"], record["counted"]) == ("policy_failed", True, False)
    assert {row["CF (Standing)"] for row in exported(staff_client, study, "datashop")} == {"policy_failed"}
    assert enrol(study, "next").status == "full"


@pytest.mark.django_db(transaction=True)
def test_bots_are_marked_in_every_table_and_never_paid(staff, staff_client):
    study = make_study(user=staff, bonus={"per_quiz_answer": 1})
    person, bot = take_part(study, "person"), take_part(study, "bot")
    Participant.objects.filter(pk=bot.pk).update(simulated=True, preview=True)
    Session.objects.filter(pk=bot.session_id).update(preview=True)
    for layout, who, mark in (
        ("csv", "learner", "simulated"),
        ("participants", "learner", "simulated"),
        ("pybkt", "user_id", "simulated"),
        ("datashop", "Anon Student Id", "CF (Simulated)"),
    ):
        rows = exported(staff_client, study, layout, previews="true")
        assert {(row[who], row[mark]) for row in rows} == {(str(person), "false"), (str(bot), "true")}
        assert {row[who] for row in exported(staff_client, study, layout)} == {str(person)}
    assert [each.participant for each in payments.dues(study).payments] == [person]


@pytest.mark.django_db(transaction=True)
def test_a_synonym_quiz_has_one_score(staff, staff_client):
    protocol = SHORT | {"policy": "synonyms", "cards": 3, "quiz_trained": 3}
    conditions = [condition(deck="rare-words", protocol=protocol)]
    study = make_study(user=staff, conditions=conditions, bonus={"per_quiz_answer": 1})
    person = take_part(study)
    [row] = exported(staff_client, study, "participants")
    assert (row["quiz_answered"], row["quiz_correct"], row["quiz_level"]) == ("3", "", "")
    for event, level in zip(person.session.events.order_by("sequence"), (1, 1, 4, 4, 3, 2), strict=True):
        scores.correct([event.pk], level, staff)

    [row] = exported(staff_client, study, "participants")
    assert (row["quiz_correct"], row["quiz_level"]) == ("2", "3.0")
    assert page_of(staff_client, "monitor:results", study.pk).context["panels"][1].cells[0].summary.mean == 3
    assert "level 3.00" in page_of(staff_client, "monitor:participants", study.pk).text
    assert payments.dues(study).total == 2
    outcomes = [row["Outcome"] for row in exported(staff_client, study, "datashop")]
    assert outcomes[3:] == ["CORRECT", "CORRECT", "INCORRECT"]
