import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import reverse
from django.utils import timezone
from rest_framework.exceptions import AuthenticationFailed

from students.models import AuditRecord
from studies.enrolment import withdrawal
from tests.studies.helpers import make_study, take_part
from tutor_site.accounts.models import ApiToken, Invitation
from tutor_site.accounts.tokens import BearerAuthentication, create_token

PASSWORD = "a long pass phrase"


def link_in(reply):
    return re.search(r"<code>http://testserver(\S+)</code>", reply.text)[1]


def invite(client, **form):
    return link_in(client.post(reverse("accounts:invite"), {"name": "A colleague"} | form))


def accept(link, name="newcomer"):
    return Client().post(link, {"username": name, "password1": PASSWORD, "password2": PASSWORD}).status_code


def test_an_invitation_in_a_browser(page, log_in, admin_user):
    log_in(admin_user)
    page.goto("/")
    page.get_by_role("link", name="Admin").click()
    page.get_by_role("link", name="Invite an experimenter").click()
    page.get_by_label("Who is it for?").fill("A colleague")
    page.keyboard.press("Enter")
    link = page.locator(".copy code").inner_text()
    page.get_by_role("button", name="Log out").click()

    page.goto(link)
    page.get_by_label("Username").fill("newcomer")
    for label in ("Password", "Password confirmation"):
        page.get_by_label(label, exact=True).fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("navigation", name="Sections").get_by_role("link", name="Studies").wait_for()
    assert page.get_by_role("link", name="Admin").count() == 0


def test_an_invitation_works_once_and_is_not_stored(admin_client):
    link = invite(admin_client, admin="on")
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))
    assert accept(link, "admin") == 200  # a name that is taken does not use the link up
    assert (accept(link), accept(link, "second")) == (302, 404)
    assert User.objects.get(username="newcomer").is_superuser


@pytest.mark.parametrize(
    "spoil",
    [
        lambda client: Invitation.objects.update(expires_at=timezone.now()),
        lambda client: client.post(reverse("accounts:cancel-invitation", args=[Invitation.objects.get().pk])),
        lambda client: User.objects.update(is_superuser=False),
    ],
    ids=["expired", "cancelled", "its author is no longer an admin"],
)
def test_an_invitation_stops_working(admin_client, spoil):
    link = invite(admin_client)
    spoil(admin_client)
    assert accept(link) == 404


def holder_of(secret):
    try:
        return BearerAuthentication().authenticate_credentials(secret)[0]
    except AuthenticationFailed:
        return None


def test_a_token_is_shown_once_and_works_until_it_is_revoked(staff, staff_client):
    secret = re.search(r"melil_[\w-]+", staff_client.post(reverse("accounts:new-token"), {"name": "R"}).text)[
        0
    ]
    assert secret not in staff_client.get(reverse("accounts:account")).text + str(
        list(ApiToken.objects.values())
    )
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert script.get("/api/v1/studies/").status_code == 200
    token = ApiToken.objects.get()
    assert token.used_on == timezone.localdate()
    staff_client.post(reverse("accounts:revoke-token", args=[token.pk]))
    assert script.get("/api/v1/studies/").status_code == 401


def test_deactivating_ends_logins_and_tokens_and_keeps_the_studies(admin_client, staff, staff_client):
    secret, study = create_token(staff, "script"), make_study(user=staff)
    admin_client.post(reverse("accounts:active", args=[staff.pk]), {"active": "false"})
    assert staff_client.get(study.get_absolute_url()).status_code == 302
    assert Client().get(study.join_path, follow=True).status_code == 200

    admin_client.post(reverse("accounts:active", args=[staff.pk]), {"active": "true"})
    staff_client.force_login(staff)
    assert staff_client.get(study.get_absolute_url()).status_code == 200
    assert holder_of(secret) is None


def reset_link(admin_client, user):
    return link_in(admin_client.post(reverse("accounts:reset-link", args=[user.pk])))


def opens(link):
    return "no longer works" not in Client().get(link, follow=True).text


def set_active(admin_client, user, *states):
    for state in states:
        admin_client.post(reverse("accounts:active", args=[user.pk]), {"active": state})


@pytest.fixture
def deputy(db):
    """A second admin, and their browser."""
    user, client = User.objects.create_superuser("deputy", password=PASSWORD), Client()
    client.force_login(user)
    return user, client


@pytest.mark.parametrize("by_an_older_version", [False, True])
def test_reactivating_brings_back_only_the_password(admin_client, staff, deputy, by_an_older_version):
    user, browser = deputy
    links = reset_link(admin_client, user), reset_link(browser, staff), invite(browser)
    secret = create_token(user, "script")
    set_active(admin_client, user, "true")  # of an active account, this changes nothing
    assert all(map(opens, links)) and holder_of(secret) and browser.get("/status/").status_code == 200

    if by_an_older_version:
        User.objects.filter(pk=user.pk).update(is_active=False)
    else:
        set_active(admin_client, user, "false")
    set_active(admin_client, user, "true")
    assert not any(map(opens, links)) and not holder_of(secret)
    assert (browser.get("/status/").status_code, admin_client.get("/status/").status_code) == (302, 200)
    assert browser.login(username="deputy", password=PASSWORD)
    assert opens(reset_link(admin_client, user))


def test_a_role_that_is_given_back_revives_nothing(admin_client, staff, deputy):
    user, browser = deputy
    links, secret = (reset_link(browser, staff), invite(browser)), create_token(user, "script")
    for role in ("learner", "admin"):
        admin_client.post(reverse("accounts:role", args=[user.pk]), {"role": role})
    assert not any(map(opens, links)) and not holder_of(secret)


def test_only_the_newest_reset_link_works(admin_client, staff):
    assert [*map(opens, [reset_link(admin_client, staff) for _ in range(2)])] == [False, True]


def test_the_last_admin_cannot_step_down(admin_user, admin_client):
    for view, form in (("accounts:role", {"role": "learner"}), ("accounts:active", {"active": "false"})):
        assert admin_client.post(reverse(view, args=[admin_user.pk]), form).status_code == 400
    assert User.objects.get(is_active=True).is_superuser


def test_a_reset_link_works_once_and_revokes_tokens(admin_client, staff, client):
    secret = create_token(staff, "script")
    link = link_in(admin_client.post(reverse("accounts:reset-link", args=[staff.pk])))
    client.post(client.get(link).url, {"new_password1": "another phrase", "new_password2": "another phrase"})
    assert User.objects.get(pk=staff.pk).check_password("another phrase")
    assert holder_of(secret) is None
    assert "no longer works" in Client().get(link, follow=True).text


def test_the_audit_trail_lists_exports_and_erasures_and_names_no_participant(
    admin_client, staff, staff_client
):
    study = make_study("Pilot", staff)
    person = take_part(study, "WORKER-77")
    staff_client.get(reverse("exports:download"), {"study": "Pilot"}).getvalue()
    label = person.learner.label
    withdrawal.erase(person)
    invite(admin_client)

    def shown(**query):
        return [
            each.action for each, _ in admin_client.get(reverse("accounts:audit"), query).context["records"]
        ]

    assert shown() == ["invite", "erase", "export", "open"]
    assert shown(q="pilot", action="export") == shown(q="experimenter") == ["export"]
    stored = str(list(AuditRecord.objects.values()))
    assert "WORKER-77" not in stored and label not in stored
