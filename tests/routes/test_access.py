"""Every route, as each kind of person who should and should not get through."""

import re

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from cards import store
from cards.errors import InputError
from students.models import Cohort, Learner, Session
from studies.models import Participant, Study
from tests.busy_site import DECK
from tests.routes.routes import For, route_names, routes
from tests.routes.visiting import Visitor
from tests.studies.helpers import condition, make_study, take_part
from tutor_site.accounts.models import ApiToken

RESTRICTED = (For.MEMBERS, For.OWNER, For.PUPIL, For.ADMINS, For.NOBODY)


@pytest.fixture
def private(busy):
    """Finds anything of the owner's in a reply: what was typed, an id or a secret address."""
    traces = [
        "hush",
        DECK,
        *Learner.objects.values_list("label", flat=True),
        *Session.objects.exclude(token=None).values_list("token", flat=True),
        *Participant.objects.values_list("token", flat=True),
        busy.participant.attendances.last().token,
        *Study.objects.values_list("code", flat=True),
        *Study.objects.values_list("preview_code", flat=True),
    ]
    return re.compile("|".join(map(re.escape, traces)))


def for_(site, *audiences):
    return [route for route in routes(site) if route.audience in audiences]


def gets_through(visitor, route):
    return not all(reply.refused for reply in visitor.try_every_method(route))


def test_every_route_says_whom_it_is_for(busy):
    assert {route.name for route in routes(busy)} == set(route_names()), "list it in tests/routes/routes.py"


def outsider(kind, site):
    if kind == "guest":
        return Visitor()
    user = User.objects.create_user("other", is_staff=kind != "learner")
    if user.is_staff:
        # Working together on one study opens no other.
        take_part(ours := make_study("ours", user))
        ours.cohort.members.add(site.owner)
    visitor = Visitor(user, by_token=kind == "token")
    ApiToken.objects.update(used_on=timezone.localdate())  # or its first use would be a write
    return visitor


@pytest.mark.parametrize("kind", ["guest", "learner", "experimenter", "token"])
def test_an_outsider_sees_nothing_and_changes_nothing(busy, private, kind):
    visitor, faults = outsider(kind, busy), []
    for route in for_(busy, For.ANYONE, For.ITS_VIEWER, *RESTRICTED):
        if kind == "token" and not route.address.startswith("/api/"):
            continue
        for reply in visitor.try_every_method(route):
            # A page may repeat what it was asked for.
            shown = [
                each for each in private.findall(reply.text) if each not in f"{route.address}{route.form}"
            ]
            if shown or (route.audience in RESTRICTED and (reply.wrote or not reply.refused)):
                faults.append((route.address, reply.status, shown[:1]))
    assert not faults, faults


def test_the_owner_gets_what_outsiders_do_not(busy, private):
    owner, pupil = Visitor(busy.owner), Visitor(busy.seat.learner.user)
    assert [
        each.address for each in for_(busy, For.MEMBERS, For.OWNER) if not gets_through(owner, each)
    ] == []
    assert all(gets_through(pupil, route) for route in for_(busy, For.PUPIL))
    empty = [
        route.address
        for route in for_(busy, For.ITS_VIEWER)
        if not any(private.search(reply.text) for reply in owner.try_every_method(route))
    ]
    assert empty == []


def test_sharing_opens_a_study_and_nothing_else_of_its_owners(busy, staff):
    staff.cohorts.set(Cohort.objects.all())
    colleague = Visitor(staff)
    opened = {route.address for route in for_(busy, *RESTRICTED) if gets_through(colleague, route)}
    shared = {route.address for route in for_(busy, For.MEMBERS)}
    assert opened == shared


def test_an_admin_reaches_every_study_and_the_admins_pages(busy, admin_user):
    admin = Visitor(admin_user)
    assert [
        each.address for each in for_(busy, For.MEMBERS, For.ADMINS) if not gets_through(admin, each)
    ] == []


def test_a_secret_address_opens_only_with_its_secret(busy, private):
    for route in for_(busy, For.LINK):
        assert gets_through(Visitor(), route), route.address
        wrong = tuple(f"{each}x" if isinstance(each, str) else each for each in route.arguments)
        for reply in Visitor(busy.owner).try_every_method(route._replace(arguments=wrong)):
            assert not reply.wrote and not private.search(reply.text.replace(wrong[0], "")), route.address


def test_a_design_cannot_plan_with_somebody_elses_fit(busy, staff):
    protocol = {"policy": "planner", "policy_settings": {"fit": busy.fit.pk}}
    store.save_deck(store.load(busy.fit.deck_version_id).facing(busy.fit.direction), "the-same", owner=staff)
    conditions = [condition(deck="the-same", protocol=protocol)]
    with pytest.raises(InputError, match="no finished fit"):
        make_study("theirs", staff, conditions=conditions)
    busy.study.cohort.members.add(staff)
    assert make_study("shared", staff, conditions=conditions).status == "open"
