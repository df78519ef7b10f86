import pytest
from django.core import serializers

from jobs.models import Job
from jobs.running import run_pending
from studies.enrolment import arrival, places, steps
from studies.enrolment.withdrawal import erase
from studies.monitor.exclusion import exclude
from studies.prolific import review, tasks
from studies.prolific.models import Posting, Submission
from studies.prolific.tokens import keep_token
from tests.prolific.helpers import hand_in, published, step, study_on_prolific
from tests.prolific.mock import IP_ADDRESS, LOST, STRATUM, TOKEN, error
from tests.studies.helpers import answer_cards, condition, days_pass, enrol, finish, take_part
from tests.studies.several import PROLIFIC, attend, study_of, visit

pytestmark = pytest.mark.slow


def found(study):
    cases = review.cases(study).items()
    return {match: [each.person and each.person.recruiter_id for each in own] for match, own in cases if own}


def stored():
    return serializers.serialize("json", [*Posting.objects.all(), *Submission.objects.all()])


def test_every_page_is_read_through_faults_and_nothing_private_is_kept(prolific):
    posting = published(study := study_on_prolific())
    for number in range(230):
        prolific.submit(posting.reference, f"person{number}")
    for reply in (error(429), LOST, (503, "")):
        prolific.fail("GET submissions/", reply)
    assert "230 awaiting review" in step(study, "check")
    assert not prolific.count("GET elsewhere")
    assert not any(each in stored() for each in (IP_ADDRESS, STRATUM))


@pytest.mark.parametrize("status", ["RETURNED", "TIMED-OUT"])
def test_a_return_frees_its_place_at_once(prolific, status):
    posting = published(study := study_on_prolific(conditions=[condition(quota=1)]))
    answer_cards(session := steps.begin_cards(leaver := enrol(study, "leaver")), cards=1)
    row = prolific.submit(posting.reference, "leaver", "ACTIVE")
    step(study, "check")
    assert enrol(study, "early").status == "full"
    row["status"] = status
    step(study, "check")
    assert enrol(study, "next").status == "active"

    session.refresh_from_db()
    answer_cards(session, cards=2)
    step(study, "check")
    places.release_abandoned(study)
    leaver.refresh_from_db()
    assert (leaver.status, leaver.over_quota) == ("active", True)


def test_each_disagreement_is_shown_and_only_what_agrees_is_approved(prolific):
    posting = published(study := study_on_prolific())
    hand_in(prolific, posting, "good")
    hand_in(prolific, posting, "mistyped", code="NOCODE")
    hand_in(prolific, posting, "late", status="TIMED-OUT")
    exclude(hand_in(prolific, posting, "cheat"), "took notes", "test")
    take_part(study, "invented")
    enrol(study, "skipper")
    steps.give_consent(arrival.arrive(study, arrival.Arrival("decliner")), False)
    for person in ("guesser", "skipper", "decliner"):
        prolific.submit(posting.reference, person, code=posting.codes[0])
    assert "A code with no data: Submission s-id1-guesser" in step(study, "check")
    assert found(study) == {
        "ready": ["good"],
        "wrong_code": ["mistyped"],
        "unpaid": ["late"],
        "excluded": ["cheat"],
        "no_submission": ["invented"],
        "unfinished": ["skipper"],
        "turned_away": ["decliner"],
        "no_data": [None],
    }

    def approved():
        return [
            each["participant_id"] for each in prolific.submissions.values() if each["status"] == "APPROVED"
        ]

    step(study, "approve", "--yes")
    assert approved() == ["good"]
    step(study, "approve", "--yes", "--wrong-codes")
    assert approved() == ["good", "mistyped"]
    for _ in range(2):
        step(study, "ask-returns")
    assert [each for each in prolific.calls if "return" in each] == [
        "POST submissions/s-id1-decliner/request-return/"
    ]


def test_nothing_is_kept_of_someone_who_withdrew(prolific):
    posting = published(study := study_on_prolific())
    person = hand_in(prolific, posting, "leaver")
    step(study, "check")
    assert "leaver" in stored()
    erase(person)
    assert "withdrew, and await your review on Prolific: 1" in step(study, "check")
    assert "leaver" not in stored()


def test_a_worker_follows_each_minute_and_outlasts_a_fault(prolific, staff):
    posting = published(study := study_on_prolific(staff))
    study.postings.update(follower=staff)
    keep_token(staff, TOKEN)
    prolific.fail("GET submissions/", error(400, "Not today"))
    for _ in range(2):
        tasks.watch_all()
    run_pending()
    assert "Not today" in study.postings.get().fault
    hand_in(prolific, posting, "anna")
    prolific.studies["id1"]["status"] = "AWAITING REVIEW"
    assert Job.objects.filter(status="queued").update(claimable_at=study.created_at) == 1
    run_pending()
    assert (found(study), study.postings.get().fault) == ({"ready": ["anna"]}, "")
    assert not Job.objects.filter(status="queued").exists()


def test_a_later_visit_is_offered_to_those_who_are_due_and_to_nobody_else(prolific):
    study = study_of(visit("second", 2, 2), visit("third", 1), recruiter=PROLIFIC)
    first = published(study)
    anna, bert, _ = (hand_in(prolific, first, each) for each in ("anna", "bert", "carl"))
    finish(enrol(study, "invented"))
    second = published(study, "--visit", "second")
    remote, group = prolific.studies[second.reference], prolific.groups[second.group]
    assert remote["filters"] == [
        {"filter_id": "participant_group_allowlist", "selected_values": [second.group]}
    ]
    assert [each["code"] for each in remote["completion_codes"]] == [study.design.visits[1].code]
    assert (group["workspace_id"], group["people"]) == ("w1", set())

    def invited():
        step(study, "check")
        return group["people"]

    days_pass(2.5)
    assert invited() == {"anna", "bert", "carl"}
    erase(bert)
    attend(anna, "second")
    prolific.submit(second.reference, "anna", code=second.codes[0])
    prolific.submit(second.reference, "carl", "RETURNED")
    assert invited() == {"anna", "carl"}
    assert found(study)["ready"].count("anna") == 2
    assert study.participants.get(recruiter_id="carl").status == "abandoned"
    days_pass(2)
    assert invited() == set()
