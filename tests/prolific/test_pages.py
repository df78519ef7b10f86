"""The tab, and whose token it spends with."""

import pytest
from django.contrib.auth.models import User
from django.core import serializers
from django.test import Client
from django.urls import reverse

from cards.errors import InputError
from jobs.models import Job
from jobs.running import run_pending
from practice.erasing import delete_account
from students.models import AuditRecord
from studies.enrolment import hashing
from studies.prolific.models import ProlificToken
from studies.prolific.tokens import keep_token, token_of
from tests.backup.using import melil
from tests.prolific.helpers import address, agreement, hand_in, published, study_on_prolific, text_of
from tests.prolific.mock import PAY, TOKEN

pytestmark = pytest.mark.slow


@pytest.fixture
def study(prolific, staff):
    keep_token(staff, TOKEN)
    return study_on_prolific(staff)


def press(client, page, form=None):
    """The tab, once the workers are done."""
    reply = client.post(page, form or {}, follow=True)
    run_pending()
    return text_of(reply) + text_of(client.get(reply.request["PATH_INFO"]))


def test_from_draft_to_bonuses(prolific, study, staff_client):
    offer = {"places": 4, "reward": "1.5", "minutes": 9, "description": "Words", "devices": ["desktop"]}
    assert "4 places at 1.50" in press(staff_client, address("draft", study), offer)
    page = address("publish", study, posting := study.postings.get())
    stale, remote = agreement(staff_client, page), prolific.studies[posting.reference]
    remote["reward"] = 900
    assert "The cost has changed" in press(staff_client, page, stale)
    assert "out of date" in press(staff_client, page) and remote["status"] == "UNPUBLISHED"
    assert "Recruiting" in press(staff_client, page, agreement(staff_client, page))

    hand_in(prolific, posting, "anna")
    assert "1 finished and gave the right code" in press(staff_client, address("check", study))
    shown = {name: agreement(staff_client, address(name, study)) for name in ("approve", "pay")}
    hand_in(prolific, posting, "came-after")
    for name in (*shown, *shown):  # a second tab, with the same pages
        tab = press(staff_client, address(name, study), shown[name])
    assert "None of those bonuses was still due" in tab and "Paid through Prolific" in tab
    assert prolific.paid() == {"anna": 110}
    assert [each["status"] for each in prolific.submissions.values()] == ["APPROVED", "AWAITING REVIEW"]


def test_a_colleague_and_an_admin_cannot_spend_with_the_owners_token(
    prolific, study, staff_client, admin_client
):
    posting = published(study)
    hand_in(prolific, posting, "anna")
    colleague = User.objects.create_user("colleague", is_staff=True)
    study.cohort.members.add(colleague)
    (client := Client()).force_login(colleague)
    form, before = agreement(staff_client, address("pay", study)) | {"step": "pause"}, len(prolific.calls)
    pages = [address(name, study) for name in ("pay", "approve", "check", "draft", "returns")]
    for page in pages + [address(name, study, posting) for name in ("switch", "publish", "places")]:
        for other in (client, admin_client):
            assert "your own Prolific token" in text_of(other.post(page, form, follow=True))
    run_pending()
    assert len(prolific.calls) == before


@pytest.mark.parametrize("change", ["unshared", "late"])
def test_a_waiting_payment_lapses(prolific, study, staff_client, change):
    hand_in(prolific, published(study), "anna")
    staff_client.post(page := address("pay", study), agreement(staff_client, page))
    if change == "unshared":
        study.cohort.members.clear()
    else:
        Job.objects.update(created_at="2020-01-01T00:00Z")
    run_pending()
    assert Job.objects.get(task="prolific.pay").result["fault"] and not prolific.count(PAY)


def test_a_token_is_checked_sealed_and_shown_nowhere(prolific, staff, staff_client, caplog):
    caplog.set_level("DEBUG")
    seen = [staff_client.post(address("token"), {"token": each}) for each in (f"{TOKEN}-bad", f"{TOKEN} é")]
    assert "does not accept" in text_of(seen[0]) and not ProlificToken.objects.exists()
    seen.append(staff_client.post(address("token"), {"token": f" {TOKEN}\n"}, follow=True))
    assert token_of(staff) == TOKEN
    published(study := study_on_prolific(staff))
    press(staff_client, address("check", study))
    rows = serializers.serialize("json", [*Job.objects.all(), *AuditRecord.objects.all()])
    assert TOKEN not in "".join([rows, caplog.text, *(each.text for each in seen)])
    assert TOKEN.encode() not in bytes(ProlificToken.objects.get().sealed)

    ProlificToken.objects.update(user=(thief := User.objects.create_user("thief", is_staff=True)))
    with pytest.raises(InputError):
        token_of(thief)


@pytest.mark.parametrize("ending", ["removed", "deactivated", "demoted", "reset", "deleted", "rekeyed"])
def test_a_token_does_not_outlive_its_owners_rights(
    study, staff, staff_client, admin_client, settings, ending
):
    if ending == "removed":
        staff_client.post(address("token"), {"remove": ""})
    elif ending == "deactivated":
        admin_client.post(reverse("accounts:active", args=[staff.pk]), {"active": "false"})
    elif ending == "demoted":
        admin_client.post(reverse("accounts:role", args=[staff.pk]), {"role": "learner"})
    elif ending == "reset":
        shown = text_of(admin_client.post(reverse("accounts:reset-link", args=[staff.pk])))
        link = next(each for each in shown.split() if "/reset/" in each)
        form = (client := Client()).get(link[link.index("/accounts/") :]).url
        client.post(form, dict.fromkeys(("new_password1", "new_password2"), "another long phrase"))
    elif ending == "deleted":
        delete_account(staff)
    else:
        hashing.check_key()
        settings.SECRET_KEY = "another"
        melil("rekey", "--yes")
    assert not ProlificToken.objects.exists()
